"""A window's transitions as columns. The paper's preset has a million of them in a busy window."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple, get_args

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.records import Event, EventType, Span
from topictrace_core.transitions.fuzzy import Transition, event_ids, grade, id_head, limits

TYPES: tuple[EventType, ...] = get_args(EventType)
ROW = np.dtype([("type", "u1"), ("source", "i4"), ("target", "i4"), ("x", "f8"), ("crisp", "?")])
_AT_ONCE = 50_000  # rows, which bounds the memory that is used on the way to their events


class TransitionTable(NamedTuple):
    rows: Array  # ROW. A type is a place in TYPES; a source or target, a place in these lists:
    sources: list[Sequence[int]]  # sets of old clusters
    targets: list[Sequence[int]]  # sets of new clusters

    def crisp(self) -> list[Transition]:
        """Those that the crisp model reports too."""
        return [
            Transition(TYPES[kind], self.sources[source], self.targets[target], x, True)
            for kind, source, target, x, _ in self.rows[self.rows["crisp"]].tolist()
        ]

    def events(self, old_names: Sequence[str], new_names: Sequence[str], span: Span) -> list[Event]:
        """The records. Those with the same sources or targets share one list of them."""
        sources = [[*map(old_names.__getitem__, numbers)] for numbers in self.sources]
        targets = [[*map(new_names.__getitem__, numbers)] for numbers in self.targets]
        events: list[Event] = []
        named = _objects(sources), _objects(targets), _objects([str(t).encode() for t in targets])
        for first in range(0, len(self.rows), _AT_ONCE):
            events += _events(self.rows[first : first + _AT_ONCE], *named, span)
        return events


def _events(
    rows: Array, sources: Array, targets: Array, id_tails: Array, span: Span
) -> Iterator[Event]:
    """What many rows have in common is worked out once for them all."""
    pairs, pair_of = np.unique(rows["source"] * len(TYPES) + rows["type"], return_inverse=True)
    places = (divmod(pair, len(TYPES)) for pair in pairs.tolist())
    heads = _objects([id_head(TYPES[kind], sources[source], span) for source, kind in places])
    grades = np.empty((len(rows), 2), object)
    for kind in np.unique(rows["type"]).tolist():
        own, (least, *_, most) = rows["type"] == kind, limits(TYPES[kind])
        xs, x_of = np.unique(rows["x"][own].clip(least, most), return_inverse=True)
        grades[own] = np.array([grade(TYPES[kind], x) for x in xs.tolist()], object)[x_of]
    memberships, strengths = grades.T.tolist()
    return map(
        Event,
        event_ids(heads[pair_of].tolist(), id_tails[rows["target"]].tolist()),
        repeat(span.start),
        repeat(span.end),
        _objects(TYPES)[rows["type"]].tolist(),
        sources[rows["source"]].tolist(),
        targets[rows["target"]].tolist(),
        rows["x"].tolist(),
        memberships,
        strengths,
        rows["crisp"].tolist(),
        repeat(span.group),
    )


def _objects(items: Sequence[object]) -> Array:
    return np.fromiter(items, object, len(items))
