"""Any table as plain numbers that trees can cut, learned from the training rows of one fold."""

from dataclasses import replace
from typing import Any

import numpy as np

from tabsift.evaluation import partition
from tabsift.learners.bins import ByteCodes
from tabsift.learners.text import TextEncoder
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Column, Kind, Table

#: A rarer category's mean would mostly repeat its rows' own targets.
_LEAST_CATEGORY = 4
_DAYS_PER_YEAR = 365.2425
#: Standard deviations beyond which a target pulls no further on a mean.
_FARTHEST = 4.0


class Inputs:
    """Numbers as they are; a date with its cycles; a category's mean target; what a text's terms predict.

    Attributes
    ----------
    sources
        For each input, the feature that it comes from.
    known
        The inputs of the training rows.
    """

    def __init__(self, table: Table, rng: np.random.Generator) -> None:
        y = table.y.clip(-_FARTHEST, _FARTHEST)
        self._means: dict[int, Floats] = {}
        self._readers: dict[int, tuple[TextEncoder, Any]] = {}
        parts = []
        for index, column in enumerate(table.schema.columns):
            if column.is_category:
                slots, size = _slots(table.cells[:, index]), len(column.categories) + 2
                counts, sums = np.bincount(slots, minlength=size), np.bincount(slots, y - y.mean(), size)
                self._means[index] = np.where(counts >= _LEAST_CATEGORY, sums / (counts + 1), 0)
            parts.append([self._read(table, index, y, rng)] if column.is_text else self._expand(table, index))
        self.sources: Ints = np.repeat(np.arange(table.n_columns), [len(part) for part in parts])
        self.known = self._as_table(table, parts)
        self._bytes = ByteCodes(self.known)

    def of(self, table: Table) -> Table:
        return self._as_table(table, [self._expand(table, index) for index in range(table.n_columns)])

    def codes(self, inputs: Table) -> Ints:
        """Columns by rows."""
        return np.ascontiguousarray(self._bytes.codes(inputs).T)

    def _read(self, table: Table, index: int, y: Floats, rng: np.random.Generator) -> Floats:
        """Fit a ridge on a text. The trees get out-of-fold predictions, or they would trust it too far."""
        from sklearn.linear_model import Ridge

        def ridge(rows: Ints | slice) -> Any:
            return Ridge(alpha=0.5, solver="sparse_cg", tol=1e-2).fit(terms[rows], y[rows])

        encoder = TextEncoder(table.texts(index))
        terms = encoder.transform(table.texts(index))
        self._readers[index] = encoder, ridge(slice(None))
        predictions = self._readers[index][1].predict(terms)
        if table.rows.units is None or np.ptp(table.rows.units):
            for train, test in partition(table, 4, rng):
                predictions[test] = ridge(train).predict(terms[test])
        return predictions

    def _expand(self, table: Table, index: int) -> list[Floats]:
        cells = table.cells[:, index]
        if index in self._readers:
            encoder, ridge = self._readers[index]
            return [ridge.predict(encoder.transform(table.texts(index)))]
        if index in self._means:
            return [self._means[index][_slots(cells)]]
        if table.schema.columns[index].kind is Kind.DATE:  # Day 4 of 1970 was a Monday.
            return [cells, np.round(cells % 1, 6), np.floor(cells - 4) % 7, np.floor(cells % _DAYS_PER_YEAR)]
        return [cells]

    def _as_table(self, table: Table, parts: list[list[Floats]]) -> Table:
        columns = tuple(Column(str(place), Kind.NUMBER, place) for place in range(len(self.sources)))
        cells = np.array([cells for part in parts for cells in part], dtype=float).T
        return replace(table, schema=replace(table.schema, columns=columns), cells=cells)


def _slots(cells: Floats) -> Ints:
    """0 for a missing category, 1 for an unseen one, and then the others."""
    return np.nan_to_num(cells + 2, nan=0).astype(np.intp)
