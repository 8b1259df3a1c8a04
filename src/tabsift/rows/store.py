"""The growing set of prototypes that CNN and FCNN share."""

import numpy as np

from tabsift.neighbors import Metric, Neighbors
from tabsift.runtime.arrays import Ints
from tabsift.runtime.bitsets import as_records
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.spacing import spaced

#: Up to so many pairs, or prototypes, measuring everything is faster than building an index.
_FEW_PAIRS, _FEW_PROTOTYPES = 1 << 15, 8


class Store:
    """The rows kept so far, and each row's nearest among those that it has been offered.

    A row meets each prototype once, however many passes a method makes.
    """

    def __init__(self, table: Table) -> None:
        self.table = table = spaced(table)
        self.metric = Metric.of(table.schema)
        self.kept = np.zeros(table.n_rows, dtype=bool)
        self.nearest = np.zeros(table.n_rows, dtype=np.intp)
        self.squared = np.full(table.n_rows, np.inf)

    def add(self, prototypes: Ints, context: Context) -> None:
        """Keep these rows, in ascending order, and offer them to all the rest."""
        self.kept[prototypes] = True
        self.offer(prototypes, np.flatnonzero(~self.kept), context)

    def offer(self, prototypes: Ints, rows: Ints, context: Context) -> None:
        """Let `rows` switch to a nearer one of `prototypes`, or to an equally near and earlier one."""
        if not len(prototypes) or not len(rows):
            return
        if len(prototypes) <= _FEW_PROTOTYPES or len(prototypes) * len(rows) <= _FEW_PAIRS:
            matrix = self.metric.squared_distances(self.table.cells[prototypes], self.table.cells[rows])
            best, squared = matrix.argmin(axis=0), matrix.min(axis=0)
        else:
            # A later copy of a row loses every tie, yet no index could rule it out.
            _, firsts = np.unique(as_records(self.table.cells[prototypes].view(np.uint64)), return_index=True)
            prototypes = prototypes[np.sort(firsts)]
            found = Neighbors(self.table.take(prototypes)).nearest(self.table.take(rows), 1, context)
            best, squared = found.rows[:, 0], found.squared[:, 0]
        offered, known = prototypes[best], self.squared[rows]
        nearer = (squared < known) | ((squared == known) & (offered < self.nearest[rows]))
        self.nearest[rows[nearer]], self.squared[rows[nearer]] = offered[nearer], squared[nearer]

    def misclassified(self) -> Ints:
        """The rows outside the store whose nearest prototype has another label."""
        return np.flatnonzero(~self.kept & (self.table.labels[self.nearest] != self.table.labels))
