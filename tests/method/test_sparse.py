"""The sparse matrix against dense NumPy."""

import numpy as np
import pytest

from topictrace_core.sparse import NONE, Sparse

pytestmark = pytest.mark.parametrize("seed", range(20))


def matrix(rng, height, width):
    full = rng.integers(1, 1000, (height, width)) * (rng.random((height, width)) < 0.3)
    return full, Sparse.of((full > 0).sum(axis=1), full.nonzero()[1], full[full > 0], width)


def dense(sparse):
    full = np.zeros((sparse.height, sparse.width))
    np.add.at(full, (sparse.rows, sparse.columns), sparse.values)
    return full


def test_rearranging(seed):
    rng = np.random.default_rng(seed)
    full, sparse = matrix(rng, seed, 9)
    rows, groups = rng.permutation(seed)[: seed // 2], rng.integers(NONE, 4, seed)
    assert (dense(sparse.transposed()) == full.T).all()
    assert (dense(sparse.take(rows)) == full[rows]).all()
    assert (dense(sparse.only(sparse.values > 500)) == full * (full > 500)).all()
    assert (dense(sparse.summed(groups, 4)) == (groups == np.arange(4)[:, None]) @ full).all()


def test_largest(seed):
    rng = np.random.default_rng(seed)
    full, sparse = matrix(rng, 8, 30)
    limits = rng.integers(1, 12, 8)
    top = sparse.largest(limits)
    expected = [sorted(row[row > 0])[::-1][:n] for row, n in zip(full, limits, strict=True)]
    assert top.cut(top.values.tolist()) == expected
    assert (full[top.rows, top.columns] == top.values).all()


def test_products(seed):
    rng = np.random.default_rng(seed)
    (a, left), (b, right) = matrix(rng, 40, 12), matrix(rng, 12, 1 + seed)
    product, best = a @ b, left.best_of_product(right)
    assert (best == np.where(product.any(axis=1), product.argmax(axis=1), NONE)).all()
    (c, other), partners = matrix(rng, 5, 12), rng.integers(NONE, 5, 40)
    expected = (a * c[partners]).sum(axis=1) * (partners != NONE)
    assert left.dot_rows(other, partners) == pytest.approx(expected)
