"""One partition's place, and the journal entries that a replay of it has yet to reach."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from kafka import TopicPartition
from msgspec.structs import replace

from topictrace_connectors.event_time import FOREVER, Mark, wall_clock
from topictrace_connectors.feed import Chunk
from topictrace_connectors.kafka.fetching import Log, Piece, Position
from topictrace_connectors.kafka.journal import Entry, Journal
from topictrace_connectors.messages import Messages

_SKEW = 5000  # milliseconds by which a producer's clock may be ahead of ours
_EARLIEST = 10**11  # 1973: an earlier timestamp is missing, or was given in seconds


def name_of(partition: TopicPartition) -> str:
    return f"{partition.topic}/{partition.partition}"


class Cursor:
    def __init__(
        self, name: str, position: Position, journal: Journal, entries: Iterable[Entry] = ()
    ) -> None:
        topic, _, number = name.partition("/")
        self.name, self.partition = name, TopicPartition(topic, int(number))
        self.offset, self._epoch = position.offset, position.epoch  # of the next record
        self.log = Log(self.partition, position)
        self.end = FOREVER  # of bounded input
        self.sent = 0  # the offset after the last record that was handed on
        self._journal = journal
        self._entries = deque(e for e in entries if e.partition == name and e.offset >= self.offset)

    @property
    def position(self) -> Position:
        return Position(self.offset, self._epoch, self.log.position.topic_id)

    @property
    def lag(self) -> int:
        return max(0, self.log.end - self.offset)

    @property
    def is_read_out(self) -> bool:
        return self.log.is_fresh and self.offset >= self.log.readable

    def chunks(self, piece: Piece) -> list[Chunk]:
        """Those of the messages that are still to be read, cut where the journal has an entry."""
        chunks = []
        offsets = piece.messages.offsets
        first, stop = offsets.searchsorted([self.offset, self.end]).tolist()
        while first < stop:
            chunks += self.move_to(int(offsets[first]))
            cut = self._entries[0].offset if self._entries else FOREVER
            last = min(int(offsets.searchsorted(cut)), stop)
            self.sent = int(offsets[last - 1]) + 1
            chunks.append(Chunk(self.name, self._with_arrivals(piece.messages.slice(first, last))))
            first = last
        self._epoch = piece.end.epoch
        return chunks + self.move_to(piece.end.offset)

    def move_to(self, offset: int) -> list[Chunk]:
        """Go forward to `offset`, and give the marks that were made on the way."""
        self.offset = max(self.offset, min(offset, self.end))
        marks = []
        while self._entries and self._entries[0].offset <= self.offset:
            entry = self._entries.popleft()
            if entry.kind in ("watermark", "final"):
                marks.append(Mark(self.name, entry.value, entry.kind == "final"))
        return [Chunk(marks=marks)] if marks else []

    def skip_to(self, offset: int) -> list[Chunk]:
        self._epoch = -1
        self.log = Log(self.partition, replace(self.position, offset=offset))
        return self.move_to(offset)

    def _with_arrivals(self, messages: Messages) -> Messages:
        """A record arrived at its timestamp, or when it was first read if that cannot be right."""
        noted = next((entry.value for entry in self._entries if entry.kind == "arrival"), None)
        now = noted or wall_clock()
        wrong = (messages.times > now + _SKEW) | (messages.times < _EARLIEST)
        if wrong.any() and not noted:
            self._journal.add([Entry(self.name, self.sent, "arrival", now)])
        return replace(messages, times=np.where(wrong, now, messages.times))
