"""What the page and the figure draw: a digest, ranked and laid out."""

from collections import defaultdict

from msgspec import Struct, field, json
from msgspec.structs import asdict, replace

from topictrace.report import digest as limits
from topictrace.report.choosing import (
    biggest_and_latest,
    by_importance,
    reading_order,
    telling_events,
    wanted_topics,
)
from topictrace.report.clock import Clock
from topictrace.report.digest import Digest
from topictrace.report.quotes import allowances
from topictrace.report.stories import Story
from topictrace.report.story_view import StoryView, story_view
from topictrace.report.text import clipped
from topictrace.report.timeline import Knot, across_episodes, background, lane_order, time_axis
from topictrace.report.volume import Span, pooled
from topictrace_core.records import (
    Alert,
    EventType,
    Rejected,
    Run,
    Strength,
    Summary,
    WordCloud,
)

__all__ = ["LANES", "StoryView", "Transition", "View", "view_of"]

LANES = 18  # the stories that the page opens on
POST_BYTES = 2_200_000  # for the stories' posts
CLOUD_TERMS = 30


class Transition(Struct, array_like=True):
    type: EventType
    window: int
    sources: list[int]  # places in `View.stories`
    targets: list[int]
    others: int  # sources and targets that are not in the view
    x: float
    membership: tuple[float, float, float]
    strength: Strength
    crisp: bool


class View(Struct):
    run: Run
    clock: Clock
    window: int  # the usual length, in milliseconds
    axis: list[Knot]
    totals: list[Span]
    group_totals: dict[str, list[Span]]  # where there are several groups
    stories: list[StoryView]  # those that matter most first
    transitions: list[Transition]
    alerts: list[Alert]
    parents: dict[str, list[str]]  # the topics that split, by the id of the split's event
    summaries: list[Summary]
    rejected: dict[str, Rejected]  # the first of each cause
    seen: dict[str, int]  # what the run had: see `Seen`
    withdrawn: list[str] = field(default_factory=list)  # deleted since a live page was given them


def view_of(digest: Digest, run: Run, *, lanes: int = LANES, share: float = 1) -> View:
    """A view with a `share` of the records that a page may have, and an axis to suit `lanes`."""
    digest.forget_deleted()
    alerts = biggest_and_latest(digest.alerts, int(limits.ALERTS * share), digest.size_of)
    summaries = biggest_and_latest(
        digest.summaries, int(limits.SUMMARIES * share), lambda summary: summary.posts
    )
    splits = {alert.event for alert in alerts if alert.type == "split"}
    parents = {event.id: event.sources for event in digest.events if event.id in splits}
    ranked = by_importance(digest.stories.values())
    chosen = wanted_topics(ranked, alerts, int(limits.STORIES * share)).union(*parents.values())
    stories = [story for story in ranked if story.peak.topic in chosen]
    busy = {group: [span for span in spans if span[2]] for group, spans in digest.totals.items()}
    totals = pooled([span for spans in busy.values() for span in spans])
    axis: list[Knot] = []
    order: list[str] = []
    if series := [spans for spans in (totals, *(story.volume for story in stories)) if spans]:
        extent = min(spans[0][0] for spans in series), max(spans[-1][1] for spans in series)
        stories = across_episodes(stories, time_axis(stories[: 3 * lanes], totals, *extent))
        axis = time_axis(stories[:lanes], totals, *extent)
        order = lane_order(stories, background(stories[:lanes], axis))
    return View(
        run=run,
        clock=digest.clock,
        window=digest.clock.usual,
        axis=axis,
        totals=totals,
        group_totals=busy if len(busy) > 1 else {},
        stories=_stories(digest, stories, order, _posts_for(stories, alerts, share)),
        transitions=_transitions(digest, stories, int(limits.EVENTS * share)),
        alerts=alerts,
        parents=parents,
        summaries=[_summary(summary) for summary in summaries],
        rejected=dict(digest.first_rejected),
        seen=asdict(digest.seen) | {"stories": max(digest.seen.stories, len(digest.stories))},
    )


def _posts_for(stories: list[Story], alerts: list[Alert], share: float) -> dict[Story, int]:
    """How many posts each story has room for."""
    read = reading_order(stories, alerts)
    some = [post for story in read[:LANES] for post in story.quoted.values()]
    budget = int(POST_BYTES * share * len(some) / len(json.encode(some)))
    return dict(zip(read, allowances([len(story.quoted) for story in read], budget), strict=True))


def _stories(
    digest: Digest, stories: list[Story], order: list[str], posts: dict[Story, int]
) -> list[StoryView]:
    lane_of = {topic: lane for lane, topic in enumerate(order)}
    parents, children = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for event in digest.events:
        if event.sources != event.targets:
            for topic in event.targets:
                parents[topic].update(event.sources)
            for topic in event.sources:
                children[topic].update(event.targets)

    def left_out(story: Story) -> tuple[int, int]:
        topic = story.peak.topic
        before = parents[topic].union(story.parents).difference(lane_of)
        return len(before) + story.earlier_parents, len(children[topic].difference(lane_of))

    return [
        story_view(s, lane_of[s.peak.topic], digest.number(s.peak.since), posts[s], left_out(s))
        for s in stories
    ]


def _transitions(digest: Digest, stories: list[Story], most: int) -> list[Transition]:
    places = {story.peak.topic: place for place, story in enumerate(stories)}
    transitions = []
    for event in telling_events(digest.events, set(places), most):
        sources = [places[topic] for topic in event.sources if topic in places]
        targets = [places[topic] for topic in event.targets if topic in places]
        grade = event.membership
        transitions.append(
            Transition(
                event.type,
                digest.number(event.window_start),
                sources,
                targets,
                len(event.sources) + len(event.targets) - len(sources) - len(targets),
                round(event.x, 2),
                (round(grade.weak, 2), round(grade.medium, 2), round(grade.strong, 2)),
                event.strength,
                event.crisp,
            )
        )
    return transitions


def _summary(summary: Summary) -> Summary:
    return replace(
        summary,
        topics=[replace(t, sentence=clipped(t.sentence)) for t in summary.topics],
        clusters=[
            WordCloud(c.posts, dict(sorted(c.counts.items(), key=lambda n: -n[1])[:CLOUD_TERMS]))
            for c in summary.clusters
        ],
    )
