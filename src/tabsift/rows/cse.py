"""Compact set editing."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.estimators.reach import refuse_beyond
from tabsift.neighbors import Metric
from tabsift.rows.cse_kernel import KEPT, Graph, count_arcs, decide, link_nearest
from tabsift.rows.distances import BLOCK_TERMS, MOST_ROWS, by_column, row_blocks
from tabsift.runtime.arrays import Ints
from tabsift.runtime.bitsets import WORD
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.spacing import spaced


class CSE(RowSelector):
    """Compact set editing (García-Borroto and Ruiz-Shulcloper, 2005), reconstructed.

    Each row points to all its nearest others. Every dropped row points to a kept row of its class.

    1. Keep each row that points to another class or to nothing. This keeps wrong labels too.
    2. Keep each undecided row whose successors are all discarded, or that is the last surviving
       successor of a discarded row.
    3. Discard one undecided row, and return to 2. It is the one with the fewest undecided
       predecessors; then the most surviving successors, a kept one counting as infinitely many; then
       the most discarded predecessors that point to no kept row yet; then the earliest.

    Tables of more than 30,000 rows are refused.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = CSE().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select_rows(self, table: Table, context: Context) -> Ints:
        refuse_beyond(table, "CSE", MOST_ROWS, instead="CNN")
        table = spaced(table)
        metric, columns, graph = Metric.of(table.schema), by_column(table.cells), Graph.empty(table.n_rows)
        # Blocks of whole words, so that no two threads write to the same one.
        parts = row_blocks(table.n_rows, table.cells.size, multiple=WORD)
        context.map(
            lambda part: link_nearest(metric, columns, table.labels, part.start, part.stop, graph), parts
        )
        for part in parts:
            count_arcs(graph, part.start, part.stop)
        while not decide(graph, max(1, BLOCK_TERMS // (8 * table.n_rows))):
            pass
        return np.flatnonzero(graph.fate == KEPT)
