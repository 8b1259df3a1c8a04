"""Angiulli's fast condensed nearest neighbour rule."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.rows.centres import central_rows
from tabsift.rows.store import Store
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

#: The rounds that follow the published rule, which is several times what ordinary tables take.
PLAIN_ROUNDS = 100


class FCNN(RowSelector):
    """Fast condensed nearest neighbours (Angiulli, 2007), variant FCNN1.

    The store starts with the row nearest to each class's centroid, which on mixed data holds the mean
    of each number and the commonest value of each category. In each round, every stored row brings in
    the nearest row that it misclassifies. Unlike in `CNN`, row order only settles ties.

    Identical rows with different labels would come in one a round, in quadratic time. So after 100
    rounds, the number that a stored row may bring in doubles with each.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = FCNN().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select_rows(self, table: Table, context: Context) -> Ints:
        store = Store(table)
        store.add(np.sort(central_rows(table, np.flatnonzero(table.class_counts))), context)
        n_rounds = 0
        while len(wrong := store.misclassified()):
            n_rounds += 1
            wrong = wrong[np.lexsort((store.squared[wrong], store.nearest[wrong]))]
            ranks = np.arange(len(wrong)) - np.searchsorted(store.nearest[wrong], store.nearest[wrong])
            store.add(np.sort(wrong[ranks < 2.0 ** max(0, n_rounds - PLAIN_ROUNDS)]), context)
        return np.flatnonzero(store.kept)
