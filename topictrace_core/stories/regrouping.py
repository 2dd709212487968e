"""Birth, splitting and merging. Markov clustering proposes, and the likelihood ratio decides."""

import numpy as np

from topictrace_core.jit import Array, inlined, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.comparing import same_story
from topictrace_core.stories.developments import history_after, join_history
from topictrace_core.stories.pool import adopt
from topictrace_core.stories.profiles import give, refresh, unindex
from topictrace_core.stories.strands import cluster_texts, find_strands
from topictrace_core.stories.tables import SPLIT, Tables, is_news, latest_texts, survivor


@inlined
def try_birth(tables: Tables, row: int, rows: Array) -> int:
    """The new story of a waiting text and those of its neighbours that cluster with it, or NONE."""
    rows = _newest_first(rows)[: tables.parameters.sample_size]
    if len(rows) > 1:
        clusters = cluster_texts(tables, rows, False, 1.0)[0]
        own = NONE
        for text in range(len(rows)):
            own = clusters[text] if rows[text] == row else own
        rows = _members(rows, clusters, own)
        if own == NONE or not is_viable(tables, rows):
            return NONE
    return found_story(tables, rows)


@kernel
def is_viable(tables: Tables, rows: Array) -> bool:
    """Whether texts are enough for a story. A copy counts half, so what many repeat is one too."""
    texts = 0.0
    for row in rows:
        texts += 1 + tables.posts[row].copies / 2
    return bool(texts >= tables.parameters.min_texts * min(tables.feed.scale, 2))


@kernel
def found_story(tables: Tables, rows: Array) -> int:
    feed = tables.feed
    number, story = feed.stories, tables.stories[feed.stories]
    story.number = feed.births
    story.latest = story.host = story.parent = story.relative = NONE
    feed.stories, feed.births = feed.stories + 1, feed.births + 1
    for row in rows[::-1]:
        give(tables.posts, row, tables.stories, number, feed)
    refresh(tables, number, NONE)
    return int(number)


@inlined
def review(tables: Tables, number: int) -> None:
    """Bring a story's profile up to date, and then see what follows from it."""
    parameters = tables.parameters
    while number != NONE:
        story = tables.stories[number]
        if story.pending:
            refresh(tables, number, NONE)
        if story.texts >= story.searched * 5 / 4:
            story.searched = story.texts
            adopt(tables, number)
            if story.pending:
                refresh(tables, number, NONE)
        unexamined = story.texts - story.examined
        renewed = unexamined >= min(parameters.sample_size, story.texts) / 2
        if renewed and story.texts >= 2 * parameters.min_sources:
            _try_split(tables, number)
            story.examined = story.texts
        story.due = True
        other = same_story(tables, number)
        number = NONE if other == NONE else _merge(tables, number, other)


@inlined
def _merge(tables: Tables, one: int, other: int) -> int:
    """The story that people know, or else the larger one, goes on."""
    feed, stories, posts = tables.feed, tables.stories, tables.posts
    a, b = stories[one], stories[other]
    refresh(tables, other, NONE)
    kept, gone = (one, other) if (a.known, a.texts) > (b.known, b.texts) else (other, one)
    host, guest = stories[kept], stories[gone]
    refresh(tables, kept, gone)
    most = 2 * tables.parameters.sample_size
    rows = (
        latest_texts(posts, host, feed.oldest, most),
        latest_texts(posts, guest, feed.oldest, most),
    )
    rest, host.latest = history_after(tables, host, most), NONE
    for row in _newest_first(np.concatenate(rows))[::-1]:
        posts[row].previous, host.latest = host.latest, row
        join_history(tables, row, rest)
    faded = np.exp2(host.age - feed.age), np.exp2(guest.age - feed.age)
    host.recent = host.recent * faded[0] + guest.recent * faded[1]
    host.age, host.time, host.clock = feed.age, feed.time, feed.clock
    host.texts, host.examined = host.texts + guest.texts, host.examined + guest.texts
    host.base_texts += guest.texts  # what it has gained by merging is no surge
    if guest.told and not host.told:
        host.told, host.base_texts = True, host.texts
        host.base_time, host.base_clock = feed.time, feed.clock
    guest.host, guest.report, guest.developing = kept, 0, False
    return kept


@inlined
def _try_split(tables: Tables, number: int) -> None:
    """Strands that are far apart go their own ways. The one with most history keeps the story."""
    feed, parameters, posts = tables.feed, tables.parameters, tables.posts
    story = tables.stories[number]
    rows = latest_texts(posts, story, feed.oldest, parameters.sample_size)
    strands, sizes = find_strands(tables, rows, is_news(story))
    least = max(parameters.min_sources, len(rows) / 5)
    history, heir, large = np.zeros(len(sizes)), 0, 0
    for text in range(len(rows)):
        if strands[text] != NONE and sizes[strands[text]] >= least:
            large += history[strands[text]] == 0
            history[strands[text]] += 1 + text
            heir = strands[text] if history[strands[text]] > history[heir] else heir
    if large < 2:
        return
    texts, recent, rest = story.texts, story.recent, history_after(tables, story, len(rows))
    for row in rows:
        join_history(tables, row, rest)
    for strand in range(len(sizes)):
        if history[strand] and strand != heir:
            members = _members(rows, strands, strand)
            _branch_off(tables, number, members, members[-1] <= rows[len(rows) * 3 // 4])
            texts, recent = texts - len(members), recent - story.recent * len(members) / len(rows)
    unindex(tables, number)
    story.latest, story.entries, story.size = NONE, 0, 0
    for row in rows[::-1]:
        if survivor(tables.stories, posts[row].story) == number:
            give(posts, row, tables.stories, number, feed)
    story.texts, story.recent = texts, recent
    refresh(tables, number, NONE)


@kernel
def _branch_off(tables: Tables, number: int, rows: Array, was_there: bool) -> None:
    """A strand that only came lately is a new story, which had fallen to this one by a word."""
    story, own = tables.stories[number], found_story(tables, rows)
    branch, first = tables.stories[own], tables.posts[rows[-1]]
    branch.examined, branch.due = branch.texts, True
    if was_there:
        branch.parent, branch.known, branch.told = story.number, story.known, story.known
        branch.base_time, branch.base_clock = first.time, first.clock
        branch.report, tables.feed.reporting = SPLIT, True
        refresh(tables, own, NONE)  # its gains depend on whether it is known


@kernel
def _members(rows: Array, cluster_of: Array, cluster: int) -> Array:
    members, size = np.empty(len(rows) + 1, np.int64), 0
    for text in range(len(rows)):
        members[size] = rows[text]
        size += cluster_of[text] == cluster
    return members[:size]


@kernel
def _newest_first(rows: Array) -> Array:
    """By insertion, which suits a few rows and compiles far faster than NumPy's sort."""
    ordered = np.empty(len(rows), np.int64)
    for size in range(len(rows)):
        place = size
        while place and ordered[place - 1] < rows[size]:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = rows[size]
    return ordered
