"""Puts the groups' records back into one order, which does not depend on where they were made."""

from collections import defaultdict

from msgspec import field

from topictrace_connectors.counting import add_each
from topictrace_connectors.feed import Parcel, Receipt
from topictrace_core.closing import ClosedWindow
from topictrace_core.output import Output
from topictrace_core.summaries import SummaryJob
from topictrace_dataflow.routing import ReleaseHeader
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step
from topictrace_dataflow.tracing import Traced


class Outgoing(Parcel):
    output: Output
    receipt: Receipt | None = None
    jobs: list[SummaryJob] = field(default_factory=list)


class Gathering(Step[ReleaseHeader | Traced, Outgoing]):
    """It keeps nothing, since Bytewax takes snapshots only when no release is under way."""

    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        self._headers: dict[int, ReleaseHeader] = {}
        self._traced: dict[int, list[Traced]] = defaultdict(list)
        self._next = 0

    def process(self, items: list[ReleaseHeader | Traced]) -> list[Outgoing]:
        for item in items:
            if isinstance(item, ReleaseHeader):
                self._headers[item.number] = item
            else:
                self._traced[item.number].append(item)
        ready = []
        while (each := self._headers.get(self._next)) and each.shares == len(
            self._traced[self._next]
        ):
            ready.append(_joined(self._headers.pop(self._next), self._traced.pop(self._next)))
            self._next += 1
        return ready

    def save(self) -> object:
        return None


def _joined(header: ReleaseHeader, shares: list[Traced]) -> Outgoing:
    output, counts = header.output, header.output.counts
    parts = [part for share in shares for part in share.parts]
    for part in sorted(parts, key=lambda part: (part.until, part.stats.group)):
        output.assignments += part.assignments
        output.assigned += part.assigned
        if isinstance(part, ClosedWindow):
            output.windows.append(part.stats)
            output.topics += part.topics
            output.quotes += part.quotes
            output.events += part.events
            if part.graph is not None:
                output.graphs.append((part.stats, part.graph))
    alerts = (alert for share in shares for alert in share.alerts)
    output.alerts = sorted(alerts, key=lambda alert: (alert.raised_at, alert.group))
    counts.windows, counts.topics = len(output.windows), len(output.topics)
    counts.events, counts.alerts = len(output.events), len(output.alerts)
    for share in shares:
        add_each(output.vitals.seconds, share.output.vitals.seconds)
    jobs = sorted((job for share in shares for job in share.jobs), key=lambda j: (j[0], j[1].group))
    return Outgoing(output, header.receipt, [job for _, job in jobs])
