"""The user's limits on a selection's size."""

import sys
from typing import NamedTuple

import numpy as np

from tabsift.runtime.errors import InputError
from tabsift.table import Selection, Table


class Budget(NamedTuple):
    """The most rows and columns to keep."""

    rows: int = sys.maxsize
    columns: int = sys.maxsize

    @classmethod
    def of(cls, table: Table, max_rows: int | None, max_columns: int | None) -> "Budget":
        if max_rows and not table.is_numeric and max_rows < (classes := np.count_nonzero(table.class_counts)):
            raise InputError(f"The limit on rows is {max_rows}, but {classes} classes need a row each.")
        if max_rows == 1:
            raise InputError("The limit on rows is 1, but nothing can be learned from one row.")
        return cls(max_rows or sys.maxsize, max_columns or sys.maxsize)

    def allows(self, selection: Selection) -> bool:
        return len(selection.rows) <= self.rows and len(selection.columns) <= self.columns
