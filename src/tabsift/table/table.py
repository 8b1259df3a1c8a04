"""The table that every method reads."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.schema import UNSEEN, Column, Schema
from tabsift.table.selection import Selection


@dataclass(frozen=True, eq=False)
class Table:
    """Feature cells and labels under a schema. Never change its arrays: subsets share them.

    Attributes
    ----------
    cells
        C-ordered float64, rows by features: a number as given, a date in days since 1970,
        a category's index or `UNSEEN`, and NaN for a missing cell.
    labels
        Each row's index into ``schema.classes``, or -1 in a table to be predicted.
        A subset may lack some classes.
    """

    schema: Schema
    cells: Floats
    labels: Ints

    @property
    def n_rows(self) -> int:
        return self.cells.shape[0]

    @property
    def n_columns(self) -> int:
        return self.cells.shape[1]

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels, minlength=self.n_classes)

    @property
    def everything(self) -> Selection:
        return Selection(np.arange(self.n_rows), np.arange(self.n_columns))

    def __getitem__(self, selection: Selection) -> Table:
        return self.take(selection.rows, selection.columns)

    def take(self, rows: ArrayLike | slice | None = None, columns: ArrayLike | None = None) -> Table:
        """A subset, by positions or masks, that keeps this table's ranges and codes."""
        schema, cells, labels = self.schema, self.cells, self.labels
        if rows is not None:
            chosen = rows if isinstance(rows, slice) else _positions(rows)
            cells, labels = cells[chosen], labels[chosen]
        if columns is not None:
            kept = _positions(columns)
            if not np.array_equal(kept, np.arange(self.n_columns)):
                schema, cells = schema.take(kept), cells.take(kept, axis=1)
        return Table(schema, cells, labels)

    def relabelled(self, labels: Ints) -> Table:
        return replace(self, labels=np.array(labels, dtype=np.intp))

    def split(self, train: Ints, test: Ints) -> tuple[Table, Table]:
        """Training and test tables, with ranges and categories learned from the training rows alone."""
        known, held_out = self.cells[train], self.cells[test]
        columns = tuple(
            _relearn(column, known[:, index], held_out[:, index])
            for index, column in enumerate(self.schema.columns)
        )
        schema = replace(self.schema, columns=columns)
        return Table(schema, known, self.labels[train]), Table(schema, held_out, self.labels[test])


def with_range(column: Column, cells: Floats) -> Column:
    """The numeric column with the range of these cells."""
    known = cells[~np.isnan(cells)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    return replace(column, low=low, high=high)


def _positions(chosen: ArrayLike) -> Ints:
    array = np.asarray(chosen)
    return np.flatnonzero(array) if array.dtype == bool else array.astype(np.intp, copy=False)


def _relearn(column: Column, known: Floats, held_out: Floats) -> Column:
    """Learn the column from `known`, and recode both copies in place."""
    if not column.is_category:
        return with_range(column, known)
    seen = pd.unique(known[known >= 0]).astype(np.intp)
    recoded = np.full(len(column.categories), UNSEEN)
    recoded[seen] = np.arange(len(seen))
    for cells in (known, held_out):
        coded = cells >= 0
        cells[coded] = recoded[cells[coded].astype(np.intp)]
    return replace(column, categories=tuple(column.categories[code] for code in seen))
