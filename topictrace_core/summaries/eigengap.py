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
POSTS_PER_TOPIC = 20  # but for clusters smaller than this, only if the topics are clear-cut:
CLEAR_CUT = 0.9  # twice the clusters still enclose this share of the similarity
CONFIRMED = 2  # runs that must follow an eigenvector for it to count as a topic
LATE = 0.9  # this share of the candidates is passed over, unless a true gap lies there
SHARP = 0.6  # at a true gap, the number of runs that follow falls to this share or less
IDLE = 0.25  # and more clusters gain little: their tightness grows as at most this power of k


class TopicCount(NamedTuple):
    k: int
    labels: Array  # one a post; there may be fewer than k different ones
    eigenvalues: Array


def find_clusters(posts: csr_array, settings: SummarySettings) -> TopicCount:
    ks, asked = usable_ks(posts.shape[0]), min(settings.topics or 0, posts.shape[0])
    if not ks:
        return TopicCount(asked or 1, np.zeros(posts.shape[0], np.int64), np.empty(0))
    if not asked:
        return _widen_until_covered(posts, ks, settings.laplacian)
    while asked > ks[-1] and _may_double(ks, posts):
        ks = [2 * k for k in ks]
    consensus = Consensus(hartigan(posts, ks))
    eigenvalues = smallest_eigenvalues(consensus, settings.laplacian)
    return TopicCount(asked, consensus.kmeans(asked), eigenvalues)


def _widen_until_covered(posts: csr_array, ks: list[int], form: Laplacian) -> TopicCount:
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
    return TopicCount(k, consensus.kmeans(k) if labels is None else labels, eigenvalues)


def _may_double(ks: list[int], posts: csr_array) -> bool:
    return 2 * ks[-1] <= min(LARGEST_K, posts.shape[0] // POSTS_PER_CLUSTER)


def _find_gap(
    posts: csr_array, consensus: Consensus, finest: Cohesion, form: Laplacian
) -> tuple[Array, int, Array | None]:
    """The eigenvalues and the number of topics; and if that is at a true gap, the clusters."""
    eigenvalues = smallest_eigenvalues(consensus, "normalised")
    following = (1 - eigenvalues) * consensus.runs  # about how many runs follow each eigenvector
    if form != "normalised":
        eigenvalues = smallest_eigenvalues(consensus, form)
    confirmed = int((following > min(CONFIRMED, consensus.runs / 2)).sum())
    most = min(confirmed, finest.distinct, len(eigenvalues) - 1)

    late = _widest_gap(eigenvalues, ceil(LATE * most), most)
    for k in dict.fromkeys((late, _widest_gap(eigenvalues, min(2, most), most))):
        if following[k] <= SHARP * following[k - 1]:
            labels = consensus.kmeans(k)
            if finest.tightness <= (len(finest) / k) ** IDLE * Cohesion(posts, labels).tightness:
                return eigenvalues, k, labels
    return eigenvalues, late, None


def _widest_gap(eigenvalues: Array, least: int, most: int) -> int:
    """Gaps narrow as 1/k even where there is nothing to find, so each is weighed by its k."""
    ks = np.arange(least, most + 1)
    return int(ks[np.argmax(ks * np.diff(eigenvalues)[ks - 1])])
