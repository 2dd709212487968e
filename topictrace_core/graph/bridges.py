"""The modified Markov clustering of Jing et al. 2021, which sets bridging terms aside.

A term whose neighbours are not joined to each other ties separate topics together. Such terms are
taken out, the rest is clustered, and they then join every cluster that they neighbour.
"""

import numpy as np

from topictrace_core.graph.mcl import markov_clusters
from topictrace_core.graph.npmi import Graph
from topictrace_core.jit import Array, kernel

# Up to this many nodes, the size of the paper's graphs, every number of removed nodes is tried.
EVERY_COUNT_UP_TO = 250
GRID_STEPS = 4  # above it, the range is tried in this many even steps


def cluster_terms(graph: Graph, max_removed: float) -> tuple[Array, Array]:
    """Memberships, as (cluster, node) arrays. With nothing removed they are a partition."""
    most = int(max_removed * graph.size + 1e-9)
    if most == 0:
        return markov_clusters(graph), np.arange(graph.size)
    steps = most if graph.size <= EVERY_COUNT_UP_TO else GRID_STEPS
    rank = np.argsort(np.argsort(clustering_coefficients(graph), kind="stable"))

    def attempt(removed: int) -> tuple[float, Array, Array]:
        kept = rank >= removed
        rest = graph.among(kept)
        labels = markov_clusters(rest)
        # Rounded, so that a tie goes to the fewest removed and not to the order of a sum.
        return round(modularity(rest, labels), 12), kept, labels

    attempts = (attempt(most * step // steps) for step in range(steps + 1))
    _, kept, labels = max(attempts, key=lambda attempt: attempt[0])
    return _add_back(graph, kept, labels)


def _add_back(graph: Graph, kept: Array, labels: Array) -> tuple[Array, Array]:
    cluster_of = np.full(graph.size, -1)
    cluster_of[kept] = labels
    node, neighbour = np.r_[graph.left, graph.right], np.r_[graph.right, graph.left]
    joins = ~kept[node] & kept[neighbour]
    # Terms that neighbour no cluster are not lost: they are clustered among themselves.
    stranded = ~kept
    stranded[node[joins]] = False
    cluster_of[stranded] = markov_clusters(graph.among(stranded)) + labels.max() + 1
    placed = np.flatnonzero(cluster_of >= 0)
    clusters = np.r_[cluster_of[placed], cluster_of[neighbour[joins]]]
    return np.divmod(np.unique(clusters * graph.size + np.r_[placed, node[joins]]), graph.size)


def modularity(graph: Graph, labels: Array) -> float:
    total = graph.weights.sum()
    if total == 0:
        return 0.0
    left, right = labels[graph.left], labels[graph.right]
    degrees = np.bincount(np.r_[left, right], np.r_[graph.weights, graph.weights])
    return float(graph.weights[left == right].sum() / total - ((degrees / (2 * total)) ** 2).sum())


def clustering_coefficients(graph: Graph) -> Array:
    """For each node, the share of its pairs of neighbours that are themselves joined."""
    node, neighbour = np.r_[graph.left, graph.right], np.r_[graph.right, graph.left]
    degrees = np.bincount(node, minlength=graph.size)
    closed = _closed_pairs(np.r_[0, np.cumsum(degrees)], neighbour[np.argsort(node)])
    return np.asarray(closed / np.maximum(degrees * (degrees - 1), 1))


@kernel
def _closed_pairs(starts: Array, neighbours: Array) -> Array:
    """For each node, the ordered pairs of its neighbours that have an edge."""
    closed = np.zeros(len(starts) - 1, np.int64)
    beside = np.full(len(starts) - 1, -1, np.int64)
    for node in range(len(closed)):
        for near in neighbours[starts[node] : starts[node + 1]]:
            beside[near] = node
        for near in neighbours[starts[node] : starts[node + 1]]:
            for far in neighbours[starts[near] : starts[near + 1]]:
                closed[node] += beside[far] == node
    return closed
