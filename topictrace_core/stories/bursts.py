"""The sequential test for a rise, which grades both emerge and surge.

It is Page's test in its generalised form: the evidence is that of the likeliest start of the rise,
so it adds up for as long as the story stays above its usual rate.
"""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.comparing import is_related
from topictrace_core.stories.parameters import MINUTE
from topictrace_core.stories.profiles import profile_of
from topictrace_core.stories.tables import EMERGE, SURGE, Tables, latest_texts

UNSURE = 0.8  # the grade of a story that is not to page anybody: medium


@kernel
def weigh(tables: Tables, number: int) -> None:
    """Grade a story, and mark it for a report if the alert rules may want it."""
    feed, parameters, story = tables.feed[0], tables.parameters[0], tables.stories[number]
    most, needed = 2 * parameters.sample_size, sources_needed(tables)
    rows = latest_texts(tables.posts, story, feed.oldest, max(most, story.texts - story.weighed))
    story.weighed = story.texts
    if story.told:
        # It takes many texts to know a story's level, and until then growth is still its emergence.
        needed = min(needed * parameters.surge_rise, most)
        own, texts = story.texts - story.base_texts, feed.clock - story.base_clock
        past = float(own), float(texts), float(feed.time - story.base_time)
        rows = rows[: max(int(own - needed), 0)]
        grade, burst, rise = _strongest_rise(tables, rows, *past, needed, parameters.surge_rise)
        wanted = grade >= 1
    else:
        past = _like_it(tables, number, rows) - story.repeats, feed.texts, feed.span
        grade, burst, rise = _strongest_rise(tables, rows, *past, needed, parameters.emerge_rise)
        if grade >= 1 and is_related(tables, number):
            grade = UNSURE
        story.grade = max(story.grade, min(grade, UNSURE))
        few = len(rows) < min(parameters.least_texts, parameters.min_sources)
        wanted = grade >= parameters.least_grade and not few
    # A story that the rules have turned down is put to them again when it has grown.
    grown = story.texts - story.reported >= min(story.reported, 2 * most) / 8
    if wanted and grown and not story.report:
        story.report, feed.reporting = SURGE if story.told else EMERGE, True
        story.burst, story.rise, story.strength = burst, rise, grade


@kernel
def sources_needed(tables: Tables) -> float:
    """The faster the feed, the more small things happen in it by the way."""
    feed, parameters = tables.feed[0], tables.parameters[0]
    oldest = tables.posts[feed.oldest]
    rate = (feed.clock - oldest.clock) / (feed.time - oldest.time + MINUTE)
    return float(parameters.min_sources * max(1.0, rate / parameters.small_feed) ** (1 / 3))


@kernel
def _like_it(tables: Tables, number: int, rows: Array) -> float:
    """The texts like a story's that the background has seen, going by its rarest leading term."""
    story, posts, texts = tables.stories[number], tables.posts, tables.feed[0].texts
    rarest, share = NONE, 1.0
    for entry in profile_of(tables, number):
        own = (entry.count - 0.5) / story.size
        if (
            entry.count >= max(story.size / 4, 1.5)
            and tables.terms[entry.term].frequency < texts * own
        ):
            rarest, share, texts = entry.term, own, tables.terms[entry.term].frequency / own
    # While a story is much of the feed, the texts that use its term elsewhere are not its past.
    row = tables.feed[0].next - 1
    for k in range(len(rows)):
        if tables.feed[0].next - rows[k] > 8 * (k + 8):
            break
        for other in range(rows[k] + 1, row + 1):
            if posts[other].original == other:
                for use in range(posts[other].start, posts[other].stop):
                    texts -= (tables.uses[use].term == rarest) / share
        row = rows[k] - 1
    return float(texts)


@kernel
def _strongest_rise(
    tables: Tables, rows: Array, own: float, texts: float, span: float, needed: float, least: float
) -> tuple[float, int, float]:
    """The best grade of a story's latest k texts that came at least `least` times as fast as those
    before them, with that k and that rise.

    The story has had `own` of the feed's `texts` over `span`. Under the null hypothesis it now runs
    at ρ times its earlier rate, measured against the other texts or against time, whichever expects
    more. The evidence is the binomial log likelihood ratio of so many of its texts' being so late.
    """
    feed, parameters = tables.feed[0], tables.parameters[0]
    best, burst, rise = 0.0, len(rows), 1.0
    for k in range(1, len(rows) + 1):
        first, earlier = tables.posts[rows[k - 1]], max(own - k, 0.0) + 0.5
        others, lapse = feed.clock - first.clock - k + 1.0, feed.time - first.time
        if span <= lapse:
            break
        by_texts = (others + 2) / (max(texts - own - others, 0.0) + 2)
        odds = max(by_texts, lapse / (span - lapse))  # of a text's being late, at one rate
        if k > earlier * least * odds:
            late, total = 1 / (1 + 1 / (parameters.emerge_rise * odds)), k + earlier
            ratio = k * np.log(k / total / late) + earlier * np.log(earlier / total / (1 - late))
            grade = min(ratio / parameters.evidence, k / needed)
            if grade > best:
                best, burst, rise = grade, k, k / (earlier * odds)
    return best, burst, rise
