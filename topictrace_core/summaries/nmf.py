"""Non-negative matrix factorisation, A ≈ W H, in the paper's three ways.

A is terms × posts, W terms × topics and H topics × posts. H is held transposed, which makes the
update of H from W and that of W from H one function.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.summaries.matrices import sums_by
from topictrace_core.summaries.settings import Algorithm

SPARSITY = 0.5  # ACLS's λ, for both factors
TINY = 1e-9
SETTLED = 0.02  # the relative change in W at which to stop
ITERATIONS: dict[Algorithm, int] = {"acls": 30, "als": 30, "multiplicative": 100}


def first_w(posts: csr_array, clusters: Array, k: int) -> Array:
    """The clusters' centres, and where they are too few, single posts spread over the rest."""
    labels, found = clusters.copy(), clusters.max() + 1
    labels[np.linspace(0, posts.shape[0] - 1, k - found).astype(np.int64)] = np.arange(found, k)
    centres = sums_by(posts, labels, k)
    return np.asarray((centres / (np.linalg.norm(centres, axis=1, keepdims=True) + TINY)).T)


def factorise(posts: csr_array, w: Array, algorithm: Algorithm) -> tuple[Array, Array]:
    """W and Hᵀ, from Aᵀ and a first W. The columns of W have length 1, or are zero."""
    update = _UPDATES[algorithm]
    terms = posts.T.tocsr()
    w = np.ascontiguousarray(w, np.float32)
    h = np.ones((posts.shape[0], w.shape[1]), np.float32)  # only multiplicative updates read it
    if algorithm == "multiplicative":
        w += w.mean() / 10  # these updates never move an entry away from zero
    for _ in range(ITERATIONS[algorithm]):
        h = update(posts, w, h)
        w, before = update(terms, h, w), w
        step = w - before
        if np.vdot(step, step) <= SETTLED**2 * np.vdot(w, w):
            break
    lengths = np.linalg.norm(w, axis=0)
    return w / (lengths + TINY), h * lengths


def _least_squares(a: csr_array, fixed: Array, _: Array, penalty: float) -> Array:
    """Solve (FᵀF + λI) Xᵀ = FᵀAᵀ and clip at zero."""
    gram = (fixed.T @ fixed).astype(np.float64)
    # Plain ALS still needs a trace of λ, for when a topic dies or two coincide.
    gram.flat[:: len(gram) + 1] += penalty + 1e-6 * gram.diagonal() + TINY
    solved = a @ fixed @ np.linalg.inv(gram).astype(np.float32)
    return np.asarray(np.maximum(solved, 0, out=solved))


def _multiplicative(a: csr_array, fixed: Array, old: Array) -> Array:
    new = old * (a @ fixed) / (old @ (fixed.T @ fixed) + TINY)
    return np.asarray(np.maximum(new, TINY))  # subnormal numbers are slow


_UPDATES: dict[Algorithm, Callable[[csr_array, Array, Array], Array]] = {
    "acls": partial(_least_squares, penalty=SPARSITY),
    "als": partial(_least_squares, penalty=0.0),
    "multiplicative": _multiplicative,
}
