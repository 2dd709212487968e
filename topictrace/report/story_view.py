"""One story, as the page and the figure are given it."""

from msgspec import Struct
from msgspec.structs import replace

from topictrace.report.quotes import thinned
from topictrace.report.stories import SAMPLE_TERMS, Moment, Story
from topictrace.report.text import readable
from topictrace.report.volume import Span
from topictrace_core.records import Example, Subtopic, Topic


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
    samples = {at: (terms, w) for at, terms, w in (*story.samples, story.latest_sample)}
    samples[story.peak_window] = peak.terms[:SAMPLE_TERMS], peak.weights[:SAMPLE_TERMS]
    moments = {m.window: m for m in (story.first, Moment.of(peak, story.peak_window), story.latest)}
    examples = readable_posts([*peak.examples, *story.first.examples, *story.latest.examples])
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
        # A post stands in for a headline only where there is none.
        moments=[
            replace(moment, examples=[] if moment.headline else readable_posts(moment.examples))
            for moment in moments.values()
        ],
        telling=max(examples, key=lambda example: _telling(example, peak), default=None),
        quotes=readable_posts(list(thinned(story.quoted, posts).values())),
    )


def readable_posts(posts: list[Example]) -> list[Example]:
    return [replace(post, text=readable(post.text)) if "&" in post.text else post for post in posts]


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
