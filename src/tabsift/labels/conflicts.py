"""Identical rows with different labels."""

import numpy as np
from pandas.util import hash_array

from tabsift.runtime.arrays import Ints
from tabsift.table import Table


def find_conflicts(table: Table) -> list[Ints]:
    """Groups of rows that agree on every feature but not on the label, in order of their first rows."""
    keys = np.zeros(table.n_rows, np.uint64)
    for cells in table.cells.T:
        # Equal cells need equal bits: one NaN, and no negative zero.
        keys = hash_array(keys ^ hash_array(np.where(np.isnan(cells), np.inf, cells + 0.0)))
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))
    stops, labels = np.append(starts[1:], table.n_rows), table.labels[order]
    mixed = np.minimum.reduceat(labels, starts) != np.maximum.reduceat(labels, starts)
    groups = [order[start:stop] for start, stop in zip(starts[mixed], stops[mixed], strict=True)]
    return sorted(groups, key=lambda rows: int(rows[0]))
