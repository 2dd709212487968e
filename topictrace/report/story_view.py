"""One story, as the page and the figure are given it."""

from msgspec import Struct

from topictrace.report.quotes import thinned
from topictrace.report.stories import SAMPLE_TERMS, Story
from topictrace.report.volume import Span
from topictrace_core.records import Example, Subtopic, Topic


class Moment(Struct):
    """What a story said in one of its windows."""

    window: int
    label: str
    headline: str
    headline_from: list[str]
    examples: list[Example]  # one, which stands in where there is no headline


class StoryView(Struct):
    id: str
    label: str
    headline: str  # empty if it has none, or if its post was deleted
    headline_from: list[str]
    group: str
    lane: int
    since: int  # before the first span if the story was left out for a while
    posts: int
    windows: int
    peak: tuple[int, int]  # its window and posts
    importance: int
    volume: list[Span]
    terms: list[str]  # at the peak
    other_terms: list[str]  # for searches
    samples: list[tuple[int, list[str], list[int]]]  # a window, its terms, their weights of 100
    subtopics: list[Subtopic]
    all_subtopics: int
    all_alerts: int
    all_transitions: int
    parents: list[str]
    left_out: tuple[int, int]  # parents and children that are not in the view
    moments: list[Moment]  # its first, peak and latest windows
    telling: Example | None
    quotes: list[Example]  # distinct posts


def story_view(
    story: Story, lane: int, since: int, posts: int, left_out: tuple[int, int]
) -> StoryView:
    peak = story.peak
    topics = {story.volume[0][0]: story.first, story.latest_window: story.latest}
    topics[story.peak_window] = peak
    samples = {at: (terms, weights) for at, terms, weights in story.samples}
    samples |= {at: (t.terms[:SAMPLE_TERMS], t.weights[:SAMPLE_TERMS]) for at, t in topics.items()}
    examples = [*peak.examples, *story.first.examples, *story.latest.examples]
    return StoryView(
        id=peak.topic,
        label=peak.label,
        headline=peak.headline,
        headline_from=peak.headline_from,
        group=peak.group,
        lane=lane,
        since=min(since, story.volume[0][0]),
        posts=story.posts,
        windows=story.windows,
        peak=(story.peak_window, peak.posts),
        importance=story.importance,
        volume=story.volume,
        terms=peak.terms,
        other_terms=sorted(story.terms.union(story.label_terms).difference(peak.terms)),
        samples=[(window, terms, _of_100(w)) for window, (terms, w) in sorted(samples.items())],
        subtopics=peak.subtopics,
        all_subtopics=story.subtopics,
        all_alerts=story.alerts,
        all_transitions=story.transitions,
        parents=story.parents,
        left_out=left_out,
        moments=[
            Moment(at, t.label, t.headline, t.headline_from, [] if t.headline else t.examples[:1])
            for at, t in sorted(topics.items())
        ],
        telling=max(examples, key=lambda example: _telling(example, peak), default=None),
        quotes=list(thinned(story.quoted, posts).values()),
    )


def _telling(example: Example, peak: Topic) -> float:
    """How much a post adds to the headline. A reply needs its thread, so it counts for half."""
    if example.id in peak.headline_from:
        return -1
    text = example.text.casefold()
    terms = zip(peak.terms[:SAMPLE_TERMS], peak.weights, strict=False)
    weight = sum(weight for term, weight in terms if term.lstrip("#").casefold() in text)
    return weight / 2 if text.startswith("@") else weight


def _of_100(weights: list[float]) -> list[int]:
    scale = 100 / (max(weights, default=0) or 1)
    return [round(weight * scale) for weight in weights]
