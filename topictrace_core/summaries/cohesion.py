"""How alike the posts of a clustering are, inside its clusters and between them."""

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.summaries.matrices import rows_of, sums_by

# Two clusters are one topic if the mean cosine between them is this share of that inside them.
ALIKE = 0.45


class Cohesion:
    def __init__(self, posts: csr_array, labels: Array) -> None:
        labels = labels.astype(np.int64)
        self._sizes = np.bincount(labels)
        sums = sums_by(posts, labels, len(self._sizes))
        selves = np.bincount(labels[rows_of(posts)], posts.data**2, len(self._sizes))
        # For each two clusters, the cosines of all pairs of different posts, added up.
        self._cosines = sums @ sums.T - np.diag(selves)

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def enclosed(self) -> float:
        """The sum of the cosines inside clusters. It falls when a topic is cut."""
        return float(self._cosines.trace())

    @property
    def tightness(self) -> float:
        """Each post's mean cosine to its cluster, added up. It falls when topics are lumped."""
        return float((self._cosines.diagonal() / np.maximum(self._sizes - 1, 1)).sum())

    @property
    def distinct(self) -> int:
        """The number of clusters, less those that are one topic with some tighter cluster."""
        pairs = np.outer(self._sizes, self._sizes) - np.diag(self._sizes)
        means = self._cosines / np.maximum(pairs, 1) + 1e-6  # above what rounding leaves
        order = np.argsort(-means.diagonal(), kind="stable")
        means = means[np.ix_(order, order)]
        inside = np.sqrt(means.diagonal())
        parts = np.triu(means >= ALIKE * np.outer(inside, inside), 1).any(axis=0)
        return int((~parts).sum())
