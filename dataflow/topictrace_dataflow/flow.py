"""The whole flow. Every process of a cluster builds it alike."""

from collections.abc import Sequence

import bytewax.operators as op
from bytewax.dataflow import Dataflow

from topictrace_connectors.feed import Chunk
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener, Output
from topictrace_dataflow.control import Control
from topictrace_dataflow.operators import trace_chunks
from topictrace_dataflow.sink import Delivery, DeliverySink
from topictrace_dataflow.source import FeedSource, Intake
from topictrace_dataflow.tagging import Tagging


def build_flow(
    tagging: Tagging,
    control: Control,
    intake: Intake | None = None,
    delivery: Delivery | None = None,
    heartbeats: Sequence[Listener] = (),
) -> Dataflow:
    """Only the first process has an `intake` and a `delivery`. Others may listen for heartbeats."""
    digest = tagging.settings.digest()

    def tag(_: None, chunk: Chunk) -> tuple[None, Chunk]:
        control.started = True
        chunk.stop = control.stopping
        if chunk.heartbeat:
            if chunk.heartbeat != digest:
                control.failure = TopictraceError(
                    "This process's release or settings differ from process 0's."
                )
                raise control.failure
            for listener in heartbeats:
                listener(Output())
        return None, tagging(chunk)

    flow = Dataflow("topictrace")
    chunks = op.input("read", flow, FeedSource(intake))
    # A keyed step with no state: the key is how the source chooses a worker.
    tagged = op.key_rm("tagged", op.stateful_map("tag", chunks, tag))
    op.output("write", trace_chunks(tagged, tagging.settings), DeliverySink(delivery))
    return flow
