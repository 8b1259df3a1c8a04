"""The heterogeneous Euclidean-overlap metric, HEOM (Wilson and Martinez, 1997)."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Mask
from tabsift.runtime.jit import inlined, kernel
from tabsift.table import Schema


class Metric(NamedTuple):
    """What the distance needs to know of each column. Kernels take it as one argument.

    It measures the cells of a table that `tabsift.table.spacing.spaced` has returned.
    """

    is_category: Mask
    lows: Floats
    spans: Floats
    weights: Floats

    @classmethod
    def of(cls, schema: Schema, weights: Floats | None = None) -> "Metric":
        given = np.ones(len(schema.columns)) if weights is None else np.array(weights, dtype=float)
        return cls(schema.is_category, schema.lows, schema.spans, given)

    def squared_distances(self, left: Floats, right: Floats) -> Floats:
        """The matrix between two blocks of cells. For whole large tables, use `Neighbors`."""
        squared = np.zeros((len(left), len(right)))
        _add_terms(self, np.ascontiguousarray(left), np.ascontiguousarray(right.T), squared)
        return squared


@inlined
def squared_term(a: float, b: float, is_category: bool, span: float) -> float:
    """One column's share: 1 if either cell is missing, overlap for a category, else the scaled gap."""
    if is_category:
        return 0.0 if a == b else 1.0
    gap = (a - b) / span
    return gap * gap if gap == gap else 1.0


@inlined
def squared_distance(metric: Metric, left: Floats, i: int, right: Floats, j: int) -> float:
    """Between row `i` of `left` and row `j` of `right`, summed in column order."""
    total = 0.0
    for c in range(left.shape[1]):
        total += metric.weights[c] * squared_term(
            left[i, c], right[j, c], metric.is_category[c], metric.spans[c]
        )
    return total


@kernel
def _add_terms(metric: Metric, left: Floats, right_by_column: Floats, squared: Floats) -> None:
    for i in range(left.shape[0]):
        for c in range(left.shape[1]):
            a, is_category, span, weight = (
                left[i, c],
                metric.is_category[c],
                metric.spans[c],
                metric.weights[c],
            )
            for j in range(right_by_column.shape[1]):
                squared[i, j] += weight * squared_term(a, right_by_column[c, j], is_category, span)
