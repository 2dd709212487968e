"""The start of the flow: numbers a feed's chunks, and keeps few of them under way."""

import time
from collections import deque
from datetime import UTC, datetime, timedelta

from bytewax.inputs import FixedPartitionedSource, StatefulSourcePartition

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import Chunk, Feed, Receipt
from topictrace_connectors.state import seal, unseal
from topictrace_core.output import Output
from topictrace_dataflow.control import Control
from topictrace_dataflow.placement import WORKER_KEYS, Balancer
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import timing

_IN_FLIGHT = 16_384  # posts for each worker: enough to tag on while a window closes
_CHUNK_COST = 64  # what a chunk counts for beside its posts
_HEARTBEAT = 1.0  # seconds
_REST = timedelta(milliseconds=20)


class Intake(StatefulSourcePartition[tuple[str, Chunk], bytes]):
    """Bytewax has no way back from a sink to a source, so our sink calls this one directly."""

    def __init__(self, feed: Feed, control: Control, settings: FlowSettings) -> None:
        self.balancer = Balancer(control.workers)
        self._feed, self._control = feed, control
        self._digest = settings.digest()
        self._sequence = 0
        self._under_way: deque[tuple[int, int]] = deque()  # each chunk's sequence and size
        self._beat_at: float | None = None
        self._snapshot_at: float | None = None
        self._awake_at: datetime | None = None
        self._saving = False

    def resume(self, sealed: bytes | None) -> None:
        with self._control.holding_failure():
            self._feed.resume(unseal(sealed) if sealed else None)

    def next_batch(self) -> list[tuple[str, Chunk]]:
        self._control.abort_if_failed()
        ending = self._feed.ended or self._control.stopping
        self._awake_at = None
        if self._beat_at is None or (not ending and time.monotonic() > self._beat_at + _HEARTBEAT):
            self._beat_at = time.monotonic()
            workers = range(self._control.workers)
            return [self._send(Chunk(heartbeat=self._digest), worker) for worker in workers]
        if ending and not self._under_way:
            raise StopIteration
        load = sum(size + _CHUNK_COST for _, size in self._under_way)
        if ending or load >= _IN_FLIGHT * self._control.workers:
            return []
        with self._control.holding_failure():
            return [self._send(each, self.balancer.choose(each.size)) for each in self._read()]
        return self.next_batch()  # which now aborts

    def _read(self) -> list[Chunk]:
        if self._saving:  # Bytewax asks for more only once its last snapshot is on disk
            self._saving, self._snapshot_at = False, time.time()
            self._feed.saved()
        spent, now = Output(), wall_clock()
        with timing("read", spent):
            chunks = self._feed.read(drained=not self._under_way)
        for chunk in chunks:
            chunk.read_at = now
        if chunks:
            chunks[0].output.vitals.seconds = spent.vitals.seconds
        self._awake_at = datetime.now(UTC) + _REST if self._feed.caught_up else None
        return chunks

    def _send(self, chunk: Chunk, worker: int) -> tuple[str, Chunk]:
        chunk.sequence = self._sequence
        self._under_way.append((self._sequence, chunk.size))
        self._sequence += 1
        return WORKER_KEYS[worker], chunk

    def acknowledge(self, receipt: Receipt | None, output: Output) -> None:
        """Hear from the sink of an output that it is about to write."""
        if receipt:
            while self._under_way and self._under_way[0][0] <= receipt.sequence:
                self._under_way.popleft()
            self._control.stopping |= receipt.stop
            self._feed.acknowledge(receipt)
        self._feed.report(output)
        output.vitals.snapshot_at = self._snapshot_at

    def next_awake(self) -> datetime | None:
        return self._awake_at

    def snapshot(self) -> bytes:
        if self._control.failure:  # the feed may be past chunks that were never sent
            raise self._control.failure
        self._saving = True
        return seal(self._feed.snapshot())


class FeedSource(FixedPartitionedSource[tuple[str, Chunk], bytes]):
    """One Bytewax partition, whatever the feed has, on the process that has the intake."""

    def __init__(self, intake: Intake | None) -> None:
        self._intake = intake

    def list_parts(self) -> list[str]:
        return ["feed"] if self._intake else []

    def build_part(self, step_id: str, for_part: str, resume_state: bytes | None) -> Intake:
        assert self._intake
        self._intake.resume(resume_state)
        return self._intake
