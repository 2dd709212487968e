"""A run while it goes on: a view that redraws on a terminal, log lines in a pipe."""

import logging
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from topictrace.cli.digest import alert_line, first_example, moment, name_of
from topictrace.cli.tally import Tally
from topictrace.cli.terminal import Line, counted, is_interactive, redrawing, show, styled
from topictrace_connectors.notify.wording import evidence, title
from topictrace_core.output import Listener, Output
from topictrace_core.posts import iso_time

if TYPE_CHECKING:
    from rich.console import RenderableType

_LOG_EVERY = 10  # seconds
_RATE_OVER = 10

log = logging.getLogger(__name__)


@contextmanager
def showing(tally: Tally, *, is_stream: bool, quiet: bool) -> Iterator[Listener]:
    """A stream's alerts are shown as they come. A file's wait for the digest."""
    view = _View(tally, is_stream)
    if is_interactive() and not quiet:
        with redrawing(view.draw):
            yield view.print_alerts
    else:
        yield view.write_log  # which --quiet cuts down to warnings


class _View:
    def __init__(self, tally: Tally, is_stream: bool) -> None:
        self._tally, self._is_stream = tally, is_stream
        self._readings = deque([(time.monotonic(), 0)])
        self._logged_at, self._logged = time.monotonic(), (0, 0)

    def print_alerts(self, output: Output) -> None:
        self._tell_of_first_rejection(output)
        if self._is_stream:
            show([alert_line(alert) for alert in self._tally.new_alerts], sys.stderr)

    def _tell_of_first_rejection(self, output: Output) -> None:
        """A stream in the wrong format would otherwise only look quiet."""
        if self._is_stream and output.rejected and output.rejected[0] is self._tally.first_rejected:
            log.warning("Some input is not being used. %s", first_example(output.rejected[0]))

    def write_log(self, output: Output) -> None:
        self._tell_of_first_rejection(output)
        for alert in self._tally.new_alerts if self._is_stream else ():
            log.info("%s (%s; as of %s)", title(alert), evidence(alert), alert.raised_at)
        news = self._tally.counts.read, self._tally.counts.windows
        if time.monotonic() - self._logged_at >= _LOG_EVERY and news != self._logged:
            self._logged_at, self._logged = time.monotonic(), news
            top = "; ".join(map(name_of, self._tally.current[:3]))
            log.info("%s%s", self._status(), f". Top: {top}" if top else "")

    def draw(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar

        tally = self._tally
        waiting = not (tally.counts.read or tally.lag)
        lines: list[Line] = [[("Reading…" if waiting else self._status(), "bold")]]
        if not tally.connected:
            lines.append([("The broker does not answer.", "bold red")])
        if window := tally.last_window:
            start = moment(iso_time(window.start), iso_time(window.end))
            lines.append([(f"Window from {start} UTC, {counted(window.posts, 'post')}", "dim")])
            lines += [[(f"{t.posts:>7,}  ", "cyan"), name_of(t)] for t in tally.current]
        elif self._is_stream and tally.counts.accepted:
            lines.append([("Topics appear when the first window closes.", "dim")])
        texts = [styled(line) for line in lines]
        for text in texts:
            text.no_wrap, text.overflow = True, "ellipsis"
        if self._is_stream:
            return Group("", *texts)
        # It pulses while the files are read and sorted, since their length is not yet known.
        bar = ProgressBar(1, tally.progress or 0, width=60, pulse=tally.progress is None)
        return Group("", bar, "", *texts)

    def _status(self) -> str:
        tally, counts, now = self._tally, self._tally.counts, time.monotonic()
        while len(self._readings) > 1 and now - self._readings[1][0] > _RATE_OVER:
            self._readings.popleft()
        self._readings.append((now, counts.read))
        since, read_before = self._readings[0]
        parts = [
            f"{tally.progress:.0%}" if tally.progress is not None else "",
            f"{counts.read:,} read",
            f"{(counts.read - read_before) / max(now - since, 0.1):,.0f}/s",
            f"{sum(tally.lag.values()):,} behind" if tally.lag else "",
            f"{counts.rejected:,} rejected" if counts.rejected else "",
            f"{counts.delayed:,} delayed" if counts.delayed else "",
            f"{counts.late:,} late" if counts.late else "",
            counted(counts.windows, "window"),
            f"{tally.storyless / tally.windowed:.0%} in no story" if tally.windowed else "",
            counted(counts.alerts, "alert"),
        ]
        return ", ".join(filter(None, parts))
