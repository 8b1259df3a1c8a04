"""Distances from one row to all others, for kernels that need more than the nearest few."""

import numpy as np

from tabsift.neighbors.distance import Metric, squared_term
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import blocks
from tabsift.runtime.jit import kernel

#: Column terms in one kernel call: tens of milliseconds.
BLOCK_TERMS = 1 << 26


def row_blocks(n_rows: int, terms_per_row: int, multiple: int = 1) -> list[slice]:
    """Slices of rows that each take one short kernel call."""
    return blocks(n_rows, multiple * max(1, BLOCK_TERMS // max(1, terms_per_row * multiple)))


def by_column(cells: Floats) -> Floats:
    """The layout in which `measure_from` is vectorised."""
    return np.array(cells.T, order="C")


@kernel
def measure_from(metric: Metric, columns: Floats, row: int, squared: Floats) -> None:
    """Fill `squared` with the squared distance from `row` to each row."""
    for other in range(len(squared)):
        squared[other] = 0.0
    for c in range(len(columns)):
        cell, is_category, span = columns[c, row], metric.is_category[c], metric.spans[c]
        for other in range(len(squared)):
            squared[other] += squared_term(cell, columns[c, other], is_category, span)
