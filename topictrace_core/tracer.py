"""The method from end to end: posts in; alerts out at each step, and records at each window."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from itertools import groupby
from operator import attrgetter

import numpy as np
from msgspec import Struct, field

from topictrace_core import format1
from topictrace_core.alerts import Alerter, AlertLog
from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.closing import ClosedWindow, word_graph
from topictrace_core.output import WindowStats
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import PostKind, iso_time
from topictrace_core.records import Alert, Assignment, Span
from topictrace_core.settings import STEP, AlertRules, Method
from topictrace_core.stories.tracker import Stories, StoryTracker
from topictrace_core.topics.clusters import Clusters, ClusterTracker
from topictrace_core.topics.window import Follower, Settled

_PAPER_WARM_UP = 3  # windows: the paper has every cluster of the first one emerge
_time = attrgetter("time")


class Saved(Struct):
    start: int | None = None  # of the open window
    weighed: Batch = NO_POSTS  # its posts so far,
    deleted: list[str] = field(default_factory=list)  # and its deletions
    unweighed: Batch = NO_POSTS  # the posts and notices of the open step
    follower: Stories | Clusters | None = None
    log: AlertLog = field(default_factory=AlertLog)


class Tracer:
    """Traces one stream of posts, which come in order and without exact repeats.

    What it makes of them piles up until `take` is called.
    """

    def __init__(
        self,
        window: int,
        method: Method,
        rules: AlertRules,
        *,
        group: str = "",
        assignments: bool = True,
        keep_graphs: bool = False,
        snapshot: bytes | None = None,
    ) -> None:
        self._window, self._method, self._group = window, method, group
        self._assignments, self._keep_graphs = assignments, keep_graphs
        saved = Saved()
        if snapshot and format1.is_snapshot(snapshot):
            saved = Saved(**format1.migrate(snapshot, window, method, rules))
        elif snapshot:
            saved = unpack(snapshot, Saved)
        self._start, self._deleted = saved.start, saved.deleted
        self._weighed, self._unweighed = [saved.weighed], [saved.unweighed]
        self._alerter = Alerter(rules, window, 0 if method.stories else _PAPER_WARM_UP, saved.log)
        tracker: Callable[..., Follower] = StoryTracker if method.stories else ClusterTracker
        self._follower = tracker(window, method, self._alerter, saved.follower, saved.weighed)
        self._windows: list[ClosedWindow] = []
        self._alerts: list[Alert] = []

    def inherit(self, others: Collection["Tracer"]) -> None:
        """Take over the history of streams that began earlier, to tell news from the start."""
        trackers = [o._follower for o in others if isinstance(o._follower, StoryTracker)]
        if trackers and isinstance(self._follower, StoryTracker):
            self._follower.inherit(trackers)
            oldest = max((other._alerter.log for other in others), key=lambda log: log.windows)
            self._alerter.log.started, self._alerter.log.windows = oldest.started, oldest.windows

    def add(self, batch: Batch) -> None:
        if len(batch):
            self._unweighed.append(batch)
            self.advance(batch.posts[-1].time)

    def advance(self, time: int) -> None:
        """Promise that no post before `time` is yet to come."""
        due = max(time - time % STEP, time - time % self._window)
        if any(batch.posts[0].time < due for batch in self._unweighed[:2] if len(batch)):
            batch, first = Batch.join([batch for batch in self._unweighed if len(batch)]), 0
            stop = bisect_left(batch.posts, due, key=_time)
            self._unweighed = [batch.slice(stop, len(batch))]
            while first < stop:
                self._close_until(now := batch.posts[first].time)
                self._start = now - now % self._window
                last = bisect_left(batch.posts, self._start + self._window, first, stop, key=_time)
                self._weigh(batch.slice(first, last), self._span(self._start))
                first = last
        self._close_until(time)

    def take(self) -> tuple[list[ClosedWindow], list[Alert]]:
        taken, self._windows, self._alerts = (self._windows, self._alerts), [], []
        return taken

    def flush(self) -> list[Assignment]:
        """At the end of bounded input, the assignments of the posts that wait for a story."""
        return self._assign(self._follower.flush())

    def snapshot(self) -> bytes:
        weighed, unweighed = Batch.join(self._weighed), Batch.join(self._unweighed)
        state = self._follower.save(weighed), self._alerter.log
        return pack(Saved(self._start, weighed, self._deleted, unweighed, *state))  # type: ignore[arg-type]

    def _weigh(self, batch: Batch, span: Span) -> None:
        """Hand over whole steps. A step's deletions come with it, before its posts are weighed."""
        if self._alerter.log.started is None:
            self._alerter.log.started = batch.posts[0].time
        notice = [post.kind is PostKind.DELETION for post in batch.posts]
        parts: list[tuple[Batch, list[str]]] = [(batch, [])]
        if any(notice):
            parts = []
            for _, step in groupby(range(len(batch)), lambda row: batch.posts[row].time // STEP):
                rows = [*step]
                posts = batch.take(np.array([row for row in rows if not notice[row]], np.int64))
                parts.append((posts, [batch.posts[row].id for row in rows if notice[row]]))
        for posts, deleted in parts:
            self._weighed.append(posts)
            self._deleted += deleted
            self._alerts += self._follower.add(posts, deleted, span)

    def _close_until(self, time: int) -> None:
        while self._start is not None and self._start + self._window <= time:
            start, end = self._start, self._start + self._window
            batch = Batch.join([batch for batch in self._weighed if len(batch)])
            found = self._follower.close(batch, self._deleted, self._span(start))
            stats = WindowStats(start, end, len(batch), found.nodes, found.edges, self._group)
            topics = sorted(found.topics, key=lambda topic: -topic.posts)
            closed = ClosedWindow(stats, topics, found.events, batch, found.topic_of, self._deleted)
            closed.assignments = self._assign(found.settled)
            if self._keep_graphs:
                closed.graph = word_graph(closed, self._method)
            self._windows.append(closed)
            self._alerts += found.alerts
            if len(batch):
                self._alerter.note_window(end)
            # The next window opens even if no post comes: it ends the topics of this one.
            self._start, self._weighed, self._deleted = end if len(batch) else None, [], []

    def _assign(self, settled: Settled) -> list[Assignment]:
        if not self._assignments:
            return []
        windows = [post.time // self._window for post in settled[0]]
        starts = {window: iso_time(window * self._window) for window in set(windows)}
        rows = zip(*settled, windows, strict=True)
        return [Assignment(post.id, starts[window], topic) for post, topic, window in rows]

    def _span(self, start: int) -> Span:
        end = start + self._window
        return Span(start // self._window, iso_time(start), iso_time(end), self._group)
