"""The fuzzy model: equations 1a to 1c and 2a to 2f of "Modeling Fuzzy Cluster Transitions"."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from operator import add
from typing import Any, NamedTuple

from topictrace_core.records import Event, EventType, Membership, Span, Strength
from topictrace_core.transitions.crisp import SLACK, is_most_of
from topictrace_core.transitions.overlap import Cluster, shared, size

LIMITS = (0.3, 0.4, 0.6, 0.7)
STRONG = 0.65  # the x from which "strong" is the largest membership
DISAPPEAR_LIMITS = (0.25, 0.35, 0.55, 0.65)
STRENGTHS: tuple[Strength, ...] = ("weak", "medium", "strong")
PAIR_TYPES: tuple[EventType, ...] = ("unchanged", "absorb", "dissolve")  # between two clusters
_EMPTY_HASH = blake2b(digest_size=10)


class Transition(NamedTuple):
    """`sources` number the old clusters, and `targets` the new ones."""

    type: EventType
    sources: Sequence[int]
    targets: Sequence[int]
    x: float
    crisp: bool


def limits(kind: EventType) -> tuple[float, float, float, float]:
    """The corners of the fuzzy sets. Outside the first and the last, a grade no longer changes."""
    return DISAPPEAR_LIMITS if kind == "disappear" else LIMITS


@lru_cache(4096)  # the paper's preset grades the same few ratios again and again
def grade(kind: EventType, x: float) -> tuple[Membership, Strength]:
    """Equations 1a to 1c, and the set that `x` belongs to most: the stronger of two equals."""
    a, b, c, d = limits(kind)
    weak = 1.0 if x <= a else 0.0 if x >= b else round((b - x) / (b - a), 12)
    strong = 0.0 if x <= c else 1.0 if x >= d else round((x - c) / (d - c), 12)
    membership = Membership(weak, round(1 - weak - strong, 12), strong)
    return membership, "strong" if strong >= 0.5 else "weak" if weak > 0.5 else "medium"


def pair_ratios(both: Any, old: Any, new: Any) -> tuple[Any, Any, Any]:
    """Equations 2a to 2c, from the sizes of two clusters and of what they share.

    It takes numbers or arrays, and gives the x of each of PAIR_TYPES.
    """
    same = both / (old + new - both)
    return same, both / old - same, both / new - same


def continuation(old: Cluster, new: Cluster) -> Iterator[Transition]:
    """The transitions from one weighted cluster to its only successor, but for disappear.

    >>> for found in continuation({"a": 1}, {"a": 1, "b": 1, "c": 1}):
    ...     print(found.type, round(found.x, 2), grade(found.type, found.x)[1])
    unchanged 0.33 weak
    absorb 0.67 strong
    """
    both, before, after = shared(old, new), size(old), size(new)
    within, around = is_most_of(both, before), is_most_of(both, after)
    verdicts = within and around, within and not around, around and not within
    for kind, x, crisp in zip(PAIR_TYPES, pair_ratios(both, before, after), verdicts, strict=True):
        if x > SLACK or kind == "unchanged":
            yield Transition(kind, (0,), (0,), x, crisp)


def event_of(
    kind: EventType,
    sources: list[str],
    targets: list[str],
    x: float,
    span: Span,
    crisp: bool = True,
) -> Event:
    head = event_id(kind, sources, targets, span), span.start, span.end
    return Event(*head, kind, sources, targets, x, *grade(kind, x), crisp, span.group)


def event_id(kind: EventType, sources: list[str], targets: list[str], span: Span) -> str:
    return event_ids([id_head(kind, sources, span)], [str(targets).encode()])[0]


def id_head(kind: EventType, sources: list[str], span: Span) -> bytes:
    """An event's id is the hash of this and then of its list of targets, as text."""
    return f"{span.group} {span.start} {kind} {sources} ".encode()


def event_ids(heads: list[bytes], tails: list[bytes]) -> list[str]:
    ids, begin = [], _EMPTY_HASH.copy  # a copy is made in half the time of a new one
    for text in map(add, heads, tails):
        hashed = begin()
        hashed.update(text)
        ids.append(hashed.hexdigest())
    return ids
