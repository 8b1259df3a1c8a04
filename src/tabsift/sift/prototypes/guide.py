"""What Sift takes from the label audit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabsift.labels import audit_table
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

#: The posterior alone would fit every ambiguous row; the prior alone would forget every unusual one.
POSTERIOR_SHARE = 0.55
#: Rows that the audit's learners expected less than this, wrong or merely odd, mislead a classifier.
#: The noisier the table, the likelier that an odd label is a wrong one, so for prototypes the bar rises.
LEAST_AGREEMENT, HIGHEST_BAR = 0.4, 0.8


@dataclass(frozen=True, eq=False)
class Guide:
    """A table, and what the audit makes of it.

    Attributes
    ----------
    soft_labels
        Rows by classes: what each row's class probably is.
    predicted
        Rows by classes: what learners that never saw the row expect its label to be.
    suspicion
        The probability that each label is wrong.
    column_order
        The columns, from the one that seems to matter most.
    weights
        What each row is worth to the user's metric.
    """

    table: Table
    soft_labels: Floats
    predicted: Floats
    suspicion: Floats
    column_order: Ints
    weights: Floats

    @classmethod
    def of(cls, table: Table, context: Context, seed: int, balanced: bool = False) -> "Guide":
        """With `balanced`, every class is worth the same, however few its rows."""
        given = table.rows.weights
        weights = given if given is not None and given.any() else np.ones(table.n_rows)
        if balanced:
            weights = weights / (np.bincount(table.labels, weights) + weights.mean())[table.labels]
        assessment = audit_table(table, context, seed).by_class
        soft_labels = POSTERIOR_SHARE * assessment.posterior + (1 - POSTERIOR_SHARE) * assessment.prior
        order = np.argsort(-assessment.importance, kind="stable")
        return cls(table, soft_labels, assessment.predicted, assessment.scores, order, weights)

    def take(self, rows: Ints) -> "Guide":
        by_row = self.soft_labels[rows], self.predicted[rows], self.suspicion[rows]
        return Guide(self.table.take(rows), *by_row, self.column_order, self.weights[rows])

    @cached_property
    def representatives(self) -> Ints:
        """The most credible row of each class."""
        order = np.argsort(-self._own(self.soft_labels), kind="stable")
        return order[np.unique(self.table.labels[order], return_index=True)[1]]

    @cached_property
    def candidates(self) -> Ints:
        """The rows that may be prototypes."""
        return self.credible(min(HIGHEST_BAR, LEAST_AGREEMENT + 2 * self.suspicion.mean()))

    def credible(self, bar: float = LEAST_AGREEMENT) -> Ints:
        """The rows whose label was given at least this share of the favourite's odds, and one of each class.

        A class that is worth more is the right answer at lower odds, so its rows are credible at those too.
        """
        odds = self.predicted * self._class_worth
        agreement = np.maximum(*(self._own(each) / each.max(axis=1) for each in (self.predicted, odds)))
        return np.union1d(np.flatnonzero(agreement >= bar), self.representatives)

    @property
    def credits(self) -> Floats:
        """Rows by classes: what it earns to give the row that class. A row is worth 1 on average."""
        own_worth = self.weights / self._class_worth[self.table.labels]
        credits = self.soft_labels * self._class_worth * own_worth[:, None]
        return credits * (len(credits) / (credits.sum() or 1))

    @cached_property
    def _class_worth(self) -> Floats:
        """The mean weight of each class's rows, and never quite nothing."""
        counts = self.table.class_counts
        totals = np.bincount(self.table.labels, self.weights / (self.weights.mean() or 1), len(counts))
        return (totals / counts.clip(min=1)).clip(min=1e-9)

    def _own(self, by_class: Floats) -> Floats:
        return by_class[np.arange(self.table.n_rows), self.table.labels]
