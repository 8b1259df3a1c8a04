"""Editing on the relative neighbourhood graph."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.estimators.reach import refuse_beyond
from tabsift.rows.distances import MOST_ROWS, Distances, row_blocks
from tabsift.rows.editing import survivors
from tabsift.rows.rng_kernel import vote_in_graph
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.bitsets import as_records
from tabsift.runtime.context import Context
from tabsift.table import Table

#: About how many rows are tried as neighbours of each.
_USUALLY_TRIED = 16


class RNGEdit(RowSelector):
    """Relative neighbourhood graph editing (Sánchez, Pla and Ferri, 1997), in its first-order form.

    Two rows are joined unless a third is strictly nearer to both than they are to each other. The rows
    outvoted by their graph neighbours are dropped together; a tied vote goes to the class with the
    nearest member. A small class can lose all its rows, as in `ENN`. If every row is outvoted, none is
    dropped. Tables of more than 30,000 rows are refused.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = RNGEdit().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select_rows(self, table: Table, context: Context) -> Ints:
        refuse_beyond(table, "RNGEdit", MOST_ROWS, instead="ENN")
        distances, twins, winners = Distances.of(table), _first_twins(table.cells), table.labels.copy()
        parts = row_blocks(table.n_rows, _USUALLY_TRIED * distances.terms_per_row)
        context.map(
            lambda part: vote_in_graph(distances, twins, table.labels, part.start, part.stop, winners),
            parts,
            "Joining neighbours" if len(parts) > 20 else "",
        )
        return survivors(table, winners != table.labels, context)


def _first_twins(cells: Floats) -> Ints:
    """Each row's first identical row. Comparing bytes lets missing cells match."""
    records = as_records(np.ascontiguousarray(cells))
    _, firsts, groups = np.unique(records, return_index=True, return_inverse=True)
    return firsts[groups]
