"""How much a student has to learn from each row.

This is the one step that sees candidate rows. It takes each row on its own, so a table of any length can
be passed through it in pieces.
"""

from dataclasses import dataclass

import numpy as np

from tabsift.evaluation import Metric
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Floats, Mask
from tabsift.table import Table

_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Goal:
    """What the metric wants of a student.

    Attributes
    ----------
    class_worth
        For a metric that counts right answers, what one is worth in each class. The student then needs the
        teacher's decisions. Otherwise it is ``None``, and the student needs the teacher's doubts as well.
    """

    class_worth: Floats | None = None

    @classmethod
    def of(cls, metric: Metric, table: Table) -> "Goal":
        if metric.name == "accuracy":
            return cls(np.ones(table.n_classes))
        if metric.name == "balanced_accuracy":
            totals = np.bincount(table.labels, table.rows.weights, table.n_classes)
            return cls(np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0))
        return cls()

    def suits(self, table: Table, taught: Floats) -> Mask:
        """Which rows may be shown to a student that knows nothing yet."""
        counts = np.ones(table.n_rows, dtype=bool) if table.rows.weights is None else table.rows.weights > 0
        if self.class_worth is None:
            return counts
        return counts & ((taught * self.class_worth).argmax(axis=1) == table.y)

    def lags(self, table: Table, taught: Floats, student: Predictions) -> Floats:
        """For each row, how far the student is from the teacher, or 0 if the row would not help.

        Rows are drawn in proportion to the square of this, times their weight.
        """
        if student.probabilities is None:
            return _number_lags(table.y, taught[:, 0], student.values)
        own = np.arange(table.n_rows), table.y
        if self.class_worth is None:
            divergence = (taught * np.log((taught + _TINY) / (student.probabilities + _TINY))).sum(axis=1)
            return np.where(taught[own] > student.probabilities[own], np.maximum(divergence, 0), 0)
        worth = taught * self.class_worth
        worth /= worth.sum(axis=1, keepdims=True)
        label_worth = worth[own]
        worth[own] = 0
        lead = np.maximum(label_worth - worth.max(axis=1), 0)
        return lead * (1 - student.probabilities[own])


def _number_lags(y: Floats, taught: Floats, answered: Floats) -> Floats:
    """How much nearer to the teacher the student would come by moving halfway to the row's target."""
    return np.maximum((taught - answered) ** 2 - (taught - (y + answered) / 2) ** 2, 0)
