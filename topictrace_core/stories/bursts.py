"""The sequential test for a rise, which grades both emerge and surge.

It is Page's test in its generalised form: the evidence is that of the likeliest start of the rise,
so it adds up for as long as the story stays above its usual rate.
"""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.settings import STEP
from topictrace_core.stories.parameters import MINUTE
from topictrace_core.stories.profiles import closest_story, profile_of
from topictrace_core.stories.tables import EMERGE, SURGE, Record, Tables, latest_texts

UNSURE = 0.8  # the grade of a story that is not to page anybody: medium


@kernel
def weigh(tables: Tables, number: int) -> None:
    """Grade a story, and mark it for a report if the alert rules may want it."""
    feed, parameters, story = tables.feed[0], tables.parameters[0], tables.stories[number]
    rows = latest_texts(tables.posts, story, feed.oldest, 2 * parameters.sample_size)
    needed = sources_needed(tables)
    if story.told:
        past = float(story.texts - story.base_texts), float(feed.clock - story.base_clock)
        span, rise = float(feed.time - story.base_time), parameters.surge_rise
        needed *= parameters.surge_rise
    else:
        past = max(_like_it(tables, number), float(story.texts)), feed.texts
        span, rise = feed.span, parameters.emerge_rise
    marks = rise, parameters.evidence, min(needed, 2.0 * parameters.sample_size)
    grade, texts, times = _strongest_rise(tables.posts, rows, feed, *past, span, *marks)
    if story.told:
        wanted = grade >= 1
    else:
        if grade > UNSURE and closest_story(tables, number, True)[1] > parameters.related_story:
            grade = UNSURE
        story.grade = max(story.grade, min(grade, UNSURE))
        few = len(rows) < min(parameters.least_texts, parameters.min_sources)
        wanted = grade >= parameters.least_grade and not few
    # A story that the rules have turned down is put to them again when it has grown.
    if wanted and story.report == 0 and story.texts >= story.reported * 9 / 8:
        story.report, feed.reporting = SURGE if story.told else EMERGE, True
        story.reported, story.burst, story.rise, story.strength = story.texts, texts, times, grade


@kernel
def sources_needed(tables: Tables) -> float:
    """The faster the feed, the more small things happen in it by the way."""
    feed, parameters = tables.feed[0], tables.parameters[0]
    oldest = tables.posts[feed.oldest]
    rate = (feed.clock - oldest.clock) / (feed.time - oldest.time + MINUTE)
    return float(parameters.min_sources * max(1.0, rate / parameters.small_feed) ** (1 / 3))


@kernel
def _like_it(tables: Tables, number: int) -> float:
    """The texts like a story's that the background has seen, going by its rarest leading term."""
    story, texts = tables.stories[number], tables.feed[0].texts
    for entry in profile_of(tables, number):
        if entry.count >= max(story.size / 4, 1.5):
            frequency = tables.terms[entry.term].frequency
            texts = min(texts, frequency * story.size / (entry.count - 0.5))
    return float(texts)


@kernel
def _strongest_rise(
    posts: Array,
    rows: Array,
    feed: Record,
    own: float,
    texts: float,
    span: float,
    rise: float,
    evidence: float,
    needed: float,
) -> tuple[float, int, float]:
    """The best grade of the story's latest k texts, that k, and how many times faster they came.

    The story has had `own` of the feed's `texts` over `span`. Under the null hypothesis it now runs
    at `rise` times its earlier rate, measured against the other texts or against time, whichever
    expects more. The evidence is the binomial log likelihood ratio of its texts' falling so late.
    """
    best, burst, times = 0.0, len(rows), 1.0
    for k in range(1, len(rows) + 1):
        first = posts[rows[k - 1]]
        earlier = max(own - k, 0.0) + 0.5
        others, lapse = feed.clock - first.clock - k + 1.0, feed.time - first.time
        if texts - own - others <= 0 or span <= lapse:
            break
        odds = max((others + 2) / (texts - own - others), (lapse + STEP) / (span - lapse))
        if k > earlier * rise * odds:
            late, total = rise * odds / (1 + rise * odds), k + earlier
            ratio = k * np.log(k / total / late) + earlier * np.log(earlier / total / (1 - late))
            grade = min(ratio / evidence, k / needed)
            if grade > best:
                best, burst, times = grade, k, k / (earlier * odds)
    return best, burst, times
