"""Builds the report from a run's output as it passes, and serves it while the run goes on."""

import os
from collections import deque
from collections.abc import Callable
from math import inf
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from topictrace.report.digest import Digest
from topictrace.report.page import page, page_data
from topictrace.report.saved import bytes_to_read, read_digest
from topictrace_connectors.disk import replace_file
from topictrace_connectors.folder import FORMAT, read_run
from topictrace_connectors.tally import add_counts, add_each
from topictrace_core.output import Output
from topictrace_core.records import Counts, Run

HTML = "text/html; charset=utf-8"
JSON = "application/json"
TRICKLE_EVERY = 10  # seconds: counts and deletions never stop, and each redraw slows the run
RESUME_BYTES = 256_000_000  # a restart waits for these, so a long history must not be read


def write_report(folder: str | Path) -> Path:
    """Write report.html from the files of a finished or running run."""
    run = read_run(folder)
    return _write(folder, page_data(read_digest(Path(folder)), run))


def _write(folder: str | Path, data: bytes) -> Path:
    path = Path(folder, "report.html")
    replace_file(path, page(data))
    return path


class ReportBuilder:
    """A listener for a run. `settings` are shown on the live page, so they must be masked."""

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self._digest = Digest()
        self._run = Run("", FORMAT, settings or {}, Counts())
        self._unread: Path | None = None
        self._lacks_history = False
        self._waiting: deque[Output] = deque()
        self._lock = Lock()
        self._served = (b"", "")  # data and its version
        self._due_at = -inf  # when that data is to be made again

    def resume(self, folder: str | Path) -> None:
        """Take in the records that the run's folder holds from before a restart.

        They are read at the run's first output. By then the run has taken back what it will write
        again, or emptied the folder, so nothing is counted twice.
        """
        self._unread = Path(folder)

    def __call__(self, output: Output) -> None:
        if self._unread:
            with self._lock:
                self._catch_up(self._unread, output)
            return
        self._waiting.append(output)
        # The flow does not wait for a reader's page to be made: a later call takes this in.
        if self._lock.acquire(blocking=False):
            try:
                self._take_in()
            finally:
                self._lock.release()

    def write(self, folder: str | Path) -> Path:
        """Write report.html into the run's folder."""
        run = read_run(folder)
        if self._unread or (self._lacks_history and run.finished):
            return write_report(folder)
        with self._lock:
            self._take_in()
            return _write(folder, page_data(self._digest, run))

    def routes(self) -> dict[str, Callable[[], tuple[str, bytes]]]:
        """The live page: for each path, a function that gives a content type and a body."""
        return {
            "/": lambda: (HTML, page(*self._current())),
            "/report/version": lambda: (JSON, f'"{self._current()[1]}"'.encode()),
            "/report/data": lambda: (JSON, self._current()[0]),
        }

    def _current(self) -> tuple[bytes, str]:
        with self._lock:
            self._take_in()
            if monotonic() >= self._due_at:
                self._served = page_data(self._digest, self._run), os.urandom(8).hex()
                self._due_at = inf
            return self._served

    def _catch_up(self, folder: Path, first: Output) -> None:
        """Start from the folder, which already holds the run's `first` output."""
        self._run, self._unread = read_run(folder), None
        self._lacks_history = bytes_to_read(folder) > RESUME_BYTES
        if self._lacks_history:
            self._digest.add(first)
        else:
            self._digest = read_digest(folder)
        self._due_at = -inf

    def _take_in(self) -> None:
        while self._waiting:
            output = self._waiting.popleft()
            self._digest.add(output)
            add_counts(self._run.counts, output.counts)
            add_each(self._run.reasons, output.reasons)
            if output.windows or output.topics or output.alerts or output.summaries:
                self._due_at = -inf
            elif output.deleted or output.counts != Counts():
                self._due_at = min(self._due_at, monotonic() + TRICKLE_EVERY)
