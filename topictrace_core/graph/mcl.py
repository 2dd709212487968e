"""Markov clustering (van Dongen 2008): flow spreads, strong flow is favoured, clusters remain.

Expansion 2, inflation 2, self-loops 1, pruning 0.001. The matrix is kept by columns, and each new
column is expanded, inflated and pruned in one go, so the unpruned square is never stored.
"""

import numpy as np

from topictrace_core.graph.npmi import Graph
from topictrace_core.jit import Array, kernel

SELF_LOOP = 1.0
PRUNING = 0.001
MAX_ITERATIONS = 100
TOLERANCE = 1e-6


def markov_clusters(graph: Graph) -> Array:
    """A cluster number for each node, numbered in the order of the clusters' first nodes."""
    return partition(graph.size, graph.left, graph.right, graph.weights)


@kernel
def partition(size: int, left: Array, right: Array, weights: Array) -> Array:
    """`markov_clusters` for kernels, which have no Graph."""
    return _read_clusters(*_settle(*_flow_matrix(size, left, right, weights)))


@kernel
def _flow_matrix(size: int, left: Array, right: Array, weights: Array) -> tuple[Array, ...]:
    """The graph with self-loops, as (column starts, rows, flows). Each column sums to 1."""
    starts = np.zeros(size + 1, np.int64)
    totals = np.zeros(size)
    for edge in range(len(left)):
        for node in (left[edge], right[edge]):
            starts[node + 1] += 1
            totals[node] += weights[edge]
    for node in range(size):
        starts[node + 1] += starts[node] + 1
        totals[node] += SELF_LOOP
    rows = np.empty(starts[size], np.uint32)
    flows = np.empty(starts[size], np.float32)
    free = np.empty(size, np.int64)
    for node in range(size):
        rows[starts[node]], flows[starts[node]] = node, SELF_LOOP / totals[node]
        free[node] = starts[node] + 1
    for edge in range(len(left)):
        for column, row in ((left[edge], right[edge]), (right[edge], left[edge])):
            rows[free[column]], flows[free[column]] = row, weights[edge] / totals[column]
            free[column] += 1
    return starts, rows, flows


@kernel
def _settle(starts: Array, rows: Array, flows: Array) -> tuple[Array, ...]:
    """Expand and inflate until the flow no longer changes. The given arrays are used up."""
    size = len(starts) - 1
    column = np.zeros(size, np.float32)
    touched = np.empty(size + 1, np.uint32)
    # Each iteration writes over the matrix of the one before the last.
    new_rows, new_flows = np.empty(len(rows), np.uint32), np.empty(len(rows), np.float32)
    for _ in range(MAX_ITERATIONS):
        new_starts = np.zeros(size + 1, np.int64)
        change = 0.0
        for node in range(size):
            first, target = new_starts[node], rows[starts[node]]
            if first + size > len(new_rows):  # a column may have an entry for every node
                new_rows, new_flows = _with_room(new_rows, new_flows, first, 2 * (first + size))
            # Most columns soon send all to a node that keeps all, and never change again.
            single = starts[node + 1] - starts[node] == 1 == starts[target + 1] - starts[target]
            if single and rows[starts[target]] == target:
                new_rows[first], new_flows[first], new_starts[node + 1] = target, 1, first + 1
                continue
            reached = _expand(starts, rows, flows, node, column, touched)
            kept = _inflate(column, touched[:reached], new_rows[first:], new_flows[first:])
            new_starts[node + 1] = first + kept
            change = max(change, abs(kept - (starts[node + 1] - starts[node])))
            if change <= TOLERANCE:
                for at in range(starts[node], starts[node + 1]):
                    column[rows[at]] = flows[at]
                for at in range(first, first + kept):
                    change = max(change, abs(new_flows[at] - column[new_rows[at]]))
                for at in range(starts[node], starts[node + 1]):
                    column[rows[at]] = 0
        starts = new_starts
        rows, flows, new_rows, new_flows = new_rows, new_flows, rows, flows
        if change <= TOLERANCE:
            break
    return starts, rows, flows


@kernel
def _with_room(rows: Array, flows: Array, used: int, room: int) -> tuple[Array, Array]:
    more_rows, more_flows = np.empty(room, np.uint32), np.empty(room, np.float32)
    for at in range(used):
        more_rows[at], more_flows[at] = rows[at], flows[at]
    return more_rows, more_flows


@kernel
def _expand(
    starts: Array, rows: Array, flows: Array, node: int, column: Array, touched: Array
) -> int:
    """Put one column of the squared matrix in `column`, and list its rows in `touched`."""
    work = 0
    for at in range(starts[node], starts[node + 1]):
        work += starts[rows[at] + 1] - starts[rows[at]]
    # With much to add up, one scan at the end is cheaper than noting each row on the way.
    scan = 2 * work > len(column)
    reached = np.uint64(0)
    for at in range(starts[node], starts[node + 1]):
        share = flows[at]
        first, last = np.uint64(starts[rows[at]]), np.uint64(starts[rows[at] + 1])
        if scan:
            for onward in range(first, last):
                column[rows[onward]] += share * flows[onward]
        else:
            for onward in range(first, last):
                row = rows[onward]
                touched[reached] = row
                reached += np.uint64(column[row] == 0)
                column[row] += share * flows[onward]
    if scan:
        for row in range(np.uint64(len(column))):
            touched[reached] = row
            reached += np.uint64(column[row] != 0)
    return int(reached)


@kernel
def _inflate(column: Array, touched: Array, rows: Array, flows: Array) -> int:
    """Square, normalise and prune `column` into `rows` and `flows`, and clear it."""
    total, largest = 0.0, np.float32(0)
    for row in touched:
        total += column[row] * column[row]
        largest = max(largest, column[row])
    least = min(PRUNING * total, largest * largest)
    kept = 0
    for row in touched:
        flow = column[row] * column[row]
        column[row] = 0
        if flow >= least:
            rows[kept], flows[kept] = row, flow / total
            kept += 1
    return kept


@kernel
def _read_clusters(starts: Array, rows: Array, flows: Array) -> Array:
    """Each node follows its strongest flow, the lowest row among equals, to an attractor."""
    size = len(starts) - 1
    leader = np.empty(size, np.int64)
    for node in range(size):
        strongest = 0.0
        for at in range(starts[node], starts[node + 1]):
            strongest = max(strongest, flows[at])
        leader[node] = size
        for at in range(starts[node], starts[node + 1]):
            if flows[at] >= strongest * (1 - PRUNING):
                leader[node] = min(leader[node], rows[at])
    labels = np.full(size, -1, np.int64)
    visitor = np.full(size, -1, np.int64)
    clusters = 0
    for node in range(size):
        end = node
        while labels[end] < 0 and visitor[end] != node:
            visitor[end] = node
            end = leader[end]
        label = labels[end] if labels[end] >= 0 else clusters
        clusters = max(clusters, label + 1)
        end = node
        while labels[end] < 0:
            labels[end] = label
            end = leader[end]
    return labels
