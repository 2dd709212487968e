"""All of a bounded input, sorted and ready to be traced."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain, islice

from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_connectors.files.spool import Spool, packed_spool
from topictrace_connectors.files.window import suggested_window
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Counts, Rejected

_SAMPLE = 200_000


class BacklogSlice(Struct):
    position: int  # where the next chunk starts
    posts: list[Post] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)  # what the run's totals grow by
    reasons: dict[str, int] = field(default_factory=dict)


def _led_by_a_post(blocks: Iterable[list[Post]]) -> Iterator[list[Post]]:
    """Notices that are undated, or older than every post, take the time of the first post.

    They may concern its reposts or an earlier run's posts, but must not open a window themselves.
    """
    blocks, early = iter(blocks), list[Post]()
    for posts in blocks:
        if first := next((post for post in posts if post.kind is not PostKind.DELETION), None):
            at = posts.index(first)
            early = [replace(notice, time=first.time) for notice in early + posts[:at]]
            yield sorted(early + posts[at:]) if early else posts
            break
        early += posts
    yield from blocks


class Backlog(AbstractContextManager["Backlog"]):
    """The rejected records and then the posts, which can be read from any position."""

    def __init__(self, blocks: Iterable[list[Post]], rejected: Spool[Rejected], spilled: int):
        """`spilled` is about how many posts there are, if they are too many for the memory."""
        self._rejected, self._posts = rejected, packed_spool(Post, 0 if spilled else 2**62)
        self._sample, self._distinct = list[int](), 0  # of the times, and how many there are
        stride, notice = 1 + spilled // _SAMPLE, PostKind.DELETION
        for posts in _led_by_a_post(blocks):
            times = [post.time for post in posts if post.kind is not notice]
            self._sample += times[-self._distinct % stride :: stride]
            self._distinct += len(times)
            self._posts.append(posts)
        self.size = rejected.size + self._posts.size

    def account(self, accepted: int, skipped: Counter[str], rejected: Counter[str]) -> None:
        counts = accepted, skipped.total(), rejected.total()
        self.counts = Counts(sum(counts), *counts)
        self.reasons = dict(sorted((skipped + rejected).items()))

    @cached_property
    def window(self) -> int:
        """The suggested window, in milliseconds."""
        return suggested_window(self._sample, self._distinct)

    def chunks(self, position: int = 0, size: int = 4096) -> Iterator[BacklogSlice]:
        rejected = chain.from_iterable(self._rejected.blocks(position))
        posts = chain.from_iterable(self._posts.blocks(max(0, position - self._rejected.size)))
        while position < self.size:
            chunk = BacklogSlice(position, rejected=list(islice(rejected, size)))
            if not chunk.rejected:
                chunk.posts = list(islice(posts, size))
            counts, kinds = chunk.counts, [post.kind for post in chunk.posts]
            counts.accepted = len(kinds) - kinds.count(PostKind.DELETION)
            if not position:  # likes and repeats are in no chunk, so they count with the first
                counts.accepted += self.counts.accepted - self._distinct
                counts.skipped, counts.rejected = self.counts.skipped, self.counts.rejected
                chunk.reasons = dict(self.reasons)
            counts.read = counts.accepted + counts.skipped + counts.rejected
            chunk.position = position = position + len(chunk.rejected) + len(chunk.posts)
            yield chunk

    def close(self) -> None:
        self._rejected.close()
        self._posts.close()

    def __exit__(self, *_: object) -> None:
        self.close()
