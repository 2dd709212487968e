"""The live page: its data, and how the run is doing."""

import os
import time
from collections import deque
from collections.abc import Callable
from math import inf
from time import monotonic

import msgspec
from msgspec import Struct

from topictrace.report.builder import ReportBuilder
from topictrace.report.page import page, page_data
from topictrace_connectors.metrics import Metrics
from topictrace_core.output import Output
from topictrace_core.records import Counts

HTML = "text/html; charset=utf-8"
JSON = "application/json"
TRICKLE_EVERY = 10  # seconds: counts and deletions never stop, and each redraw slows the run
LEAST_PATIENCE = 30  # seconds without a post, after which even a busy feed is said to be silent
GAPS = 50  # between arrivals, which tell how long a sparse feed may be silent
WATCHED_FOR = 70  # seconds after a page last asked. One in a hidden tab may ask once a minute.
FAREWELL = 5  # seconds, in which an open page asks twice
SHOWN_IDS = 100_000


class Status(Struct):
    """What an open page asks for every few seconds. Lengths of time are in milliseconds."""

    version: str  # of the data
    finished: bool
    problem: str | None  # why the run is not ready
    sources: dict[str, str]  # the live sources that are down, and why
    age: int | None  # of the newest post
    silence: int  # since posts last arrived, or since the start
    is_silent: bool  # whether that is unusual for this feed
    is_waiting: bool  # for the first post since the start


class LivePage:
    """A listener, which comes after its builder."""

    def __init__(self, builder: ReportBuilder) -> None:
        self._builder = builder
        self._version = ""
        self._due_at = -inf  # when the data gets a new version
        self._served = b"", ""  # data and its version
        self._shown = deque([set[str]()], maxlen=2)  # ids of posts that pages may have been given
        self._arrived_at, self._gaps = monotonic(), deque[float](maxlen=GAPS)
        self._asked_at = -inf
        self._is_started = False

    def __call__(self, output: Output) -> None:
        now = monotonic()
        if output.counts.accepted:
            self._gaps.append(now - self._arrived_at)
            self._arrived_at = now
        if output.windows or output.alerts or output.summaries or not self._is_started:
            self._due_at, self._is_started = -inf, True
        elif output.deleted or output.counts != Counts():
            self._due_at = min(self._due_at, now + TRICKLE_EVERY)

    def routes(self, metrics: Metrics) -> dict[str, Callable[[], tuple[str, bytes]]]:
        """For each path, a function that gives a content type and a body."""
        return {
            "/": lambda: (HTML, page(*self._data())),
            "/report/status": lambda: (JSON, msgspec.json.encode(self._status(metrics))),
            "/report/data": lambda: (JSON, self._data()[0]),
        }

    def finish(self) -> None:
        """The input has ended. If a page is open, wait until it can have heard."""
        self._due_at, self._builder.run.finished = -inf, True
        if monotonic() < self._asked_at + WATCHED_FOR:
            time.sleep(FAREWELL)

    def _status(self, metrics: Metrics) -> Status:
        self._asked_at = monotonic()
        finished, newest = self._builder.run.finished, self._builder.newest
        silence = monotonic() - self._arrived_at
        # The second longest gap, since the longest may have been an outage.
        usual = sorted([0, 0, *self._gaps])[-2]
        return Status(
            version=self._current_version(),
            finished=finished,
            problem=metrics.why_unready(),
            sources={name: s.problem for name, s in metrics.board.sources.items() if s.problem},
            age=None if newest is None else max(0, int(time.time() * 1000) - newest),
            silence=int(silence * 1000),
            is_silent=silence > max(LEAST_PATIENCE, 2 * usual),
            is_waiting=not self._gaps,
        )

    def _current_version(self) -> str:
        if monotonic() >= self._due_at:
            self._due_at, self._version = inf, os.urandom(8).hex()
        return self._version

    def _data(self) -> tuple[bytes, str]:
        version = self._current_version()  # first, so that the data is never older than it
        with self._builder.reading() as digest:
            if self._served[1] != version:
                # A page holds on to a post that is being read, unless it is told of its deletion.
                withdrawn = {name for ids in self._shown for name in ids & digest.deleted.keys()}
                self._served = page_data(digest, self._builder.run, withdrawn), version
                if len(self._shown[-1]) > SHOWN_IDS:
                    self._shown.append(set())
                self._shown[-1].update(digest.post_ids())
            return self._served
