"""A row pasted three times is no more evidence than the row."""

from dataclasses import replace

import numpy as np

from tabsift.runtime.arrays import Ints
from tabsift.table import Table


def distinct_rows(table: Table) -> tuple[Ints | slice, Ints | slice]:
    """The first of each set of copies that share a label, and each row's place among those."""
    if table.rows.copies is None:
        return slice(None), slice(None)
    targets = np.unique(table.y, return_inverse=True)[1]
    keys = table.rows.copies * (targets.max() + 1) + targets
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    kept, originals = np.unique(first[which], return_inverse=True)
    return kept, originals


def merged(table: Table, kept: Ints | slice, originals: Ints | slice) -> Table:
    """The distinct rows, each with the mean weight of its copies."""
    distinct, weights = table.take(kept), table.rows.weights
    if weights is None or isinstance(originals, slice):
        return distinct
    means = np.bincount(originals, weights) / np.bincount(originals)
    return replace(distinct, rows=replace(distinct.rows, weights=means))
