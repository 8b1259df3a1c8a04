"""Distances from one row to all others, for kernels that need more than the nearest few."""

from typing import NamedTuple, TypeAlias

import numpy as np

from tabsift.neighbors.distance import Metric, squared_term
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import blocks
from tabsift.runtime.jit import kernel
from tabsift.table import Table
from tabsift.table.spacing import spaced

#: Column terms in one kernel call: tens of milliseconds.
BLOCK_TERMS = 1 << 26
#: Methods that measure every pair of rows take minutes at this size.
MOST_ROWS = 30_000
#: The most distances held at once: 128 MB.
MOST_REMEMBERED = 1 << 24
#: The rank of an infinite distance.
UNREACHED = int(np.float64(np.inf).view(np.int64))

#: Kernels pass constants as ``np.int64``, since Numba compiles a callee again for each plain literal.
Whole: TypeAlias = int | np.int64


def row_blocks(n_rows: int, terms_per_row: int, multiple: int = 1) -> list[slice]:
    """Slices of rows that each take one short kernel call."""
    return blocks(n_rows, multiple * max(1, BLOCK_TERMS // max(1, terms_per_row * multiple)))


def by_column(cells: Floats) -> Floats:
    """The layout in which `measure_from` is vectorised."""
    return np.array(cells.T, order="C")


@kernel
def measure_from(metric: Metric, columns: Floats, row: Whole, squared: Floats) -> None:
    """Fill `squared` with the squared distance from `row` to each row."""
    for other in range(len(squared)):
        squared[other] = 0.0
    for c in range(len(columns)):
        cell, is_category, span = columns[c, row], metric.is_category[c], metric.spans[c]
        for other in range(len(squared)):
            squared[other] += squared_term(cell, columns[c, other], is_category, span)


class Distances(NamedTuple):
    """Distances for methods that read each many times. Those from the first rows are remembered.

    They are read as ranks: the bits of a non-negative float, which sort as it does. Unlike a minimum
    of floats, a minimum of integers is vectorised.
    """

    metric: Metric
    columns: Floats
    remembered: Floats

    @classmethod
    def of(cls, table: Table) -> "Distances":
        table = spaced(table)
        n_remembered = min(table.n_rows, MOST_REMEMBERED // table.n_rows)
        distances = cls(
            Metric.of(table.schema), by_column(table.cells), np.empty((n_remembered, table.n_rows))
        )
        for part in row_blocks(n_remembered, table.cells.size):
            _remember(distances, part.start, part.stop)
        return distances

    @property
    def terms_per_row(self) -> int:
        """The most work that `ranks_from` does."""
        n_columns, n_rows = self.columns.shape
        return n_rows * (1 if len(self.remembered) == n_rows else n_columns)


@kernel
def _remember(distances: Distances, start: int, stop: int) -> None:
    for row in range(start, stop):
        measure_from(distances.metric, distances.columns, row, distances.remembered[row])


@kernel
def ranks_from(distances: Distances, row: Whole, scratch: Floats) -> Ints:
    """The rank of the distance from `row` to each row, to be read before `scratch` is used again."""
    if row < len(distances.remembered):
        return distances.remembered[row].view(np.int64)
    measure_from(distances.metric, distances.columns, row, scratch)
    return scratch.view(np.int64)
