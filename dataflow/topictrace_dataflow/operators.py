"""The steps as operators, for our own flow and for anyone else's."""

from typing import Any

import bytewax.operators as op
from bytewax.dataflow import Stream, operator
from bytewax.operators import KeyedStream

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import Chunk
from topictrace_core.output import Output
from topictrace_core.records import Origin
from topictrace_dataflow.ordering import Ordered, Ordering
from topictrace_dataflow.placement import HOME, TRACER, WORKER_KEYS
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import add_step
from topictrace_dataflow.summarizing import Summarizing
from topictrace_dataflow.tagging import Tagging, take_posts
from topictrace_dataflow.tracing import Result, Tracing


def trace_chunks(
    tagged: Stream[Chunk], settings: FlowSettings, ordering: type[Ordering] = Ordering
) -> KeyedStream[Result]:
    to_tracer = op.key_on("to_tracer", tagged, lambda _: WORKER_KEYS[TRACER])
    ordered = add_step("order", to_tracer, ordering, settings)
    traced = add_step("trace", ordered, Tracing, settings)
    to_home = op.map("to_home", traced, lambda keyed: (WORKER_KEYS[HOME], keyed[1]))
    return add_step("summarize", to_home, Summarizing, settings)


@operator
def trace_topics(
    step_id: str, up: Stream[Any], settings: FlowSettings, finish_at_eof: bool = True
) -> Stream[Output]:
    """Trace a stream of posts: dicts or JSON bytes, in any of the formats that files may have.

    They count as one partition, in which a post more than `settings.lateness` behind is delayed.
    Set `finish_at_eof` to False if the source can end and later resume, so that its last
    window is not closed half full.
    """
    tagging = Tagging(settings)

    def tag(messages: list[Any]) -> list[Chunk]:
        chunk = Chunk(read_at=wall_clock())
        take_posts(chunk, tagging.parser.parse(messages), lambda _: Origin())
        return [tagging(chunk)]

    tagged = op.flat_map_batch("tag", up, tag)
    results = trace_chunks(tagged, settings, _Finishing if finish_at_eof else Ordering)
    return op.map("output", results, lambda keyed: keyed[1].output)


class _Finishing(Ordering):
    def on_eof(self) -> tuple[list[Ordered], bool]:
        return self.on_batch([Chunk(last=True)])
