"""Files as the next part of what a state folder has traced, as in a daily job."""

import logging
import re
import zlib
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_connectors.counting import reject_as_late
from topictrace_connectors.event_time import NEVER, StreamTime
from topictrace_connectors.feed import Chunk, Receipt
from topictrace_connectors.files import Backlog
from topictrace_connectors.local_feeds import BacklogFeed
from topictrace_core.errors import TopictraceError
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import PostKind, iso_time

log = logging.getLogger(__name__)

# States keep the checksum of these fields, so the list must not grow when `Post` does.
_identity = attrgetter("time", "id", "text", "author", "url", "kind", "group")


def checksum_of(backlog: Backlog) -> int:
    checksum = 0
    for chunk in backlog.chunks():
        checksum = zlib.crc32(pack([*map(_identity, chunk.posts)]), checksum)
    return checksum


class Instalment(NamedTuple):
    """Some files, as a state names them."""

    paths: str
    size: int  # in records
    checksum: int

    def __str__(self) -> str:
        return f"{self.paths} ({self.size} records, checksum {self.checksum:08x})"

    @staticmethod
    def named(name: str) -> "Instalment | None":
        found = re.fullmatch(r"(.*) \((\d+) records, checksum (\w{8})\)", name, re.DOTALL)
        return Instalment(found[1], int(found[2]), int(found[3], 16)) if found else None


class _Place(Struct):
    checksum: int  # of the input that is under way, or was the last
    position: int = 0
    is_done: bool = False
    earlier: list[int] = field(default_factory=list)  # the checksums of those before it,
    latest: int = NEVER  # the time of their last post,
    closed: int = NEVER  # and the end of its window


class InstalmentFeed(BacklogFeed):
    """`first` is the input that the state was made from."""

    def __init__(self, backlog: Backlog, given: Instalment, first: Instalment) -> None:
        super().__init__(backlog)
        self._given, self._first = given, first
        self._checksum, self._place = given.checksum, _Place(first.checksum)
        self._time = StreamTime()
        self._has_begun = False

    def resume(self, snapshot: bytes | None) -> None:
        saved = unpack(snapshot, _Place | int) if snapshot else 0  # type: ignore[arg-type]
        if isinstance(saved, int):  # a state of format 1 has only a position
            given, first = self._given, self._first
            is_done = saved >= first.size > 0 and given.checksum != first.checksum
            # Its release read some texts otherwise, so the same file may have another checksum.
            is_same = not is_done and (given.paths, given.size) == (first.paths, first.size)
            saved = _Place(given.checksum if is_same else first.checksum, saved, is_done)
        self._place = saved

    def acknowledge(self, receipt: Receipt) -> None:
        self._time = receipt.time

    def read(self, *, drained: bool) -> list[Chunk]:
        if not self._has_begun:
            if not drained:  # the first receipt says where the flow stands
                return []
            self._begin()
        if self.ended:
            return []
        chunks = [self._after_the_earlier(chunk) for chunk in super().read(drained=drained)]
        self._place.position, self._place.is_done = self._position, self.ended
        return chunks

    def _begin(self) -> None:
        place, self._has_begun = self._place, True
        is_the_last = self._checksum == place.checksum
        if not is_the_last and place.position and not place.is_done:
            raise TopictraceError(
                "The state is part of the way through another source."
                " Run that again to its end first, or start afresh with a new --state folder."
            )
        if self._checksum in place.earlier or (is_the_last and place.is_done):
            log.info("The state has had this input before, so nothing is added.")
            self.ended = True
        elif not is_the_last:
            earlier = place.earlier + [place.checksum] * place.is_done
            self._place = _Place(
                self._checksum, 0, False, earlier, self._time.latest, self._time.watermark
            )
        self._seek(0 if self.ended else self._place.position)

    def _after_the_earlier(self, chunk: Chunk) -> Chunk:
        """Posts from the time of earlier input may have been traced, so they are left out.
        Newer ones in its last window, which is closed, are traced in the next."""
        latest, closed, output = self._place.latest, self._place.closed, chunk.output
        if not chunk.posts or chunk.posts[0].time >= closed:
            return chunk
        posts, chunk.posts = chunk.posts, []
        for post in posts:
            if post.time >= closed:
                chunk.posts.append(post)
            elif post.kind is PostKind.DELETION:
                chunk.posts.append(replace(post, time=closed))
            elif post.time > latest:
                chunk.posts.append(replace(post, time=closed, delay=closed - post.time))
                output.counts.delayed += 1
            else:
                why = f"earlier input has been traced up to {iso_time(latest)}"
                reject_as_late(output, post, why)
        return chunk

    def snapshot(self) -> bytes:
        return pack(self._place)
