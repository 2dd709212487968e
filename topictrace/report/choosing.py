"""What is kept where there is no room for everything."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from topictrace.report.stories import Story
from topictrace_core.records import Alert, Event, Quotes, Topic

T = TypeVar("T")

BRANCHES = 4  # of a kept alert, whose stories are kept with it
FAMILIES, PARENTS = 40, 15  # the first stories, and how many of its parents each one brings
QUOTED = 300  # topics of a window. The smaller ones get only their examples.


def biggest(topics: list[Topic], most: int) -> set[str]:
    largest = heapq.nlargest(most, topics, key=lambda topic: topic.posts + topic.earlier_posts)
    return {topic.topic for topic in largest}


def wanted_quotes(topics: list[Topic], quotes: list[Quotes]) -> list[Quotes]:
    """Those of each window's biggest topics. A busy window has more than a whole page can hold."""
    if len(topics) <= QUOTED:
        return quotes
    windows = defaultdict(list)
    for topic in topics:
        windows[topic.window_start].append(topic)
    wanted = {(start, name) for start, own in windows.items() for name in biggest(own, QUOTED)}
    return [each for each in quotes if (each.window_start, each.topic) in wanted]


def by_importance(stories: Iterable[Story]) -> list[Story]:
    return sorted(stories, key=lambda story: (-story.importance, story.peak.topic))


def wanted_topics(ranked: list[Story], alerts: list[Alert], most: int) -> set[str]:
    """The `most` leading stories, those of the alerts, and the parents of the very first."""
    topics = {story.peak.topic for story in leading_stories(ranked, most)}
    topics.update(topic for alert in alerts for topic in alert.topics[:BRANCHES])
    topics.update(parent for story in ranked[:FAMILIES] for parent in story.parents[-PARENTS:])
    return topics


def reading_order(ranked: list[Story], alerts: list[Alert]) -> list[Story]:
    """Whose posts people will want to read: in turn the biggest, and the latest to alert."""
    by_topic = {story.peak.topic: story for story in ranked}
    alerted = dict.fromkeys(by_topic.get(t) for alert in reversed(alerts) for t in alert.topics)
    return [story for story in dict.fromkeys(chain(*zip_longest(ranked, alerted))) if story]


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
    latest = heapq.nlargest(most // 3, ranked[first:], key=lambda story: story.latest_window)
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
