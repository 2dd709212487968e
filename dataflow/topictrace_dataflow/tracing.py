"""Traces one group, on whichever worker Bytewax has put its key."""

from msgspec import Raw, field

from topictrace_connectors.feed import Parcel
from topictrace_core.batch import NO_POSTS
from topictrace_core.closing import ClosedWindow, WindowPart
from topictrace_core.output import Output, WindowStats
from topictrace_core.packing import unpack
from topictrace_core.records import Alert
from topictrace_core.summaries import Retainer, SummaryJob
from topictrace_core.tracer import Tracer
from topictrace_dataflow.routing import Share
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step, timing


class Traced(Parcel):
    """What became of a share."""

    number: int
    parts: list[WindowPart | ClosedWindow] = field(default_factory=list)  # without their posts
    alerts: list[Alert] = field(default_factory=list)
    jobs: list[tuple[int, SummaryJob]] = field(default_factory=list)  # each with when it fell due
    output: Output = field(default_factory=Output)  # only the time that it took


class Tracing(Step[Share, Traced]):
    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        self._group = ""
        self._tracer: Tracer | None = None
        self._retainer: Retainer | None = None
        if snapshot:
            group, traced, retained = unpack(snapshot, tuple[str, Raw, bytes | None])
            self._start(group, bytes(traced), retained)

    def on_batch(self, values: list[Share]) -> tuple[list[Traced], bool]:
        return self.process(values), self.RETAIN if self._tracer else self.DISCARD

    def process(self, items: list[Share]) -> list[Traced]:
        results = [Traced(share.number) for share in items]
        for share, traced in zip(items, results, strict=True):
            with timing("trace", traced.output):
                self._trace(share, traced)
        return results

    def save(self) -> object:
        assert self._tracer
        return self._group, self._tracer.save(), self._retainer and self._retainer.snapshot()

    def _trace(self, share: Share, traced: Traced) -> None:
        release = share.release
        tracer = self._tracer or self._start(share.group, *share.snapshots or ())
        if share.history:
            tracer.inherit(share.history)
        tracer.add(release.batch)
        tracer.advance(release.watermark)
        traced.parts, traced.alerts = tracer.take()

        # Just after its time, so that what a group leaves has one place however releases are cut.
        now, ends = release.watermark + share.leaves, release.final or share.leaves
        if retainer := self._retainer:
            jobs = [job for part in traced.parts for job in retainer.add(part)]
            for job in jobs + (retainer.finish() if ends else retainer.advance(release.watermark)):
                due = min(retainer.due(job), now)
                traced.jobs.append((due, job.without(release.deleted) if due == now else job))
        if ends:
            stats = WindowStats(now, now, 0, 0, 0, share.group)
            traced.parts.append(WindowPart(stats, now, NO_POSTS, [], [], *tracer.flush()))
        for part in traced.parts:
            part.batch, part.topic_of, part.deleted = NO_POSTS, [], []
            part.assigned = part.assigned if self.settings.keep_posts else ()
        if share.leaves:
            self._tracer = self._retainer = None

    def _start(
        self, group: str, traced: bytes | None = None, retained: bytes | None = None
    ) -> Tracer:
        settings, self._group = self.settings, group
        window, zone = settings.windows
        if settings.summaries:
            self._retainer = Retainer(window, settings.summaries, group, retained, zone)
        self._tracer = Tracer(
            window,
            settings.method,
            settings.alerts,
            zone=zone,
            group=group,
            assignments=settings.assignments,
            quotes=settings.quotes,
            keep_graphs=settings.keep_graphs,
            snapshot=traced,
        )
        return self._tracer
