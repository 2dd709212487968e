"""A post, whatever format it came in."""

from collections.abc import Container
from datetime import UTC, datetime, timedelta
from enum import IntEnum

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


def is_removed(id: str, removed_with: tuple[str, ...], deleted: Container[str]) -> bool:
    return id in deleted or any(map(deleted.__contains__, removed_with))


def iso_time(time: int) -> str:
    """
    >>> iso_time(1_704_067_200_000)
    '2024-01-01T00:00:00Z'
    """
    moment = EPOCH + timedelta(milliseconds=time)
    return moment.isoformat(timespec="milliseconds" if time % 1000 else "seconds")[:-6] + "Z"
