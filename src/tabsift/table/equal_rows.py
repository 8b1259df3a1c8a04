"""Rows that agree in every cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.util import hash_array

from tabsift.runtime.arrays import Floats, Ints, Values

_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class EqualRows:
    """The search among these cells, made when it is first needed."""

    cells: Floats

    @cached_property
    def first(self) -> Ints | None:
        """For each row, the first that has the same cells; or ``None`` if all rows differ."""
        rows = _possibly_equal(self.cells)
        keys = np.zeros(len(rows), np.uint64)
        for column in self.cells.T if len(rows) else ():
            keys = hash_array(keys ^ cell_hashes(column[rows]), categorize=False)
        _, earliest, which = np.unique(keys, return_index=True, return_inverse=True)
        if len(earliest) == len(rows):
            return None
        first = np.arange(len(self.cells))
        first[rows] = rows[earliest[which]]
        return first


def cell_hashes(cells: Floats) -> Values:
    # Equal cells need equal bits: one NaN, and no negative zero.
    return hash_array(np.nan_to_num(cells + 0.0, nan=np.inf), categorize=False)


def _possibly_equal(cells: Floats) -> Ints:
    """Rows that share a weighted sum of their cells, which rules most rows out far sooner than hashing."""
    weights = np.random.default_rng(0).random(cells.shape[1]) / cells.shape[1]
    blocks = np.array_split(cells, cells.size // _CELLS_AT_ONCE + 1)
    sums = np.concatenate([np.nansum(block * weights, axis=1) for block in blocks])
    ordered = np.sort(sums)
    return np.flatnonzero(pd.Index(sums).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
