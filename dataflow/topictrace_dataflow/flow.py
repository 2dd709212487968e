"""The whole flow. Every process of a cluster builds it alike."""

from collections.abc import Sequence

import bytewax.operators as op
from bytewax.dataflow import Dataflow

from topictrace_connectors.feed import Chunk
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener, Output
from topictrace_dataflow.control import Control, Heartbeat
from topictrace_dataflow.operators import trace_chunks
from topictrace_dataflow.sink import Delivery, DeliverySink
from topictrace_dataflow.source import FeedSource, Inlet
from topictrace_dataflow.tagging import Tagging


def build_flow(
    tagging: Tagging,
    control: Control,
    inlet: Inlet | None = None,
    delivery: Delivery | None = None,
    heartbeats: Sequence[Listener] = (),
) -> Dataflow:
    """Only the first process has an `inlet` and a `delivery`. Others may listen for heartbeats."""
    settings = tagging.settings
    digest = settings.digest()

    def answer(beat: Heartbeat) -> Heartbeat:
        control.started = True
        if beat.digest != digest:
            problem = "This process's release or settings differ from process 0's."
            control.failure = TopictraceError(problem)
            raise control.failure
        for listener in heartbeats:
            listener(Output())
        return Heartbeat(digest, control.process_id, control.stopping)

    def tag(item: Chunk | Heartbeat) -> Chunk | Heartbeat:
        return tagging(item) if isinstance(item, Chunk) else answer(item)

    # Of two processes, one has enough to do with tracing a single stream, so the first tags it all.
    spreads = control.workers > 2 or bool(settings.input.group_by) or settings.tagger != "builtin"

    flow = Dataflow("topictrace")
    read = op.input("read", flow, FeedSource(inlet))
    leaves = op.branch("leaves", read, lambda item: spreads or isinstance(item, Heartbeat))
    placed = op.merge("placed", op.redistribute("spread", leaves.trues), leaves.falses)
    op.output("write", trace_chunks(op.map("tag", placed, tag), settings), DeliverySink(delivery))
    return flow
