"""A matrix of compressed rows, for the many small ones that describe a window's topics.

One call to SciPy's takes some 50 µs whatever the size, and it has no "largest of each row".
"""

from itertools import pairwise
from typing import NamedTuple, TypeVar, cast

import numpy as np

from topictrace_core.jit import Array, kernel

Item = TypeVar("Item")
NONE = cast(int, np.int64(-1))  # in place of a row's label, or of a column


class Sparse(NamedTuple):
    """Row `i` has `values[offsets[i]:offsets[i + 1]]`, in the same slice of `columns`."""

    offsets: Array  # int64
    columns: Array  # uint32, which Numba need not check for negative indices
    values: Array  # float32
    width: int

    @staticmethod
    def of(sizes: Array, columns: Array, values: Array, width: int) -> "Sparse":
        return Sparse(
            offsets_of(sizes), columns.astype(np.uint32), values.astype(np.float32), width
        )

    @staticmethod
    def of_labels(labels: Array, values: Array, width: int) -> "Sparse":
        """One value a row, in the column that its label names. A row labelled NONE is empty."""
        named = labels != NONE
        return Sparse.of(named, labels[named], values[named], width)

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def rows(self) -> Array:
        """The row of each value."""
        return np.arange(self.height).repeat(self.sizes)

    def cut(self, items: list[Item]) -> list[list[Item]]:
        """Items, one for each value, in a list for each row."""
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def with_values(self, values: Array) -> "Sparse":
        return Sparse(self.offsets, self.columns, values.astype(np.float32), self.width)

    def take(self, rows: Array) -> "Sparse":
        """The given rows, in that order."""
        offsets, entries = ranges(self.offsets, rows)
        return Sparse(offsets, self.columns[entries], self.values[entries], self.width)

    def only(self, entries: Array) -> "Sparse":
        """The values at which the mask is true."""
        kept = entries.nonzero()[0]
        offsets = kept.searchsorted(self.offsets)
        return Sparse(offsets, self.columns[kept], self.values[kept], self.width)

    def transposed(self) -> "Sparse":
        """The transpose, with the columns of each row in order."""
        return Sparse(*_transpose(*self), self.height)

    def summed(self, labels: Array, count: int) -> "Sparse":
        """A row for each of `count` labels: the sum of the rows that have that label."""
        return Sparse(*_sum_rows(*self, labels, count), self.width)

    def largest(self, limits: Array) -> "Sparse":
        """Each row's largest positive values, up to its limit, largest first."""
        return Sparse(*_largest(*self[:3], limits), self.width)

    def best_of_product(self, other: "Sparse") -> Array:
        """The largest column of each row of a product with no negatives, or NONE if it is empty."""
        return _best(*self[:3], other[:3], other.width)

    def dot_rows(self, other: "Sparse", partners: Array) -> Array:
        """Each row's product with its partner, a row of the other matrix, or 0 for NONE."""
        return _dot_rows(*self, other[:3], partners)


def count_by_label(labels: Array, count: int, weights: Array | None = None) -> Array:
    """For each of `count` labels, how often it occurs, or its total weight. NONE is left out."""
    return np.bincount(labels - NONE, weights, count + 1)[1:]


def offsets_of(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def ranges(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """The offsets of the given rows when laid end to end, and where their entries come from."""
    starts = offsets[rows]
    sizes = offsets[rows + 1] - starts
    laid = offsets_of(sizes)
    return laid, (starts - laid[:-1]).repeat(sizes) + np.arange(laid[-1])


@kernel
def _transpose(
    offsets: Array, columns: Array, values: Array, width: int
) -> tuple[Array, Array, Array]:
    free = np.zeros(width + 2, np.int64)
    for column in columns:
        free[column + 2] += 1
    for column in range(width):
        free[column + 2] += free[column + 1]
    rows, moved = np.empty_like(columns), np.empty_like(values)
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            place = free[columns[entry] + 1]
            free[columns[entry] + 1] = place + 1
            rows[place], moved[place] = row, values[entry]
    return free[:-1], rows, moved


@kernel
def _sum_rows(
    offsets: Array, columns: Array, values: Array, width: int, labels: Array, count: int
) -> tuple[Array, Array, Array]:
    first, next_row = np.full(count, NONE), np.empty(len(labels), np.int64)
    for row in range(len(labels) - 1, -1, -1):
        if labels[row] != NONE:
            next_row[row], first[labels[row]] = first[labels[row]], row
    starts, place_of = np.zeros(count + 1, np.int64), np.full(width, NONE)
    new_columns, sums = np.empty_like(columns), np.empty_like(values)
    size = 0
    for label in range(count):
        row, start = first[label], size
        while row != NONE:
            for entry in range(offsets[row], offsets[row + 1]):
                column = columns[entry]
                if place_of[column] < start:
                    place_of[column], new_columns[size], sums[size] = size, column, values[entry]
                    size += 1
                else:
                    sums[place_of[column]] += values[entry]
            row = next_row[row]
        starts[label + 1] = size
    return starts, new_columns[:size], sums[:size]


@kernel
def _largest(
    offsets: Array, columns: Array, values: Array, limits: Array
) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(offsets), np.int64)
    new_columns, kept = np.empty_like(columns), np.empty_like(values)
    size = 0
    for row in range(len(limits)):
        start = size
        for entry in range(offsets[row], offsets[row + 1]):
            value = values[entry]
            if value > 0 and (size < start + limits[row] or value > kept[size - 1]):
                size = min(size + 1, start + limits[row])
                place = size - 1  # by insertion: limits are small, and most values miss them
                while place > start and kept[place - 1] < value:
                    new_columns[place], kept[place] = new_columns[place - 1], kept[place - 1]
                    place -= 1
                new_columns[place], kept[place] = columns[entry], value
        starts[row + 1] = size
    return starts, new_columns[:size], kept[:size]


@kernel
def _best(
    offsets: Array, columns: Array, values: Array, other: tuple[Array, Array, Array], width: int
) -> Array:
    starts, targets, factors = other
    sums, best = np.zeros(width, np.float32), np.full(len(offsets) - 1, NONE)
    for row in range(len(best)):
        highest = 0.0
        for entry in range(offsets[row], offsets[row + 1]):
            for at in range(starts[columns[entry]], starts[columns[entry] + 1]):
                sums[targets[at]] += values[entry] * factors[at]
                if sums[targets[at]] > highest:
                    best[row], highest = targets[at], sums[targets[at]]
        for column in columns[offsets[row] : offsets[row + 1]]:
            for target in targets[starts[column] : starts[column + 1]]:
                sums[target] = 0
    return best


@kernel
def _dot_rows(
    offsets: Array,
    columns: Array,
    values: Array,
    width: int,
    other: tuple[Array, Array, Array],
    partners: Array,
) -> Array:
    starts, targets, factors = other
    products, dense, loaded = np.zeros(len(partners)), np.zeros(width, np.float32), NONE
    for row in range(len(partners)):
        partner = partners[row]
        if partner != loaded:  # rows mostly come sorted by partner
            for at in range(starts[max(loaded, 0)], starts[loaded + 1]):
                dense[targets[at]] = 0
            for at in range(starts[max(partner, 0)], starts[partner + 1]):
                dense[targets[at]] = factors[at]
            loaded = partner
        for entry in range(offsets[row], offsets[row + 1]):
            products[row] += values[entry] * dense[columns[entry]]
    return products
