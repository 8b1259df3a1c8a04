"""Cut numbers into bins, so that rows can be compared by equality."""

import math

import numpy as np
from scipy.special import xlogy

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import UNSEEN, Column, Table
from tabsift.table.spacing import places

DISCRETISERS = ("width", "mdl")

#: The code of a missing cell, and of a category that training never saw.
MISSING = -1


def equal_width_cuts(cells: Floats, n_bins: int = 10) -> Floats:
    """Cuts that divide the range into equal parts, as Weka's unsupervised filter does.

    A bin that holds no value joins the one above it, so few distinct values give few bins.

    Examples
    --------
    >>> equal_width_cuts(np.array([0.0, 3.0, 8.0]), 4).tolist()
    [2.0, 4.0]
    """
    known = cells[~np.isnan(cells)]
    if len(known) == 0:
        return np.empty(0)
    cuts = known.min() + (known.max() - known.min()) / n_bins * np.arange(1, n_bins)
    occupied = np.flatnonzero(np.bincount(np.searchsorted(cuts, known)))
    return cuts[occupied[:-1]]


def mdl_cuts(cells: Floats, labels: Ints) -> Floats:
    """Cuts that lower class entropy by more than they cost to describe (Fayyad and Irani, 1993).

    As in Weka's supervised filter, a cut is a midpoint, the first of equals wins, and its cost counts rows.
    """
    order = np.argsort(cells)[: np.count_nonzero(~np.isnan(cells))]
    values, labels = cells[order], labels[order]
    cuts, pending = [], [(0, len(values))]
    while pending:
        start, stop = pending.pop()
        if size := _accepted_split(values[start:stop], labels[start:stop]):
            below, above = values[start + size - 1 : start + size + 1]
            middle = (below + above) / 2
            cuts.append(middle if middle < above else below)  # Adjacent floats have no midpoint.
            pending += [(start, start + size), (start + size, stop)]
    return np.sort(np.array(cuts, dtype=float))


def cut_points(table: Table, method: str = "width", n_bins: int = 10) -> list[Floats]:
    """Each column's sorted cuts, by one of `DISCRETISERS`. A category has none."""

    def cuts(column: Column, cells: Floats) -> Floats:
        if method == "mdl":
            return mdl_cuts(cells, table.labels)
        return _stretched_cuts(column, cells, n_bins) if column.stretch else equal_width_cuts(cells, n_bins)

    return [
        np.empty(0) if column.is_category else cuts(column, table.cells[:, index].copy())
        for index, column in enumerate(table.schema.columns)
    ]


def discretise(table: Table, cuts: list[Floats]) -> Ints:
    """Rows by columns of codes, stored column by column: a category's own, a bin's number, or `MISSING`.

    Bin ``b`` holds the numbers above ``cuts[b - 1]`` and at most ``cuts[b]``. The outer bins are open-ended.
    """
    codes = np.empty(table.cells.shape, dtype=np.int32, order="F")
    for index, column in enumerate(table.schema.columns):
        cells = table.cells[:, index].copy()
        if column.is_category:
            codes[:, index] = np.where(cells > UNSEEN, cells, MISSING)
        else:
            codes[:, index] = np.where(np.isnan(cells), MISSING, np.searchsorted(cuts[index], cells))
    return codes


def _stretched_cuts(column: Column, cells: Floats, n_bins: int) -> Floats:
    """Cuts of equal width between places, with more bins as the stretch lengthens the column."""
    knots, stretches = np.transpose(column.stretch)
    cuts = equal_width_cuts(places(column, cells), round(n_bins * (1 + stretches[-1])))
    return np.interp(cuts, places(column, knots), knots)


def _accepted_split(values: Floats, labels: Ints) -> int:
    """How many of the sorted rows lie below the best cut, or 0 if no cut pays for itself."""
    sizes, n_rows = np.flatnonzero(values[1:] > values[:-1]) + 1, len(values)
    if len(sizes) == 0:
        return 0
    from_below, from_above = _running_information(labels), _running_information(labels[::-1])
    remaining = from_below[sizes - 1] + from_above[n_rows - sizes - 1]
    size = int(sizes[np.argmax(remaining <= remaining.min() + 1e-10 * n_rows)])
    whole, below, above = from_below[-1], from_below[size - 1], from_above[n_rows - size - 1]
    k, k_below, k_above = (
        int(np.count_nonzero(np.bincount(part))) for part in (labels, labels[:size], labels[size:])
    )
    delta = (
        math.log2(3**k - 2) - k * whole / n_rows + k_below * below / size + k_above * above / (n_rows - size)
    )
    return size if k > 1 and whole - below - above > max(0.0, math.log2(n_rows - 1) + delta) else 0


def _running_information(labels: Ints) -> Floats:
    """The bits needed for each prefix of the labels: its length times its entropy."""
    counts, lengths = np.bincount(labels), np.arange(len(labels) + 1)
    n_log_n = xlogy(lengths, lengths) / math.log(2)
    earlier = np.empty(len(labels), dtype=np.intp)  # Rows of the same class that come before each row.
    by_class = np.argsort(labels.astype(np.int16), kind="stable")
    earlier[by_class] = lengths[:-1] - np.repeat(np.cumsum(counts) - counts, counts)
    return n_log_n[1:] - np.cumsum(np.diff(n_log_n)[earlier])
