"""The summaries' method taken literally, on n × n matrices: the tests' oracle, and a baseline."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from topictrace_core.jit import Array
from topictrace_core.summaries import noise
from topictrace_core.summaries.kmeans import PAPER_KS


def unit_rows(tfidf: csr_array) -> csr_array:
    """With a column for each post that stands for the words that no other post has."""
    shared = tfidf.astype(float)
    missing = np.sqrt(np.maximum(1 - (shared * shared).sum(axis=1), 0))
    return csr_array(hstack([shared, diags_array(missing)]))


def consensus_matrix(runs: Iterable[Array]) -> Array:
    return np.asarray(sum((run[:, None] == run).astype(float) for run in runs))


def row_sum_noise(consensus: Array) -> Array:
    runs = consensus[0, 0]
    sums = np.where(consensus > 0.1 * runs, consensus, 0).sum(axis=1)
    return np.asarray(sums < sums.mean())


def dbscan_noise(distances: Array, probes: Array, farthest: float = np.inf) -> Array:
    """The posts that are border or noise points in more than half of the runs."""
    c = noise.min_points(len(distances))
    radii = noise.radii(np.sort(distances[probes], axis=1)[:, c - 1])
    dense = np.zeros(len(distances))
    for radius in np.clip(radii, 1e-12, farthest):
        found = DBSCAN(eps=radius, min_samples=c, metric="precomputed").fit(distances)
        dense[found.core_sample_indices_] += 1
    return np.asarray(len(radii) - dense > len(radii) / 2)


def noise_marks(tfidf: csr_array, consensus: Array) -> dict[str, Array]:
    posts = len(consensus)
    marks = {
        "row-sum": row_sum_noise(consensus),
        "cosine-dbscan": dbscan_noise(cosine_distances(tfidf), noise.probes(posts), noise.FARTHEST),
        "consensus-dbscan": dbscan_noise(consensus[0, 0] - consensus, np.arange(posts)),
    }
    return {**marks, "vote": np.sum(list(marks.values()), axis=0) >= 2}


def laplacian_eigenvalues(consensus: Array, form: str) -> Array:
    degrees = consensus.sum(axis=1)
    laplacian = np.diag(degrees) - consensus
    if form == "normalised":
        laplacian /= np.sqrt(np.outer(degrees, degrees))
    return np.linalg.eigvalsh(laplacian)[:50]


def acls(a: csr_array, w: Array, penalty: float, iterations: int) -> tuple[Array, Array]:
    """A is terms × posts."""
    ridge = penalty * np.eye(w.shape[1])
    for _ in range(iterations):
        h = np.linalg.solve(w.T @ w + ridge, w.T @ a).clip(0)
        w = np.linalg.solve(h @ h.T + ridge, h @ a.T).clip(0).T
    return w, h


def analyse(tfidf: csr_array, k: int) -> tuple[Array, Array, Array]:
    """Every step, with the paper's range of k only: eigenvalues, clusters and W."""

    def consensus_of(rows: csr_array) -> Array:
        return consensus_matrix(KMeans(k, random_state=0).fit_predict(rows) for k in PAPER_KS)

    kept = tfidf[~noise_marks(tfidf, consensus_of(tfidf))["vote"]]
    consensus = consensus_of(kept)
    eigenvalues = laplacian_eigenvalues(consensus, "normalised")
    clusters = KMeans(k, random_state=0).fit_predict(normalize(consensus))
    w, _ = acls(kept.T, np.random.default_rng(0).random((kept.shape[1], k)), 0.5, 20)
    return eigenvalues, clusters, w
