"""What SOFSA and TCCS share: pieces made by compact set editing, scored by leave-one-out 1-NN."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from tabsift.estimators import JointSelector, Selector
from tabsift.estimators.constraints import Constraint
from tabsift.estimators.reach import refuse_beyond
from tabsift.joint.fusion.pieces import CANDIDATES, Recipe, candidate_sets
from tabsift.joint.fusion.scoring import Scorer
from tabsift.rows import CSE
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table

#: Each piece compares every pair of rows.
MOST_ROWS = 20_000


class CompactSetFusion(JointSelector):
    """Unites pieces until they are as accurate as the whole table. Subclasses choose the order."""

    constraints: ClassVar[dict[str, Constraint]] = {"candidates": CANDIDATES}

    def __init__(self, candidates: Selector | None = None, *, n_jobs: int | None = None) -> None:
        self.candidates = candidates
        self.n_jobs = n_jobs

    def select(self, table: Table, context: Context) -> Selection:
        refuse_beyond(table, type(self).__name__, MOST_ROWS)
        recipe = Recipe(Scorer.leave_one_out(table), np.arange(table.n_rows), CSE())
        column_sets = candidate_sets(self.candidates, table, context)
        return self._unite(column_sets, recipe, recipe.scorer.baseline(context), context)

    @abstractmethod
    def _unite(self, column_sets: list[Ints], recipe: Recipe, baseline: float, context: Context) -> Selection:
        """Unite pieces until they score the `baseline`, or none is left to try."""
