"""When each post of a stream is traced. Times and durations are in milliseconds.

The rule:

1. A post's date is its own, or its arrival if that is earlier.
2. A partition's watermark is the newest date that 25 of its last 100 posts have reached, less
   the lateness. The stream's is the least of them, and posts are traced as it passes them.
3. A post behind its partition's watermark is delayed: it is traced at that watermark. If it is
   further behind than the longest delay, it is late, and is left out.
4. A partition that has nothing to read and is not catching up follows the stream's newest post,
   as that was `idle` ago. From there it runs on with the wall clock, to the end of that window.

`StreamTime` applies 1 to 3, which depend on each partition's own content. `Pacer` applies 4, as
marks. A feed that keeps a journal records them before it sends them, so that a replay agrees.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from copy import copy
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from topictrace_core.jit import Array
from topictrace_core.posts import Post, PostKind
from topictrace_core.settings import STEP
from topictrace_core.windows import Windows

NEVER = -(2**62)  # before any time
FOREVER = 2**62

LATENESS = 20_000  # the defaults
MAX_DELAY = 86_400_000

QUORUM, RECENT = 25, 100  # posts
_LEAP = MAX_DELAY  # to follow a stray that is further ahead would make the stream late
_NOTICE_AHEAD = 3_600_000  # how far a delete notice may be dated after its partition's time


def wall_clock() -> int:
    return int(1000 * time.time())


class Mark(Struct):
    """From here on, no post of this partition is traced before `watermark`."""

    partition: str
    watermark: int
    final: bool = False  # bounded input ends at `watermark`


class Clock(Struct):
    """How far one partition has come."""

    watermark: int = NEVER
    newest: int = NEVER  # the newest date that a quorum has reached
    previous: int = NEVER  # the date of the last post
    offset: int = 0  # after the last message


class Front(Struct, frozen=True):
    """The stream's newest post, strays aside: its date, and when it was read."""

    time: int = NEVER
    read_at: int = 0


class Placed(NamedTuple):
    posts: list[Post]  # all that were given, each at the time at which it is to be traced
    late: list[int]  # the rows to leave out
    delayed: int


class StreamTime(Struct):
    watermark: int = NEVER
    latest: int = NEVER  # the last time at which a post is to be traced
    clocks: dict[str, Clock] = field(default_factory=dict)
    recent: dict[str, Array] = field(default_factory=dict)  # each partition's last dates
    front: Front = Front()
    front_is_firm: bool = False

    def __post_init__(self) -> None:
        if self.front.time == NEVER:  # as in a state of format 1
            self.front = Front(max((each.newest for each in self.clocks.values()), default=NEVER))

    def copy(self) -> "StreamTime":
        """What a `Pacer` needs."""
        clocks = {name: copy(clock) for name, clock in self.clocks.items()}
        return StreamTime(self.watermark, self.latest, clocks, front=self.front)

    def place(
        self, name: str, posts: list[Post], arrivals: Array, now: int, lateness: int, max_delay: int
    ) -> Placed:
        """Take the next posts of a partition. Only the front depends on `now`."""
        clock = self.clocks[name]
        given = np.array([post.time for post in posts], np.int64)
        is_post = np.array([post.kind is not PostKind.DELETION for post in posts], bool)
        dates = np.minimum(given, arrivals)

        # The partition's state as each row finds it, and then after the last row.
        before = np.concatenate([[0], np.cumsum(is_post)])
        newest = self._quorum_dates(name, dates[is_post])[before]
        previous = np.concatenate([[clock.previous], dates[is_post]])[before]
        watermarks = np.maximum(clock.watermark, newest - lateness)
        clock.watermark, clock.newest = int(watermarks[-1]), int(newest[-1])
        clock.previous = int(previous[-1])

        times = np.maximum(dates, watermarks[:-1])
        late = is_post & (times - dates > max_delay)
        delayed = is_post & ~late & (times > dates)
        if not is_post.all():
            notices = _notice_times(dates, watermarks[:-1], newest[:-1], previous[:-1])
            times = np.where(is_post, times, notices)
        if (kept := is_post & ~late).any():
            self.latest = max(self.latest, int(times[kept].max()))
            current = dates[kept & (dates == given) & (dates >= now - lateness)].max(initial=NEVER)
            self._move_front(dates[kept], int(current), now, lateness)
        if delayed.any() and (traced_at := int(times[delayed].max())) >= self.front.time:
            self.front = Front(traced_at + lateness, now)  # so that these are traced as they come

        posts = list(posts)
        for row in np.flatnonzero((times != given) & ~late).tolist():
            delay = int(times[row] - dates[row]) if is_post[row] else 0
            posts[row] = replace(posts[row], time=int(times[row]), delay=delay)
        return Placed(posts, np.flatnonzero(late).tolist(), int(delayed.sum()))

    def follow(self, name: str, posts: list[Post]) -> None:
        """Take the next posts of a partition that is known to be in order, as a file is."""
        for post in reversed(posts):
            if post.kind is not PostKind.DELETION:
                clock = self.clocks[name]
                self.latest = clock.watermark = clock.newest = clock.previous = post.time
                break

    def final_marks(self, windows: Windows) -> list[Mark]:
        """End bounded input with the window of its latest post."""
        if self.latest == NEVER:
            return []
        end = max(windows.end_of(self.latest), *(c.watermark for c in self.clocks.values()))
        return [Mark(name, end, final=True) for name in self.clocks]

    def _quorum_dates(self, name: str, dates: Array) -> Array:
        """The partition's `newest` before these posts, and after each."""
        series = np.concatenate([self.recent.get(name, np.full(RECENT, NEVER)), dates])
        self.recent[name] = series[-RECENT:].copy()
        reached = np.partition(sliding_window_view(series, RECENT), -QUORUM)[:, -QUORUM]
        return np.maximum(np.maximum.accumulate(reached), self.clocks[name].newest)

    def _move_front(self, dates: Array, current: int, now: int, lateness: int) -> None:
        """A date is a stray if neither the posts before it nor the wall clock can explain it.

        `current` is the newest that is of this moment, which a stream of today may follow.
        """
        sample = np.sort(np.concatenate([*self.recent.values()]))
        sample = sample[sample != NEVER]
        found, reach = _reach(sample, max(c.newest for c in self.clocks.values()))
        if self.front_is_firm:
            found = max(found, self.front.time)
            reach = max(reach, self.front.time + now - self.front.read_at)
        self.front_is_firm = len(sample) >= 2 * QUORUM  # until then it is a guess, and may go back
        if found >= now - _LEAP:
            found = max(found, current)
            reach = reach if self.front_is_firm else now
        candidates = np.concatenate([dates, sample])
        found = int(candidates[candidates <= reach + lateness].max(initial=found))
        if found != self.front.time:
            self.front = Front(found, now)


def _reach(dates: Array, newest: int) -> tuple[int, int]:
    """Of sorted dates, one that enough posts have reached, and how far the rest may be past it."""
    sure = max(newest, int(dates[(len(dates) - 1) // 2]))
    if len(leaps := np.flatnonzero((np.diff(dates) > _LEAP) & (dates[1:] > sure))):
        dates = dates[: leaps[0] + 1]
    rank = min(max(QUORUM, len(dates) // 8), len(dates) // 2 + 1)
    base, older = int(dates[-rank]), int(dates[-min(2 * rank, len(dates))])
    sure = max(sure, base)
    return sure, min(sure + 3 * (base - older), int(dates[-1]))  # they may be thrice as sparse


def _notice_times(dates: Array, watermarks: Array, newest: Array, previous: Array) -> Array:
    """A notice moves nothing and is never late. One with an unlikely date takes effect now."""
    previous = np.where(newest == NEVER, previous, np.minimum(previous, newest + _NOTICE_AHEAD))
    present = np.maximum(np.maximum(watermarks, newest), previous)
    likely = (present == NEVER) | ((watermarks <= dates) & (dates <= present + _NOTICE_AHEAD))
    return np.where(likely, dates, present)


class _Progress:
    """Notices when a time gains on the wall clock, as it does while old posts are loaded."""

    def __init__(self) -> None:
        self.time, self.gained_at, self._lag = NEVER, NEVER, FOREVER

    def move_to(self, time: int, now: int) -> None:
        self.time, lag = time, now - time
        if lag < self._lag - STEP:
            self.gained_at, self._lag = now, lag
        self._lag = max(self._lag, lag)


class Pacer:
    """Moves time on where no posts do."""

    def __init__(
        self, windows: Windows, lateness: int, idle: int, now: Callable[[], int] = wall_clock
    ) -> None:
        self._windows, self._lateness, self._idle, self._now = windows, lateness, idle, now
        self._stream = StreamTime()
        self._partitions: dict[str, _Progress] = defaultdict(_Progress)
        self._newest: dict[str, deque[tuple[int, int]]] = defaultdict(deque)  # by offset
        self._front = _Progress()
        self._history: deque[tuple[int, Front, int]] = deque()  # when, the front, and `latest`
        self._settled = self._settled_latest = NEVER  # the greatest `newest` and `latest`,
        self._settled_front = Front()  # and the front, as they were `idle` ago
        self._marked: dict[str, int] = {}  # sent, and perhaps not yet applied

    def note(self, stream: StreamTime) -> None:
        before, self._stream, now = self._stream, stream, self._now()
        for name, clock in stream.clocks.items():
            if clock.newest != self._partitions[name].time:
                self._partitions[name].move_to(clock.newest, now)
                history = self._newest[name]
                if history and history[-1][0] > clock.offset:  # the log was cut back
                    history.clear()
                history.append((clock.offset, clock.newest))
        if stream.front.time != self._front.time:
            self._front.move_to(stream.front.time, now)
        if (stream.front, stream.latest) != (before.front, before.latest):
            self._history.append((now, stream.front, stream.latest))
        while self._history and self._history[0][0] <= now - self._idle:
            _, self._settled_front, self._settled_latest = self._history.popleft()

    def marks(
        self,
        empty: Mapping[str, int],
        old_ends: Mapping[str, int],
        *,
        bounded: bool = False,
        urgent: bool = False,
    ) -> list[Mark]:
        """`empty` has the partitions with nothing to read, each with the moment since which a
        post on it could not have been missed. `old_ends` has where all of them ended `idle` ago.

        On `bounded` input no more can come, so nothing is waited for and the clock has no say.
        Marks go from step to step, unless they are `urgent` because a partition is paused.
        """
        self.note(self._stream)
        for name, history in self._newest.items():
            while history and history[0][0] <= old_ends.get(name, 0):
                self._settled = max(self._settled, history.popleft()[1])
        clocks, target = self._stream.clocks, self._settled - self._lateness
        following = empty.keys() & clocks.keys()
        if not bounded:
            target = max(target, self._by_the_clock())
            following = {name for name in following if self._follows(name, empty[name], target)}
        target = min([target, *(clocks[name].watermark for name in clocks.keys() - following)])
        if not urgent:
            target = self._windows.last_step(target)
        marks = [
            Mark(name, target)
            for name in sorted(following)
            if target > max(clocks[name].watermark, self._marked.get(name, NEVER))
        ]
        self._marked.update((mark.partition, target) for mark in marks)
        return marks

    def _follows(self, name: str, since: int, target: int) -> bool:
        clock, lately = self._stream.clocks[name], self._now() - self._idle
        gains = self._partitions[name].gained_at > lately
        return since <= lately and not (gains and clock.watermark <= clock.previous < target)

    def _by_the_clock(self) -> int:
        """No later window is closed, so a collector that comes back finds its windows open."""
        front, now = self._settled_front, self._now()
        if not NEVER < front.time <= self._stream.front.time:  # the first guess was too far ahead
            return NEVER
        silence = now - front.read_at
        reached = front.time + silence - self._lateness
        # A stray's window is closed too, once the clock has brought the stream that far.
        last = self._settled_latest if self._settled_latest <= reached else front.time
        was_load = self._front.gained_at >= front.read_at - self._idle
        if was_load and front == self._stream.front and silence >= self._lateness:
            reached = max(reached, self._windows.end_of(front.time))  # as its pace would have
        return min(reached, self._windows.end_of(max(last, front.time)), now - self._lateness)
