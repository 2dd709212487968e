"""What the page and the figure draw: a digest, ranked and laid out."""

from heapq import nlargest

from msgspec import Struct
from msgspec.structs import replace

from topictrace.report import digest as limits
from topictrace.report.digest import Digest, biggest_and_latest, leading_stories, telling_events
from topictrace.report.stories import SAMPLE_TERMS, Story
from topictrace.report.text import clipped, readable
from topictrace.report.timeline import Knot, across_episodes, background, lane_order, time_axis
from topictrace.report.volume import Span, pooled
from topictrace_core.records import (
    Alert,
    EventType,
    Example,
    Rejected,
    Run,
    Strength,
    Subtopic,
    Summary,
    Topic,
    WordCloud,
)

LANES = 18  # the stories that the page opens on
EXAMPLES = 6
CLOUD_TERMS = 30


class StoryView(Struct):
    id: str
    label: str
    group: str
    lane: int
    since: int  # before the first span if the story was left out for a while
    posts: int
    peak: tuple[int, int]  # its window and posts
    importance: int
    volume: list[Span]
    terms: list[str]  # at the peak
    other_terms: list[str]  # for searches
    samples: list[tuple[int, list[str], list[int]]]  # a window, its terms, their weights of 100
    subtopics: list[Subtopic]
    examples: list[Example]  # the most telling first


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
    window: int  # milliseconds
    axis: list[Knot]
    totals: list[Span]
    stories: list[StoryView]  # those that matter most first
    transitions: list[Transition]
    alerts: list[Alert]
    summaries: list[Summary]
    rejected: dict[str, Rejected]  # the first of each cause
    seen: dict[str, int]  # how many stories, topics, events, alerts and summaries the run had


def view_of(digest: Digest, run: Run, *, lanes: int = LANES, share: float = 1) -> View:
    """A view with a `share` of the records that a page may have, and an axis to suit `lanes`."""
    digest.forget_deleted()
    alerts = biggest_and_latest(digest.alerts, int(limits.ALERTS * share), digest.size_of)
    summaries = biggest_and_latest(
        digest.summaries, int(limits.SUMMARIES * share), lambda summary: summary.posts
    )
    stories = _chosen_stories(digest, alerts, int(limits.STORIES * share))
    totals = pooled([span for span in digest.totals if span[2]])
    axis: list[Knot] = []
    order: list[str] = []
    if series := [spans for spans in (totals, *(story.volume for story in stories)) if spans]:
        extent = min(spans[0][0] for spans in series), max(spans[-1][1] for spans in series)
        stories = across_episodes(stories, time_axis(stories[: 3 * lanes], totals, *extent))
        axis = time_axis(stories[:lanes], totals, *extent)
        order = lane_order(stories, background(stories[:lanes], axis))
    lane_of = {topic: lane for lane, topic in enumerate(order)}
    return View(
        run=run,
        window=digest.window,
        axis=axis,
        totals=totals,
        stories=[_story(story, lane_of[story.peak.topic], digest) for story in stories],
        transitions=_transitions(digest, stories, int(limits.EVENTS * share)),
        alerts=[replace(alert, examples=_examples(alert.examples[:1])) for alert in alerts],
        summaries=[_summary(summary) for summary in summaries],
        rejected=dict(digest.first_rejected),
        seen={
            "stories": max(digest.seen["stories"], len(digest.stories)),
            **{kind: digest.seen[kind] for kind in ("topics", "events", "alerts", "summaries")},
        },
    )


def _chosen_stories(digest: Digest, alerts: list[Alert], most: int) -> list[Story]:
    ranked = sorted(digest.stories.values(), key=lambda s: (-s.importance, s.peak.topic))
    chosen = {story.peak.topic for story in leading_stories(ranked, most)}
    chosen.update(topic for alert in alerts for topic in alert.topics[:4])
    return [story for story in ranked if story.peak.topic in chosen]


def _story(story: Story, lane: int, digest: Digest) -> StoryView:
    peak = story.peak
    samples = {sample.window: (sample.terms, sample.weights) for sample in story.samples}
    samples[story.peak_window] = peak.terms[:SAMPLE_TERMS], peak.weights[:SAMPLE_TERMS]
    samples[story.latest.window] = story.latest.terms, story.latest.weights
    spread = (*story.samples[:: len(story.samples) // 3 or 1][:3], story.latest)
    examples = peak.examples[:2] + [e for s in spread for e in s.examples] + peak.examples[2:]
    examples = nlargest(1, examples, key=lambda example: _telling(example, peak)) + examples
    return StoryView(
        id=peak.topic,
        label=peak.label,
        group=peak.group,
        lane=lane,
        since=min(digest.number(peak.since), story.volume[0][0]),
        posts=story.posts,
        peak=(story.peak_window, peak.posts),
        importance=story.importance,
        volume=story.volume,
        terms=peak.terms,
        other_terms=sorted(story.terms.difference(peak.terms)),
        samples=[(window, terms, _of_100(w)) for window, (terms, w) in sorted(samples.items())],
        subtopics=peak.subtopics,
        examples=_examples(list({e.text: e for e in examples}.values())[:EXAMPLES]),
    )


def _telling(example: Example, peak: Topic) -> float:
    """How much of the story a post says. A reply needs its thread, so it counts for half."""
    text = example.text.casefold()
    terms = zip(peak.terms[:SAMPLE_TERMS], peak.weights, strict=False)
    weight = sum(weight for term, weight in terms if term.lstrip("#").casefold() in text)
    return weight / 2 if text.startswith("@") else weight


def _of_100(weights: list[float]) -> list[int]:
    scale = 100 / (max(weights, default=0) or 1)
    return [round(weight * scale) for weight in weights]


def _examples(examples: list[Example]) -> list[Example]:
    return [replace(example, text=readable(example.text)) for example in examples]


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
        topics=[replace(t, sentence=readable(clipped(t.sentence))) for t in summary.topics],
        clusters=[
            WordCloud(c.posts, dict(sorted(c.counts.items(), key=lambda n: -n[1])[:CLOUD_TERMS]))
            for c in summary.clusters
        ],
    )
