"""The sequential test for a rise, which grades both emerge and surge.

It is Page's test in its generalised form: the evidence is that of the likeliest start of the rise,
so it adds up for as long as the story stays above its usual rate.
"""

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.comparing import is_related
from topictrace_core.stories.developments import history, rising_pair
from topictrace_core.stories.likelihood import evidence_of_rise
from topictrace_core.stories.profiles import profile_of
from topictrace_core.stories.tables import (
    EMERGE,
    SURGE,
    UNSURE,
    Record,
    Tables,
    is_prominent,
    latest_texts,
)


@kernel
def weigh(tables: Tables, number: int) -> None:
    """Grade a story, and mark it for a report if the alert rules may want it."""
    feed, parameters, story = tables.feed, tables.parameters, tables.stories[number]
    most, needed = 2 * parameters.sample_size, parameters.min_sources * feed.scale
    rows = latest_texts(tables.posts, story, feed.oldest, max(most, story.texts - story.weighed))
    story.weighed = story.texts
    if story.told:
        needed = min(needed * parameters.surge_rise, most)
        level = story.level_texts, story.level_others, story.level_span
        since = story.texts - story.base_texts - story.level_texts if story.level_texts else 0
        rows = rows[: max(int(since), 0)]
        grade, burst, rise = _strongest_rise(
            tables, rows, level, 0.0, needed, parameters.surge_rise
        )
        _update_level(story, feed, needed)
        wanted = grade >= 1
    else:
        own = _like_it(tables, number, rows) - story.repeats
        ever = own, feed.texts - own, feed.span
        grade, burst, rise = _strongest_rise(
            tables, rows, ever, 1.0, needed, parameters.emerge_rise
        )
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
    _scan(tables, number)


@kernel
def _scan(tables: Tables, number: int) -> None:
    """Look for a development in a story that people follow, or that is much of the feed."""
    story = tables.stories[number]
    new = abs(story.texts - story.scanned)
    if new >= tables.parameters.min_sources / 2:
        unheard = not story.known and story.relative == NONE and is_prominent(tables, number)
        followed = story.told or unheard
        if followed and rising_pair(tables, number, history(tables, number), new)[0] != NONE:
            story.developing = tables.feed.reporting = True
        else:
            story.scanned = story.texts


@kernel
def _update_level(story: Record, feed: Record, needed: float) -> None:
    """A story's level is the lowest that its mean rate has been since people last heard of it.

    It takes many texts to know that rate, and until then any growth is still part of that news.
    """
    texts, span = story.texts - story.base_texts, feed.time - story.base_time
    if texts >= needed and texts * story.level_span <= story.level_texts * span:
        story.level_texts, story.level_span = texts, span
        story.level_others = feed.clock - story.base_clock - texts


@kernel
def _like_it(tables: Tables, number: int, rows: Array) -> float:
    """The texts like a story's that the background has seen, going by its rarest leading term."""
    story, posts, texts = tables.stories[number], tables.posts, tables.feed.texts
    rarest, share = NONE, 1.0
    for entry in profile_of(tables, number):
        own = (entry.count - 0.5) / story.size
        if (
            entry.count >= max(story.size / 4, 1.5)
            and tables.terms[entry.term].frequency < texts * own
        ):
            rarest, share, texts = entry.term, own, tables.terms[entry.term].frequency / own
    # While a story is much of the feed, the texts that use its term elsewhere are not its past.
    row = tables.feed.next - 1
    for k in range(len(rows)):
        if tables.feed.next - rows[k] > 8 * (k + 8):
            break
        for other in range(rows[k] + 1, row + 1):
            if posts[other].original == other:
                for use in range(posts[other].start, posts[other].stop):
                    texts -= (tables.uses[use].term == rarest) / share
        row = rows[k] - 1
    return float(texts)


@kernel
def _strongest_rise(
    tables: Tables,
    rows: Array,
    past: tuple[float, float, float],
    overlap: float,
    needed: float,
    least: float,
) -> tuple[float, int, float]:
    """The best grade of a story's latest k texts that came at least `least` times as fast as those
    of its past, with that k and that rise.

    `past` has the story's texts, the other texts, and their time. Its `overlap` is 1 if it runs up
    to now, and 0 if it ended before the `rows`. Under the null hypothesis the story now runs at ρ
    times its past rate, measured against the other texts or against time, whichever expects more.
    The evidence is the binomial log likelihood ratio of so many of its texts' being so late.
    """
    feed, parameters = tables.feed, tables.parameters
    best, burst, rise = 0.0, len(rows), 1.0
    for k in range(1, len(rows) + 1):
        first = tables.posts[rows[k - 1]]
        others, lapse = feed.clock - first.clock - k + 1.0, feed.time - first.time
        earlier, span = max(past[0] - overlap * k, 0.0) + 0.5, past[2] - overlap * lapse
        if span <= 0:
            break
        by_texts = (others + 2) / (max(past[1] - overlap * others, 0.0) + 2)
        odds = max(by_texts, lapse / span)  # of a text's being late, if the rate has not changed
        if k > earlier * least * odds:
            ratio = evidence_of_rise(float(k), earlier, odds, parameters)
            grade = min(ratio / parameters.evidence, k / needed)
            if grade > best:
                best, burst, rise = grade, k, k / (earlier * odds)
    return best, burst, rise
