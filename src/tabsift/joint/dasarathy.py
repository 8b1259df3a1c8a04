"""Backward column search around editing and condensing."""

import math
from typing import NamedTuple

import numpy as np

from tabsift.estimators import JointSelector
from tabsift.estimators.reach import refuse_beyond
from tabsift.joint.missing_classes import with_every_class
from tabsift.joint.subset_accuracy import SubsetAccuracy
from tabsift.rows import MCS, RNGEdit
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table

MOST_ROWS, MOST_COLUMNS = 8_000, 500
#: The most work in one step of the search, in column terms: a minute or two.
_MOST_TERMS = 1e11
#: The rest of the work on a pair of rows, in column terms.
_TERMS_PER_PAIR = 15


class _Scored(NamedTuple):
    merit: int
    selection: Selection


class DS(JointSelector):
    """Dasarathy and Sánchez's concurrent selection (2000), reconstructed.

    A set of columns is judged by running `RNGEdit` and then `MCS` on it. Its merit is
    ``sqrt(accuracy² + reduction²)``: the leave-one-out 1-NN accuracy of the kept rows on the whole
    table, and the share of rows dropped. Starting from all columns, the search drops the one whose
    loss gives the most merit, the earliest on ties, and stops when that is no improvement.

    Editing can remove a class. Unlike the original, this then keeps the class's most central row.
    Tables of more than 8,000 rows are refused, and smaller ones if they are wide.

    Parameters
    ----------
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = DS().fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def select(self, table: Table, context: Context) -> Selection:
        affordable = math.isqrt(int(_MOST_TERMS / (table.n_columns * (table.n_columns + _TERMS_PER_PAIR))))
        refuse_beyond(table, "DS", min(MOST_ROWS, affordable), MOST_COLUMNS)
        accuracy, quiet = SubsetAccuracy(table), context.aside()

        def judge(columns: Ints) -> _Scored:
            projection = table.take(columns=columns)
            edited = RNGEdit().select_rows(projection, quiet)
            selection = Selection(edited[MCS().select_rows(projection.take(edited), quiet)], columns)
            correct, dropped = accuracy.of_selection(selection, quiet), table.n_rows - len(selection.rows)
            # In whole rows and squared, which gives the same order without rounding.
            return _Scored(correct**2 + dropped**2, selection)

        best = judge(np.arange(table.n_columns))
        while len(columns := best.selection.columns) > 1:
            narrower = [np.delete(columns, position) for position in range(len(columns))]
            judged = context.map(judge, narrower, f"Trying {len(columns) - 1} columns")
            challenger = max(judged, key=lambda scored: scored.merit)
            if challenger.merit <= best.merit:
                break
            best = challenger
        return with_every_class(table, best.selection, context)
