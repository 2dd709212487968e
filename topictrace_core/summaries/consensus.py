"""The consensus matrix of several k-means runs, without its n × n entries."""

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.summaries.matrices import sums_by, with_values

SEED_SAMPLE = 192  # posts among which the final k-means looks for its first centres
MAX_ITERATIONS = 30


class Consensus:
    """C[i, j] is the number of runs that put posts i and j in one cluster.

    A post's pattern is its labels in all the runs. Posts with the same pattern have the same row,
    which is held once. With Z the indicator matrix of posts × all the runs' clusters, C = Z Zᵀ.
    """

    def __init__(self, labels: Array) -> None:
        """`labels` is (runs, posts) uint8."""
        ks = labels.max(axis=1).astype(np.int64) + 1
        codes = np.ravel_multi_index(tuple(labels), tuple(ks))
        _, self.pattern_of, self.sizes = np.unique(codes, return_inverse=True, return_counts=True)
        member = np.empty(len(self.sizes), np.int64)
        member[self.pattern_of] = np.arange(len(codes))
        self.runs = len(labels)
        self.labels = np.ascontiguousarray(labels[:, member])  # (runs, patterns)
        self.clusters = np.ascontiguousarray(self.labels.T + (np.cumsum(ks) - ks))  # columns of Z
        self.width = int(ks.sum())
        offsets = np.arange(len(self.sizes) + 1) * self.runs
        ones = np.ones(self.clusters.size, np.float32)
        self._z = csr_array((ones, self.clusters.ravel(), offsets), (len(self.sizes), self.width))
        self._z_transposed = self._z.T.tocsr()

    def times(self, totals: Array) -> Array:
        """C x, one value a pattern, given the sum of x over the posts of each."""
        return np.asarray(self._z @ (self._z_transposed @ totals.astype(np.float64)))

    def overlaps(self, weights: Array) -> Array:
        """Zᵀ diag(w) Z, given the sum of w over the posts of each pattern."""
        return np.asarray((self._z_transposed @ self._scaled(weights)).toarray())

    def kmeans(self, k: int) -> Array:
        """Each post's cluster under cosine k-means on the rows of C. There may be fewer than k.

        Rows i and j have the dot product zᵢᵀ (ZᵀZ) zⱼ, so a centre is a vector over clusters.
        scikit-learn's k-means would add its import, which doubles a short run (see kmeans.py).
        """
        metric = self.overlaps(self.sizes)
        squares = sum(metric[run[:, None], self.clusters].sum(axis=1) for run in self.clusters.T)
        lengths = np.sqrt(squares)
        weighted = self._scaled(self.sizes / lengths)
        centres = self._first_centres(k, metric, lengths)
        labels = np.full(len(self.sizes), -1)
        for _ in range(MAX_ITERATIONS):
            images = centres @ metric
            images /= np.sqrt((images * centres).sum(axis=1, keepdims=True))
            labels, before = (self._z @ images.T.astype(np.float32)).argmax(axis=1), labels
            if np.array_equal(labels, before):
                break
            centres = sums_by(weighted, labels, len(centres))
            centres = centres[centres.any(axis=1)]
        return np.asarray((np.cumsum(np.bincount(labels) > 0) - 1)[labels][self.pattern_of])

    def _scaled(self, weights: Array) -> csr_array:
        """diag(w) Z"""
        return with_values(self._z, weights.astype(np.float64).repeat(self.runs))

    def _first_centres(self, k: int, metric: Array, lengths: Array) -> Array:
        """Centres from a sample of the posts. Each is the one that adds the most similarity.

        A post's chance to be in the sample is 1 / its row sum. Otherwise large topics would get
        several centres, and small ones none.
        """
        ends = np.cumsum(self.sizes / self.times(self.sizes))
        spots = np.linspace(0, ends[-1], max(SEED_SAMPLE, 4 * k), endpoint=False)
        sample, counts = np.unique(np.searchsorted(ends, spots, side="right"), return_counts=True)
        rows = np.zeros((len(sample), self.width))
        np.put_along_axis(rows, self.clusters[sample], 1 / lengths[sample, None], axis=1)
        gains = (rows @ metric @ rows.T * counts).astype(np.float32)
        chosen = []
        for _ in range(min(k, len(sample))):
            chosen.append(gains.sum(axis=1).argmax())
            gains = np.maximum(gains - gains[chosen[-1]], 0)
        return rows[chosen]
