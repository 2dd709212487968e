"""The steps as operators, for our own flow and for anyone else's."""

from typing import Any, TypeGuard

import bytewax.operators as op
from bytewax.dataflow import Stream, operator
from bytewax.operators import KeyedStream

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import Chunk
from topictrace_core.output import Output
from topictrace_core.records import Origin
from topictrace_dataflow.gathering import Gathering, Outgoing
from topictrace_dataflow.ordering import Ordered, Ordering
from topictrace_dataflow.routing import ReleaseHeader, Routing, Share
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import add_step
from topictrace_dataflow.summarizing import Summarizing
from topictrace_dataflow.tagging import Tagging, take_posts
from topictrace_dataflow.tracing import Tracing

# There is one watermark and one order of records, so the steps before and after tracing each have
# one key. States have been saved under these, and under these steps' names. They hash to workers 1
# and 0, so that a single stream is traced away from the reading and the writing.
_BEFORE, _AFTER = "742883", "1146436"


def trace_chunks(
    tagged: Stream[Any], settings: FlowSettings, ordering: type[Ordering] = Ordering
) -> KeyedStream[Outgoing]:
    ordered = add_step("order", op.key_on("one", tagged, lambda _: _BEFORE), ordering, settings)
    routed = op.key_rm("routed", add_step("trace", ordered, Routing, settings))
    divided = op.branch("divide", routed, _is_share)
    # Without groups the key stays the same, which spares the posts a trip to another worker.
    shares = op.key_on(
        "by_group", divided.trues, lambda share: f"group {share.group}" if share.group else _BEFORE
    )
    traced = op.key_rm("traced", add_step("trace_group", shares, Tracing, settings))
    met: Stream[Any] = op.merge("meet", divided.falses, traced)
    both = op.key_on("one_again", met, lambda _: _AFTER)
    gathered = add_step("gather", both, Gathering, settings)
    return add_step("summarize", gathered, Summarizing, settings)


def _is_share(item: Share | ReleaseHeader) -> TypeGuard[Share]:
    return isinstance(item, Share)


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
