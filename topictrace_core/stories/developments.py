"""What is new within a story: terms that rise together among its texts.

It is the sequential test for a story's own rise, with a term in the place of the story, and the
story in the place of the feed.
"""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.settings import STEP
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import evidence_of_rise
from topictrace_core.stories.tables import Record, Tables

PAIRED = 32  # the new texts, and the terms of each, that are tested. It bounds the work of a step.
HALF_DAY = 12 * 3_600_000


@kernel
def earlier_text(posts: Array, row: int) -> int:
    """The text before this one in its story's history, which outlasts splits and merges."""
    post = posts[row]
    return int(row - post.beyond if post.previous == NONE and post.beyond else post.previous)


@kernel
def history_after(tables: Tables, story: Record, texts: int) -> int:
    """The row at which a story's history goes on past its latest `texts`."""
    row, cut = story.latest, False
    while row >= tables.feed.oldest and texts and not cut:
        texts -= not tables.posts[row].deleted
        row, cut = earlier_text(tables.posts, row), tables.posts[row].previous == NONE
    return int(row)


@kernel
def join_history(tables: Tables, first: int, rest: int) -> None:
    """Should a story's texts now begin at row `first`, its history goes on at row `rest`."""
    tables.posts[first].beyond = first - rest if rest >= tables.feed.oldest else 0


@kernel
def history(tables: Tables, number: int) -> Array:
    """The rows of a story's latest texts, newest first. A faster story needs more of them."""
    story, posts = tables.stories[number], tables.posts
    most = tables.parameters.history + 16 * max(story.texts - story.scanned, 0)
    rows, size, row = np.empty(min(most, tables.feed.next), np.int64), 0, story.latest
    while row >= tables.feed.oldest and size < len(rows):
        if not posts[row].deleted:
            place = size
            while place and rows[place - 1] < row:
                rows[place] = rows[place - 1]
                place -= 1
            rows[place], size = row, size + 1
        row = earlier_text(posts, row)
    return rows[:size]


@kernel
def rising_pair(tables: Tables, number: int, rows: Array, new: int) -> tuple[int, int, int]:
    """Of the terms in a story's first `new` rows, the two that most surely rise together, and the
    number of rows that their rise spans. A term may pair with itself. NONE if no rise is sure."""
    parameters, posts, terms, uses = tables.parameters, tables.posts, tables.terms, tables.uses
    needed, latest = parameters.min_sources * tables.feed.scale, rows[: min(new, PAIRED)]
    holds, listed, totals = _incidence(tables, rows, latest)
    tested = np.zeros((len(listed), len(listed)), np.bool_)
    weariness = recent_updates(tables.stories[number], tables.feed) / parameters.daily_updates
    best, highest = (NONE, NONE, 0), parameters.update_evidence * np.exp2(weariness)
    for row in latest:
        stop = min(posts[row].stop, posts[row].start + PAIRED)
        for first in range(posts[row].start, stop):
            a = np.int64(terms[uses[first].term].count)
            for second in range(first, stop if a and totals[a] >= needed else 0):
                b = np.int64(terms[uses[second].term].count)
                if b and totals[b] >= needed and not tested[a, b]:
                    tested[a, b] = tested[b, a] = True
                    # A term is never taken to have been rarer in the story than in the feed.
                    elsewhere = (terms[listed[a]].frequency - totals[a]) * (a == b)
                    span, evidence = _surest_rise(tables, rows, holds[a], holds[b], elsewhere)
                    if evidence > highest:
                        best, highest = (listed[a], listed[b], span), evidence
    for term in listed[1:]:
        terms[term].count = 0
    return best


@kernel
def holding(tables: Tables, rows: Array, one: int, other: int) -> Array:
    """Those of the rows that hold both terms."""
    found, size = np.empty(len(rows) + 1, np.int64), 0
    for row in rows:
        held = 0
        for use in tables.uses[tables.posts[row].start : tables.posts[row].stop]:
            held += (use.term == one) + (use.term == other)
        found[size] = row
        size += held == 2
    return found[:size]


@kernel
def shares(tables: Tables, rows: Array) -> Array:
    """Every term's share of the rows, with half a text added."""
    counted = np.full(tables.feed.terms, 0.5 / len(rows))
    for row in rows:
        for use in tables.uses[tables.posts[row].start : tables.posts[row].stop]:
            counted[use.term] += 1 / len(rows)
    return counted


@kernel
def recent_updates(story: Record, feed: Record) -> float:
    """A story's updates, each of which counts half after half a day."""
    return float(story.updates * np.exp2((story.updated - feed.time) / HALF_DAY))


@kernel
def _incidence(tables: Tables, rows: Array, latest: Array) -> tuple[Array, Array, Array]:
    """For the terms of the `latest` rows: which `rows` hold each, the terms, and their totals.

    They are numbered from 1, and each is left with its number in `count`.
    """
    posts, terms, uses, listed, size = tables.posts, tables.terms, tables.uses, tables.found, 1
    for row in latest:
        for use in range(posts[row].start, min(posts[row].stop, posts[row].start + PAIRED)):
            term = terms[uses[use].term]
            if not term.count and term.frequency >= max(term.retry, tables.parameters.min_sources):
                listed[size], term.count, size = uses[use].term, size, size + 1
    holds, totals = np.zeros((size, len(rows)), np.uint8), np.zeros(size, np.int64)
    for at in range(len(rows)):
        for use in range(posts[rows[at]].start, posts[rows[at]].stop):
            own = np.int64(terms[uses[use].term].count)
            holds[own, at], totals[own] = 1, totals[own] + 1
    return holds, listed[:size], totals


@kernel
def _surest_rise(
    tables: Tables, rows: Array, one: Array, other: Array, elsewhere: float
) -> tuple[int, float]:
    """The likeliest span of a rise in the texts that hold both terms, and its evidence.

    Their share of the story must have risen. Real news also quickens the story, so the rate is
    measured against both its texts and time: the odds are the geometric mean of the two.
    """
    feed, parameters, posts = tables.feed, tables.parameters, tables.posts
    longest = min(len(rows) // 2, max(len(rows) // 8, parameters.sample_size))
    needed, total, late, best = parameters.min_sources * feed.scale, 0, 0, (0, 0.0)
    for at in range(longest):
        total += one[at] & other[at]
    if total < needed:
        return best
    for at in range(longest, len(rows)):
        total += one[at] & other[at]
    for span in range(1, longest + 1):
        late += one[span - 1] & other[span - 1]
        if late >= needed and one[span - 1] & other[span - 1]:
            before = len(rows) - span
            earlier, odds = max(total - late, elsewhere * before / feed.texts) + 0.5, span / before
            if late > earlier * parameters.emerge_rise * odds:
                start = posts[rows[span - 1]].time
                by_time = (feed.time - start + STEP) / (start - posts[rows[-1]].time + STEP)
                odds = np.sqrt(odds * by_time)
                if late > earlier * parameters.emerge_rise * odds:
                    evidence = evidence_of_rise(float(late), earlier, odds, parameters)
                    best = (span, evidence) if evidence > best[1] else best
    return best
