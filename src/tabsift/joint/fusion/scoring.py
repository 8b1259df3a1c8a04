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
    """Rows and columns, the validation rows that they classify correctly, and those rows' total weight."""

    selection: Selection
    correct: Mask
    score: float

    @property
    def rank(self) -> tuple[float, int, int, list[int]]:
        """Least for the best: the most accurate, then the fewest columns and rows, then the first columns."""
        columns = self.selection.columns
        return -self.score, len(columns), len(self.selection.rows), columns.tolist()


@dataclass(frozen=True, eq=False)
class Scorer:
    """A training table, and the rows on which selections from it are scored.

    Attributes
    ----------
    own_rows
        The training position of each scored row, which 1-NN then leaves out with its group and its copies;
        ``None`` for a holdout.
    """

    training: Table
    scored: Table
    own_rows: Ints | None
    classifier: Any = None

    @classmethod
    def leave_one_out(cls, table: Table, rows: Ints | None = None) -> Scorer:
        """For 1-NN, on some of the table's rows or all of them."""
        rows = np.arange(table.n_rows) if rows is None else rows
        return cls(table, table.take(rows), rows)

    def baseline(self, context: Context) -> float:
        """The score of the whole training table. A classifier that fails here is the user's to mend."""
        return self._judge(self.training.everything, context).score

    def judge(self, selection: Selection, context: Context) -> Piece:
        """Score a selection. One too small for the classifier gets every row wrong."""
        try:
            with no_warnings if self.own_rows is None else nullcontext():
                return self._judge(selection, context)
        except ValueError:
            return Piece(selection, np.zeros(self.scored.n_rows, dtype=bool), 0.0)

    def _judge(self, selection: Selection, context: Context) -> Piece:
        context = replace(context.aside(), client=None)
        if self.own_rows is None:
            predicted = train(self.classifier, self.training, selection, context).classify(
                self.scored, context
            )
        else:
            predicted = self._nearest_labels(selection, context)
        correct, weights = predicted == self.scored.labels, self.scored.rows.weights
        return Piece(selection, correct, float(correct.sum() if weights is None else weights[correct].sum()))

    def _nearest_labels(self, selection: Selection, context: Context) -> Ints:
        units = self.training.rows.units
        units = np.arange(self.training.n_rows) if units is None else units
        search = Neighbors(self.training[selection], groups=units[selection.rows])
        queries = self.scored.take(columns=selection.columns)
        nearest = search.nearest(queries, 1, context, excluding=units[self.own_rows]).rows[:, 0]
        return np.where(nearest >= 0, self.training.labels[selection.rows[nearest]], -1)
