"""Chooses the posts of each story that are kept for people to read."""

import math
from heapq import nlargest

from topictrace_core.posts import Post
from topictrace_core.records import Example
from topictrace_core.topics.describing import example_of

QUOTES = 200  # a story's first texts, which are all kept


def quote(posts: list[Post], copies: dict[int, int], total: int) -> list[Example]:
    """From some texts of a story that has had `total`. `copies` goes by their rows in `posts`.

    A story keeps `QUOTES` / `total` of its new texts, so its quotes grow as log `total`. The most
    copied take up to half of that room, and the rest are evenly spread over time.
    """
    rows = sorted(copies)
    room = math.ceil(len(rows) * QUOTES / max(total, len(rows)))
    if room < len(rows):
        most = {
            row for row in nlargest(math.ceil(room / 2), rows, copies.__getitem__) if copies[row]
        }
        others, rest = [row for row in rows if row not in most], room - len(most)
        rows = sorted([*most, *(others[n * len(others) // rest] for n in range(rest))])
    return [example_of(posts[row], copies[row]) for row in rows]
