"""Holds a bounded sample of the posts until their summary is due."""

from datetime import tzinfo
from typing import TYPE_CHECKING

from msgspec.structs import replace

from topictrace_core.packing import pack, unpack
from topictrace_core.summaries.job import SummaryJob
from topictrace_core.summaries.settings import SummarySettings
from topictrace_core.windows import Windows

if TYPE_CHECKING:
    from topictrace_core.closing import WindowPart


class Retainer:
    """Turns one group's closed windows into a job for every `settings.every` windows.

    Periods are aligned to the Unix epoch, as windows are. One with no posts gives no job.
    """

    def __init__(
        self,
        window: int,
        settings: SummarySettings,
        group: str = "",
        snapshot: bytes | None = None,
        zone: tzinfo | None = None,
    ) -> None:
        self._windows, self._every = Windows(window, zone), settings.every
        self._cap = settings.cap
        self._group = group
        # Windows pile up behind the sample and are merged into it in bulk. When that happens
        # makes no difference to the result.
        self._parts = unpack(snapshot, list[SummaryJob]) if snapshot else []
        self._held = sum(len(part.batch) for part in self._parts)
        self._snapshot = snapshot

    def add(self, closed: "WindowPart") -> list[SummaryJob]:
        """Retain a window's posts, or some of them. Returns the jobs that are due by then."""
        jobs = self.advance(closed.stats.start)
        if len(closed.batch):
            part = replace(SummaryJob.of_window(closed), group=self._group)
            if self._parts and self._parts[0].sampled:
                part = part.up_to(self._parts[0].limit)
            self._parts.append(part)
            self._held += len(part.batch)
            self._snapshot = None
        if self._parts and (closed.deleted or self._held > 2 * self._cap):
            self._hold([self._sample().without(closed.deleted)])
        return jobs + self.advance(closed.until)

    def advance(self, time: int) -> list[SummaryJob]:
        """Promise that every window that ends at or before `time` has been added."""
        if self._parts and self.due(self._parts[0]) <= time:
            return self.finish()
        return []

    def due(self, job: SummaryJob) -> int:
        """The end of the job's period."""
        period = self._windows.number(job.start) // self._every
        return self._windows.start((period + 1) * self._every)

    def finish(self) -> list[SummaryJob]:
        """The job for what is retained, if anything is."""
        jobs = [self._sample()] if self._parts else []
        self._hold([])
        return jobs

    def snapshot(self) -> bytes:
        if self._snapshot is None:
            self._hold([self._sample()] if self._parts else [])
            self._snapshot = pack(self._parts)
        return self._snapshot

    def _sample(self) -> SummaryJob:
        return SummaryJob.join(self._parts).capped(self._cap)

    def _hold(self, parts: list[SummaryJob]) -> None:
        self._parts = parts
        self._held = sum(len(part.batch) for part in parts)
        self._snapshot = None
