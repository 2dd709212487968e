"""Takes the terms that have risen in a story, and keeps those rises that are fresh news."""

from collections.abc import Iterator, Set
from typing import NamedTuple

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.sparse import NONE
from topictrace_core.stories.developments import history, holding, rising_pair, shares
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.news import Gist, RecentAlerts, gist_of
from topictrace_core.stories.sources import count_wordings
from topictrace_core.stories.tables import is_prominent


class Burst(NamedTuple):
    """The texts behind an alert. A development within a story has the last three fields too."""

    rows: Array  # newest first
    rise: float
    gist: Gist | None = None
    usual: Array | None = None  # for each term of the memory, its share of the earlier texts
    subject: Set[int] = frozenset()  # the keys of the terms that are notable among those


def developments(memory: Memory, news: RecentAlerts, row: int, now: int) -> Iterator[Burst]:
    """Those of the story in this row, surest first. The caller notes what it tells in `news`."""
    tables, parameters, story = memory.tables, memory.parameters, memory.stories[row]
    rows, new = history(tables, row), abs(int(story["texts"] - story["scanned"]))
    story["scanned"], story["developing"] = story["texts"], False
    # Old news fades as a full history passes: within minutes in a fast story, or else over hours.
    lapse = (now - memory.rows["time"][rows[-1:]].min(initial=now)) / max(len(rows), 1)
    half_life = max(lapse * max(len(rows), parameters.history), parameters.retelling)
    number = None if is_prominent(tables, row) else int(story["number"])
    while (found := rising_pair(tables, row, rows, new))[0] != NONE:
        one, other, span = found
        own = holding(tables, rows[:span], one, other)
        batch, terms = memory.batch_of(own[: parameters.sample_size])
        # Whatever comes of it, the terms that have risen are left alone until they have grown.
        terms, counts = np.unique(terms, return_counts=True)
        risen = terms[2 * counts >= len(batch)]
        tables.terms["retry"][risen] = tables.terms["frequency"][risen] + len(own) / 8
        if count_wordings(batch) < parameters.min_wordings:
            continue
        usual = shares(tables, rows[span:])
        rise, gist = len(own) / span / usual[[one, other]].min(), gist_in(memory, own, usual)
        # Without a rise in one of them, it only joins two of the story's usual terms.
        if rise > parameters.emerge_rise and not news.is_stale(
            gist, number, now, half_life, parameters
        ):
            subject = memory.vocabulary.keys[usual > parameters.notable_share]
            yield Burst(own, float(rise), gist, usual, set(subject.tolist()))


def gist_in(memory: Memory, rows: Array, usual: Array | None = None) -> Gist:
    """What is new in these texts against the rest of the feed, and against any `usual` shares."""
    keys, terms, counts = _counted(memory, rows)
    before = _elsewhere(memory, terms, counts)
    before = before if usual is None else np.maximum(before, usual[terms])
    return gist_of(keys, counts, len(rows), before)


def is_on_the_feeds_subject(memory: Memory, rows: Array) -> bool:
    """Whether half of these texts hold a term that is in a quarter of the rest of the feed."""
    _, terms, counts = _counted(memory, rows)
    return bool(2 * counts[_elsewhere(memory, terms, counts) > 1 / 4].sum() >= len(rows))


def _counted(memory: Memory, rows: Array) -> tuple[Array, Array, Array]:
    """The keys of the texts' terms, their rows, and how many of the texts hold each."""
    batch, terms = memory.batch_of(rows)
    keys, firsts, counts = np.unique(batch.keys, return_index=True, return_counts=True)
    return keys, terms[firsts], counts


def _elsewhere(memory: Memory, terms: Array, counts: Array) -> Array:
    others = (memory.tables.terms["frequency"][terms] - counts).clip(0)
    return np.asarray((others + 0.5) / memory.feed["texts"])
