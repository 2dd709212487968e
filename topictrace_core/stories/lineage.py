"""What has been written of each story, and the events that lead from there to this window."""

import math
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field

from topictrace_core.records import Event, EventType, Span, Strength
from topictrace_core.stories.news import RecentAlerts
from topictrace_core.topics.describing import Description
from topictrace_core.topics.headlines import Headline
from topictrace_core.transitions.fuzzy import (
    STRENGTHS,
    STRONG,
    continuation,
    event_id,
    event_of,
    grade,
)
from topictrace_core.transitions.overlap import jaccard

PARENTS = 8  # the latest that a story names


class WrittenStory(Struct, array_like=True):
    id: str
    since: str = ""  # the start of its first window. It is empty until the story has a record.
    parents: list[str] = field(default_factory=list)
    label: str = ""  # in its latest record,
    words: list[str] = field(default_factory=list)  # with its terms as they were spelled,
    terms: dict[int, float] = field(default_factory=dict)  # and their weights by key
    origin: str = ""  # the id of its latest emerge event, or of the split that it came from
    strength: Strength = "weak"  # of its emergence
    described: int = 0  # its texts when those terms were chosen
    headline: Headline = Headline()

    def retell(self, fresh: Description, texts: int) -> Description:
        """What its next record says. `fresh` has no terms if the old ones are to stand."""
        if fresh.terms:
            self.words, self.described = fresh.terms, texts
            # A label holds still while its terms do, whatever their order.
            if {*fresh.label.split(", ")} != {*self.label.split(", ")}:
                self.label = fresh.label
            self.headline = fresh._replace(held=self.headline).headline
        return Description(self.label, self.words, self.terms, fresh.examples, held=self.headline)

    def descend_from(self, parent: str) -> None:
        self.parents = [*self.parents, parent][-PARENTS:]


class Lineage(Struct):
    """Stories go by their numbers."""

    stories: dict[int, WrittenStory] = field(default_factory=dict)
    previous: dict[int, str] = field(default_factory=dict)  # the ids in the window before
    news: RecentAlerts = field(default_factory=RecentAlerts)
    # Of the open window: its splits and merges, and the stories that those or its alerts name.
    events: list[Event] = field(default_factory=list)
    named: set[int] = field(default_factory=set)
    present: dict[int, str] = field(default_factory=dict)  # the ids with a record in it so far

    def withdraw(self, deleted: list[str]) -> None:
        """Forget the headlines that came from these posts or accounts."""
        gone = set(deleted)
        for story in self.stories.values() if gone else ():
            if not gone.isdisjoint(story.headline.removed_with):
                story.headline, story.described = Headline(), 0  # so it is described afresh

    def emergence_id(self, number: int, strength: Strength, span: Span) -> str:
        """The emerge event for an alert, which this window will have unless an earlier one did."""
        story = self.stories[number]
        if story.origin and not _stronger(strength, story.strength):
            return story.origin
        story.origin = ""
        return event_id("emerge", [], [story.id], span)

    def continuation_id(self, number: int, span: Span) -> str:
        """The event by which the story will come into this window."""
        story = self.stories[number]
        if not story.since:
            return story.origin or event_id("emerge", [], [story.id], span)
        kind: EventType = "unchanged" if number in self.previous else "reappear"
        return event_id(kind, [story.id], [story.id], span)

    def split(self, parent: int, branches: list[int], sureness: float, span: Span) -> Event:
        """`branches` has the parent too, which goes on as one of them."""
        names, source = [self.stories[branch].id for branch in branches], self.stories[parent].id
        event = event_of("split", [source], names, as_x(sureness), span)
        for branch in set(branches) - {parent}:
            self.stories[branch].descend_from(source)
            self.stories[branch].origin = event.id
        self.named.update(branches)
        self.events.append(event)
        return event

    def merge(self, guest: int, host: int, span: Span) -> None:
        if guest not in self.stories:  # nobody has heard of it, so its posts just go to the host
            return
        if host not in self.stories and guest not in self.named:
            self.stories[host] = self.stories.pop(guest)  # the id that people know goes on
            if guest in self.previous:
                self.previous[host] = self.previous.pop(guest)
            return
        one, other = self.stories[guest].id, self.get(host, span).id
        self.stories[host].descend_from(one)
        self.named.add(host)
        if guest not in self.named:
            self.previous.pop(guest, None)
        self.events.append(event_of("merge", [other, one], [other], 1.0, span))

    def get(self, number: int, span: Span) -> WrittenStory:
        if number not in self.stories:
            self.stories[number] = WrittenStory(span.topic_id(f"story {number}"))
        return self.stories[number]

    def feature(self, featured: list[tuple[int, dict[int, float], float]], span: Span) -> None:
        """Note the number, terms and grade of stories that get their record for this window."""
        events = self.events
        for number, terms, sureness in featured:
            story = self.stories[number]
            if story.since:
                events += _going_on(story, terms, number in self.previous, span)
            strength = strength_of(sureness)
            if not story.origin or _stronger(strength, story.strength):
                events.append(
                    event_of("emerge", [], [story.id], as_x(sureness), span, not story.since)
                )
                story.origin, story.strength = events[-1].id, strength
            story.since, story.terms = story.since or span.start, terms
            self.present[number] = story.id

    def close(self, featured: list[tuple[int, dict[int, float], float]], span: Span) -> list[Event]:
        """The window's events, given the last of its stories to feature."""
        self.feature(featured, span)
        ended = (name for number, name in self.previous.items() if number not in self.present)
        events = self.events + [event_of("disappear", [name], [], 1.0, span) for name in ended]
        self.previous, self.present, self.events, self.named = self.present, {}, [], set()
        return events


def as_x(sureness: float) -> float:
    """A grade as the x of a transition, which is strong from a grade of 1."""
    return round(1 - math.pow(1 - STRONG, sureness), 6)


@lru_cache(4096)  # a story's grade seldom changes
def strength_of(sureness: float) -> Strength:
    return grade("emerge", as_x(sureness))[1]


def _going_on(
    story: WrittenStory, terms: dict[int, float], adjacent: bool, span: Span
) -> Iterator[Event]:
    """The paper's transitions from a story to itself, less those that are only stray words."""
    names = [story.id]
    if terms == story.terms or not adjacent:
        x = 1.0 if terms == story.terms else jaccard(story.terms, terms)
        yield event_of("unchanged" if adjacent else "reappear", names, names, x, span)
        return
    for found in continuation(story.terms, terms):
        slight = found.type != "unchanged" and grade(found.type, found.x)[1] == "weak"
        if not slight:
            yield event_of(found.type, names, names, found.x, span, found.crisp)


def _stronger(one: Strength, other: Strength) -> bool:
    return STRENGTHS.index(one) > STRENGTHS.index(other)
