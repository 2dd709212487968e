"""The fuzzy model: equations 1a to 1c and 2a to 2f of "Modeling Fuzzy Cluster Transitions"."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from topictrace_core.records import Event, EventType, Membership, Span, Strength, record_id
from topictrace_core.transitions.crisp import SLACK, missing, verdict
from topictrace_core.transitions.overlap import Cluster, Side, jaccard, sides, union

LIMITS = (0.3, 0.4, 0.6, 0.7)
STRONG = 0.65  # the x from which "strong" is the largest membership
DISAPPEAR_LIMITS = (0.25, 0.35, 0.55, 0.65)
STRENGTHS: tuple[Strength, ...] = ("weak", "medium", "strong")


class Transition(NamedTuple):
    """`sources` number the old clusters, and `targets` the new ones."""

    type: EventType
    sources: Sequence[int]
    targets: Sequence[int]
    x: float
    crisp: bool


@lru_cache(4096)  # the paper's preset grades the same few ratios a million times
def grade(kind: EventType, x: float) -> tuple[Membership, Strength]:
    """Equations 1a to 1c, and the set that `x` belongs to most: the stronger of two equals."""
    a, b, c, d = DISAPPEAR_LIMITS if kind == "disappear" else LIMITS
    weak = 1.0 if x <= a else 0.0 if x >= b else round((b - x) / (b - a), 12)
    strong = 0.0 if x <= c else 1.0 if x >= d else round((x - c) / (d - c), 12)
    membership = Membership(weak, round(1 - weak - strong, 12), strong)
    return membership, "strong" if strong >= 0.5 else "weak" if weak > 0.5 else "medium"


def transitions(
    old: Sequence[Cluster], new: Sequence[Cluster], links: Iterable[tuple[int, int]]
) -> Iterator[Transition]:
    """All transitions over the linked (old, new) pairs. One with x = 0 did not happen.

    >>> for found in transitions([{"a": 1}], [{"a": 1, "b": 1, "c": 1}], [(0, 0)]):
    ...     print(found.type, round(found.x, 2), grade(found.type, found.x)[1])
    unchanged 0.33 weak
    absorb 0.67 strong
    """
    before, after = sides(old, new, links)
    origins = [verdict(side, before, 0) for side in after]
    for a, side in enumerate(before):
        lost = missing(side, after)
        fate, heirs = verdict(side, after, lost)
        for b, both in side.linked.items():
            origin, parents = origins[b]
            same = both / (side.size + after[b].size - both)
            yield Transition("unchanged", (a,), (b,), same, fate == "same" and b in heirs)
            if (x := both / side.size - same) > SLACK:
                yield Transition("absorb", (a,), (b,), x, fate == "contained" and b in heirs)
            if (x := both / after[b].size - same) > SLACK:
                yield Transition("dissolve", (a,), (b,), x, origin == "contained" and a in parents)
        if len(side.linked) > 1:
            yield Transition("split", (a,), [*side.linked], _spread(side, after), fate == "divided")
        if lost > 0:
            yield Transition("disappear", (a,), (), lost, fate == "gone")
    for b, side in enumerate(after):
        if len(side.linked) > 1:
            merged = origins[b][0] == "divided"
            yield Transition("merge", [*side.linked], (b,), _spread(side, before), merged)
        if not side.linked:
            yield Transition("emerge", (), (b,), 1.0, True)


def _spread(side: Side, others: Sequence[Side]) -> float:
    """Equations 2d and 2e."""
    return jaccard(side.cluster, union(others[other].cluster for other in side.linked))


def event_id(kind: EventType, sources: list[str], targets: list[str], span: Span) -> str:
    return record_id(f"{span.group} {span.start} {kind} {sources} {targets}")


def as_event(
    found: Transition, old_names: Sequence[str], new_names: Sequence[str], span: Span
) -> Event:
    sources = [old_names[source] for source in found.sources]
    targets = [new_names[target] for target in found.targets]
    return event_of(found.type, sources, targets, found.x, span, found.crisp)


def event_of(
    kind: EventType,
    sources: list[str],
    targets: list[str],
    x: float,
    span: Span,
    crisp: bool = True,
) -> Event:
    identity, (_, start, end, group, _, _) = event_id(kind, sources, targets, span), span
    return Event(identity, start, end, kind, sources, targets, x, *grade(kind, x), crisp, group)
