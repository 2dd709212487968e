"""The smallest eigenvalues of the consensus matrix's Laplacian, in both forms."""

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.summaries.consensus import Consensus
from topictrace_core.summaries.settings import Laplacian

EIGENVALUES = 50
DENSE_PATTERNS = 400  # up to here a full decomposition is quicker than Lanczos iteration


def smallest_eigenvalues(consensus: Consensus, form: Laplacian) -> Array:
    """Those of the whole n × n Laplacian, ascending."""
    degrees = consensus.times(consensus.sizes)
    values = _normalised(consensus, degrees) if form == "normalised" else _plain(consensus, degrees)
    return np.sort(values.clip(0))[: min(EIGENVALUES, len(consensus.pattern_of))]


def _normalised(consensus: Consensus, degrees: Array) -> Array:
    """I − B Bᵀ with B = D^-½ Z. Apart from zeros, B Bᵀ has the eigenvalues of the small Bᵀ B."""
    small = consensus.overlaps(consensus.sizes / degrees)
    return np.concatenate([1 - np.linalg.eigvalsh(small), np.ones(EIGENVALUES)])


def _plain(consensus: Consensus, degrees: Array) -> Array:
    """D − C. An eigenvector is constant within each pattern, or sums to zero within one.

    The second kind has that pattern's degree as its eigenvalue. The first kind comes from a matrix
    with one row a pattern.
    """
    within = np.repeat(degrees, np.minimum(consensus.sizes - 1, EIGENVALUES))
    roots, patterns = np.sqrt(consensus.sizes), len(degrees)

    def apply(vector: Array) -> Array:
        return np.asarray(degrees * vector - roots * consensus.times(roots * vector))

    if patterns <= DENSE_PATTERNS:
        between = np.linalg.eigvalsh(np.array([apply(unit) for unit in np.eye(patterns)]))
    else:
        from scipy.sparse.linalg import LinearOperator, eigsh

        # Shifted, since ARPACK's test of convergence is relative and the smallest value is 0.
        shift = degrees.mean()
        operator = LinearOperator((patterns, patterns), lambda x: apply(x) + shift * x, dtype=float)
        start = np.random.default_rng(0).standard_normal(patterns)
        between = eigsh(operator, EIGENVALUES, which="SA", v0=start, tol=1e-10)[0] - shift
    return np.concatenate([between, within])
