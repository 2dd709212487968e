"""What the report remembers of one story: a topic over all of its windows."""

from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from topictrace.report.text import shortened
from topictrace.report.volume import Span
from topictrace_core.output import surviving
from topictrace_core.records import Example, Subtopic, Topic

SAMPLES = 16  # windows whose terms are kept, spread evenly over the story
SAMPLE_TERMS = 8
PEAK_TERMS = 30
SEARCH_TERMS = 100
SUBTOPICS = 6
ALERT_WEIGHT = 3  # an alert makes a story matter as much as one this many times its size


class Sample(Struct, gc=False):
    """A story in one of its windows."""

    window: int
    terms: list[str]
    weights: list[float]
    examples: list[Example]


class Story:
    __slots__ = (
        "alerted", "latest", "parents", "peak", "peak_window", "posts", "samples", "stride",
        "terms", "volume", "windows",
    )  # fmt: skip

    def __init__(self, topic: Topic, window: int) -> None:
        self.peak = _trimmed(topic)  # names the story
        self.peak_window = window
        self.parents = topic.parents
        self.posts = 0
        self.windows = 0
        self.alerted = False
        self.volume: list[Span] = []
        self.terms: set[str] = set()
        self.samples: list[Sample] = []
        self.stride = 1

    def add(self, topic: Topic, window: int) -> None:
        self.posts += topic.posts + topic.earlier_posts
        self.volume.append((window, window + 1, topic.posts))
        if topic.posts > self.peak.posts:
            self.peak, self.peak_window = _trimmed(topic), window
        if len(self.terms) < SEARCH_TERMS:
            self.terms.update(topic.terms[:SEARCH_TERMS])
        terms, weights = topic.terms[:SAMPLE_TERMS], topic.weights[:SAMPLE_TERMS]
        self.latest = Sample(window, terms, weights, shortened(topic.examples[:1]))
        if self.windows % self.stride == 0:
            self.samples.append(self.latest)
            if len(self.samples) > SAMPLES:
                self.samples, self.stride = self.samples[::2], self.stride * 2
        self.windows += 1

    @property
    def importance(self) -> int:
        return self.posts * ALERT_WEIGHT if self.alerted else self.posts

    def forget(self, deleted: Container[str]) -> None:
        self.peak.examples = surviving(self.peak.examples, deleted)
        for sample in (*self.samples, self.latest):
            sample.examples = surviving(sample.examples, deleted)


def _trimmed(topic: Topic) -> Topic:
    """A copy with no more than the page shows."""
    return replace(
        topic,
        terms=topic.terms[:PEAK_TERMS],
        weights=topic.weights[:PEAK_TERMS],
        subtopics=[Subtopic(sub.terms[:6], sub.posts) for sub in topic.subtopics[:SUBTOPICS]],
        examples=shortened(topic.examples),
    )
