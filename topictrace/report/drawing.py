"""Draws a view's progression chart with Matplotlib, which needs no browser."""

import unicodedata
from bisect import bisect
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from topictrace.report.legend import STRENGTHS, TYPES
from topictrace.report.picture import Picture
from topictrace.report.text import clipped
from topictrace.report.ticks import round_times, spoken_length, time_labels
from topictrace.report.view import Transition, View
from topictrace.report.volume import Span, milliseconds
from topictrace_connectors.formats.options import zone_named
from topictrace_connectors.options import format_duration

WIDTH = 12  # inches
LANE = 0.36
NAME_WIDTH = 64  # letters, of which an ideograph takes two
TICKS = 10
QUIET = "#5c6470"
MARKS = {"emerge": ">", "disappear": "x"}
ALERT: dict[str, Any] = {
    "marker": "D",
    "ms": 4.5,
    "mfc": "#ffd23f",
    "mec": "#1b1f27",
    "mew": 0.8,
    "ls": "",
}
NOTE: dict[str, Any] = {"ha": "center", "va": "center", "color": QUIET, "fontsize": 7}
BAND: dict[str, Any] = {"fc": "#c5dbee", "ec": "#8fb4d6", "lw": 0.5}
DASHES = (0, (2, 1))

_STEPS = np.linspace(0, 1, 9)
_EASED = _STEPS**2 * (3 - 2 * _STEPS)


class Name(NamedTuple):
    title: str
    terms: str  # in smaller letters below it


def draw_chart(view: View, names: list[Name], crisp: bool) -> Figure:
    """`names` are those of the view's first stories, each of which gets a lane."""
    names = [Name(*map(_shown, name)) for name in names]
    size = WIDTH, LANE * len(names) + 2.3
    figure = Picture(size, "".join(chain(*names)))
    with figure.styled():
        _Chart(figure, view, names, crisp)
    return figure


class _Chart:
    def __init__(self, figure: Figure, view: View, names: list[Name], crisp: bool) -> None:
        self.figure, self.view = figure, view
        self.zone = zone_named(view.run.settings.get("input", {}).get("timezone", "UTC"))
        self.knots = np.array(view.axis, float).T
        shown = sorted(range(len(names)), key=lambda at: view.stories[at].lane)
        self.lanes = {story: lane for lane, story in enumerate(shown)}
        self.stories = [view.stories[story] for story in shown]
        self.peak = max(story.peak[1] for story in self.stories) or 1
        self.axes: Axes = figure.subplots()
        self._draw_lanes()
        self._draw_names([names[story] for story in shown])
        self._draw_counts()
        self._draw_transitions(crisp)
        self._draw_time()
        self._draw_legend(crisp)

    def _place(self, windows: Any) -> Any:
        return np.interp(windows, *self.knots)

    def _half_width(self, posts: Any) -> Any:
        return 0.47 * np.sqrt(posts / self.peak)

    def _draw_lanes(self) -> None:
        axes = self.axes
        for lane, story in enumerate(self.stories):
            axes.axhline(lane + 0.5, color="#ecebe6", lw=0.5, zorder=0)
            for windows, posts in _outlines(story.volume):
                x, half = _eased(self._place(windows), self._half_width(posts))
                axes.fill_between(x, lane - half, lane + half, **BAND)
            alerts = [a for a in self.view.alerts if story.id in a.topics]
            starts = np.array(
                [self.view.clock.number(milliseconds(a.window_start)) for a in alerts]
            )
            axes.plot(self._place(starts + 0.5), [lane - 0.3] * len(alerts), zorder=4, **ALERT)
        for windows, posts in _outlines(self.view.totals):
            x, height = _eased(self._place(windows), 1.3 * posts / self._busiest())
            axes.fill_between(x, -0.8, -0.8 - height, fc="#e3e1da", ec="#a9a69c", lw=0.5)
        axes.set_ylim(len(self.stories) + 0.7, -2.2)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)

    def _busiest(self) -> float:
        return max((posts / (end - start) for start, end, posts in self.view.totals), default=1)

    def _draw_names(self, names: list[Name]) -> None:
        places = [lane - 0.17 * bool(name.terms) for lane, name in enumerate(names)]
        titles = [name.title for name in names]
        self.axes.set_yticks([-1.2, *places], ["All posts" if self.view.totals else "", *titles])
        for lane, name in enumerate(names):
            self._beside(lane + 0.25, name.terms, -4, fontsize=7)

    def _draw_counts(self) -> None:
        """Each lane's numbers at its right, and below the lanes the scale of their thickness."""
        rows = {-2.0: ("Posts", "Peak")}
        rows |= {at: (f"{s.posts:,}", f"{s.peak[1]:,}") for at, s in enumerate(self.stories)}
        if totals := self.view.totals:
            rows[-1.2] = f"{sum(posts for _, _, posts in totals):,}", f"{self._busiest():,.0f}"
        for place, (posts, peak) in rows.items():
            self._beside(place, posts, 45)
            self._beside(place, peak, 85)
        lane, unit = len(self.stories) + 0.15, self.knots[1, -1] / 100
        self._beside(lane, f"Posts in a window of {self._window()}", -4)
        style: dict[str, Any] = NOTE | {"ha": "left"}
        for at, count in enumerate(_round_counts(self.peak)):
            left, half = 9 * at * unit, self._half_width(count)
            self.axes.fill_between([left, left + 2 * unit], lane - half, lane + half, **BAND)
            self.axes.text(left + 2.7 * unit, lane, f"{count:,}", **style)

    def _window(self) -> str:
        asked = self.view.run.settings.get("window")  # "1mo" has no one length
        return asked if isinstance(asked, str) else format_duration(self.view.window)

    def _beside(self, lane: float, text: str, points: float, fontsize: float = 8) -> None:
        """Text that ends some points to the left of the lanes, or if positive to their right."""
        style: dict[str, Any] = NOTE | {"ha": "right", "fontsize": fontsize}
        units = ("axes fraction", "data"), "offset points"
        self.axes.annotate(text, (int(points > 0), lane), (points, 0), *units, **style)

    def _draw_transitions(self, crisp: bool) -> None:
        for strength, (width, alpha) in STRENGTHS.items():
            graded = [
                each
                for each in self.view.transitions
                if (each.crisp and strength == "strong" if crisp else each.strength == strength)
            ]
            for kind, look in TYPES.items():
                transitions = [each for each in graded if each.type == kind]
                style: dict[str, Any] = {"color": look.light, "alpha": alpha, "zorder": 3}
                links = [link for each in transitions for link in self._links(each)]
                dashes = DASHES if look.dashed else "-"
                self.axes.add_collection(LineCollection(links, lw=0.6 * width, ls=dashes, **style))
                ends = [end for each in transitions for end in self._ends(each)]
                if ends:
                    self.axes.plot(*np.transpose(ends), MARKS[kind], ms=2 + width, mew=0.8, **style)

    def _links(self, transition: Transition) -> list[Any]:
        window, links = transition.window, []
        for source in sorted(self.lanes.keys() & transition.sources):
            volume = self.view.stories[source].volume
            last = window
            if transition.type == "reappear":
                last = max((end for _, end, _ in volume if end <= window), default=window)
            x = self._place([last - 0.5, window + 0.5])
            for target in sorted(self.lanes.keys() & transition.targets):
                if source == target:
                    links.append(np.column_stack([x, [self.lanes[source]] * 2]))
                else:
                    links.append(
                        np.column_stack(_eased(x, [self.lanes[source], self.lanes[target]]))
                    )
        return links

    def _ends(self, transition: Transition) -> list[tuple[float, int]]:
        """Where stories begin or end. One that pauses or loses some terms gets no mark."""
        window = transition.window
        stories = {"emerge": transition.targets, "disappear": transition.sources}
        return [
            (self._place(window), self.lanes[story])
            for story in stories.get(transition.type, [])
            if story in self.lanes
            and (transition.type == "emerge" or self.view.stories[story].volume[-1][1] <= window)
        ]

    def _draw_time(self) -> None:
        axes, clock, length = self.axes, self.view.clock, self.knots[1, -1]
        least = max(1, length / TICKS) * self.view.window
        ticks: list[float] = []
        # Where ticks would touch, the longer stretch keeps its own.
        stretches = sorted(pairwise(self.view.axis), key=lambda ends: ends[0][1] - ends[1][1])
        for (start, left), (end, right) in stretches:
            times = clock.time(start), clock.time(end)
            if right - left < end - start - 1e-6:
                axes.axvspan(left, right, color="#f3f1eb", lw=0, zorder=0)
                lull = spoken_length(times[1] - times[0])
                axes.text((left + right) / 2, -1.5, lull, rotation=90, **NOTE)
                continue
            rounded = [*map(clock.number, round_times(*times, least, self.zone))]
            # After a lull, the first busy window says when the next event was.
            for tick in [start + 1, *rounded] if left else [*rounded, start]:
                if all(abs(self._place(ticks) - self._place(tick)) > length / TICKS / 1.2):
                    ticks.append(tick)
        ticks.sort()
        labels = time_labels([*map(clock.time, ticks)], self.zone)
        axes.set_xticks(self._place(ticks), labels, color=QUIET, fontsize=8)
        axes.xaxis.tick_top()
        axes.grid(axis="x", color="#ecebe6", lw=0.5)
        axes.set_axisbelow(True)
        axes.set_xlim(-0.01 * length, 1.01 * length)

    def _draw_legend(self, crisp: bool) -> None:
        handles = [
            Line2D([], [], color=look.light, label=kind, marker=MARKS.get(kind, ""), lw=1.6,
                   ls="" if kind in MARKS else DASHES if look.dashed else "-")
            for kind, look in TYPES.items()
        ]  # fmt: skip
        handles.append(Line2D([], [], label="alert", **ALERT))
        model = "Crisp transitions" if crisp else "Fuzzy transitions, heavier where stronger"
        title = (
            f"{len(self.lanes)} of {self.view.seen['stories']:,} stories. {model}. "
            f"A lane's thickness follows the square root of its posts. Times are in {self.zone}."
        )
        self.figure.legend(
            handles=handles, title=title, loc="outside lower center", ncols=9, frameon=False
        )


def _outlines(spans: list[Span]) -> list[Any]:
    """Each unbroken run of spans as rows of windows and of posts a window, from zero to zero."""
    runs: list[list[tuple[float, float]]] = []
    for start, end, posts in spans:
        if runs and runs[-1][-1][0] == start:
            runs[-1].pop()
        else:
            runs.append([(start, 0)])
        runs[-1] += [((start + end) / 2, posts / (end - start)), (end, 0)]
    return [np.transpose(run) for run in runs]


def _eased(x: Any, y: Any) -> tuple[Any, Any]:
    """A line through the points that is level at each. A long one needs no smoothing."""
    if len(x) > 300:
        return x, y
    before = np.arange(len(x) - 1)[:, None]
    index = np.arange(len(x))
    return np.interp(before + _STEPS, index, x).ravel(), np.interp(
        before + _EASED, index, y
    ).ravel()


def _round_counts(most: int) -> list[int]:
    """
    >>> _round_counts(293), _round_counts(3)
    ([2, 10, 50, 200], [2])
    """
    rounded = [n * 10**power for power in range(len(str(most))) for n in (1, 2, 5)]
    return [n for n in rounded if n <= most][::-2][:4][::-1]


def _shown(text: str) -> str:
    """On one line, and without control characters, which XML does not allow."""
    kept = [c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cn")]
    widths = accumulate(1 + (unicodedata.east_asian_width(c) in "WF") for c in kept)
    return clipped("".join(kept), max(1, bisect([*widths], NAME_WIDTH)))
