"""A post, whatever format it came in."""

from collections.abc import Container, Iterable
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class PostKind(IntEnum):
    ORIGINAL = 0
    REPOST = 1  # carries the full text of the post that it repeats
    DELETION = 2  # a notice, with no text, that the post or account with this id is gone


class Post(Struct, array_like=True, frozen=True, order=True, gc=False):
    """Posts sort by their fields, which gives every stream one order however it arrived."""

    time: int  # milliseconds since the Unix epoch, like every time and duration in the method
    id: str
    text: str
    author: str = ""
    url: str = ""
    kind: PostKind = PostKind.ORIGINAL
    group: str = ""  # which of the separately traced streams it belongs to
    delay: int = 0  # how much later than its own date it is traced, if it came out of order
    credited: str = ""  # who wrote a repost's text, if known. Its `author` is who reposted it.
    # Other ids whose deletion takes this post too: its account's, and a repost's original's.
    removed_with: tuple[str, ...] = ()

    @property
    def created(self) -> int:
        """The post's own date. `time` is its place in the stream."""
        return self.time - self.delay

    @property
    def writer(self) -> str:
        """Whom to name beside the text."""
        return self.credited if self.kind is PostKind.REPOST else self.author

    def is_among(self, deleted: Container[str]) -> bool:
        return is_removed(self.id, self.removed_with, deleted)


def is_removed(id: str, removed_with: Iterable[str], deleted: Container[str]) -> bool:
    return id in deleted or any(map(deleted.__contains__, removed_with))


def iso_time(time: int) -> str:
    """
    >>> iso_time(1_704_067_200_000), iso_time(-1)
    ('2024-01-01T00:00:00Z', '1969-12-31T23:59:59.999Z')
    """
    second, rest = divmod(time, 1000)
    return f"{_iso_second(second)}.{rest:03}Z" if rest else f"{_iso_second(second)}Z"


@lru_cache(4096)  # the posts of a busy window share their seconds
def _iso_second(second: int) -> str:
    return (EPOCH + timedelta(seconds=second)).isoformat().removesuffix("+00:00")
