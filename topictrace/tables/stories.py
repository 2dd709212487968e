"""A row for each story: a topic over all of its windows."""

from collections import Counter
from collections.abc import Container, Iterable

from msgspec import Struct

from topictrace_core.output import without
from topictrace_core.records import Alert, Topic


class StoryRow(Struct, gc=False):
    """The headline, label and terms are those of the story's peak."""

    topic: str
    headline: str
    label: str
    posts: int
    first_seen: str  # the start of its first window
    last_seen: str  # the end of its last
    peak_at: str  # the start of its busiest
    peak_posts: int
    parents: list[str]
    alerts: int
    terms: list[str]
    group: str


def headline_of(record: Topic | Alert, deleted: Container[str]) -> str:
    """The label stands in where there is none, or where its post has been deleted."""
    return without(record, deleted).headline or record.label


def story_rows(
    topics: Iterable[Topic], alerts: Iterable[Alert], deleted: Container[str]
) -> list[StoryRow]:
    """The largest first. `topics` come in the order of their windows."""
    alerted = Counter(topic for alert in alerts for topic in alert.topics)
    stories: dict[str, StoryRow] = {}
    for topic in topics:
        name = topic.topic
        if name not in stories:
            times = topic.since, "", ""
            stories[name] = StoryRow(
                name, "", "", 0, *times, -1, [], alerted[name], [], topic.group
            )
        story = stories[name]
        story.posts += topic.posts + topic.earlier_posts
        story.last_seen = topic.window_end
        story.parents += [each for each in topic.parents if each not in (name, *story.parents)]
        if topic.posts > story.peak_posts:
            story.peak_at, story.peak_posts = topic.window_start, topic.posts
            story.label, story.terms = topic.label, topic.terms
            story.headline = headline_of(topic, deleted)
    return sorted(stories.values(), key=lambda story: -story.posts)
