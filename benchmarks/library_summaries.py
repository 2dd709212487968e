"""The command line, with one of the summaries' own loops replaced by the quickest library call.

python -m benchmarks.library_summaries none|k-means|neighbours|consensus ARGUMENT...
"""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from topictrace.cli import main
from topictrace_core.jit import Array
from topictrace_core.summaries import kmeans as own_kmeans
from topictrace_core.summaries import noise

BLOCK = 256  # rows of an n × n product that are held at once


def blocks(rows: Array | csr_array) -> Iterator[Array | csr_array]:
    return (rows[first : first + BLOCK] for first in range(0, rows.shape[0], BLOCK))


def kmeans(posts: csr_array, ks: Sequence[int], passes: int, itself: float) -> Array:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    rows = normalize(posts)
    models = (KMeans(k, init="random", n_init=1, max_iter=passes, random_state=0) for k in ks)
    return np.array([model.fit_predict(rows) for model in models], np.uint8)


class Neighbours:
    """By SciPy's sparse product, which is ten times as quick as scikit-learn's search."""

    def __init__(self, posts: csr_array, c: int) -> None:
        self.posts, self.words, self.c = posts, posts.T.tocsr(), c
        self.selves = (posts * posts).sum(axis=1)

    def similarities(self, queries: Array) -> Array:
        cosines = (self.posts[queries] @ self.words).toarray()
        cosines[np.arange(len(queries)), queries] = 1
        return np.partition(cosines, -self.c, axis=1)[:, -self.c]

    def reach(self, similarity: float) -> Array:
        near = [(block @ self.words >= similarity).sum(axis=1) for block in blocks(self.posts)]
        return np.concatenate(near) + (self.selves < similarity) >= self.c


def scan_rows(labels: Array, sizes: Array, dropped: int, c: int) -> tuple[Array, Array]:
    """By dense products of the indicator matrix."""
    z = np.hstack([np.eye(run.max() + 1, dtype=np.float32)[run] for run in labels])
    sizes, sums, agreed = sizes.astype(np.float32), [], []
    copies = np.arange(len(sizes)).repeat(np.minimum(sizes, c).astype(int))
    for block in blocks(z):
        rows = block @ z.T
        sums.append(np.where(rows > dropped, rows, 0) @ sizes)
        agreed.append(np.partition(rows[:, copies].astype(np.int16), -c, axis=1)[:, -c])
    return np.concatenate(sums), np.concatenate(agreed)


if __name__ == "__main__":
    match sys.argv.pop(1):
        case "k-means":
            own_kmeans._kmeans = kmeans
        case "neighbours":
            noise.CosineNeighbours = Neighbours
        case "consensus":
            noise._scan_rows = scan_rows
    main()
