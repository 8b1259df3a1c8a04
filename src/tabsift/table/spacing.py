"""Spread out the numbers of a column that a few far cells have crowded together.

Distances and equal-width bins divide by a column's range. One absurd cell, or a heavy tail, then puts
nearly all rows in one spot, and the column ceases to count. Such a column gets a second term, its cells'
normal scores: a cell's place is its share of the range plus its stretch. Order is kept, and no gap shrinks.
"""

from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from tabsift.runtime.arrays import Floats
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


def learn_stretch(ordered: Floats) -> tuple[tuple[float, float], ...]:
    """Knots of a cell and its stretch, from a column's sorted cells; none unless they are crowded.

    The stretch grows from nothing as the crowding does, so that similar samples get similar distances.
    """
    if len(ordered) < _FEWEST_CELLS or (strength := 1 - _middle_share(ordered) / _CROWDED) <= 0:
        return ()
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


def _middle_share(ordered: Floats) -> float:
    """Distinct values are counted, so that neither many zeros nor a repeated 9999 decides."""
    rises = ordered[1:] > ordered[:-1]
    values = ordered if rises.all() else np.append(ordered[:1], ordered[1:][rises])
    if (count := len(values)) == 1:
        return 1.0
    half = count // 2
    spare = count - 1 - half
    width = min(values[start + half] - values[start] for start in (spare // 2, (spare + 1) // 2))
    return float(width / (values[-1] - values[0]))
