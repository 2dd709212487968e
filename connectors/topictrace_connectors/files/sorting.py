"""Any number of posts in any order, sorted in bounded memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from topictrace_connectors.files.spool import packed_spool
from topictrace_connectors.formats.ids import id_in_any_source, without_repeats
from topictrace_core.posts import Post

RUN_POSTS = 200_000
RUN_CHARACTERS = 40_000_000  # long posts fill a run sooner
_BLOCK = 512  # posts of each run that are in memory while runs are merged


class Sorter:
    def __init__(self) -> None:
        self._posts, self._characters = list[Post](), 0
        self.runs = packed_spool(Post)
        self._ends = [0]

    def add(self, posts: list[Post]) -> None:
        if len(self._posts) >= RUN_POSTS or self._characters >= RUN_CHARACTERS:
            self._spill()
        self._posts += posts
        self._characters += sum(map(len, map(attrgetter("text"), posts)))

    def _spill(self) -> None:
        _sort(self._posts)
        for start in range(0, len(self._posts), _BLOCK):
            self.runs.append(self._posts[start : start + _BLOCK])
        self._ends.append(self.runs.size)
        self._posts, self._characters = [], 0

    def distinct(self) -> Iterator[list[Post]]:
        """All that was added, in order and without repeats."""
        if not self.runs.size:
            _sort(self._posts)
            yield without_repeats(self._posts)
            return
        self._spill()
        held: list[Post] = []
        for posts in _merged([self.runs.blocks(*ends) for ends in pairwise(self._ends)]):
            held += posts
            # The last post's copies may yet come.
            if complete := bisect_left(held, _identity(held[-1]), key=_identity):
                yield without_repeats(held[:complete])
                del held[:complete]
        yield without_repeats(held)

    def close(self) -> None:
        self.runs.close()
        self._posts = []


def _sort(posts: list[Post]) -> None:
    posts.sort(key=attrgetter("time"))  # integers compare faster, and leave only ties to be done
    posts.sort()


def _identity(post: Post) -> tuple[int, str, str]:
    return post.time, id_in_any_source(post), post.text


def _merged(runs: list[Iterator[list[Post]]]) -> Iterator[list[Post]]:
    """Merges by the block, which leaves the comparing to list.sort: heapq.merge is slower."""
    heads = [(list[Post](), run) for run in runs]
    while heads := [(block, run) for rest, run in heads if (block := rest or next(run, []))]:
        bound, ready = min(block[-1] for block, _ in heads), list[Post]()
        for block, _ in heads:
            ready += block[: (end := bisect_right(block, bound))]
            del block[:end]
        yield sorted(ready)
