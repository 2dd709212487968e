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
    digest = tagging.settings.digest()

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

    flow = Dataflow("topictrace")
    read = op.input("read", flow, FeedSource(inlet))
    tagged = op.map("tag", op.redistribute("spread", read), tag)
    op.output("write", trace_chunks(tagged, tagging.settings), DeliverySink(delivery))
    return flow
