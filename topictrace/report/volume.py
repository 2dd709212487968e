"""Posts over time, which is told in the window numbers of clock.py."""

from datetime import datetime
from functools import lru_cache

Span = tuple[int, int, int]  # the first window, the window after the last, and their posts


@lru_cache(maxsize=4096)
def milliseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1000)


def pooled(spans: list[Span], step: int = 1) -> list[Span]:
    """The spans in order, with those that start in the same `step` windows made one."""
    pools: list[Span] = []
    for start, end, posts in sorted(spans):
        if pools and (pools[-1][0] // step == start // step or pools[-1][1] > start):
            first, last, earlier = pools[-1]
            pools[-1] = first, max(last, end), earlier + posts
        else:
            pools.append((start, end, posts))
    return pools


def coarsened(spans: list[Span]) -> list[Span]:
    """The same posts in fewer spans. The latest quarter keeps its detail."""
    spans = pooled(spans)
    cut = len(spans) - len(spans) // 4
    older, step = spans[:cut], 2
    while len(older) > max(2, cut * 0.6):
        older, step = pooled(older, step), step * 2
    return older + spans[cut:]
