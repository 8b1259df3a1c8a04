"""The table that every method reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.runtime.errors import InputError
from tabsift.table.equal_rows import EqualRows
from tabsift.table.ranges import with_ranges
from tabsift.table.rows import RowInfo
from tabsift.table.schema import UNSEEN, Column, Schema, SetAside, Task
from tabsift.table.selection import Selection

#: A numeric target is stratified by so many quantiles.
_STRATA = 10


@dataclass(frozen=True, eq=False)
class Table:
    """Feature cells and a target under a schema. Never change its arrays: subsets share them.

    Attributes
    ----------
    cells
        C-ordered float64, rows by features: a number as given, a date in days since 1970,
        the index of a category or a text, `UNSEEN`, or NaN for a missing cell.
    y
        Each row's index into ``schema.classes``, or its number. In a table to be predicted it is -1 or NaN.
        A subset may lack some classes.
    rows
        Each row's position, weight, group and time. By default the rows are independent and count from 0.
    """

    schema: Schema
    cells: Floats
    y: Values
    rows: RowInfo = None  # type: ignore[assignment]
    #: A field, so that `replace` hands the search on for as long as the cells stay.
    _equal: EqualRows = field(default=None, repr=False)  # type: ignore[assignment]

    def __post_init__(self) -> None:
        if self.rows is None:
            object.__setattr__(self, "rows", RowInfo(np.arange(len(self.cells))))
        if self._equal is None or self._equal.cells is not self.cells:
            object.__setattr__(self, "_equal", EqualRows(self.cells))

    @property
    def n_rows(self) -> int:
        return self.cells.shape[0]

    @property
    def n_columns(self) -> int:
        return self.cells.shape[1]

    @property
    def is_numeric(self) -> bool:
        """Whether the target holds numbers."""
        return self.schema.target.task is Task.NUMBERS

    @property
    def labels(self) -> Ints:
        """The label codes. Asking for them is how a method for classes refuses a numeric target."""
        self.require_classes()
        return self.y

    @property
    def is_labelled(self) -> Mask:
        """The rows whose target is known, and is a class that training had."""
        return ~np.isnan(self.y) if self.is_numeric else self.y >= 0

    def require_classes(self, method: str = "this method") -> None:
        if self.is_numeric:
            raise InputError(
                f"The target {self.schema.target.name!r} holds numbers, and {method} is for classes only. "
                "If its numbers name classes, say so with --task classes."
            )

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.labels, minlength=self.n_classes)

    @property
    def weighty_rows(self) -> Ints:
        """The rows whose weight is not zero."""
        return np.arange(self.n_rows) if self.rows.weights is None else np.flatnonzero(self.rows.weights)

    @property
    def strata(self) -> Ints:
        """What samples and folds should spread evenly: the classes, or the quantiles of numbers."""
        if not self.is_numeric:
            return self.y
        return np.searchsorted(np.quantile(self.y, np.arange(1, _STRATA) / _STRATA), self.y)

    @property
    def everything(self) -> Selection:
        return Selection(np.arange(self.n_rows), np.arange(self.n_columns))

    @property
    def first_equal(self) -> Ints | None:
        """For each row, the first that has the same cells; or ``None`` if all rows differ."""
        return self._equal.first

    def texts(self, column: int) -> Values:
        """The strings of a text column, empty where a cell is missing."""
        stored = np.array([*self.schema.columns[column].categories, ""], dtype=object)
        return stored[np.nan_to_num(self.cells[:, column], nan=-1).astype(np.intp)]

    def __getitem__(self, selection: Selection) -> Table:
        return self.take(selection.rows, selection.columns)

    def take(self, rows: ArrayLike | slice | None = None, columns: ArrayLike | None = None) -> Table:
        """A subset, by positions or masks, that keeps this table's ranges and codes."""
        schema, cells, y, info = self.schema, self.cells, self.y, self.rows
        if rows is not None:
            chosen = rows if isinstance(rows, slice) else _positions(rows)
            cells, y, info = cells[chosen], y[chosen], info.take(chosen)
        if columns is not None:
            kept = _positions(columns)
            if not np.array_equal(kept, np.arange(self.n_columns)):
                schema, cells = schema.take(kept), cells.take(kept, axis=1)
        return Table(schema, cells, y, info)

    def without_text(self) -> Table:
        """The table with its text columns set aside, for a method that cannot read them."""
        if not self.schema.is_text.any():
            return self
        if self.schema.is_text.all():
            raise InputError("The table holds nothing but text, which this method cannot read.")
        texts = tuple(SetAside(c.name, c.kind, c.position) for c in self.schema.columns if c.is_text)
        plain = self.take(columns=~self.schema.is_text)
        return replace(plain, schema=replace(plain.schema, set_aside=plain.schema.set_aside + texts))

    def relabelled(self, y: Values) -> Table:
        return replace(self, y=np.array(y, dtype=float if self.is_numeric else np.intp))

    def split(self, train: Ints, test: Ints) -> tuple[Table, Table]:
        """Training and test tables, with ranges and categories learned from the training rows alone."""
        known, held_out = self.take(train), self.take(test)
        columns = [
            _recoded(column, known.cells[:, index], held_out.cells[:, index])
            if column.is_category
            else column
            for index, column in enumerate(self.schema.columns)
        ]
        schema = replace(self.schema, columns=with_ranges(columns, known.cells))
        return replace(known, schema=schema), replace(held_out, schema=schema)


def _positions(chosen: ArrayLike) -> Ints:
    array = np.asarray(chosen)
    return np.flatnonzero(array) if array.dtype == bool else array.astype(np.intp, copy=False)


def _recoded(column: Column, known: Floats, held_out: Floats) -> Column:
    """Learn the categories from `known`, and recode both copies in place."""
    seen = pd.unique(known[known >= 0]).astype(np.intp)
    recoded = np.full(len(column.categories), UNSEEN)
    recoded[seen] = np.arange(len(seen))
    for cells in (known, held_out):
        coded = cells >= 0
        cells[coded] = recoded[cells[coded].astype(np.intp)]
    return replace(column, categories=tuple(column.categories[code] for code in seen))
