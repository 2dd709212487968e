"""What the report remembers of one story: a topic over all of its windows."""

from collections.abc import Container, Iterator
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from topictrace.report import quotes
from topictrace.report.text import shortened
from topictrace.report.volume import Span
from topictrace_core.output import without
from topictrace_core.posts import is_removed
from topictrace_core.records import Alert, Example, Subtopic, Topic

SAMPLES = 32  # windows whose terms are kept, spread evenly over the story
SAMPLE_TERMS = 8
PEAK_TERMS = 30
SEARCH_TERMS = 100
LABEL_TERMS = 1000
SUBTOPICS = 6
PARENTS = 100
ALERT_WEIGHT = 3  # an alert makes a story matter as much as one this many times its size

Sample = tuple[int, list[str], list[float]]  # a window, its terms and their weights


class Story(Struct, eq=False):
    peak: Topic  # names the story
    peak_window: int
    first: Topic
    latest: Topic
    latest_window: int
    subtopics: int = 0  # at the peak, whether kept or not
    parents: list[str] = field(default_factory=list)  # the latest
    earlier_parents: int = 0
    posts: int = 0
    windows: int = 0
    alerts: int = 0
    transitions: int = 0
    volume: list[Span] = field(default_factory=list)
    terms: set[str] = field(default_factory=set)
    label_terms: dict[str, None] = field(default_factory=dict)  # that its labels have held
    quoted: quotes.Posts = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    stride: int = 1

    @classmethod
    def beginning(cls, topic: Topic, window: int) -> Self:
        brief = _brief(topic)
        story = cls(_trimmed(topic), window, brief, brief, window, len(topic.subtopics))
        story._count(topic, window)
        return story

    def add(self, topic: Topic, window: int) -> None:
        if topic.posts > self.peak.posts:
            self.peak, self.peak_window = _trimmed(topic), window
            self.subtopics = len(topic.subtopics)
        self.latest, self.latest_window = _brief(topic), window
        self._count(topic, window)

    def _count(self, topic: Topic, window: int) -> None:
        self.posts += topic.posts + topic.earlier_posts
        self.volume.append((window, window + 1, topic.posts))
        if len(self.terms) < SEARCH_TERMS:
            self.terms.update(topic.terms[:SEARCH_TERMS])
        self.label_terms.update(dict.fromkeys(topic.label.split(", ")))
        while len(self.label_terms) > LABEL_TERMS:
            del self.label_terms[next(iter(self.label_terms))]
        if topic.parents:
            self.parents += [parent for parent in topic.parents if parent not in self.parents]
            self.earlier_parents += len(self.parents[:-PARENTS])
            del self.parents[:-PARENTS]
        if self.windows % self.stride == 0:
            self.samples.append((window, self.latest.terms, self.latest.weights))
            if len(self.samples) > SAMPLES:
                self.samples, self.stride = self.samples[::2], self.stride * 2
        self.windows += 1

    def quote(self, examples: list[Example]) -> None:
        quotes.add_posts(self.quoted, examples)
        if len(self.quoted) > 2 * quotes.MOST:
            self.quoted = quotes.thinned(self.quoted, quotes.MOST)

    @property
    def alerted(self) -> bool:
        return self.alerts > 0

    @property
    def importance(self) -> int:
        return self.posts * ALERT_WEIGHT if self.alerted else self.posts

    def forget(self, deleted: Container[str]) -> None:
        self.peak = without(self.peak, deleted)
        self.first, self.latest = without(self.first, deleted), without(self.latest, deleted)
        self.quoted = {
            key: post
            for key, post in self.quoted.items()
            if not is_removed(post.id, post.removed_with, deleted)
        }

    def post_ids(self) -> Iterator[str]:
        yield from ids_in(self.peak)
        yield from ids_in(self.first)
        yield from ids_in(self.latest)
        for post in self.quoted.values():
            yield from (post.id, *post.removed_with)


def ids_in(record: Topic | Alert) -> Iterator[str]:
    """The ids whose deletion would take something from the record."""
    yield from record.headline_from
    for post in record.examples:
        yield from (post.id, *post.removed_with)


def _brief(topic: Topic) -> Topic:
    """A copy with what the page shows of a window other than the peak."""
    return replace(
        topic,
        terms=topic.terms[:SAMPLE_TERMS],
        weights=topic.weights[:SAMPLE_TERMS],
        subtopics=[],
        examples=shortened(topic.examples[:1]),
    )


def _trimmed(topic: Topic) -> Topic:
    """A copy with no more than the page shows."""
    return replace(
        topic,
        terms=topic.terms[:PEAK_TERMS],
        weights=topic.weights[:PEAK_TERMS],
        subtopics=[Subtopic(sub.terms[:6], sub.posts) for sub in topic.subtopics[:SUBTOPICS]],
        examples=shortened(topic.examples),
    )
