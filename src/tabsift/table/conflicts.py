"""Identical rows with different labels."""

import numpy as np

from tabsift.runtime.arrays import Ints
from tabsift.table.table import Table


def find_conflicts(table: Table) -> list[Ints]:
    """Groups of rows that agree on every feature but not on the label, in order of their first rows."""
    if (first := table.first_equal) is None:
        return []
    rows = np.flatnonzero(np.isin(first, first[table.y != table.y[first]]))
    rows = rows[np.argsort(first[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(first[rows])) + 1) if len(rows) else []
