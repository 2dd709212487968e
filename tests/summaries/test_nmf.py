import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.preprocessing import normalize

from benchmarks import dense_summaries as dense
from tests.summaries.planted import planted, tfidf_of
from topictrace_core.summaries import SummarySettings, nmf
from topictrace_core.summaries.analysis import analyse

ALGORITHMS = ["acls", "als", "multiplicative"]


@pytest.fixture(scope="module")
def posts():
    return tfidf_of(planted(6, 80, chatter=100))


@pytest.fixture
def five_iterations(monkeypatch):
    monkeypatch.setattr(nmf, "SETTLED", 0)
    monkeypatch.setattr(nmf, "ITERATIONS", dict.fromkeys(ALGORITHMS, 5))


@pytest.mark.parametrize(("algorithm", "penalty"), [("acls", nmf.SPARSITY), ("als", 0)])
def test_least_squares_follow_the_papers_formula(posts, five_iterations, algorithm, penalty):
    first = np.random.default_rng(0).random((posts.shape[1], 6))
    w, h = nmf.factorise(posts, first, algorithm)
    expected_w, expected_h = dense.acls(posts.astype(float).T, first, penalty, 5)
    assert w == pytest.approx(normalize(expected_w, axis=0), abs=1e-3)
    assert w @ h.T == pytest.approx(expected_w @ expected_h, abs=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_multiplicative_updates_are_scikit_learns(posts, five_iterations):
    first = np.random.default_rng(0).random((posts.shape[1], 6))
    w, h = nmf.factorise(posts, first, "multiplicative")
    model = NMF(6, init="custom", solver="mu", max_iter=5, tol=0)
    lifted = np.ascontiguousarray((first + first.mean() / 10).T)
    theirs = model.fit_transform(posts.astype(float), W=np.ones(h.shape), H=lifted)
    assert h @ w.T == pytest.approx(theirs @ model.components_, abs=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_fit_is_as_good_as_scikit_learns(posts, algorithm):
    a = posts.astype(float).toarray()
    *_, w, h = analyse(posts, SummarySettings(topics=6, nmf=algorithm))
    assert min(w.min(), h.min()) >= 0
    theirs = NMF(6, random_state=0).fit(a).reconstruction_err_
    explained, best = (np.sum(a**2) - error**2 for error in (np.linalg.norm(a - h @ w.T), theirs))
    assert explained > 0.97 * best


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_factors_are_recovered(algorithm):
    rng = np.random.default_rng(0)
    true_w = normalize(rng.random((200, 5)) * (rng.random((200, 5)) < 0.15), axis=0)
    true_h = np.eye(5)[np.arange(300) % 5] + 0.5 * np.eye(5)[rng.integers(5, size=300)]
    posts = csr_array(normalize(true_h @ true_w.T), dtype=np.float32)
    w = analyse(posts, SummarySettings(topics=5, nmf=algorithm)).w
    assert (true_w.T @ w).max(axis=1).min() > 0.97


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_topics_that_coincide_or_are_empty_do_no_harm(posts, algorithm):
    first = np.zeros((posts.shape[1], 3))
    first[:, :2] = 1
    w, h = nmf.factorise(posts, first, algorithm)
    assert np.isfinite(w).all()
    assert np.isfinite(h).all()
    assert (h @ w.T).any()
