"""What any method must beat: keeping everything, and keeping rows and columns by chance."""

from typing import ClassVar

import numpy as np

from tabsift.estimators import Selector
from tabsift.estimators.constraints import Constraint, number
from tabsift.evaluation import random_selection
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table


class Everything(Selector):
    """Keep every row and column."""

    def select(self, table: Table, context: Context) -> Selection:
        return table.everything


class RandomSubset(Selector):
    """Keep a share of the rows, stratified, and a share of the columns. The defaults are about ROFS's."""

    constraints: ClassVar[dict[str, Constraint]] = {"rows": number(0, 1), "columns": number(0, 1)}

    def __init__(self, rows: float = 0.15, columns: float = 0.6, random_state: int | None = 0) -> None:
        self.rows = rows
        self.columns = columns
        self.random_state = random_state

    def select(self, table: Table, context: Context) -> Selection:
        n_rows = max(round(self.rows * table.n_rows), table.n_classes)
        n_columns = max(round(self.columns * table.n_columns), 1)
        return random_selection(table, n_rows, n_columns, np.random.default_rng(self.random_state))


BASELINES = {"none": Everything, "random": RandomSubset}
