"""How many topics there are, and the consensus clusters for that number."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.summaries.cohesion import Cohesion
from topictrace_core.summaries.consensus import Consensus
from topictrace_core.summaries.kmeans import POSTS_PER_CLUSTER, hartigan, usable_ks
from topictrace_core.summaries.settings import Laplacian, SummarySettings
from topictrace_core.summaries.spectrum import smallest_eigenvalues

LARGEST_K = 48  # the paper's range of k may double twice
# It does not double to clusters of under POSTS_PER_TOPIC, unless the topics are clear-cut: twice
# as many clusters still hold CLEAR_CUT of the similarity that lay inside clusters.
POSTS_PER_TOPIC = 20
CLEAR_CUT = 0.9
CONFIRMED = 2  # an eigenvector counts as a topic if more runs of k-means than this agree with it
# A gap is true if the runs that agree fall to SHARP of their number there, and if more clusters
# gain little: their tightness grows as at most k ** IDLE.
SHARP = 0.6
IDLE = 0.25
LATE = 0.9  # without a true gap, k is at least this share of the largest candidate


class Clustering(NamedTuple):
    k: int
    labels: Array  # one a post; there may be fewer than k different ones
    eigenvalues: Array


def find_clusters(posts: csr_array, settings: SummarySettings) -> Clustering:
    ks, asked = usable_ks(posts.shape[0]), min(settings.topics or 0, posts.shape[0])
    if not ks:
        return Clustering(asked or 1, np.zeros(posts.shape[0], np.int64), np.empty(0))
    if not asked:
        return _widen_until_covered(posts, ks, settings.laplacian)
    while asked > ks[-1] and _may_double(ks, posts):
        ks = [2 * k for k in ks]
    consensus = Consensus(hartigan(posts, ks))
    eigenvalues = smallest_eigenvalues(consensus, settings.laplacian)
    return Clustering(asked, consensus.kmeans(asked), eigenvalues)


def _widen_until_covered(posts: csr_array, ks: list[int], form: Laplacian) -> Clustering:
    """The range of k doubles until there is a true gap in its lower half."""
    runs: dict[int, Array] = {}
    while True:
        new = [k for k in ks if k not in runs]
        runs.update(zip(new, hartigan(posts, new), strict=True))
        consensus = Consensus(np.array([runs[k] for k in ks]))
        finest = Cohesion(posts, runs[ks[-1]])
        eigenvalues, k, labels = _find_gap(posts, consensus, finest, form)
        if (labels is not None and 2 * k <= ks[-1]) or not _may_double(ks, posts):
            break
        if 2 * ks[-1] * POSTS_PER_TOPIC > posts.shape[0]:
            coarser = Cohesion(posts, runs[ks[len(ks) // 2 - 1]])
            if finest.enclosed < CLEAR_CUT * coarser.enclosed:
                break
        ks = [2 * k for k in ks]
    return Clustering(k, consensus.kmeans(k) if labels is None else labels, eigenvalues)


def _may_double(ks: list[int], posts: csr_array) -> bool:
    return 2 * ks[-1] <= min(LARGEST_K, posts.shape[0] // POSTS_PER_CLUSTER)


def _find_gap(
    posts: csr_array, consensus: Consensus, finest: Cohesion, form: Laplacian
) -> tuple[Array, int, Array | None]:
    """The eigenvalues and the number of topics; and if that is at a true gap, the clusters."""
    eigenvalues = smallest_eigenvalues(consensus, "normalised")
    agreeing = (1 - eigenvalues) * consensus.runs  # about how many runs agree with each eigenvector
    if form != "normalised":
        eigenvalues = smallest_eigenvalues(consensus, form)
    confirmed = int((agreeing > min(CONFIRMED, consensus.runs / 2)).sum())
    most = min(confirmed, finest.distinct, len(eigenvalues) - 1)

    late = _widest_gap(eigenvalues, ceil(LATE * most), most)
    for k in dict.fromkeys((late, _widest_gap(eigenvalues, min(2, most), most))):
        if agreeing[k] <= SHARP * agreeing[k - 1]:
            labels = consensus.kmeans(k)
            if finest.tightness <= (len(finest) / k) ** IDLE * Cohesion(posts, labels).tightness:
                return eigenvalues, k, labels
    return eigenvalues, late, None


def _widest_gap(eigenvalues: Array, least: int, most: int) -> int:
    """Gaps narrow as 1/k even where there is nothing to find, so each is weighed by its k."""
    ks = np.arange(least, most + 1)
    return int(ks[np.argmax(ks * np.diff(eigenvalues)[ks - 1])])
