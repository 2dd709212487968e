"""What the summaries do with SciPy's compressed rows more than once."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from topictrace_core.jit import Array


def rows_of(matrix: csr_array) -> Array:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def sums_by(matrix: csr_array, labels: Array, count: int) -> Array:
    """(count, columns): for each label, the sum of its rows."""
    cells = labels.repeat(np.diff(matrix.indptr)), matrix.indices
    sums = coo_array((matrix.data.astype(np.float64), cells), (count, matrix.shape[1]))
    return np.asarray(sums.toarray())


def for_kernel(matrix: csr_array) -> tuple[Array, Array, Array]:
    """Row offsets, columns and values, always in the same types, so that one compilation serves.

    Numba need not check unsigned columns for negative indices.
    """
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
