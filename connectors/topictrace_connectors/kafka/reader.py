"""Kafka topics as a feed."""

import logging
from bisect import bisect_right
from collections import deque
from contextlib import ExitStack, closing, suppress
from operator import itemgetter
from pathlib import Path
from typing import Self

from kafka import OffsetSpec, TopicPartition

from topictrace_connectors.event_time import NEVER, Mark, Pacer, wall_clock
from topictrace_connectors.feed import CHUNK_SIZE, Chunk, Feed, Receipt
from topictrace_connectors.kafka.breaks import mend
from topictrace_connectors.kafka.client import PASSING, Cluster, explained
from topictrace_connectors.kafka.commits import Commits
from topictrace_connectors.kafka.cursor import Cursor, name_of
from topictrace_connectors.kafka.fetching import Fetcher, Position, number_of
from topictrace_connectors.kafka.journal import Entry, Journal
from topictrace_connectors.kafka.metadata import Metadata
from topictrace_connectors.kafka.options import KafkaAddress, KafkaOptions
from topictrace_connectors.kafka.registry import Registry
from topictrace_connectors.state import damaged
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.packing import pack, unpack
from topictrace_core.windows import Windows

_ROUND = 16_384  # messages in one piece of every partition
_HANDFUL = 4096  # messages that are handed out at once
_SMALLEST_PIECE = 512
_WAIT = 0.01  # seconds, for a fetch that is under way
_JUST_NOW = 1000  # milliseconds: a message or transaction that is younger holds nothing up

log = logging.getLogger(__name__)


class KafkaFeed(Feed):
    """Reads every partition itself, with no consumer group to rebalance."""

    def __init__(
        self,
        address: KafkaAddress,
        options: KafkaOptions,
        windows: Windows,
        lateness: int,
        *,
        until_end: bool = False,
    ) -> None:
        self._address, self._options = address, options
        self._windows, self._until_end = windows, until_end
        self._pacer = Pacer(windows, lateness, options.idle)
        self._registry = Registry(options.schema_registry)
        self._cursors: dict[TopicPartition, Cursor] = {}
        self._receipt = Receipt()
        self._ready: list[Chunk] = []
        self._in_vain = False  # the last read gave nothing, not even a mark, so the next may wait
        self._ends: deque[tuple[int, dict[str, int]]] = deque()  # over the last --idle
        self._saving: dict[TopicPartition, int] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack, explained(f"Cannot read from {self._address}"):
            self._cluster = stack.enter_context(closing(Cluster(self._address, self._options)))
            self._metadata = Metadata(self._cluster)
            self.cluster_id = self._metadata.cluster_id
            for topic in sorted(self._metadata.missing):
                if self._until_end:
                    raise TopictraceError(f"{self._address} has no topic {topic}.")
                log.warning("%s has no topic %s. Waiting for it to be made.", self._address, topic)
            self._fetcher = Fetcher(self._cluster, self._metadata)
            group = self._cluster.config["group_id"] or self._options.group
            self._commits = stack.enter_context(closing(Commits(self._cluster, group)))
            self._bounds = self._offsets(OffsetSpec.LATEST) if self._until_end else {}
            self._clients = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()

    def keep_journal(self, state: Path) -> None:
        self._journal = self._clients.enter_context(closing(Journal(state)))

    def resume(self, snapshot: bytes | None) -> None:
        saved = unpack(snapshot, dict[str, Position | int]) if snapshot else {}
        if not self._journal.entries():
            if saved:
                raise damaged(self._journal.path, "it is missing")
            with explained(f"Cannot find where --start is in {self._address}"):
                self._begin(self._first_offsets(), NEVER)
        found = self._journal.entries()
        self._closed = max((e.value for e in found if e.kind == "closed"), default=NEVER)
        ids = {e.partition: e.value for e in found if e.kind == "topic"}
        for name, start in ((e.partition, e.offset) for e in found if e.kind == "start"):
            at = saved.get(name, start)  # state of format 1 has bare offsets
            position = at if isinstance(at, Position) else Position(at, topic_id=ids.get(name, 0))
            self._ready += self._follow(Cursor(name, position, self._journal, found))
        # All are made known before any can move, or the watermark would not wait for the rest.
        self._ready.insert(0, Chunk(marks=[Mark(c.name, NEVER) for c in self._cursors.values()]))
        self._to_read = self._unread()

    def _offsets(self, at: int) -> dict[TopicPartition, int]:
        def attempt() -> dict[TopicPartition, int]:
            self._metadata.poll()
            return self._metadata.offsets(list(self._metadata.leaders), at)

        return self._cluster.retrying(attempt)

    def _first_offsets(self) -> dict[TopicPartition, int]:
        if self._options.start == "earliest":
            return self._offsets(OffsetSpec.EARLIEST)
        ends = self._offsets(OffsetSpec.LATEST)
        if self._options.start == "latest":
            return ends
        found = self._offsets(self._options.start_time())
        return ends | {each: at for each, at in found.items() if at >= 0}

    def _begin(self, starts: dict[TopicPartition, int], watermark: int) -> None:
        self._journal.add(
            entry
            for each, at in starts.items()
            for entry in (
                Entry(name_of(each), at, "start"),
                Entry(name_of(each), at, "topic", self._topic_id(each)),
                Entry(name_of(each), at, "watermark", watermark),
            )
        )

    def _topic_id(self, partition: TopicPartition) -> int:
        leader = self._metadata.leaders.get(partition)
        return number_of(leader.topic_id if leader else None)

    def _follow(self, cursor: Cursor) -> list[Chunk]:
        self._cursors[cursor.partition] = cursor
        if self._until_end:
            cursor.end = self._bounds.get(cursor.partition, 0)
        return cursor.move_to(cursor.offset)

    def read(self, *, drained: bool) -> list[Chunk]:
        if self._ready:
            chunks, self._ready = self._ready, []
            return chunks
        with explained(f"Cannot read from {self._address}"):
            self._commits.poll()
            new = [each for each in self._metadata.leaders if each not in self._cursors]
            if new := [each for each in new if self._metadata.leaders[each].node >= 0]:
                with suppress(*PASSING):
                    return self._add(new) if drained else []
            unfinished = [cursor for cursor in self._cursors.values() if not self._is_done(cursor)]
            if self._until_end and not unfinished:
                self.ended = drained
                return (
                    self._decide(self._receipt.time.final_marks(self._windows)) if drained else []
                )
            chunks = self._poll(unfinished, wait=drained and self._in_vain and not self.caught_up)
        chunks += self._decide(self._marks())
        self._in_vain = not chunks
        return chunks

    def _is_done(self, cursor: Cursor) -> bool:
        """With bounded input. An offset counts only once the broker has found no break in it."""
        if not self._until_end:
            return False
        is_gone = cursor.partition not in self._metadata.leaders
        return is_gone or (cursor.offset >= cursor.end and bool(cursor.log.asked_at))

    def _add(self, partitions: list[TopicPartition]) -> list[Chunk]:
        """A new partition joins at the watermark, since the windows before that are closed."""
        starts = self._metadata.offsets(partitions, OffsetSpec.EARLIEST)
        log.info("Reading new partitions: %s.", ", ".join(map(name_of, sorted(starts))))
        watermark = max(self._closed, self._receipt.time.watermark)
        self._begin(starts, watermark)
        for each, at in starts.items():
            position = Position(at, topic_id=self._topic_id(each))
            self._follow(Cursor(name_of(each), position, self._journal))
        return [Chunk(marks=[Mark(name_of(each), watermark) for each in starts])]

    def _poll(self, cursors: list[Cursor], *, wait: bool) -> list[Chunk]:
        """A piece each from the first few partitions that have any, those most behind first."""
        cursors.sort(key=self._lead)
        self._fetcher.poll([cursor.log for cursor in cursors], _WAIT * wait)
        size = min(CHUNK_SIZE, max(_SMALLEST_PIECE, _ROUND // max(1, len(cursors))))
        chunks, count, ahead = [], 0, set(self._receipt.ahead)
        for cursor in cursors:
            if cursor.log.broken and not cursor.log.has_more:
                with suppress(*PASSING):
                    chunks += self._mend(cursor)
            elif cursor.log.has_more and count < _HANDFUL and cursor.name not in ahead:
                piece = cursor.log.take(size)
                chunks += cursor.chunks(piece)
                count += len(piece.messages)
        for chunk in chunks:
            if chunk.messages:
                self._registry.unframe(chunk.messages)
        self.caught_up = all(cursor.offset >= cursor.log.readable for cursor in cursors)
        return chunks

    def _mend(self, cursor: Cursor) -> list[Chunk]:
        skip = self._options.skip_expired
        mended, chunks = mend(cursor, self._metadata, self._journal, skip_expired=skip)
        self._ends.clear()
        return chunks + self._follow(mended)

    def _lead(self, cursor: Cursor) -> int:
        """Its posts that wait for other partitions, or are under way. The least holds up all."""
        clock = self._receipt.time.clocks.get(cursor.name)
        under_way = max(0, cursor.sent - clock.offset) if clock else 0
        return self._receipt.leads.get(cursor.name, 0) + under_way

    def _marks(self) -> list[Mark]:
        cursors, urgent = self._cursors.values(), bool(self._receipt.ahead)
        if self._until_end:
            done = {cursor.name: 0 for cursor in cursors if self._is_done(cursor)}
            ends = {cursor.name: cursor.end for cursor in cursors}
            return self._pacer.marks(done, ends, bounded=True, urgent=urgent)
        now, idle = wall_clock(), self._options.idle
        if not self._ends or now - self._ends[-1][0] > min(idle, _JUST_NOW) / 4:
            self._ends.append((now, {cursor.name: cursor.log.end for cursor in cursors}))
        while len(self._ends) > 1 and self._ends[1][0] <= now - idle:
            self._ends.popleft()
        recent, empty = self._ends_at(now - min(idle // 4, _JUST_NOW)), {}
        for cursor in cursors if self._metadata.connected else ():  # an outage is not idleness
            if cursor.partition not in self._metadata.leaders and not cursor.log.has_more:
                empty[cursor.name] = 0
            elif cursor.is_read_out and cursor.offset >= recent.get(cursor.name, cursor.log.end):
                empty[cursor.name] = cursor.log.steady_since
        return self._pacer.marks(empty, self._ends_at(now - idle), urgent=urgent)

    def _ends_at(self, moment: int) -> dict[str, int]:
        after = bisect_right(self._ends, moment, key=itemgetter(0))
        return self._ends[after - 1][1] if after else {}

    def _decide(self, marks: list[Mark]) -> list[Chunk]:
        if not marks:
            return []
        offsets = {cursor.name: cursor.offset for cursor in self._cursors.values()}
        self._journal.add(
            Entry(
                m.partition, offsets[m.partition], "final" if m.final else "watermark", m.watermark
            )
            for m in marks
        )
        return [Chunk(marks=marks)]

    def acknowledge(self, receipt: Receipt) -> None:
        self._receipt = receipt
        self._pacer.note(receipt.time)
        if self._windows.last_step(receipt.time.watermark) > self._closed:
            self._closed = receipt.time.watermark
            self._journal.add([Entry("", 0, "closed", self._closed)])

    def report(self, output: Output) -> None:
        output.vitals.connected = self._metadata.connected
        output.vitals.lag = [
            (each.topic, each.partition, cursor.lag if each in self._metadata.leaders else 0)
            for each, cursor in self._cursors.items()
        ]
        if self._until_end:
            output.vitals.progress = max(0, 1 - self._unread() / max(1, self._to_read))

    def _unread(self) -> int:
        return sum(max(0, cursor.end - cursor.offset) for cursor in self._cursors.values())

    def snapshot(self) -> bytes:
        self._saving = {each: cursor.offset for each, cursor in self._cursors.items()}
        return pack({cursor.name: cursor.position for cursor in self._cursors.values()})

    def saved(self) -> None:
        self._journal.forget_before({name_of(each): at for each, at in self._saving.items()})
        existing = self._saving.keys() & self._metadata.leaders.keys()
        self._commits.offsets = {each: self._saving[each] for each in existing}
