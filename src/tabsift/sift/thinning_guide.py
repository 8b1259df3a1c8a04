"""What Sift takes from the label audit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabsift.labels import ClassAssessment
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: The posterior alone would fit every ambiguous row; the prior alone would forget every unusual one.
POSTERIOR_SHARE = 0.55
#: Rows that the audit's learners expected less than this, wrong or merely odd, mislead a classifier.
LEAST_AGREEMENT = 0.4
#: A row whose label is more likely than this to be wrong is no prototype.
MOST_SUSPICION = 0.08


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
    """

    table: Table
    soft_labels: Floats
    predicted: Floats
    suspicion: Floats
    column_order: Ints

    @classmethod
    def of(cls, table: Table, assessment: ClassAssessment) -> "Guide":
        soft_labels = POSTERIOR_SHARE * assessment.posterior + (1 - POSTERIOR_SHARE) * assessment.prior
        order = np.argsort(-assessment.importance, kind="stable")
        return cls(table, soft_labels, assessment.predicted, assessment.scores, order)

    def take(self, rows: Ints) -> "Guide":
        by_row = self.soft_labels[rows], self.predicted[rows], self.suspicion[rows]
        return Guide(self.table.take(rows), *by_row, self.column_order)

    @cached_property
    def agreement(self) -> Floats:
        """How well the learners expected each given label, as a share of their favourite's probability."""
        return self._own(self.predicted) / self.predicted.max(axis=1)

    @property
    def closeness(self) -> Floats:
        """How near each row lies to a border between classes, from 0 to 1, whatever its label."""
        runner_up, leader = np.sort(self.predicted, axis=1)[:, -2:].T
        return runner_up / leader

    @cached_property
    def representatives(self) -> Ints:
        """The most credible row of each class."""
        order = np.argsort(-self._own(self.soft_labels), kind="stable")
        return order[np.unique(self.table.labels[order], return_index=True)[1]]

    def credible_rows(self, most_suspicion: float = 0.5, least_agreement: float = LEAST_AGREEMENT) -> Ints:
        """The rows whose label is neither suspect nor odd, and a representative of every class."""
        credible = (self.suspicion <= most_suspicion) & (self.agreement >= least_agreement)
        return np.union1d(np.flatnonzero(credible), self.representatives)

    def _own(self, by_class: Floats) -> Floats:
        return by_class[np.arange(self.table.n_rows), self.table.labels]
