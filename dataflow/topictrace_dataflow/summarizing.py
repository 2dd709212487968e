"""Makes summaries on a thread of their own, so that no window's records wait for one."""

import logging
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from topictrace_core.output import Output
from topictrace_core.packing import unpack
from topictrace_core.posts import iso_time
from topictrace_core.summaries import SummaryJob, SummarySettings
from topictrace_dataflow.gathering import Outgoing
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step, timing

_LOOK_EVERY = timedelta(milliseconds=20)

log = logging.getLogger(__name__)


class Summarizing(Step[Outgoing, Outgoing]):
    """Passes results on at once, and their summaries in order when they are ready."""

    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        self._thread = ThreadPoolExecutor(1, "summaries")
        self._pending: deque[tuple[SummaryJob, Future[Output]]] = deque()
        # Every group's summary falls due at the same moment, and that is not falling behind.
        self._room = 2 + (settings.max_groups if settings.input.group_by else 0)
        self._submit(unpack(snapshot, list[SummaryJob]) if snapshot else [])

    def process(self, items: list[Outgoing]) -> list[Outgoing]:
        results = []
        for result in items:
            if result.jobs:
                # Waiting here holds up this worker, and the source with it.
                results += self._collect(leave=self._room)
                self._submit(result.jobs)
            results.append(Outgoing(result.output, result.receipt))
        return results

    def notify_at(self) -> datetime | None:
        return datetime.now(UTC) + _LOOK_EVERY if self._pending else None

    def on_notify(self) -> tuple[list[Outgoing], bool]:
        return self._collect(leave=len(self._pending)), self.RETAIN

    def on_eof(self) -> tuple[list[Outgoing], bool]:
        results = self._collect(leave=0)
        self._thread.shutdown()
        return results, self.RETAIN

    def save(self) -> object:
        return [job for job, _ in self._pending]

    def _submit(self, jobs: list[SummaryJob]) -> None:
        if settings := self.settings.summaries:
            self._pending += ((job, self._thread.submit(_summary, job, settings)) for job in jobs)

    def _collect(self, leave: int) -> list[Outgoing]:
        """The summaries that are ready, after waiting until no more than `leave` are not."""
        results = []
        while self._pending and (len(self._pending) > leave or self._pending[0][1].done()):
            results.append(Outgoing(self._pending.popleft()[1].result()))
        return results


def _summary(job: SummaryJob, settings: SummarySettings) -> Output:
    from topictrace_core.summaries import summarize

    output = Output()
    with timing("summarize", output):
        try:
            output.summaries.append(summarize(job, settings))
            output.counts.summaries += 1
        except Exception:
            log.exception("The summary from %s failed.", iso_time(job.start))
            output.counts.failed_summaries += 1
    return output
