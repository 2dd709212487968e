"""Deduplicated, low-rank and indexed computations give what n × n matrices give."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from benchmarks import dense_summaries as dense
from tests.summaries.planted import planted, tfidf_of
from topictrace_core.summaries.consensus import Consensus
from topictrace_core.summaries.kmeans import PAPER_KS, hartigan, macqueen
from topictrace_core.summaries.neighbours import CosineNeighbours
from topictrace_core.summaries.noise import mark_noise
from topictrace_core.summaries.spectrum import smallest_eigenvalues

CORPORA = {
    "clean": (planted(3, 40, seed=1), "plain", macqueen),
    "chatty": (planted(6, 60, chatter=500, seed=2), "salient", macqueen),
    "settled": (planted(6, 60, chatter=500, seed=2), "plain", hartigan),
    "one subject": (
        [f"{text} world cup" for text in planted(15, 25, chatter=100, seed=3)],
        "salient",
        hartigan,
    ),
}


class Case:
    def __init__(self, texts, weighting, kmeans):
        self.posts = tfidf_of(texts, weighting)
        labels = kmeans(self.posts, PAPER_KS)
        self.consensus = Consensus(labels)
        self.tfidf, self.matrix = dense.unit_rows(self.posts), dense.consensus_matrix(labels)
        self.marks = dense.noise_marks(self.tfidf, self.matrix)


@pytest.fixture(scope="module", params=CORPORA)
def case(request):
    return Case(*CORPORA[request.param])


def test_patterns_are_the_distinct_rows(case):
    assert len(case.consensus.sizes) == len(np.unique(case.matrix, axis=0)) < len(case.matrix)


@pytest.mark.parametrize("remover", ["row-sum", "cosine-dbscan", "consensus-dbscan", "vote"])
def test_noise_marks(case, remover):
    marks = mark_noise(case.posts, case.consensus, remover)
    assert marks.tolist() == case.marks[remover].tolist()
    assert 0 < marks.sum() < len(marks)


@pytest.mark.parametrize("form", ["normalised", "plain"])
def test_eigenvalues(case, form):
    expected = dense.laplacian_eigenvalues(case.matrix, form)
    assert smallest_eigenvalues(case.consensus, form) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", ["normalised", "plain"])
def test_repeated_eigenvalues_of_many_patterns(form):
    # Two equal halves that never share a cluster: every eigenvalue comes twice.
    half = np.random.default_rng(0).integers(4, size=(11, 300), dtype=np.uint8)
    labels = np.hstack([half, half + 4])
    expected = dense.laplacian_eigenvalues(dense.consensus_matrix(labels), form)
    assert smallest_eigenvalues(Consensus(labels), form) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("c", [2, 5, 30])
def test_neighbours(case, c):
    expected = np.sort(cosine_similarity(case.tfidf), axis=1)[:, -c]
    neighbours = CosineNeighbours(case.posts, c)
    assert neighbours.similarities(np.arange(len(expected))) == pytest.approx(expected, abs=1e-6)
    for similarity in (0.01, 0.1, 0.25, 0.4, 0.6):
        assert neighbours.reach(similarity).tolist() == (expected >= similarity).tolist()


@pytest.mark.parametrize("k", [1, 3, 9])
def test_final_clusters_are_a_fixed_point_of_k_means_on_the_rows(case, k):
    labels, rows = case.consensus.kmeans(k), normalize(case.matrix)
    assert set(labels) == set(range(k))
    centres = np.array([rows[labels == label].sum(axis=0) for label in range(k)])
    similarities = cosine_similarity(rows, centres)
    assert similarities[np.arange(len(rows)), labels] == pytest.approx(similarities.max(axis=1))
