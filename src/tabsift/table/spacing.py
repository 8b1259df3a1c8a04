"""Spread out the numbers of a column that a few far cells have crowded together.

Distances and equal-width bins divide by a column's range. One absurd cell, or a heavy tail, then puts
nearly all rows in one spot, and the column ceases to count. Such a column gets a second term, its cells'
normal scores: a cell's place is its share of the range plus its stretch. Order is kept, and no gap shrinks.
"""

from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.schema import Column

if TYPE_CHECKING:
    from tabsift.table.table import Table

#: A column is crowded if the middle half of its distinct values covers less of its range than this.
#: A normal sample's covers about a fifth.
_CROWDED = 0.1
#: Fewer cells do not show which of them are far.
_FEWEST_CELLS = 20
_KNOTS = 33
_NORMAL = NormalDist()


#: Knots of a cell and its stretch.
Stretch: TypeAlias = tuple[tuple[float, float], ...]


def learn_stretches(ordered: Floats, counts: Ints) -> list[Stretch]:
    """A stretch for each row of `ordered`, which holds a column's `counts` sorted cells and then its gaps.

    The stretch grows from nothing as the crowding does, so that similar samples get similar distances.
    """
    strengths = 1 - _middle_shares(ordered) / _CROWDED
    stretches: list[Stretch] = [()] * len(ordered)
    for at in np.flatnonzero((strengths > 0) & (counts >= _FEWEST_CELLS)):
        stretches[at] = _knots(ordered[at, : counts[at]], strengths[at])
    return stretches


def _knots(ordered: Floats, strength: float) -> Stretch:
    count = len(ordered)
    reach = _NORMAL.inv_cdf(0.5 / count)
    ranks = [int(count * _NORMAL.cdf(score)) for score in np.linspace(reach, -reach, _KNOTS)]
    knots = np.unique(ordered[ranks])
    middles = (ordered.searchsorted(knots) + ordered.searchsorted(knots, side="right")) / (2 * count)
    scores = np.array([_NORMAL.inv_cdf(middle) for middle in middles])
    stretches = strength * (scores - scores[0]) / (scores[-1] - scores[0])
    return tuple(zip(knots.tolist(), stretches.tolist(), strict=True))


def places(column: Column, cells: Floats) -> Floats:
    """Where the cells of a stretched column lie, in units of its range."""
    knots, stretches = np.transpose(column.stretch)
    return (cells - column.low) / (column.high - column.low) + np.interp(cells, knots, stretches)


def spaced(table: "Table") -> "Table":
    """The table as distances read it: each stretched column holds places, with a range of 0 to 1."""
    stretched = [index for index, column in enumerate(table.schema.columns) if column.stretch]
    if not stretched:
        return table
    columns, cells = list(table.schema.columns), table.cells.copy()
    for index in stretched:
        cells[:, index] = places(columns[index], cells[:, index])
        columns[index] = replace(columns[index], low=0.0, high=1.0, stretch=())
    return replace(table, schema=replace(table.schema, columns=tuple(columns)), cells=cells)


def _middle_shares(ordered: Floats) -> Floats:
    """Distinct values are counted, so that neither many zeros nor a repeated 9999 decides."""
    is_new = np.ones(ordered.shape, dtype=bool)
    np.greater(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    values, counts = ordered[is_new], np.count_nonzero(is_new, axis=1)
    lowest, half = counts.cumsum() - counts, counts // 2
    spare = counts - 1 - half
    starts = lowest + np.array([spare // 2, (spare + 1) // 2])
    widths = (values[starts + half] - values[starts]).min(axis=0)
    ranges = values[lowest + counts - 1] - values[lowest]
    return np.divide(widths, ranges, out=np.ones(len(ordered)), where=counts > 1)
