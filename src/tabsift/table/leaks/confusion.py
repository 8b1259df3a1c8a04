"""How well a column tells the target, judged by sorting alone.

Sort the rows by the column, and compare each target with the next. The confusion is how much they differ,
as a share of what a random order would give: near 1 for an unrelated column, and 0 for a copy of the target.
For numbers this is von Neumann's ratio, on ranks.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.table.table import Table

#: With fewer changes of the target to explain, an honest column may explain them all by luck.
LEAST_CHANGES = 10
#: A column with more values may name entities, if another column never varies within them.
#: With many more, it names them in any case.
_FEWEST_ENTITIES, _SURELY_ENTITIES = 20, 100


@dataclass(frozen=True)
class Outcomes:
    """Class codes, or the ranks of numbers."""

    values: Values
    is_numeric: bool = False

    @classmethod
    def of(cls, table: Table) -> "Outcomes":
        return cls(pd.Series(table.y).rank().to_numpy(), True) if table.is_numeric else cls(table.y)

    def __getitem__(self, rows: Values | slice) -> "Outcomes":
        return Outcomes(self.values[rows], self.is_numeric)

    def differences(self, order: Ints) -> Values:
        """Between each row and the next, along the last axis."""
        steps = np.diff(self.values[order])
        return steps**2 if self.is_numeric else steps != 0

    @property
    def chance(self) -> float:
        """The mean difference between two rows drawn at random."""
        return 2 * float(self.values.var()) if self.is_numeric else _impurity(np.bincount(self.values))

    @property
    def changes_by_chance(self) -> float:
        """How many rows would differ from the next at all, which is how much evidence there is."""
        return len(self.values) * _impurity(np.unique(self.values, return_counts=True)[1])


def _impurity(counts: Ints) -> float:
    return 1 - float(counts @ counts) / max(1, int(counts.sum())) ** 2


def confusion(cells: Floats, outcomes: Outcomes, is_category: bool, least: int = LEAST_CHANGES) -> float:
    """The confusion that these cells leave, or NaN where there are too few rows to tell.

    A gap is a value like any other. Categories have no order, so only rows of the same one are compared.
    """
    cells = np.where(np.isnan(cells), np.inf, cells)
    order = np.argsort(cells, kind="stable")
    tied, differences = cells[order[1:]] == cells[order[:-1]], outcomes.differences(order)
    n_pairs = tied.sum() if is_category else len(tied)
    if n_pairs < max(1, len(cells) / 2) or outcomes.changes_by_chance * n_pairs / len(cells) < least:
        return np.nan
    total = differences[tied].sum() if is_category else differences.sum()
    if not is_category and not outcomes.is_numeric:  # A number needs a change from each class to the next.
        total -= min(differences[~tied].sum(), np.count_nonzero(np.bincount(outcomes.values)) - 1)
    return float(total / (n_pairs * outcomes.chance))


def confusion_among_entities(
    cells: Floats, sample: Table, own: list[int], is_category: bool, least: int = LEAST_CHANGES
) -> float:
    """The confusion, with one row for each value if the values single out entities, such as patients."""
    outcomes = Outcomes.of(sample)
    _, first, sizes = np.unique(cells, return_index=True, return_counts=True)
    if sizes.max() > len(cells) / 4:  # No entity fills that many rows, but a zero for "none" does.
        return confusion(cells, outcomes, is_category, least)
    if max(_SURELY_ENTITIES, 3 * sample.n_classes**2) < len(first) < len(cells) / 2:
        return confusion(cells[first], outcomes[first], is_category, least)
    if _FEWEST_ENTITIES < len(first) < len(cells) / 2:
        for other in np.setdiff1d(np.arange(sample.n_columns), own):
            trait = Outcomes(pd.factorize(sample.cells[:, other], use_na_sentinel=False)[0])
            # A second copy of the target, or of this column, is no trait of an entity.
            if confusion(cells, trait, True) == 0 and confusion(trait.values * 1.0, outcomes, True) > 0.1:
                return confusion(cells[first], outcomes[first], is_category, least)
    return confusion(cells, outcomes, is_category, least)
