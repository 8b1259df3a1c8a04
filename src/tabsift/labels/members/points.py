"""The network's inputs, which are stored sparsely where many categories leave them mostly zeros."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.network_kernel import add_products
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import blocks
from tabsift.table import Table

_ENCODED_AT_ONCE = 4_096


class DensePoints(NamedTuple):
    """Scaled rows with a last column of ones, whose weight is an intercept."""

    values: Floats

    @classmethod
    def of(cls, table: Table, matrix: Matrix, scales: Floats) -> "DensePoints":
        return cls(np.hstack([matrix.of(table) * scales, np.ones((table.n_rows, 1), np.float32)]))

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def take(self, rows: Ints) -> "DensePoints":
        return DensePoints(self.values.take(rows, axis=0))

    def times(self, right: Floats) -> Floats:
        return self.values @ right

    def transposed_times(self, right: Floats) -> Floats:
        return self.values.T @ right


class SparsePoints(NamedTuple):
    """The same, as each row's nonzero values and their columns, padded with zeros to one length.

    A batch is quicker to take from these and to multiply than from SciPy's sparse matrices.
    """

    values: Floats
    columns: Ints
    width: int

    @classmethod
    def of(cls, table: Table, matrix: Matrix, scales: Floats) -> "SparsePoints":
        parts = (table.take(rows) for rows in blocks(table.n_rows, _ENCODED_AT_ONCE))
        whole = sparse.vstack([sparse.csr_array(DensePoints.of(p, matrix, scales).values) for p in parts])
        lengths = np.diff(whole.indptr)
        filled = np.arange(lengths.max()) < lengths[:, None]
        values, columns = np.zeros(filled.shape, np.float32), np.zeros(filled.shape, np.uint16)
        values[filled], columns[filled] = whole.data, whole.indices
        return cls(values, columns, whole.shape[1])

    def take(self, rows: Ints) -> "SparsePoints":
        return SparsePoints(self.values.take(rows, axis=0), self.columns.take(rows, axis=0), self.width)

    def times(self, right: Floats) -> Floats:
        sums = np.zeros((len(self.values), right.shape[1]), np.float32)
        add_products(self.values, self.columns, False, right, sums)
        return sums

    def transposed_times(self, right: Floats) -> Floats:
        sums = np.zeros((self.width, right.shape[1]), np.float32)
        add_products(self.values, self.columns, True, right, sums)
        return sums


Points = DensePoints | SparsePoints
