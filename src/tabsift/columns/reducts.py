"""What the reduct methods share."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from tabsift.estimators import ColumnSelector
from tabsift.estimators.constraints import FLAG, Constraint, number, one_of, whole
from tabsift.roughsets import DISCRETISERS, DecisionSystem
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Selection, Table
from tabsift.table.findings import leak_finding
from tabsift.table.leaks import find_leaks

#: The parameters that make a `DecisionSystem`.
DISCRETISING: dict[str, Constraint] = {
    "tolerance": number(0, 1),
    "discretiser": one_of(*DISCRETISERS),
    "n_bins": Constraint("a whole number from 2 to 10,000", lambda v: whole(2).allows(v) and v <= 10_000),
}


class Reducts(NamedTuple):
    """What a search found: sets of sorted feature positions, the chosen one first, and any weights."""

    system: DecisionSystem
    sets: list[Ints]
    weights: Floats | None = None


class ReductSelector(ColumnSelector):
    """Keeps columns that classify as many rows with certainty as all the columns do.

    Attributes
    ----------
    core_
        Positions in X of the columns that every reduct has.
    alternatives_
        Other sets that suffice, as positions in X.
    quality_
        γ, the share of rows that the kept columns classify with certainty.
    """

    constraints: ClassVar[dict[str, Constraint]] = DISCRETISING | {"minimal": FLAG}

    tolerance: float
    discretiser: str
    n_bins: int

    @abstractmethod
    def _search(self, table: Table, system: DecisionSystem, context: Context) -> Reducts: ...

    def search(self, table: Table, context: Context) -> Reducts:
        """Discretise the table and look for reducts."""
        system = DecisionSystem.of(table, self.discretiser, self.n_bins, self.tolerance)
        if n_conflicts := system.n_rows - system.n_certain:
            context.note(
                f"Conflicts: {counted(n_conflicts, 'row')} of {system.n_rows:,} match a row of another "
                "class in every column, with numbers in bins, so no columns classify them with certainty."
            )
        if system.enough <= 0:
            context.note("Any column suffices when no row has to be certain, so this reduct says little.")
        found = self._search(table, system, context)
        if len(reduct := found.sets[0]) == 1 and system.quality(reduct) == 1:
            column = table.schema.columns[reduct[0]]
            if not column.no_leak and all(leak.name != column.name for leak in find_leaks(table)):
                context.report(leak_finding((column.name,), f"Column {column.name!r} gives the label away."))
        distinct = {tuple(columns): columns for columns in found.sets}
        return found._replace(sets=list(distinct.values()))

    def candidates(self, table: Table, context: Context) -> list[Ints]:
        """The reduct, then any alternatives, as feature positions."""
        return self.search(table, context).sets

    def select(self, table: Table, context: Context) -> Selection:
        return Selection(np.arange(table.n_rows), self.candidates(table, context)[0])

    def _fit_table(self, table: Table, context: Context) -> Selection:
        system, (reduct, *alternatives), weights = self.search(table, context)
        positions = table.schema.positions
        self.core_ = positions[system.core]
        self.alternatives_ = [positions[columns] for columns in alternatives]
        self.quality_ = system.quality(reduct)
        if weights is not None:
            self.weights_ = np.zeros(table.schema.n_given)
            self.weights_[positions] = weights
        return Selection(np.arange(table.n_rows), reduct)
