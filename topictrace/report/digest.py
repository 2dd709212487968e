"""A run's records, cut down to what a page can show. It stays bounded on an endless stream.

What is kept depends on the records alone, not on how they were batched: the digest takes them in
a window at a time, and prunes only between windows. So a run's files give the run's own page.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from topictrace.report.choosing import (
    biggest,
    biggest_and_latest,
    by_importance,
    reading_order,
    telling_events,
    wanted_quotes,
    wanted_topics,
)
from topictrace.report.clock import Clock
from topictrace.report.quotes import allowances, thinned
from topictrace.report.stories import Story, ids_in
from topictrace.report.text import shortened
from topictrace.report.volume import Span, coarsened, milliseconds
from topictrace_connectors.counting import add_each
from topictrace_core.output import Output, without
from topictrace_core.posts import is_removed
from topictrace_core.records import Alert, Event, Rejected, Summary

# What is left after pruning. Between prunings, each may grow to a few times as much.
STORIES = 600
ADMITTED = 2 * STORIES  # the biggest topics of a window, which may begin a story here
SPANS = 60_000  # over all stories
POSTS = 20_000  # over all stories
TOTAL_SPANS = 5_000  # of all posts. Several groups share up to twice as many.
EVENTS = 20_000
ALERTS = 500
SUMMARIES = 40
DELETIONS = 20_000  # remembered, since a summary can arrive after its post's deletion
CAUSES = 50


class Seen(Struct):
    """How many the digest has been given, whether they are still kept or not."""

    stories: int = 0
    topics: int = 0
    events: int = 0
    alerts: int = 0
    summaries: int = 0
    posts: int = 0  # in closed windows
    posts_in_stories: int = 0


class Digest(Struct):
    clock: Clock = field(default_factory=Clock)
    stories: dict[str, Story] = field(default_factory=dict)
    totals: dict[str, list[Span]] = field(default_factory=dict)  # by group
    events: list[Event] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    first_rejected: dict[str, Rejected] = field(default_factory=dict)  # by cause
    seen: Seen = field(default_factory=Seen)
    deleted: dict[str, None] = field(default_factory=dict)  # the latest
    alerted: dict[str, int] = field(default_factory=dict)  # alerts, by topic still without a record
    added: int = 0  # spans and posts, since the last pruning

    def add(self, output: Output) -> None:
        for (start, end), records in sorted(_by_window(output).items()):
            if start >= self.clock.end and self._overgrown():
                self.prune()
            self._add_window(self.clock.note(start, end), records)
        for summary in output.summaries:
            self.seen.summaries += 1
            self.summaries.append(summary)
            if len(self.summaries) > 2 * SUMMARIES:
                self.summaries = biggest_and_latest(self.summaries, SUMMARIES, lambda s: s.posts)
        for rejected in output.rejected:
            cause = rejected.reason.partition(":")[0]
            if cause not in self.first_rejected and len(self.first_rejected) < CAUSES:
                self.first_rejected[cause] = replace(rejected, raw="")
        self.deleted.update(dict.fromkeys(output.deleted))
        if len(self.deleted) > 2 * DELETIONS:
            self.forget_deleted()
            self.deleted = dict.fromkeys(list(self.deleted)[-DELETIONS:])

    def number(self, window_start: str) -> int:
        return round(self.clock.number(milliseconds(window_start)))

    def size_of(self, alert: Alert) -> int:
        """The posts that an alert's stories have come to have. It was raised at their first few."""
        known = self.stories.keys() & alert.topics
        return max(alert.posts, sum(self.stories[topic].posts for topic in known))

    def _add_window(self, window: int, records: Output) -> None:
        seen = self.seen
        for stats in records.windows:
            self.totals.setdefault(stats.group, []).append((window, window + 1, stats.posts))
            seen.posts += stats.posts
        # An alert is raised within its window, so it may come before its story's first record.
        for alert in records.alerts:
            add_each(self.alerted, dict.fromkeys(alert.topics, 1))
        self._add_topics(window, records)
        self.events += records.events
        self.alerts += [replace(a, examples=shortened(a.examples)) for a in records.alerts]
        for name in self.alerted.keys() & self.stories.keys():
            self.stories[name].alerts += self.alerted.pop(name)
        for event in records.events:
            for name in {*event.sources, *event.targets}:
                if story := self.stories.get(name):
                    story.transitions += 1
        seen.topics += len(records.topics)
        seen.events += len(records.events)
        seen.alerts += len(records.alerts)

    def _add_topics(self, window: int, records: Output) -> None:
        quoted = {each.topic: each.posts for each in wanted_quotes(records.topics, records.quotes)}
        # The next pruning would drop the other new stories of a busy window.
        admitted = biggest(records.topics, ADMITTED).union(self.alerted)
        for topic in records.topics:
            self.seen.posts_in_stories += topic.posts + topic.earlier_posts
            if story := self.stories.get(topic.topic):
                story.add(topic, window)
            else:
                self.seen.stories += topic.since == topic.window_start
                if topic.topic not in admitted:
                    continue
                story = self.stories[topic.topic] = Story.beginning(topic, window)
            posts = quoted.get(topic.topic, topic.examples)
            story.quote(posts)
            self.added += 1 + len(posts)

    def _overgrown(self) -> bool:
        return (
            self.added > SPANS // 10 + POSTS
            or any(len(spans) > 2 * self._total_spans for spans in self.totals.values())
            or len(self.events) > 2 * EVENTS
            or len(self.alerts) > 2 * ALERTS
        )

    @property
    def _total_spans(self) -> int:
        """How many spans the totals of each group may have."""
        return max(20, 2 * TOTAL_SPANS // (1 + len(self.totals)))

    def prune(self) -> None:
        self.alerts = biggest_and_latest(self.alerts, ALERTS, self.size_of)
        named = {topic for alert in self.alerts for topic in alert.topics}
        self.alerted = {topic: count for topic, count in self.alerted.items() if topic in named}
        self._prune_stories()
        for group in self.totals:
            while len(self.totals[group]) > self._total_spans:
                self.totals[group] = coarsened(self.totals[group])
        if len(self.events) > EVENTS:
            self.events = telling_events(self.events, set(self.stories), EVENTS)
        self.added = 0

    def _prune_stories(self) -> None:
        """Keeps the stories that a page wants, and those that may yet grow."""
        ranked = by_importance(self.stories.values())
        kept = wanted_topics(ranked, self.alerts, STORIES)
        newest = max((story.latest_window for story in ranked), default=0)
        running = [story.peak.topic for story in ranked if story.latest_window >= newest - 1]
        kept.update(running[: 2 * STORIES])
        self.stories = {topic: story for topic, story in self.stories.items() if topic in kept}
        while sum(len(story.volume) for story in self.stories.values()) > SPANS:
            longest = max(self.stories.values(), key=lambda story: len(story.volume))
            longest.volume = coarsened(longest.volume)
        read = reading_order([story for story in ranked if story.peak.topic in kept], self.alerts)
        allowed = allowances([len(story.quoted) for story in read], POSTS)
        for story, most in zip(read, allowed, strict=True):
            story.quoted = thinned(story.quoted, most)

    def forget_deleted(self) -> None:
        """Drops the posts that their authors deleted, and the headlines taken from them."""
        deleted = self.deleted
        if not deleted:
            return
        for story in self.stories.values():
            story.forget(deleted)
        self.alerts = [without(alert, deleted) for alert in self.alerts]
        self.summaries = [
            replace(
                summary,
                topics=[
                    replace(t, sentence="") if is_removed(t.post, t.removed_with, deleted) else t
                    for t in summary.topics
                ],
            )
            for summary in self.summaries
        ]

    def post_ids(self) -> Iterator[str]:
        """The ids whose deletion would take something from a page."""
        for story in self.stories.values():
            yield from story.post_ids()
        for alert in self.alerts:
            yield from ids_in(alert)
        for summary in self.summaries:
            for theme in summary.topics:
                yield from (theme.post, *theme.removed_with)


def _by_window(output: Output) -> dict[tuple[int, int], Output]:
    windows: dict[tuple[int, int], Output] = defaultdict(Output)
    for stats in output.windows:
        windows[stats.start, stats.end].windows.append(stats)
    for kind in ("topics", "quotes", "events", "alerts"):
        for record in getattr(output, kind):
            edges = milliseconds(record.window_start), milliseconds(record.window_end)
            getattr(windows[edges], kind).append(record)
    return windows
