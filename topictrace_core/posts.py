"""A post, whatever format it came in."""

from datetime import UTC, datetime, timedelta
from enum import IntEnum

from msgspec import Struct

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class PostKind(IntEnum):
    ORIGINAL = 0
    REPOST = 1  # carries the full text of the post that it repeats
    DELETION = 2  # a notice, with no text, that the post with this id was deleted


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

    @property
    def created(self) -> int:
        """The post's own date. `time` is its place in the stream."""
        return self.time - self.delay


def iso_time(time: int) -> str:
    """
    >>> iso_time(1_704_067_200_000)
    '2024-01-01T00:00:00Z'
    """
    moment = EPOCH + timedelta(milliseconds=time)
    return moment.isoformat(timespec="milliseconds" if time % 1000 else "seconds")[:-6] + "Z"
