"""Angiulli's fast condensed nearest neighbour rule."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.rows.centres import central_rows
from tabsift.rows.store import Store
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table


class FCNN(RowSelector):
    """Fast condensed nearest neighbours (Angiulli, 2007), variant FCNN1.

    The store starts with the row nearest to each class's centroid, which on mixed data holds the mean
    of each number and the commonest value of each category. In each round, every stored row brings in
    the nearest row that it misclassifies. Unlike in `CNN`, row order only settles ties.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select_rows(self, table: Table, context: Context) -> Ints:
        store = Store(table)
        store.add(np.sort(central_rows(table, np.flatnonzero(table.class_counts))), context)
        while len(wrong := store.misclassified()):
            nearest_first = wrong[np.argsort(store.squared[wrong], kind="stable")]
            _, firsts = np.unique(store.nearest[nearest_first], return_index=True)
            store.add(np.sort(nearest_first[firsts]), context)
        return np.flatnonzero(store.kept)
