"""Gives each group's posts to its tracer, and each closed window to its retainer."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import field

from topictrace_connectors.feed import Parcel, Receipt
from topictrace_core.batch import Batch
from topictrace_core.closing import ClosedWindow, WindowPart
from topictrace_core.output import Output
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Alert, Assignment
from topictrace_core.summaries import Retainer, SummaryJob
from topictrace_core.tracer import Tracer
from topictrace_dataflow.ordering import Ordered, Release
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step, timing

OTHER = "(other)"  # the group of posts whose own came after the limit was reached

log = logging.getLogger(__name__)


class Result(Parcel):
    output: Output
    receipt: Receipt | None = None
    jobs: list[SummaryJob] = field(default_factory=list)


class Tracing(Step[Ordered, Result]):
    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        self._tracers: dict[str, Tracer] = {}
        self._retainers: dict[str, Retainer] = {}
        if snapshot:
            for group, saved in unpack(snapshot, dict[str, tuple[bytes, bytes | None]]).items():
                self._start(group, *saved)

    def process(self, items: list[Ordered]) -> list[Result]:
        results = []
        for ordered in items:
            result = Result(ordered.output, ordered.receipt)
            with timing("trace", result.output):
                for release in ordered.releases:
                    self._trace(release, result)
            results.append(result)
        return results

    def save(self) -> bytes:
        retained = {group: retainer.snapshot() for group, retainer in self._retainers.items()}
        return pack({g: (t.snapshot(), retained.get(g)) for g, t in self._tracers.items()})

    def _trace(self, release: Release, result: Result) -> None:
        self._distribute(release.batch)
        windows: list[WindowPart] = []
        alerts: list[Alert] = []
        jobs: list[SummaryJob] = []
        for group, tracer in self._tracers.items():
            tracer.advance(release.watermark)
            closed, raised = tracer.take()
            windows += closed
            alerts += raised
            if retainer := self._retainers.get(group):
                jobs += [job for window in closed for job in retainer.add(window)]
                jobs += retainer.finish() if release.final else retainer.advance(release.watermark)
        # Sorted, so that the groups' records interleave alike wherever the releases were cut.
        for window in sorted(windows, key=lambda window: (window.until, window.stats.group)):
            self._report(window, result.output)
        result.output.alerts += sorted(alerts, key=lambda alert: (alert.raised_at, alert.group))
        result.output.counts.alerts += len(alerts)
        if release.final:
            for tracer in self._tracers.values():
                self._assign(*tracer.flush(), result.output)
        if jobs:
            period = next(iter(self._retainers.values())).period
            for job in sorted(jobs, key=lambda job: (period(job.start), job.group)):
                is_last = period(job.start) == period(release.watermark - 1)
                result.jobs.append(job.without(release.deleted) if is_last else job)

    def _assign(self, assignments: list[Assignment], posts: Sequence[Post], output: Output) -> None:
        output.assignments += assignments
        if self.settings.keep_posts:
            output.assigned += posts

    def _report(self, window: WindowPart, output: Output) -> None:
        self._assign(window.assignments, window.assigned, output)
        if not isinstance(window, ClosedWindow):
            return
        output.windows.append(window.stats)
        output.topics += window.topics
        output.events += window.events
        output.quotes += window.quotes
        if window.graph is not None:
            output.graphs.append((window.stats, window.graph))
        output.counts.windows += 1
        output.counts.topics += len(window.topics)
        output.counts.events += len(window.events)

    def _distribute(self, batch: Batch) -> None:
        if not self.settings.input.group_by:
            if len(batch):
                if not self._tracers:
                    self._start("")
                self._tracers[""].add(batch)
            return
        rows: dict[str, list[int]] = defaultdict(list)
        for row, post in enumerate(batch.posts):
            if post.kind is PostKind.DELETION:  # a notice does not say where its post went
                for group in self._tracers:
                    rows[group].append(row)
                continue
            group = self._group(post.group)
            if group not in self._tracers:
                # What it inherits must be the others' state at this post, wherever batches end.
                self._hand_over(batch, rows)
                elders = [*self._tracers.values()]
                for elder in elders:
                    elder.advance(post.time)
                self._start(group)
                self._tracers[group].inherit(elders)
            rows[group].append(row)
        self._hand_over(batch, rows)

    def _hand_over(self, batch: Batch, rows: dict[str, list[int]]) -> None:
        while rows:
            group, own = rows.popitem()
            self._tracers[group].add(batch.take(np.array(own)))

    def _group(self, name: str) -> str:
        if name in self._tracers or len(self._tracers) < self.settings.max_groups:
            return name
        if OTHER not in self._tracers:
            log.warning(
                "There are more than %d groups (--max-groups). The rest are traced together as %s.",
                self.settings.max_groups,
                OTHER,
            )
        return OTHER

    def _start(
        self, group: str, traced: bytes | None = None, retained: bytes | None = None
    ) -> None:
        settings = self.settings
        self._tracers[group] = Tracer(
            settings.window,
            settings.method,
            settings.alerts,
            zone=settings.windows.zone,
            group=group,
            quotes=settings.quotes,
            assignments=settings.assignments,
            keep_graphs=settings.keep_graphs,
            snapshot=traced,
        )
        if settings.summaries:
            self._retainers[group] = Retainer(
                settings.window, settings.summaries, group, retained, settings.windows.zone
            )
