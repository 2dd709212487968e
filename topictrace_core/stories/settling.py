"""Reads a closing window out of the tables: whose posts are whose, and what describes them."""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import background
from topictrace_core.stories.strands import cluster_texts
from topictrace_core.stories.tables import Tables, latest_texts


@kernel
def settle(tables: Tables, heirs: Array, expired: int, expiring: int) -> tuple[Array, Array]:
    """The posts whose assignments are now final, and their stories or NONE.

    They are those that a story has taken, and those from `expired` up to `expiring`, which wait no
    longer. `heirs` gives the story that each story's posts are written under, or NONE for one that
    is too small to be written yet.
    """
    feed, posts = tables.feed, tables.posts
    rows = np.empty(expiring - expired + feed.posts - feed.taken, np.int64)
    stories, size = np.empty(len(rows), np.int64), 0
    held = feed.posts  # the first post of a story that is too small
    for first, stop in ((expired, expiring), (max(feed.taken, expiring), feed.posts)):
        for row in range(first, stop):
            post = posts[row]
            if not post.written:
                original = posts[post.original]
                taken = original.story >= 0 and not (post.deleted or original.deleted)
                story = heirs[original.story] if taken else NONE
                if story != NONE or row < expiring or post.deleted or post.start == post.stop:
                    rows[size], stories[size] = row, story
                    post.written, size = True, size + 1
                elif taken and row < held:
                    held = row
    feed.taken = held
    return rows[:size], stories[:size]


@kernel
def latest_of_each(tables: Tables, stories: Array, most: Array) -> tuple[Array, Array]:
    """The rows of each story's latest texts, and for each row its place in `stories`."""
    room = size = 0
    for count in most:
        room += count
    rows, places = np.empty(room, np.int64), np.empty(room, np.int64)
    for place in range(len(stories)):
        story = tables.stories[stories[place]]
        for row in latest_texts(tables.posts, story, tables.feed.oldest, most[place]):
            rows[size], places[size], size = row, place, size + 1
    return rows[:size], places[:size]


@kernel
def cluster_each(tables: Tables, rows: Array, offsets: Array) -> tuple[Array, int]:
    """The Markov cluster of each text within its own story, and the number of clusters.

    Story `i` has the texts `offsets[i]:offsets[i + 1]`. One of few texts is left whole.
    """
    clusters, count = np.full(len(rows), NONE), 0
    for story in range(len(offsets) - 1):
        first, stop = offsets[story], offsets[story + 1]
        if stop - first >= tables.parameters.min_sources:
            # The terms that most of a story's texts hold would tie all its clusters together.
            own, nodes, _ = cluster_texts(tables, rows[first:stop], True, 0.75)
            for text in range(len(own)):
                clusters[first + text] = own[text] + count if own[text] != NONE else NONE
            count += len(nodes)
    return clusters, count


@kernel
def backgrounds(tables: Tables, terms: Array) -> Array:
    shares = np.empty(len(terms))
    for at in range(len(terms)):
        shares[at] = background(tables.terms[terms[at]], True, tables.feed, tables.parameters)
    return shares
