"""Hart's condensed nearest neighbour rule."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.rows.cnn_kernel import absorb_misclassified
from tabsift.rows.distances import BLOCK_TERMS, by_column
from tabsift.rows.store import Store
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

#: The most rows that one kernel call sweeps.
BLOCK_ROWS = 1024


class CNN(RowSelector):
    """Condensed nearest neighbours (Hart, 1968): keep the rows that 1-NN needs to get the rest right.

    The store starts with the first row of each class. Sweeps in row order add each row that the
    store misclassifies, at once, until a sweep adds none. Wrong labels are kept, so edit first.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [9.0]]
    >>> CNN().fit(X, list("aaabba")).sample_indices_.tolist()
    [0, 3, 5]
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select_rows(self, table: Table, context: Context) -> Ints:
        store = Store(table)
        store.add(np.sort(np.unique(table.labels, return_index=True)[1]), context)
        while len(store.misclassified()):
            _sweep(store, np.flatnonzero(~store.kept), context)
        return np.flatnonzero(store.kept)


def _sweep(store: Store, rows: Ints, context: Context) -> Ints:
    """Sweep the rows in order and return those added, which by then have been offered to all the others.

    A long run is halved, so that nearly all distances are found by batched, indexed searches.
    """
    table = store.table
    if len(rows) > BLOCK_ROWS or len(rows) ** 2 * table.n_columns > 4 * BLOCK_TERMS:
        earlier, later = np.array_split(rows, 2)
        first = _sweep(store, earlier, context)
        store.offer(first, later, context)
        second = _sweep(store, later, context)
        store.offer(second, earlier[~store.kept[earlier]], context)
        return np.concatenate([first, second])
    nearest, squared, added = store.nearest[rows], store.squared[rows], store.kept[rows]
    columns = by_column(table.cells[rows])
    absorb_misclassified(store.metric, columns, rows, table.labels, nearest, squared, added)
    store.nearest[rows], store.squared[rows], store.kept[rows] = nearest, squared, added
    return rows[added]
