"""The posts of a story that can be read: distinct ones, and a fair sample where there are many."""

import re
import zlib
from bisect import bisect
from heapq import nlargest
from itertools import chain, islice

from msgspec.structs import replace

from topictrace.report.text import shortened
from topictrace_core.records import Example

MOST, FEWEST = 200, 4  # for a story that has them

Posts = dict[int, Example]  # by a hash of the text, oldest first

# Copies of a post differ in these.
_REPOST, _LINK = re.compile(r"(?:RT @\w+: )*"), re.compile(r"https?://\S+")


def add_posts(posts: Posts, examples: list[Example]) -> None:
    """A text that comes again, in a later window, adds to the copies of the first."""
    for example in shortened(examples):
        text = _REPOST.sub("", example.text, 1) if example.text[:2] == "RT" else example.text
        key = zlib.crc32(_LINK.sub("", text).strip().encode(errors="replace"))
        first = posts.setdefault(key, example)
        if first.id != example.id:
            posts[key] = replace(first, copies=first.copies + 1 + example.copies)


def thinned(posts: Posts, most: int) -> Posts:
    """Up to a third are the most copied, an eighth the latest, and the rest are drawn by lot.

    The lot is the hash, so thinning again and again favours no part of the story.
    """
    if len(posts) <= most:
        return posts
    copied = (key for key, post in posts.items() if post.copies)
    spread = nlargest(most // 3, copied, key=lambda key: posts[key].copies)
    preferred = dict.fromkeys(chain(spread, islice(reversed(posts), most // 8), sorted(posts)))
    kept = set(islice(preferred, most))
    return {key: post for key, post in posts.items() if key in kept}


def allowances(sizes: list[int], budget: int) -> list[int]:
    """How many posts each of these ranked stories may keep.

    As many as the budget allows get `MOST`, and after them the nth gets an nth as many.
    """

    def shares(full: int) -> list[int]:
        falling = (MOST * full // rank for rank in range(1, len(sizes) + 1))
        return [min(size, MOST, max(FEWEST, n)) for size, n in zip(sizes, falling, strict=True)]

    return shares(bisect(range(1, len(sizes) + 1), budget, key=lambda full: sum(shares(full))))
