"""The most typical row of a class."""

import numpy as np

from tabsift.neighbors import Metric
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table
from tabsift.table.spacing import spaced


def central_rows(table: Table, classes: Ints) -> Ints:
    """For each of these label codes, the row nearest to the class's means and commonest categories."""
    table = spaced(table)
    metric, centres = Metric.of(table.schema), []
    for label in classes:
        rows = np.flatnonzero(table.labels == label)
        cells = table.cells[rows]
        centroid = [_typical(*column) for column in zip(cells.T, metric.is_category, strict=True)]
        centres.append(rows[metric.squared_distances(np.array([centroid]), cells).argmin()])
    return np.array(centres, dtype=np.intp)


def _typical(cells: Floats, is_category: bool) -> float:
    known = cells[~np.isnan(cells)]
    if not len(known):
        return np.nan
    return float(np.bincount(known.astype(np.intp)).argmax() if is_category else known.mean())
