"""Identical rows with different labels."""

import numpy as np
import pandas as pd
from pandas.util import hash_array

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.table import Table

_CELLS_AT_ONCE = 1 << 16


def find_conflicts(table: Table) -> list[Ints]:
    """Groups of rows that agree on every feature but not on the label, in order of their first rows."""
    rows = _possible_copies(table.cells)
    if not len(rows):
        return []
    keys = np.zeros(len(rows), np.uint64)
    for column in table.cells.T:
        cells = column[rows]
        # Equal cells need equal bits: one NaN, and no negative zero.
        keys = hash_array(keys ^ hash_array(np.where(np.isnan(cells), np.inf, cells + 0.0)))
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))
    rows = rows[order]
    stops, labels = np.append(starts[1:], len(rows)), table.labels[rows]
    mixed = np.minimum.reduceat(labels, starts) != np.maximum.reduceat(labels, starts)
    groups = [rows[start:stop] for start, stop in zip(starts[mixed], stops[mixed], strict=True)]
    return sorted(groups, key=lambda group: int(group[0]))


def _possible_copies(cells: Floats) -> Ints:
    """Rows that share a weighted sum of their cells, which rules most rows out far sooner than hashing."""
    weights = np.random.default_rng(0).random(cells.shape[1]) / cells.shape[1]
    blocks = np.array_split(cells, cells.size // _CELLS_AT_ONCE + 1)
    sums = np.concatenate([np.nansum(block * weights, axis=1) for block in blocks])
    return np.flatnonzero(pd.Index(sums).duplicated(keep=False))
