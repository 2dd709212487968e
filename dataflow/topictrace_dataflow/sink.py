"""The end of the flow: writes each output, adds it to the totals, and tells the listeners."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from bytewax.outputs import FixedPartitionedSink, StatefulSinkPartition
from msgspec import Struct

from topictrace_connectors.counting import add_counts, add_each
from topictrace_connectors.folder import OutFolder
from topictrace_connectors.record_file import Position
from topictrace_connectors.state import seal, unseal
from topictrace_core.output import Listener, Output, Vitals
from topictrace_core.packing import pack, unpack
from topictrace_core.records import Counts, Run
from topictrace_dataflow.control import Control
from topictrace_dataflow.gathering import Outgoing
from topictrace_dataflow.source import Inlet
from topictrace_dataflow.steps import timing

if TYPE_CHECKING:
    from topictrace_connectors.kafka.writer import KafkaWriter

_RUN_JSON_EVERY = 0.9  # seconds: just under the source's heartbeat


class Keeper(Protocol):
    """A listener that keeps something of its own in the state folder."""

    def resume(self, run: Run) -> None:
        """The folders are locked and rewound. `run` has the totals of the last snapshot."""

    def sync(self) -> None:
        """A snapshot is about to cover all that it has heard."""


class _State(Struct):
    counts: Counts
    reasons: dict[str, int]
    written: dict[str, dict[str, Position]]  # by output folder


class Delivery(StatefulSinkPartition[Outgoing, bytes]):
    """A snapshot is taken only of what has been delivered, so a restart loses nothing."""

    def __init__(
        self,
        inlet: Inlet,
        control: Control,
        run: Run,
        listeners: Sequence[Listener],
        folder: OutFolder | None = None,
        kafka: "KafkaWriter | None" = None,
        keeper: Keeper | None = None,
        *,
        durable: bool = False,
        page_url: str | None = None,
    ) -> None:
        self._inlet, self._control, self._run, self._listeners = inlet, control, run, listeners
        self._folder, self._kafka, self._durable = folder, kafka, durable
        self._page_url = page_url
        self._written: dict[str, dict[str, Position]] = {}
        self._run_written_at = time.monotonic()
        self._keeper = keeper

    def resume(self, sealed: bytes | None) -> None:
        with self._control.holding_failure():
            if sealed:
                state = unpack(unseal(sealed), _State)
                self._run.counts, self._run.reasons = state.counts, state.reasons
                self._written = state.written
            if self._folder:
                self._folder.rewind(self._written.get(self._folder.name, {}))
                self._folder.write_run(self._run)
            if self._keeper:
                self._keeper.resume(self._run)
            self._tell(Output())

    def write_batch(self, values: list[Outgoing]) -> None:
        if not self._control.failure:
            with self._control.holding_failure():
                for result in values:
                    self._deliver(result)

    def _deliver(self, result: Outgoing) -> None:
        output = result.output
        with timing("write", output):
            self._inlet.acknowledge(result.receipt, output)
            if self._page_url:
                for alert in output.alerts:
                    alert.link = f"{self._page_url}#story={alert.topics[0]}&alert={alert.id}"
            if self._kafka:
                self._kafka.write(
                    output, lambda: self._tell(Output(vitals=Vitals(connected=False)))
                )
            add_counts(self._run.counts, output.counts)
            add_each(self._run.reasons, output.reasons)
            if self._folder:
                self._folder.write(output)
                if time.monotonic() > self._run_written_at + _RUN_JSON_EVERY:
                    self._run_written_at = time.monotonic()
                    self._folder.write_run(self._run)
        self._tell(output)

    def _tell(self, output: Output) -> None:
        for listener in self._listeners:
            listener(output)

    def snapshot(self) -> bytes:
        if not self._durable:
            return b""
        with self._control.holding_failure():
            if self._folder:
                self._written[self._folder.name] = self._folder.sync()
            if self._keeper:
                self._keeper.sync()
        if self._control.failure:  # the source has not yet had its turn to abort
            raise self._control.failure
        return seal(pack(_State(self._run.counts, self._run.reasons, self._written)))


class DeliverySink(FixedPartitionedSink[Outgoing, bytes]):
    """Recovery waits for a partitioned sink, and not for a dynamic one."""

    def __init__(self, delivery: Delivery | None) -> None:
        self._delivery = delivery

    def list_parts(self) -> list[str]:
        return ["delivery"] if self._delivery else []

    def build_part(self, step_id: str, for_part: str, resume_state: bytes | None) -> Delivery:
        assert self._delivery
        self._delivery.resume(resume_state)
        return self._delivery
