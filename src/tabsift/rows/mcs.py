"""Dasarathy's minimal consistent subset."""

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.estimators.reach import refuse_beyond
from tabsift.rows.distances import BLOCK_TERMS, MOST_ROWS, Distances, row_blocks
from tabsift.rows.mcs_kernel import Election, cast_votes, elect
from tabsift.runtime.arrays import Ints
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
    """

    def select_rows(self, table: Table, context: Context) -> Ints:
        refuse_beyond(table, "MCS", MOST_ROWS, instead="FCNN")
        distances, kept = Distances.of(table), np.ones(table.n_rows, dtype=bool)
        while True:
            election = Election.empty(table.n_rows)
            for part in row_blocks(table.n_rows, distances.terms_per_row):
                cast_votes(distances, table.labels, kept, part.start, part.stop, election)
            while not elect(distances, max(1, BLOCK_TERMS // distances.terms_per_row), election):
                pass
            if election.elected.sum() >= kept.sum():
                return np.flatnonzero(kept)
            kept = election.elected
