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
    """A table with soft labels, and the order in which its columns seem to matter."""

    table: Table
    soft_labels: Floats
    column_order: Ints

    @classmethod
    def of(cls, table: Table, assessment: Assessment) -> "Guide":
        soft_labels = POSTERIOR_SHARE * assessment.posterior + (1 - POSTERIOR_SHARE) * assessment.prior
        return cls(table, soft_labels, np.argsort(-assessment.importance, kind="stable"))

    def take(self, rows: Ints) -> "Guide":
        if len(rows) == self.table.n_rows:
            return self
        return Guide(self.table.take(rows), self.soft_labels[rows], self.column_order)

    @property
    def confidence(self) -> Floats:
        """Each row's soft share for its given label."""
        return self.soft_labels[np.arange(self.table.n_rows), self.table.labels]

    @property
    def representatives(self) -> Ints:
        """The most credible row of each class."""
        order = np.argsort(-self.confidence, kind="stable")
        return order[np.unique(self.table.labels[order], return_index=True)[1]]

    def credible_rows(self, least_confidence: float = 0.0) -> Ints:
        """Rows whose given label leads, and the representatives, so that every class survives."""
        leads = self.soft_labels.argmax(axis=1) == self.table.labels
        return np.union1d(np.flatnonzero(leads & (self.confidence >= least_confidence)), self.representatives)
