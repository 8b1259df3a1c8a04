"""What Sift takes from the label audit."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels import Assessment
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: The posterior alone would fit every ambiguous row; the prior alone would forget every unusual one.
POSTERIOR_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Guide:
    """A table, and what the audit makes of it.

    Attributes
    ----------
    suspicion
        The probability that each label is wrong.
    closeness
        How near each row lies to a border between classes, from 0 to 1, whatever its label.
    column_order
        The columns, from the one that seems to matter most.
    """

    table: Table
    soft_labels: Floats
    suspicion: Floats
    closeness: Floats
    column_order: Ints

    @classmethod
    def of(cls, table: Table, assessment: Assessment) -> "Guide":
        soft_labels = POSTERIOR_SHARE * assessment.posterior + (1 - POSTERIOR_SHARE) * assessment.prior
        runner_up, leader = np.sort(assessment.predicted, axis=1)[:, -2:].T
        order = np.argsort(-assessment.importance, kind="stable")
        return cls(table, soft_labels, assessment.scores, runner_up / leader, order)

    def take(self, rows: Ints) -> "Guide":
        if len(rows) == self.table.n_rows:
            return self
        return Guide(
            self.table.take(rows),
            self.soft_labels[rows],
            self.suspicion[rows],
            self.closeness[rows],
            self.column_order,
        )

    @property
    def confidence(self) -> Floats:
        """Each row's soft share for its given label."""
        return self.soft_labels[np.arange(self.table.n_rows), self.table.labels]

    @property
    def representatives(self) -> Ints:
        """The most credible row of each class."""
        order = np.argsort(-self.confidence, kind="stable")
        return order[np.unique(self.table.labels[order], return_index=True)[1]]

    def credible_rows(self, most_suspicion: float = 1.0) -> Ints:
        """Rows whose given label leads, and the representatives, so that every class survives."""
        leads = self.soft_labels.argmax(axis=1) == self.table.labels
        return np.union1d(np.flatnonzero(leads & (self.suspicion <= most_suspicion)), self.representatives)
