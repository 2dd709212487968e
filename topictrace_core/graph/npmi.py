"""The graph of words: terms, joined by their normalised pointwise mutual information."""

from typing import NamedTuple

import numpy as np

from topictrace_core.batch import Batch, TermKind
from topictrace_core.graph.counts import WindowCounts
from topictrace_core.jit import Array, kernel
from topictrace_core.settings import Method

PAPER_TERMS = TermKind.NOUN | TermKind.NAME | TermKind.HASHTAG | TermKind.MENTION


class Graph(NamedTuple):
    """Each edge once. `terms` gives each node's number in the window's vocabulary."""

    terms: Array
    left: Array
    right: Array
    weights: Array

    @property
    def size(self) -> int:
        return len(self.terms)

    def among(self, kept: Array) -> "Graph":
        """The graph of the nodes that the mask keeps."""
        number = np.cumsum(kept) - 1
        edges = kept[self.left] & kept[self.right]
        left, right = number[self.left[edges]], number[self.right[edges]]
        return Graph(self.terms[kept], left, right, self.weights[edges])


def window_graph(batch: Batch, method: Method) -> tuple[Graph, Array]:
    """The graph of a window's posts, and the key of each node."""
    counts = WindowCounts(graph_kinds(method))
    counts.add(batch)
    graph = npmi_graph(counts, method)
    return graph, counts.vocabulary.keys[graph.terms]


def graph_kinds(method: Method) -> int:
    """The kinds of terms that are nodes. A part of a name would only cluster with that name."""
    return int(PAPER_TERMS | TermKind.WORD if method.all_words else PAPER_TERMS)


def npmi_graph(counts: WindowCounts, method: Method) -> Graph:
    frequencies = counts.frequencies
    left, right, weights = _edges(
        counts.pairs.keys,
        counts.together,
        frequencies,
        counts.counted,
        method.min_pair_posts,
        method.min_pair_significance,
        method.count_exponent,
    )
    # Where one post is enough for an edge, it is enough for a node.
    nodes = frequencies > 0 if method.min_pair_posts == 1 else np.zeros(len(frequencies), bool)
    nodes[left] = nodes[right] = True
    number = np.cumsum(nodes) - 1
    return Graph(np.flatnonzero(nodes), number[left], number[right], weights)


@kernel
def _edges(
    pairs: Array,
    together: Array,
    frequencies: Array,
    posts: int,
    min_posts: int,
    min_significance: float,
    exponent: float,
) -> tuple[Array, Array, Array]:
    left, right = np.empty(len(pairs), np.int64), np.empty(len(pairs), np.int64)
    weights = np.empty(len(pairs))
    edges = 0
    for pair in range(len(pairs)):
        a, b = pairs[pair] >> 32, pairs[pair] & 0xFFFFFFFF
        rule = min_posts, min_significance, exponent
        weight = edge_weight(together[pair], frequencies[a], frequencies[b], posts, *rule)
        if weight > 0:
            left[edges], right[edges], weights[edges] = a, b, weight
            edges += 1
    return left[:edges], right[:edges], weights[:edges]


@kernel
def edge_weight(
    both: int,
    one: int,
    other: int,
    posts: int,
    min_posts: int,
    min_significance: float,
    exponent: float,
) -> float:
    """The weight between terms that are in `one`, `other` and `both` of the posts, or 0."""
    if both < min_posts:
        return 0.0
    if both == posts:  # the NPMI is 0 / 0, whose limit is 1
        return float(both**exponent)
    if both * posts <= one * other:
        return 0.0
    chance = one * other / posts
    pmi = np.log(both / chance)
    if 2 * (both * pmi - both + chance) < min_significance:
        return 0.0
    return float(pmi / np.log(posts / both) * both**exponent)
