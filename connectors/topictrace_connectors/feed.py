"""What a source of posts hands to the flow, and what it hears back."""

from pathlib import Path
from typing import Any

from msgspec import Struct, field

from topictrace_connectors.event_time import Mark, StreamTime
from topictrace_connectors.messages import Messages
from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.output import Output
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import Post

CHUNK_SIZE = 2048  # posts


class Parcel(Struct):
    """Something that travels between workers. Bytewax would pickle it, which is slower."""

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (pack(self), type(self))


class Chunk(Parcel):
    """A piece of one partition: `messages` to parse, or `posts`. Tagging makes them `batch`."""

    partition: str = ""
    messages: Messages | None = None
    posts: list[Post] = field(default_factory=list)
    ordered: bool = False  # in Post order and without repeats, within and across chunks
    marks: list[Mark] = field(default_factory=list)  # they take effect after the posts
    last: bool = False  # of an input that has one partition and an end
    output: Output = field(default_factory=Output)  # what has been rejected, skipped or measured

    sequence: int | None = None
    read_at: int = 0  # by the wall clock
    batch: Batch = NO_POSTS
    rows: list[int] = field(default_factory=list)  # each post's place in `messages`

    @property
    def size(self) -> int:
        """In posts, of which a long message counts for several."""
        if self.messages:
            size = sum(map(len, filter(None, self.messages.values)))
            return max(len(self.messages), size // 4096)
        return len(self.posts)


class Receipt(Struct):
    """Where the flow stands once it has dealt with every chunk up to `sequence`."""

    sequence: int = -1
    time: StreamTime = field(default_factory=StreamTime)
    leads: dict[str, int] = field(default_factory=dict)  # posts that wait for other partitions
    ahead: list[str] = field(default_factory=list)  # partitions that should wait for the others
    stop: bool = False  # one of the processes was asked to
    processes: frozenset[int] = frozenset()  # those that have answered a heartbeat


class Feed:
    """A source of chunks. Only `read` is required."""

    ended = False
    caught_up = False  # so the next read can wait a moment, and bring more at once

    def keep_journal(self, state: Path) -> None:
        """Called if the run has a state folder."""

    def resume(self, snapshot: bytes | None) -> None:
        """Called once, before the first read."""

    def read(self, *, drained: bool) -> list[Chunk]:
        """The chunks that are ready now. `drained` says that all earlier ones have a receipt."""
        raise NotImplementedError

    def report(self, output: Output) -> None:
        """Add the feed's vital signs to an output."""

    def acknowledge(self, receipt: Receipt) -> None:
        """Called before the records that come with the receipt are written anywhere."""

    def snapshot(self) -> bytes:
        return b""

    def saved(self) -> None:
        """The last snapshot is durable."""
