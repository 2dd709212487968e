"""Chooses the posts of each story that are kept for people to read."""

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.posts import iso_time
from topictrace_core.records import Example
from topictrace_core.sparse import offsets_of
from topictrace_core.stories.memory import Memory

QUOTES = 200  # a story's first texts, which are all kept


def quote(memory: Memory, rows: Array, places: Array, totals: Array) -> list[list[Example]]:
    """Post `rows[i]` is of story `places[i]`, which has had `totals[places[i]]` texts in all.

    A story with n texts keeps `QUOTES` / n of its new ones, so its quotes grow as log n. The
    most copied take up to half of that room, and the rest are evenly spread over time.
    """
    originals, count = memory.rows["original"][rows], len(memory.posts)
    keys, text_of = np.unique(places * count + originals, return_inverse=True)
    copies = np.bincount(text_of, originals != rows).astype(np.int64)
    places, texts = np.divmod(keys, count)
    sizes = np.bincount(places, minlength=len(totals))
    room = np.ceil(sizes * QUOTES / np.maximum(np.maximum(totals, sizes), QUOTES))[places]

    rank = np.arange(len(keys)) - offsets_of(sizes)[places]
    chosen = np.zeros(len(keys), bool)
    chosen[np.lexsort((-copies, places))[rank < room / 2]] = True
    chosen &= copies > 0
    stride = np.where(room < sizes[places], room - np.bincount(places, chosen)[places], room)
    chosen |= rank * stride % sizes[places] < stride

    quotes: list[list[Example]] = [[] for _ in totals]
    columns = (column[chosen].tolist() for column in (places, texts, copies))
    for place, text, more in zip(*columns, strict=True):
        post = memory.posts[text]
        about = iso_time(post.created), post.writer, post.url, [*post.removed_with], more
        quotes[place].append(Example(post.id, post.text, *about))
    return quotes
