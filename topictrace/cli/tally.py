"""What the terminal remembers of a run. It stays small however long the run goes on."""

from heapq import nlargest
from operator import attrgetter

from msgspec import Struct

from topictrace_connectors.counting import add_counts
from topictrace_connectors.notify.deletions import Deletions
from topictrace_connectors.notify.triage import pages
from topictrace_core.output import Output, WindowStats, without
from topictrace_core.posts import iso_time
from topictrace_core.records import Alert, Counts, Rejected, Topic

_STORIES_KEPT = 2000
_ALERTS_KEPT = 500
_by_posts = attrgetter("posts")


class StorySize(Struct):
    posts: int
    peak: Topic  # its busiest window, which has its most telling headline


class Tally:
    """A listener."""

    def __init__(self) -> None:
        self.counts = Counts()  # since this process started
        self.progress: float | None = None
        self.connected = True
        self.lag: dict[tuple[str, int], int] = {}
        self.last_window: WindowStats | None = None
        self.current: list[Topic] = []
        self.first_rejected: Rejected | None = None
        self.new_alerts: list[Alert] = []  # of the latest output
        self.windowed = self.storyless = 0  # the posts of closed windows, and those in no story
        self._deleted = Deletions()
        self._alerts: list[Alert] = []
        self._stories: dict[tuple[str, str], StorySize] = {}

    def __call__(self, output: Output) -> None:
        add_counts(self.counts, output.counts)
        self.first_rejected = self.first_rejected or next(iter(output.rejected), None)
        vitals = output.vitals
        self.lag = self.lag | {(topic, part): unread for topic, part, unread in vitals.lag}
        if vitals.progress is not None:
            self.progress = vitals.progress
        if vitals.connected is not None:
            self.connected = vitals.connected
        if output.deleted:
            self._withdraw(output.deleted)
        topics = (
            [without(t, self._deleted) for t in output.topics] if self._deleted else output.topics
        )
        self.new_alerts = [without(alert, self._deleted) for alert in output.alerts]
        if output.windows:
            posts = sum(window.posts for window in output.windows)
            self.windowed, self.storyless = self.windowed + posts, self.storyless + posts
            self.last_window = output.windows[-1]
            start = iso_time(self.last_window.start)
            current = [topic for topic in self.current + topics if topic.window_start == start]
            self.current = nlargest(8, current, key=_by_posts)
        self._count(topics)
        self._alerts += self.new_alerts
        if len(self._alerts) > 3 * _ALERTS_KEPT:  # the newest ones' stories may yet grow
            older, newest = self._alerts[:-_ALERTS_KEPT], self._alerts[-_ALERTS_KEPT:]
            self._alerts = nlargest(_ALERTS_KEPT, older, key=self._size) + newest

    def _withdraw(self, deleted: list[str]) -> None:
        self._deleted.note(deleted)
        gone = set(deleted)
        self.current = [without(topic, gone) for topic in self.current]
        self._alerts = [
            a if gone.isdisjoint(a.headline_from) else without(a, gone) for a in self._alerts
        ]
        for story in self._stories.values():
            if not gone.isdisjoint(story.peak.headline_from):
                story.peak = without(story.peak, gone)

    @property
    def biggest_alerts(self) -> list[Alert]:
        """Updates have room of their own, or one large story's would crowd out all the rest."""
        updates = [alert for alert in self._alerts if not pages(alert)]
        paging = nlargest(12, filter(pages, self._alerts), key=self._size)
        return paging + nlargest(6, updates, key=_by_posts)

    def _size(self, alert: Alert) -> int:
        """A page comes with a story's first few posts, so its stories' totals say more."""
        stories = (self._stories.get((alert.group, topic)) for topic in alert.topics)
        return max(alert.posts, pages(alert) * sum(story.posts for story in stories if story))

    def _count(self, topics: list[Topic]) -> None:
        for topic in topics:
            story = self._stories.setdefault((topic.group, topic.topic), StorySize(0, topic))
            story.posts += topic.posts + topic.earlier_posts
            # After a restart, a story may take posts of windows that were not counted here.
            self.storyless = max(self.storyless - topic.posts - topic.earlier_posts, 0)
            if topic.posts > story.peak.posts:
                story.peak = topic
        if len(self._stories) > 2 * _STORIES_KEPT + len(topics):
            going_on = [(topic.group, topic.topic) for topic in topics]
            biggest = nlargest(_STORIES_KEPT, self._stories, key=lambda k: self._stories[k].posts)
            self._stories = {key: self._stories[key] for key in biggest + going_on}

    def top_stories(self, count: int) -> list[StorySize]:
        return nlargest(count, self._stories.values(), key=_by_posts)
