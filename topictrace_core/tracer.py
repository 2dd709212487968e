"""The method from end to end: posts in; alerts out at each step, and records at each window."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import tzinfo
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_core import format1
from topictrace_core.alerts import Alerter, AlertLog
from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.closing import ClosedWindow, WindowPart, word_graph
from topictrace_core.history import StreamHistory
from topictrace_core.output import WindowStats
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import Post, PostKind, iso_time
from topictrace_core.records import Alert, Assignment, Span
from topictrace_core.settings import STEP, AlertRules, Method
from topictrace_core.stories.tracker import SavedStories, StoryTracker
from topictrace_core.topics.clusters import ClusterTracker, SavedClusters
from topictrace_core.topics.window import Findings, Follower, Settled
from topictrace_core.windows import Windows

_PAPER_WARM_UP = 3  # windows: the paper has every cluster of the first one emerge
_time = attrgetter("time")
Part = TypeVar("Part", bound=WindowPart)


class TracerState(Struct):
    start: int | None = None  # of the open window
    weighed: Batch = NO_POSTS  # the posts of its open part,
    deleted: list[str] = field(default_factory=list)  # and all its deletions
    unweighed: Batch = NO_POSTS  # the posts and notices of the open step
    follower: SavedStories | SavedClusters | None = None
    log: AlertLog = field(default_factory=AlertLog)
    parted_posts: int = 0  # of the open window, in its earlier parts
    parted_deletions: int = 0
    parts: list[WindowPart] = field(default_factory=list)  # those parts, if graphs are kept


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
        zone: tzinfo | None = None,
        group: str = "",
        assignments: bool = True,
        quotes: bool = False,
        keep_graphs: bool = False,
        snapshot: bytes | None = None,
    ) -> None:
        self._windows, self._method, self._group = Windows(window, zone), method, group
        self._assignments, self._keep_graphs = assignments, keep_graphs
        self._state = state = TracerState()
        if snapshot and format1.is_snapshot(snapshot):
            self._state = state = TracerState(**format1.migrate(snapshot, window, method, rules))
        elif snapshot:
            self._state = state = unpack(snapshot, TracerState)
        self._weighed, self._unweighed = [state.weighed], [state.unweighed]
        self._held = len(state.weighed) + len(state.deleted) - state.parted_deletions
        self._alerter = Alerter(rules, window, 0 if method.stories else _PAPER_WARM_UP, state.log)
        tracker: Callable[..., Follower] = ClusterTracker
        if method.stories:
            tracker = partial(StoryTracker, quotes=quotes)
        self._follower = tracker(window, method, self._alerter, state.follower, state.weighed)
        state.weighed, state.unweighed, state.follower = NO_POSTS, NO_POSTS, None
        self._parts: list[WindowPart] = []
        self._alerts: list[Alert] = []

    def inherit(self, history: StreamHistory) -> None:
        """Begin with what the whole stream has seen, to tell news from the start."""
        if len(history.latest) and isinstance(self._follower, StoryTracker):
            self._follower.inherit(history)
            self._alerter.log.started, self._alerter.log.windows = history.started, history.windows

    def add(self, batch: Batch) -> None:
        if len(batch):
            self._unweighed.append(batch)
            self.advance(batch.posts[-1].time)

    def advance(self, time: int) -> None:
        """Promise that no post before `time` is yet to come."""
        due = self._windows.last_step(time)
        if any(batch.posts[0].time < due for batch in self._unweighed[:2] if len(batch)):
            batch, first = Batch.join([batch for batch in self._unweighed if len(batch)]), 0
            stop = bisect_left(batch.posts, due, key=_time)
            # A copy, since a slice would keep the whole batch's arrays.
            self._unweighed = [batch.take(np.arange(stop, len(batch)))]
            while first < stop:
                self._close_until(now := batch.posts[first].time)
                self._state.start = self._windows.start_of(now)
                span = self._span(self._state.start)
                until = min(span.ends_at, self._part_end(batch.posts, first, stop))
                last = bisect_left(batch.posts, until, first, stop, key=_time)
                self._weigh(batch.slice(first, last), span)
                if until < span.ends_at:
                    self._part(span, int(until))
                first = last
        self._close_until(time)

    def take(self) -> tuple[list[WindowPart], list[Alert]]:
        taken, self._parts, self._alerts = (self._parts, self._alerts), [], []
        return taken

    def flush(self) -> tuple[list[Assignment], Sequence[Post]]:
        """At the end of bounded input, the posts that wait for a story, and their assignments."""
        return self._assign(self._follower.flush())

    def snapshot(self) -> bytes:
        return pack(self.save())

    def save(self) -> TracerState:
        """To be packed at once, as it shares its arrays with the tracer."""
        weighed, unweighed = Batch.join(self._weighed), Batch.join(self._unweighed)
        follower = self._follower.save(weighed)
        return replace(self._state, weighed=weighed, unweighed=unweighed, follower=follower)

    def _part_end(self, posts: list[Post], first: int, stop: int) -> float:
        """The end of the step in which these rows fill the open part, if they do."""
        if not isinstance(self._follower, StoryTracker):  # the paper clusters a window as a whole
            return math.inf
        row = first + max(self._follower.part_size - self._held - 1, 0)
        return (posts[row].time // STEP + 1) * STEP if row < stop else math.inf

    def _weigh(self, batch: Batch, span: Span) -> None:
        """Hand over whole steps. A step's deletions come with it, before its posts are weighed."""
        if self._alerter.log.started is None:
            self._alerter.log.started = batch.posts[0].time
        self._held += len(batch)
        notice = [post.kind is PostKind.DELETION for post in batch.posts]
        steps: list[tuple[Batch, list[str]]] = [(batch, [])]
        if any(notice):
            steps = []
            for _, step in groupby(range(len(batch)), lambda row: batch.posts[row].time // STEP):
                rows = [*step]
                posts = batch.take(np.array([row for row in rows if not notice[row]], np.int64))
                steps.append((posts, [batch.posts[row].id for row in rows if notice[row]]))
        for posts, deleted in steps:
            self._weighed.append(posts)
            self._state.deleted += deleted
            self._alerts += self._follower.add(posts, deleted, span)

    def _part(self, span: Span, until: int) -> None:
        assert isinstance(self._follower, StoryTracker)
        batch = self._take_weighed()
        part = self._report(WindowPart, batch, self._follower.part(batch, span), span, until)
        self._state.parts += [part] * self._keep_graphs

    def _close_until(self, time: int) -> None:
        state = self._state
        while state.start is not None and (end := self._windows.end_of(state.start)) <= time:
            batch, span = self._take_weighed(), self._span(state.start)
            found = self._follower.close(batch, state.deleted, span)
            closed = self._report(ClosedWindow, batch, found, span, end)
            closed.topics = sorted(found.topics, key=lambda topic: -topic.posts)
            closed.events, closed.quotes = found.events, [*found.quotes]
            if self._keep_graphs:
                closed.graph = word_graph([*state.parts, closed], closed.topics, self._method)
            self._alerts += found.alerts
            if closed.stats.posts:
                self._alerter.note_window(end)
            # The next window opens even if no post comes: it ends the topics of this one.
            self._state = state = TracerState(end if closed.stats.posts else None, log=state.log)

    def _take_weighed(self) -> Batch:
        batch = Batch.join([batch for batch in self._weighed if len(batch)])
        self._weighed, self._held = [], 0
        return batch

    def _report(
        self, kind: type[Part], batch: Batch, found: Findings, span: Span, until: int
    ) -> Part:
        state = self._state
        deleted = state.deleted[state.parted_deletions :]
        state.parted_posts += len(batch)
        state.parted_deletions += len(deleted)
        sizes = state.parted_posts, found.nodes, found.edges
        stats = WindowStats(span.starts_at, span.ends_at, *sizes, self._group)
        part = kind(stats, until, batch, found.topic_of, deleted, *self._assign(found.settled))
        self._parts.append(part)
        return part

    def _assign(self, settled: Settled) -> tuple[list[Assignment], Sequence[Post]]:
        if not self._assignments:
            return [], []
        assignments, name, start, end = [], "", 0, 0
        for post, topic in zip(*settled, strict=True):
            if not start <= post.time < end:
                start, end = self._windows.start_of(post.time), self._windows.end_of(post.time)
                name = iso_time(start)
            assignments.append(Assignment(post.id, name, topic))
        return assignments, settled[0]

    def _span(self, start: int) -> Span:
        number, end = self._windows.number(start), self._windows.end_of(start)
        return Span(number, iso_time(start), iso_time(end), self._group, start, end)
