"""How much a student has to learn from each row.

This is the one step that sees candidate rows. It takes each row on its own, so a table of any length can
be passed through it in pieces. `taught` holds the teacher's answers.
"""

from dataclasses import dataclass, replace

import numpy as np

from tabsift.evaluation import Metric
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Floats
from tabsift.table import Table

_TINY = 1e-9
#: For decisions, a row suits as far as so many labels like its own would all be right.
_ALL_RIGHT = 40
#: The surest answers of a teacher, this share of them, show how many labels are wrong anywhere.
_SUREST = 0.05


@dataclass(frozen=True, eq=False)
class Goal:
    """What the metric wants of a student.

    Attributes
    ----------
    class_worth
        For a metric that counts right answers, what one is worth in each class. The student then needs the
        teacher's decisions. Otherwise it is ``None``, and the student needs the teacher's doubts as well.
    noise
        The share of labels that are wrong regardless of the columns.
    """

    class_worth: Floats | None = None
    noise: float = 0.0

    @classmethod
    def of(cls, metric: Metric, table: Table) -> "Goal":
        if metric.name == "accuracy":
            return cls(np.ones(table.n_classes))
        if metric.name == "balanced_accuracy":
            totals = np.bincount(table.labels, table.rows.weights, table.n_classes)
            return cls(np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0))
        return cls()

    def with_noise_of(self, taught: Floats) -> "Goal":
        """The doubt that a teacher keeps even where it is surest is that of wrong labels."""
        if self.class_worth is None:
            return self
        return replace(self, noise=float(np.quantile(1 - taught.max(axis=1), _SUREST)))

    def suitability(self, table: Table, taught: Floats) -> Floats:
        """From 0 to 1, how fit each row is to be shown to a student that knows nothing yet."""
        counts = 1.0 * (_weights(table) > 0)
        if self.class_worth is None:
            return counts
        own, worth = (np.arange(table.n_rows), table.y), self._worth(taught)
        lead = np.maximum(worth[own] - np.sort(worth, axis=1)[:, -2], 0)
        return counts * (lead**2 + _TINY) * (1 - self._wrong(taught[own], table.n_classes)) ** _ALL_RIGHT

    def total_distance(self, table: Table, taught: Floats, student: Predictions) -> float:
        """Of all rows, by their weights."""
        return float(_weights(table) @ self.distances(taught, student))

    def chances(self, table: Table, taught: Floats, student: Predictions) -> Floats:
        """In what proportions to draw the rows. One counts only if it would pull the student right."""
        own = np.arange(table.n_rows), table.y
        lags: Floats
        if student.probabilities is None:
            halfway = Predictions((table.y + student.values) / 2)
            lags = self.distances(taught, student) - self.distances(taught, halfway)
        elif self.class_worth is None:
            lags = self.distances(taught, student) * (taught[own] > student.probabilities[own])
        else:
            lags = self.suitability(table, taught) * (1 - student.probabilities[own])
        return _weights(table) * np.maximum(lags, 0) ** 2

    def distances(self, taught: Floats, student: Predictions) -> Floats:
        """For each row, the squared difference, the divergence, or the worth that a decision forgoes."""
        if student.probabilities is None:
            return (taught[:, 0] - student.values) ** 2
        if self.class_worth is None:
            return _divergence(taught, student)
        worth = self._worth(taught)
        return worth.max(axis=1) - worth[np.arange(len(worth)), student.values]

    def _wrong(self, expected: Floats, n_classes: int) -> Floats:
        """Bayes' probability that a label is a flip, from how much the teacher expects it."""
        flip = self.noise / (n_classes - 1)
        of_another_class = np.clip((1 - self.noise - expected) / max(1 - self.noise - flip, _TINY), 0, 1)
        return np.minimum(flip * of_another_class / (expected + _TINY), 1)

    def _worth(self, taught: Floats) -> Floats:
        """Each answer's share of what the answers are expected to earn."""
        assert self.class_worth is not None
        worth = taught * self.class_worth
        return worth / worth.sum(axis=1, keepdims=True)


def _divergence(taught: Floats, student: Predictions) -> Floats:
    """Kullback and Leibler's, for each row: the log loss that the teacher expects, beyond its own."""
    assert student.probabilities is not None
    return (taught * np.log((taught + _TINY) / (student.probabilities + _TINY))).sum(axis=1)


def _weights(table: Table) -> Floats:
    return np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights
