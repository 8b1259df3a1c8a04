"""How much each column says about the class on its own."""

import numpy as np
from scipy.special import entr

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

_BINS = 8


def relevance(table: Table) -> Floats:
    """Each column's mutual information with the class, less what chance would give, and always positive.

    Numbers are cut into bins of equal counts, and missing cells have a bin of their own.
    """
    scores = np.empty(table.n_columns)
    classes = table.class_counts
    for column, is_category in enumerate(table.schema.is_category):
        bins = _binned(table.cells[:, column], is_category)
        sizes, joint = np.bincount(bins), np.unique(bins * table.n_classes + table.labels, return_counts=True)
        shared = _entropy(sizes) + _entropy(classes) - _entropy(joint[1])
        freedom = (np.count_nonzero(sizes) - 1) * (np.count_nonzero(classes) - 1)
        scores[column] = max(0.0, shared - freedom / (2 * table.n_rows))
    # Rounded, so that equally good columns tie whatever the order of the sums.
    return np.round(scores + (0.01 * scores.max() or 1.0), 12)


def _binned(cells: Floats, is_category: bool) -> Ints:
    known = np.sort(cells[~np.isnan(cells)])
    edges = np.unique(known if is_category else known[:: max(1, len(known) // _BINS)])
    return np.where(np.isnan(cells), 0, 1 + edges.searchsorted(cells, side="right"))


def _entropy(counts: Ints) -> float:
    return float(entr(counts / counts.sum()).sum())
