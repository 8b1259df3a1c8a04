"""Grow a C4.5 tree."""

import math
from typing import NamedTuple

import numpy as np

from tabsift.rules.c45.cases_kernel import SLACK, Nodes, follow, fork
from tabsift.rules.c45.splits_kernel import choose_column, keep_sorted, score_columns
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table

#: Cells in one call of a kernel: tens of milliseconds.
_BLOCK_CELLS = 1 << 20
#: A branch this many times smaller than its parent is quicker sorted afresh than picked out of it.
_RESORT_RATIO = 32
_MANY_CATEGORIES = 10


class _Sorted(NamedTuple):
    """Some cases' cells, sorted within each column, and the case of each."""

    values: Floats
    order: Ints


class Grower:
    """Splits nodes by gain ratio until none can be split.

    Parameters
    ----------
    by_column
        The table's cells, columns by rows.
    wary
        Discount the gain of a column with many categories, such as postal codes. J48 does not, so such a
        column can lift the average gain above that of every useful one.
    """

    def __init__(self, table: Table, by_column: Floats, min_leaf: int, wary: bool, context: Context) -> None:
        schema = table.schema
        self.table, self.by_column, self.min_leaf, self.context = table, by_column, float(min_leaf), context
        self.n_declared = max(len(schema.target.declared), table.n_classes)
        self.widths = np.array([len(c.categories) if c.is_category else 2 for c in schema.columns])
        # J48 cuts only between values 1e-5 apart, which would blind it to columns in tiny units.
        self.gaps = np.minimum(1e-5, schema.spans * 1e-3)
        self.discounted = (self.widths > _MANY_CATEGORIES) & wary
        many_valued = schema.is_category & (self.widths >= 0.3 * table.n_rows - SLACK)
        self.averaged = ~many_valued | many_valued.all()

    def grow(self) -> Nodes:
        """The tree, in which a subtree that mends no training error has collapsed into a leaf."""
        labels = self.table.labels
        rows: Ints = np.arange(self.table.n_rows)
        whole = self._sort(rows)
        tests: list[tuple[int, float, int, int]] = [(0, math.nan, 0, 0)]
        errors = [0.0]
        waiting: list[tuple[int, _Sorted, Ints, Ints, Floats]] = [(0, whole, rows, rows, np.ones(len(rows)))]
        while waiting:
            node, parent, positions, rows, weights = waiting.pop()
            own_labels = labels[rows]
            counts = np.bincount(own_labels, weights, self.table.n_classes).astype(float)
            weight = counts.sum()
            errors[node] = weight - counts.max()
            if weight < 2 * self.min_leaf - SLACK or errors[node] < SLACK:
                continue
            cases = self._narrow(parent, positions, rows) if node else whole
            column, midpoint = self._best_test(cases, own_labels, weights, counts)
            if column < 0:
                continue
            threshold = self._threshold(whole, column, midpoint)
            width, first = self.widths[column], len(tests)
            tests[node] = (column, threshold, first, width)
            tests += [(0, math.nan, 0, 0)] * width
            errors += [0.0] * width
            forked = fork(self.by_column[column], threshold, width, rows, weights)
            # The heaviest branch waits longest, so few sorted copies are alive at once.
            for way in sorted(range(width), key=forked.shares.__getitem__, reverse=True):
                waiting.append((first + way, cases, *follow(forked, way, rows, weights)))
        return _collapsed(Nodes(*map(np.array, zip(*tests, strict=True))), errors)

    def _best_test(self, cases: _Sorted, labels: Ints, weights: Floats, counts: Floats) -> tuple[int, float]:
        scores = np.full((self.table.n_columns, 3), np.nan)
        is_category = self.table.schema.is_category

        def score(part: slice) -> None:
            columns = (
                cases.values[part],
                cases.order[part],
                is_category[part],
                self.discounted[part],
                self.gaps[part],
            )
            score_columns(*columns, labels, weights, counts, self.min_leaf, self.n_declared, scores[part])

        self.context.map(score, self._column_blocks(len(labels)))
        column = choose_column(scores, self.averaged)
        return column, scores[column, 2]

    def _threshold(self, whole: _Sorted, column: int, midpoint: float) -> float:
        """The largest training value up to the midpoint, so that rules quote values that occur."""
        if self.table.schema.is_category[column]:
            return math.nan
        values = whole.values[column]
        return float(values[values.searchsorted(midpoint + self.gaps[column] / 10, "right") - 1])

    def _column_blocks(self, n_cases: int) -> list[slice]:
        return blocks(self.table.n_columns, max(1, _BLOCK_CELLS // n_cases))

    def _empty(self, n_cases: int) -> _Sorted:
        shape = (self.table.n_columns, n_cases)
        return _Sorted(np.empty(shape), np.empty(shape, dtype=np.int32))

    def _sort(self, rows: Ints) -> _Sorted:
        cases = self._empty(len(rows))

        def sort(part: slice) -> None:
            cells = self.by_column[part].take(rows, axis=1)
            cases.order[part] = order = cells.argsort(axis=1, kind="stable")
            cases.values[part] = np.take_along_axis(cells, order, axis=1)

        self.context.map(sort, self._column_blocks(len(rows)))
        return cases

    def _narrow(self, parent: _Sorted, positions: Ints, rows: Ints) -> _Sorted:
        n_before = parent.order.shape[1]
        if len(rows) * _RESORT_RATIO < n_before:
            return self._sort(rows)
        renumbered, cases = np.full(n_before, -1, dtype=np.int32), self._empty(len(rows))
        renumbered[positions] = np.arange(len(rows))

        def keep(part: slice) -> None:
            keep_sorted(
                parent.values[part], parent.order[part], renumbered, cases.values[part], cases.order[part]
            )

        self.context.map(keep, self._column_blocks(n_before))
        return cases


def _collapsed(nodes: Nodes, leaf_errors: list[float]) -> Nodes:
    errors = list(leaf_errors)
    for node in np.flatnonzero(nodes.widths)[::-1]:
        errors[node] = sum(errors[nodes.firsts[node] : nodes.firsts[node] + nodes.widths[node]])
    nodes.widths[np.array(errors) >= np.array(leaf_errors) - 1e-3] = 0
    return nodes
