"""Dasarathy's minimal consistent subset."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.estimators.reach import refuse_beyond
from tabsift.rows.distances import BLOCK_TERMS, MOST_ROWS, Distances, row_blocks
from tabsift.rows.mcs_kernel import Election, cast_votes, elect
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Table


class MCS(RowSelector):
    """Minimal consistent subset (Dasarathy, 1994): few rows from which 1-NN gets all the others right.

    Starting with every row kept:

    1. A row's reach is its distance to the nearest kept row of another class.
    2. A row is a candidate unless it lies within the reach of a row of another class, which it could
       then mislead. Each row votes for the candidates within its own reach, and for itself if it is one.
    3. Elect the candidate with the most votes, the earliest on ties, and cancel its voters' other votes,
       until every row is served.
    4. If fewer rows were elected than are kept, keep those and start again.

    The result is small, but need not be the smallest. Tables of more than 30,000 rows are refused.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = MCS().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    def select_rows(self, table: Table, context: Context) -> Ints:
        refuse_beyond(table, "MCS", MOST_ROWS, instead="FCNN")
        distances, kept = Distances.of(table), np.ones(table.n_rows, dtype=bool)
        while (elected := _hold_election(distances, table.labels, kept, context)).sum() < kept.sum():
            kept = elected
        return np.flatnonzero(kept)


def _hold_election(distances: Distances, labels: Ints, kept: Mask, context: Context) -> Mask:
    election, parts = Election.empty(len(labels)), row_blocks(len(labels), distances.terms_per_row)
    # On one thread, since every block adds to the same votes.
    context.serial().map(
        lambda part: cast_votes(distances, labels, kept, part.start, part.stop, election),
        parts,
        "Counting votes" if len(parts) > 20 else "",
    )
    while not elect(distances, max(1, BLOCK_TERMS // distances.terms_per_row), election):
        pass
    return election.elected
