"""A run's records, cut down to what a page can show. It stays bounded on an endless stream."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from topictrace.report.stories import Story
from topictrace.report.text import shortened
from topictrace.report.volume import Span, coarsened, milliseconds
from topictrace_core.output import Output, surviving
from topictrace_core.records import Alert, Event, Rejected, Summary

T = TypeVar("T")

# What is left after pruning. Between prunings, each may grow to a few times as much.
STORIES = 600
SPANS = 60_000  # over all stories
TOTAL_SPANS = 5_000  # of all posts
EVENTS = 20_000
ALERTS = 300
SUMMARIES = 40
DELETIONS = 20_000  # remembered, since a summary can arrive after its post's deletion
CAUSES = 50


class Digest:
    def __init__(self) -> None:
        self.window = 0  # in milliseconds, once a record has told it
        self.stories: dict[str, Story] = {}
        self.totals: list[Span] = []
        self.events: list[Event] = []
        self.alerts: list[Alert] = []
        self.summaries: list[Summary] = []
        self.first_rejected: dict[str, Rejected] = {}  # by cause
        self.seen: Counter[str] = Counter()  # whether still kept or not
        self._deleted: dict[str, None] = {}
        self._alerted: set[str] = set()
        self._new_spans = 0

    def add(self, output: Output) -> None:
        for stats in output.windows:
            self.window = stats.end - stats.start
            window = stats.start // self.window
            self.totals.append((window, window + 1, stats.posts))
        self._add_topics(output)
        self.events += output.events
        self.alerts += [replace(a, examples=shortened(a.examples)) for a in output.alerts]
        self.summaries += output.summaries
        # An alert is raised within its window, so it may come before its story's first record.
        self._alerted.update(topic for alert in output.alerts for topic in alert.topics)
        for topic in self._alerted & self.stories.keys():
            self.stories[topic].alerted = True
            self._alerted.remove(topic)
        for rejected in output.rejected:
            cause = rejected.reason.partition(":")[0]
            if cause not in self.first_rejected and len(self.first_rejected) < CAUSES:
                self.first_rejected[cause] = replace(rejected, raw="")
        self._deleted.update(dict.fromkeys(output.deleted))
        self.seen["topics"] += len(output.topics)
        self.seen["events"] += len(output.events)
        self.seen["alerts"] += len(output.alerts)
        self.seen["summaries"] += len(output.summaries)
        if self._overgrown():
            self.prune()

    def number(self, window_start: str) -> int:
        return milliseconds(window_start) // self.window

    def size_of(self, alert: Alert) -> int:
        """The posts that an alert's stories have come to have. It was raised at their first few."""
        known = self.stories.keys() & alert.topics
        return max(alert.posts, sum(self.stories[topic].posts for topic in known))

    def _add_topics(self, output: Output) -> None:
        for topic in output.topics:
            if not self.window:
                self.window = milliseconds(topic.window_end) - milliseconds(topic.window_start)
            window = self.number(topic.window_start)
            story = self.stories.get(topic.topic)
            if story is None:
                story = self.stories[topic.topic] = Story(topic, window)
                self.seen["stories"] += topic.since == topic.window_start
            story.add(topic, window)
        self._new_spans += len(output.topics)

    def _overgrown(self) -> bool:
        return (
            self._new_spans > SPANS // 10
            or len(self.totals) > 2 * TOTAL_SPANS
            or len(self.events) > 2 * EVENTS
            or len(self.alerts) > 2 * ALERTS
            or len(self.summaries) > 2 * SUMMARIES
            or len(self._deleted) > 2 * DELETIONS
        )

    def prune(self) -> None:
        self.alerts = biggest_and_latest(self.alerts, ALERTS, self.size_of)
        self._alerted &= {topic for alert in self.alerts for topic in alert.topics}
        self.summaries = biggest_and_latest(self.summaries, SUMMARIES, lambda each: each.posts)
        self._prune_stories()
        while len(self.totals) > TOTAL_SPANS:
            self.totals = coarsened(self.totals)
        if len(self.events) > EVENTS:
            self.events = telling_events(self.events, set(self.stories), EVENTS)
        if len(self._deleted) > DELETIONS:
            self.forget_deleted()
            self._deleted = dict.fromkeys(list(self._deleted)[-DELETIONS:])
        self._new_spans = 0

    def _prune_stories(self) -> None:
        """Keeps the stories that matter, those that may yet grow, and those of kept alerts."""
        ranked = sorted(self.stories.values(), key=lambda story: -story.importance)
        kept = {story.peak.topic for story in leading_stories(ranked, STORIES)}
        kept.update(topic for alert in self.alerts for topic in alert.topics[:4])
        newest = max((story.latest.window for story in ranked), default=0)
        running = [story.peak.topic for story in ranked if story.latest.window >= newest - 1]
        kept.update(running[: 2 * STORIES])
        self.stories = {topic: story for topic, story in self.stories.items() if topic in kept}
        while sum(len(story.volume) for story in self.stories.values()) > SPANS:
            longest = max(self.stories.values(), key=lambda story: len(story.volume))
            longest.volume = coarsened(longest.volume)

    def forget_deleted(self) -> None:
        """Drops the posts that their authors deleted. Records are shared, so they are copied."""
        deleted = self._deleted
        if not deleted:
            return
        for story in self.stories.values():
            story.forget(deleted)
        self.alerts = [replace(a, examples=surviving(a.examples, deleted)) for a in self.alerts]
        self.summaries = [
            replace(
                summary,
                topics=[
                    replace(t, sentence="") if t.post in deleted else t for t in summary.topics
                ],
            )
            for summary in self.summaries
        ]


def biggest_and_latest(items: Sequence[T], most: int, size: Callable[[T], int]) -> list[T]:
    """`most` items, in their order: a quarter are the latest, and the others the biggest."""
    if len(items) <= most:
        return list(items)
    cut = len(items) - most // 4
    biggest = heapq.nlargest(most - most // 4, range(cut), key=lambda index: size(items[index]))
    return [items[index] for index in sorted(biggest)] + list(items[cut:])


def leading_stories(ranked: list[Story], most: int) -> list[Story]:
    """The first of `ranked`, with a third of the places kept for the latest of the others."""
    first = most - most // 3
    latest = heapq.nlargest(most // 3, ranked[first:], key=lambda story: story.latest.window)
    return ranked[:first] + sorted(latest, key=lambda story: -story.importance)


def telling_events(events: list[Event], topics: set[str], most: int) -> list[Event]:
    """Up to `most` events of these topics.

    Weak links to other topics go first, then other weak ones, then a story's mere going on.
    """
    tiers: tuple[list[Event], ...] = ([], [], [], [])
    for event in events:
        if topics.isdisjoint(event.sources) and topics.isdisjoint(event.targets):
            continue
        if event.strength == "weak" and not event.crisp:
            tier = 1 if topics.issuperset(event.sources + event.targets) else 0
        else:
            tier = 2 if event.sources == event.targets and event.type != "reappear" else 3
        tiers[tier].append(event)
    return [event for tier in tiers for event in tier][-most:]
