"""Every transition between two windows' clusters, fuzzy and crisp, by sparse products.

Clusters are plain sets here: rows of a Boolean matrix with a column for each term.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.records import EventType
from topictrace_core.sparse import offsets_of
from topictrace_core.transitions.crisp import ALPHA, SLACK, is_most_of
from topictrace_core.transitions.fuzzy import PAIR_TYPES, pair_ratios
from topictrace_core.transitions.overlap import Cluster
from topictrace_core.transitions.table import ROW, TYPES, TransitionTable


def match(
    old: Sequence[Cluster], ended: Sequence[Cluster], new: Sequence[Cluster]
) -> TransitionTable:
    """Sources number the old clusters and then the ended ones. One with x = 0 did not happen.

    Each old cluster's transitions come in turn, then each new one's, and then the reappearances.
    """
    terms = _term_matrix([*old, *ended, *new])
    known = len(old) + len(ended)
    old_terms, new_terms = terms[: len(old)], terms[known:]
    common = _common_terms(old_terms, new_terms)
    before = _Side(old_terms, new_terms, common)
    after = _Side(new_terms, old_terms, common.T.tocsr())

    # Each single cluster, then no cluster, and then the sets that merge or come of a split.
    sources = [*((a,) for a in range(known)), (), *after.linked_sets()]
    targets = [*((b,) for b in range(len(new))), (), *before.linked_sets()]
    splits, merges = before.branching, after.branching
    branches, tributaries = np.arange(len(splits)) + len(new), np.arange(len(merges)) + known
    fading, emerging = before.lost.nonzero()[0], (after.links == 0).nonzero()[0]
    gone = before.lost[fading] > ALPHA + SLACK

    of_old = (
        _pair_rows(before, after),
        _rows("split", splits, branches + 1, before.spread[splits], before.divided[splits]),
        _rows("disappear", fading, len(new), before.lost[fading], gone),
    )
    of_new = (
        _rows("merge", tributaries + 1, merges, after.spread[merges], after.divided[merges]),
        _rows("emerge", known, emerging, 1.0, True),
    )
    returns = _reappearances(terms[len(old) : known], new_terms, first=len(old))
    rows = _in_order(of_old, "source"), _in_order(of_new, "target"), returns
    return TransitionTable(np.concatenate(rows), sources, targets)


class _Side:
    """One window's clusters, as they relate to the others across the boundary.

    Two clusters are linked if they have a term in common.
    """

    def __init__(self, terms: csr_array, others: csr_array, common: csr_array) -> None:
        self.common = common  # (own, other): how many terms the two share
        self.sizes, self.links = _lengths(terms), _lengths(common)
        self.branching = (self.links > 1).nonzero()[0]
        self.own = np.arange(len(self.sizes)).repeat(self.links)  # the cluster of each link

        reach = common.astype(bool) @ others  # the union of those that each is linked to
        kept = terms @ (np.bincount(others.indices, minlength=terms.shape[1]) > 0).astype(int)
        self.lost = (self.sizes - kept) / self.sizes  # the share that is in none of the others
        self.spread = kept / (self.sizes + _lengths(reach) - kept)  # equations 2d and 2e

        # The crisp model gives a cluster the first of these verdicts that fits it: it is the same
        # as another, it is divided among several that are parts of it, or another contains it.
        is_part = is_most_of(common.data, _lengths(others)[common.indices])
        self.is_host = is_most_of(common.data, self.sizes[self.own])
        self.is_same = is_part & self.is_host
        has_same = np.bincount(self.own[self.is_same], minlength=len(self.sizes)) > 0
        cells = self.own[is_part], common.indices[is_part]
        parts = csr_array((np.ones(len(cells[0]), bool), cells), common.shape)
        covered = _lengths((parts @ others).multiply(terms))
        self.divided = ~has_same & (_lengths(parts) > 1) & is_most_of(covered, self.sizes)
        self.undecided = ~has_same & ~self.divided

    def linked_sets(self) -> list[Sequence[int]]:
        """For each cluster that has several links, the others that they lead to."""
        offsets, others = self.common.indptr, self.common.indices
        return [others[offsets[own] : offsets[own + 1]].tolist() for own in self.branching]


def _pair_rows(before: _Side, after: _Side) -> Array:
    """Unchanged, absorb and dissolve, for each link in turn."""
    a, b, both = before.own, before.common.indices, before.common.data
    ratios = pair_ratios(both, before.sizes[a], after.sizes[b])
    absorbed = before.is_host & before.undecided[a]
    dissolved = is_most_of(both, after.sizes[b]) & after.undecided[b]
    columns = zip(PAIR_TYPES, ratios, (before.is_same, absorbed, dissolved), strict=True)
    rows = np.stack([_rows(kind, a, b, x, crisp) for kind, x, crisp in columns], axis=1).ravel()
    return np.asarray(rows[rows["x"] > SLACK])


def _reappearances(ended: csr_array, new: csr_array, first: int) -> Array:
    """Ended clusters that share α of both with a new one. They are numbered from `first`."""
    common = _common_terms(ended, new).tocoo()
    sizes = _lengths(ended)[common.row], _lengths(new)[common.col]
    same = is_most_of(common.data, np.maximum(*sizes))
    x = pair_ratios(common.data[same], sizes[0][same], sizes[1][same])[0]
    return _rows("reappear", first + common.row[same], common.col[same], x, True)


def _term_matrix(clusters: Sequence[Cluster]) -> csr_array:
    column_of: dict[Hashable, int] = defaultdict(count().__next__)
    columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(clusters)), np.int32)
    offsets = offsets_of(np.fromiter(map(len, clusters), np.int64)).astype(np.int32)
    shape = len(clusters), len(column_of)
    return csr_array((np.ones(len(columns), bool), columns, offsets), shape)


def _common_terms(some: csr_array, others: csr_array) -> csr_array:
    # By way of the transpose, which leaves each row's columns in order.
    return (others.astype(np.int32) @ some.T).T.tocsr()


def _lengths(matrix: csr_array) -> Array:
    return np.asarray(np.diff(matrix.indptr))


def _rows(kind: EventType, source: Any, target: Any, x: Any, crisp: Any) -> Array:
    rows = np.empty(np.broadcast(source, target).size, ROW)
    rows["type"], rows["source"], rows["target"] = TYPES.index(kind), source, target
    rows["x"], rows["crisp"] = x, crisp
    return rows


def _in_order(parts: Sequence[Array], column: str) -> Array:
    rows = np.concatenate(parts)
    return np.asarray(rows.take(rows[column].argsort(kind="stable")))
