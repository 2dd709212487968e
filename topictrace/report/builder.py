"""Builds the report from a run's output as it passes, and keeps it across restarts."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock
from typing import Any

from topictrace.report.digest import Digest
from topictrace.report.history import History, Standing
from topictrace.report.page import page, page_data
from topictrace.report.saved import bytes_to_read, read_digest
from topictrace_connectors.counting import add_counts, add_each
from topictrace_connectors.disk import replace_file
from topictrace_connectors.folder import FORMAT, read_run
from topictrace_core.output import Output
from topictrace_core.records import Counts, Run

RESUME_BYTES = 256_000_000  # a restart waits for these, so a long folder must not be read


def write_report(folder: str | Path) -> Path:
    """Write report.html from the files of a finished or running run."""
    run = read_run(folder)
    return _write(folder, page_data(read_digest(Path(folder)), run))


def _write(folder: str | Path, data: bytes) -> Path:
    path = Path(folder, "report.html")
    replace_file(path, page(data))
    return path


class ReportBuilder:
    """A listener for a run, and a keeper of its page's history if it has a `state` folder.

    `settings` are shown on the live page, so they must be masked. The run's `out` folder fills in
    a history that the state lacks.
    """

    def __init__(
        self,
        settings: dict[str, Any] | None = None,
        state: Path | None = None,
        out: str | Path | None = None,
    ) -> None:
        self.run = Run("", FORMAT, settings or {}, Counts())
        self.newest: int | None = None  # the date of the newest post
        self._digest = Digest()
        self._history = History(state) if state else None
        self._is_read = False  # whether the digest has the history in it
        self._is_resumed = False
        self._out = Path(out) if out else None
        self._waiting: deque[Output] = deque()
        self._lock = Lock()

    def resume(self, run: Run) -> None:
        """Go on from the last snapshot, whose totals `run` has. The run holds its folders."""
        with self._lock:
            self._read_history()  # again, since another process may have had it until now
            self.run, self._is_resumed = deepcopy(run), run.counts != Counts()
            if not self._history:
                return
            other = self._from_folder() if self._is_resumed else Digest()
            self._digest = other or self._digest
            self._history.open(self._digest, afresh=other is not None)

    def __call__(self, output: Output) -> None:
        if output.vitals.newest is not None:
            # A date in the future would make the feed look fresh for as long.
            self.newest = max(self.newest or 0, min(output.vitals.newest, int(time.time() * 1000)))
        self._waiting.append(self._history.add(output) if self._history else output)
        # The flow does not wait for a reader's page to be made: a later call takes this in.
        if self._lock.acquire(blocking=bool(self._history and self._history.is_overgrown)):
            try:
                self._take_in()
                if self._history and self._history.is_overgrown:
                    self._history.checkpoint(self._digest)
            finally:
                self._lock.release()

    def sync(self) -> None:
        if self._history:
            self._history.sync(Standing(self.run, self.newest))

    def close(self) -> None:
        if self._history:
            self._history.close()

    @contextmanager
    def reading(self) -> Iterator[Digest]:
        """The digest, with all that the run has said. The first reader waits for the history."""
        with self._lock:
            if not self._is_read:
                self._read_history()
            self._take_in()
            yield self._digest

    def write(self, folder: str | Path) -> Path:
        """Write report.html into the run's folder."""
        run = read_run(folder)
        if self._is_resumed and run.finished:  # the state may have written to other folders too
            return write_report(folder)
        with self.reading() as digest:
            return _write(folder, page_data(digest, run))

    def _read_history(self) -> None:
        self._is_read = True
        if self._history:
            self._digest, standing = self._history.read()
            if standing:
                self.run.counts, self.run.reasons = standing.run.counts, standing.run.reasons
                self.newest = standing.newest

    def _from_folder(self) -> Digest | None:
        """The folder's records, if it has more than the history: an earlier run kept none."""
        known = self._digest.seen.topics
        if known < self.run.counts.topics and self._out and bytes_to_read(self._out) < RESUME_BYTES:
            digest = read_digest(self._out)
            if digest.seen.topics > known:
                return digest
        return None

    def _take_in(self) -> None:
        while self._waiting:
            output = self._waiting.popleft()
            self._digest.add(output)
            add_counts(self.run.counts, output.counts)
            add_each(self.run.reasons, output.reasons)
