"""The paper's four ways to mark posts that lie outside or between the clusters.

No DBSCAN is run. The paper asks it only which posts are core points, and a post is one exactly if
its c-th neighbour is within ε.
"""

from math import log

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array, kernel
from topictrace_core.summaries.consensus import Consensus
from topictrace_core.summaries.kmeans import PAPER_KS, macqueen, usable_ks
from topictrace_core.summaries.neighbours import CosineNeighbours
from topictrace_core.summaries.settings import Remover

DROP_TOLERANCE = 0.1  # of the runs: entries of C up to this share are left out of a row sum
RADII = 9  # values of DBSCAN's ε
PROBES = 400  # posts whose neighbours set the range of ε under cosine distance
FARTHEST = 0.999  # the largest cosine ε: posts with no word in common are never neighbours


def find_noise(posts: csr_array, remover: Remover) -> Array:
    """Whether each post is noise. With too few posts for every run of k-means, none is."""
    if not posts.shape[1]:  # no two have a word in common
        return np.ones(posts.shape[0], np.bool_)
    if remover == "none" or len(usable_ks(posts.shape[0])) < len(PAPER_KS):
        return np.zeros(posts.shape[0], np.bool_)
    return mark_noise(posts, Consensus(macqueen(posts, PAPER_KS)), remover)


def mark_noise(posts: csr_array, consensus: Consensus, remover: Remover) -> Array:
    c = min_points(posts.shape[0])
    votes = []
    if remover in ("vote", "cosine-dbscan"):
        votes.append(_isolated_by_cosine(posts, c))
    if remover in ("vote", "row-sum", "consensus-dbscan"):
        dropped = int(DROP_TOLERANCE * consensus.runs)
        sums, agreed = _scan_rows(consensus.labels, consensus.sizes.astype(np.int32), dropped, c)
        sums, distances = sums[consensus.pattern_of], consensus.runs - agreed[consensus.pattern_of]
        if remover != "consensus-dbscan":
            votes.append(sums < sums.mean())
        if remover != "row-sum":
            votes.append(distances > _middle(radii(distances)))
    return np.asarray(2 * sum(votes, np.zeros(posts.shape[0], np.int64)) > len(votes))


def min_points(posts: int) -> int:
    """DBSCAN's c, which counts the post itself."""
    return max(3, round(log(posts)))


def radii(distances: Array) -> Array:
    """The range of ε, given posts' distances to their c-th neighbours."""
    spread = distances.std() + 1e-9  # so that rounding marks no one when all are equal
    return np.asarray(distances.mean() + spread * np.linspace(0, 2, RADII))


def probes(posts: int) -> Array:
    return np.arange(0, posts, -(-posts // PROBES))


def _middle(radii: Array) -> float:
    """A core point at one ε is one at all larger ones, so the middle ε gives the majority."""
    return float(radii[len(radii) // 2])


def _isolated_by_cosine(posts: csr_array, c: int) -> Array:
    neighbours = CosineNeighbours(posts, c)
    distances = 1 - neighbours.similarities(probes(posts.shape[0]))
    return ~neighbours.reach(1 - min(_middle(radii(distances)), FARTHEST))


@kernel
def _scan_rows(labels: Array, sizes: Array, dropped: int, c: int) -> tuple[Array, Array]:
    """For each pattern's row of C: the sum of the entries above `dropped`, and the c-th largest.

    With NumPy's dense products instead, a whole `summarize` run on 60,000 posts takes twice as long
    (benchmarks/summaries.py, `--only libraries`).
    """
    runs, patterns = labels.shape
    sums = np.empty(patterns, np.int64)
    agreed = np.empty(patterns, np.int64)
    row = np.empty(patterns, np.uint8)
    for pattern in range(patterns):
        row[:] = 0
        for run in range(runs):
            label = labels[run, pattern]
            for other in range(patterns):
                row[other] += labels[run, other] == label
        # The casts keep the loops in narrow integers, many to a vector register.
        total, least = np.int32(0), np.uint8(dropped)
        for other in range(patterns):
            entry = row[other] if row[other] > least else np.uint8(0)
            total = np.int32(total + entry * sizes[other])
        sums[pattern] = total
        level, near = runs, sizes[pattern]
        while near < c and level > 0:
            level -= 1
            least, near = np.uint8(level), np.int32(0)
            for other in range(patterns):
                near = np.int32(near + (row[other] >= least) * sizes[other])
        agreed[pattern] = level
    return sums, agreed
