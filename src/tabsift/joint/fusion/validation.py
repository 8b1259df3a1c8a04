"""Score selections by the validation rows that a classifier trained on them gets right."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tabsift.learners import train
from tabsift.learners.trial_fits import no_warnings
from tabsift.neighbors import Neighbors
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table


@dataclass(frozen=True, eq=False)
class Piece:
    """Rows and columns, and the validation rows that they classify correctly."""

    selection: Selection
    correct: Mask

    @property
    def score(self) -> int:
        return int(np.count_nonzero(self.correct))

    @property
    def rank(self) -> tuple[int, int, int, list[int]]:
        """Least for the best: the most accurate, then the fewest columns and rows, then the first columns."""
        columns = self.selection.columns
        return -self.score, len(columns), len(self.selection.rows), columns.tolist()


@dataclass(frozen=True, eq=False)
class Validation:
    """A training table, and the rows on which selections from it are scored.

    Attributes
    ----------
    own_rows
        The training position of each scored row, which 1-NN then leaves out; ``None`` for a holdout.
    """

    training: Table
    scored: Table
    own_rows: Ints | None
    classifier: Any = None

    @classmethod
    def leave_one_out(cls, table: Table, rows: Ints | None = None) -> Validation:
        """For 1-NN, on some of the table's rows or all of them."""
        rows = np.arange(table.n_rows) if rows is None else rows
        return cls(table, table.take(rows), rows)

    def baseline(self, context: Context) -> int:
        """The score of the whole training table. A classifier that fails here is the user's to mend."""
        return self._judge(self.training.everything, context).score

    def judge(self, selection: Selection, context: Context) -> Piece:
        """Score a selection. One too small for the classifier gets every row wrong."""
        try:
            with no_warnings if self.own_rows is None else nullcontext():
                return self._judge(selection, context)
        except ValueError:
            return Piece(selection, np.zeros(self.scored.n_rows, dtype=bool))

    def _judge(self, selection: Selection, context: Context) -> Piece:
        context = replace(context.aside(), client=None)
        if self.own_rows is None:
            predicted = train(self.classifier, self.training, selection, context).classify(
                self.scored, context
            )
        else:
            predicted = self._nearest_labels(selection, context)
        return Piece(selection, predicted == self.scored.labels)

    def _nearest_labels(self, selection: Selection, context: Context) -> Ints:
        search = Neighbors(self.training[selection], groups=selection.rows)
        queries = self.scored.take(columns=selection.columns)
        nearest = search.nearest(queries, 1, context, excluding=self.own_rows).rows[:, 0]
        return np.where(nearest >= 0, self.training.labels[selection.rows[nearest]], -1)
