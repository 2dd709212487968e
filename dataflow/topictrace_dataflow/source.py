"""The start of the flow: numbers a feed's chunks, and keeps few of them under way."""

import math
import time
from collections import defaultdict, deque
from datetime import UTC, datetime, timedelta

from bytewax.inputs import FixedPartitionedSource, StatefulSourcePartition

from topictrace_connectors.counting import add_each
from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import Chunk, Feed, Receipt
from topictrace_connectors.state import seal, unseal
from topictrace_core.output import Output
from topictrace_dataflow.control import Control, Heartbeat
from topictrace_dataflow.settings import FlowSettings

_IN_FLIGHT = 16_384  # posts for each worker: enough to tag on while a window closes
_CHUNK_COST = 64  # what a chunk counts for beside its posts
_HEARTBEAT = 1.0  # seconds
_BEATS = 4  # for each worker: they go to workers at random, and one of them should reach each
_REST = timedelta(milliseconds=20)


class Inlet(StatefulSourcePartition[Chunk | Heartbeat, bytes]):
    """Bytewax has no way back from a sink to a source, so our sink calls this one directly."""

    def __init__(self, feed: Feed, control: Control, settings: FlowSettings) -> None:
        self._feed, self._control = feed, control
        self._digest = settings.digest()
        self._sequence = 0
        self._seconds: dict[str, float] = defaultdict(float)  # by stage, and not yet reported
        self._under_way: deque[tuple[int, int]] = deque()  # each chunk's sequence and size
        self._beat_at = -math.inf
        self._all_agree = False  # that they have the same release and settings
        self._snapshot_at: float | None = None
        self._awake_at: datetime | None = None
        self._saving_since: float | None = None

    def resume(self, sealed: bytes | None) -> None:
        with self._control.holding_failure():
            self._feed.resume(unseal(sealed) if sealed else None)

    def next_batch(self) -> list[Chunk | Heartbeat]:
        self._control.abort_if_failed()
        if self._saving_since:  # Bytewax asks for more only once its last snapshot is on disk
            with self._control.holding_failure():
                self._feed.saved()
            self._seconds["snapshot"] += time.monotonic() - self._saving_since
            self._saving_since, self._snapshot_at = None, time.time()
        ending = self._feed.ended or self._control.stopping
        self._awake_at = None
        is_due = not ending and time.monotonic() > self._beat_at + _HEARTBEAT
        if is_due or not (self._all_agree or self._under_way):
            self._beat_at = time.monotonic()
            beats = [Heartbeat(self._digest) for _ in range(_BEATS * self._control.workers)]
            return [*beats, self._numbered(Chunk())]  # the chunk brings back a receipt
        if ending and not self._under_way:
            raise StopIteration
        load = sum(size + _CHUNK_COST for _, size in self._under_way)
        if ending or not self._all_agree or load >= _IN_FLIGHT * self._control.workers:
            return []
        with self._control.holding_failure():
            return [self._numbered(chunk) for chunk in self._read()]
        return self.next_batch()  # which now aborts

    def _read(self) -> list[Chunk]:
        now, started = wall_clock(), time.perf_counter()
        chunks = self._feed.read(drained=not self._under_way)
        self._seconds["read"] += time.perf_counter() - started if chunks else 0
        for chunk in chunks:
            chunk.read_at = now
        self._awake_at = datetime.now(UTC) + _REST if self._feed.caught_up else None
        return chunks

    def _numbered(self, chunk: Chunk) -> Chunk:
        chunk.sequence = self._sequence
        self._under_way.append((self._sequence, chunk.size))
        self._sequence += 1
        return chunk

    def acknowledge(self, receipt: Receipt | None, output: Output) -> None:
        """Hear from the sink of an output that it is about to write."""
        if receipt:
            while self._under_way and self._under_way[0][0] <= receipt.sequence:
                self._under_way.popleft()
            self._control.stopping |= receipt.stop
            self._all_agree = len(receipt.processes) == self._control.workers
            self._feed.acknowledge(receipt)
        self._feed.report(output)
        add_each(output.vitals.seconds, self._seconds)
        self._seconds.clear()
        output.vitals.snapshot_at = self._snapshot_at

    def next_awake(self) -> datetime | None:
        return self._awake_at

    def snapshot(self) -> bytes:
        if self._control.failure:  # the feed may be past chunks that were never sent
            raise self._control.failure
        self._saving_since = time.monotonic()
        return seal(self._feed.snapshot())


class FeedSource(FixedPartitionedSource[Chunk | Heartbeat, bytes]):
    """One Bytewax partition, whatever the feed has, on the process that has the inlet."""

    def __init__(self, inlet: Inlet | None) -> None:
        self._inlet = inlet

    def list_parts(self) -> list[str]:
        return ["feed"] if self._inlet else []

    def build_part(self, step_id: str, for_part: str, resume_state: bytes | None) -> Inlet:
        assert self._inlet
        self._inlet.resume(resume_state)
        return self._inlet
