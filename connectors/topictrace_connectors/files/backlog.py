"""All of a bounded input, sorted and ready to be traced."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Self

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_connectors.files.sorting import Sorter, post_spool
from topictrace_connectors.files.spool import Spool
from topictrace_connectors.files.window import WindowAdvisor
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Counts, Rejected


class Chunk(Struct):
    position: int  # where the next chunk starts
    posts: list[Post] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)  # what the run's totals grow by
    reasons: dict[str, int] = field(default_factory=dict)


def rejected_spool() -> Spool[Rejected]:
    return Spool(msgspec.msgpack.encode, msgspec.msgpack.Decoder(list[Rejected]).decode, 10_000)


def _led_by_a_post(blocks: Iterable[list[Post]]) -> Iterator[list[Post]]:
    """Notices that are undated, or older than every post, take the time of the first post.

    They may concern its reposts or an earlier run's posts, but must not open a window themselves.
    """
    blocks, early = iter(blocks), list[Post]()
    for posts in blocks:
        first = next((post for post in posts if post.kind is not PostKind.DELETION), None)
        if first is None:
            early += posts
            continue
        at = posts.index(first)
        if early := early + posts[:at]:
            posts = sorted([replace(notice, time=first.time) for notice in early] + posts[at:])
        yield posts
        break
    yield from blocks


class Backlog:
    """The rejected records and then the posts, which can be read from any position."""

    def __init__(
        self, sorter: Sorter, rejected: Spool[Rejected], counts: Counts, reasons: Counter[str]
    ) -> None:
        self.counts, self.reasons = counts, dict(sorted(reasons.items()))
        self._rejected = rejected
        self._posts = post_spool(0 if sorter.has_spilled else 2**62)
        self._advisor = WindowAdvisor()
        self._distinct = 0
        notice = PostKind.DELETION
        for posts in _led_by_a_post(sorter.distinct()):
            times = [post.time for post in posts if post.kind is not notice]
            self._advisor.add(times)
            self._distinct += len(times)
            self._posts.append(posts)
        self.size = rejected.size + self._posts.size

    @cached_property
    def window(self) -> int:
        """The suggested window, in milliseconds."""
        return self._advisor.window()

    def chunks(self, position: int = 0, size: int = 4096) -> Iterator[Chunk]:
        rejected = chain.from_iterable(self._rejected.blocks(position))
        posts = chain.from_iterable(self._posts.blocks(max(0, position - self._rejected.size)))
        while position < self.size:
            chunk = Chunk(position, rejected=list(islice(rejected, size)))
            if not chunk.rejected:
                chunk.posts = list(islice(posts, size))
            self._count(chunk, is_first=position == 0)
            chunk.position = position = position + len(chunk.rejected) + len(chunk.posts)
            yield chunk

    def _count(self, chunk: Chunk, is_first: bool) -> None:
        """What never becomes part of a chunk, such as likes and repeats, counts with the first."""
        counts, notice = chunk.counts, PostKind.DELETION
        counts.accepted = len(chunk.posts) - [post.kind for post in chunk.posts].count(notice)
        if is_first:
            counts.accepted += self.counts.accepted - self._distinct
            counts.skipped, counts.rejected = self.counts.skipped, self.counts.rejected
            chunk.reasons = dict(self.reasons)
        counts.read = counts.accepted + counts.skipped + counts.rejected

    def close(self) -> None:
        self._rejected.close()
        self._posts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
