"""A table whose cells are bins, so that every candidate condition is a set of bins."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tabsift.roughsets import MISSING, cut_points, discretise
from tabsift.rules.conditions import Interval, Test, Values
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Column, Kind, Table
from tabsift.table.sampling import stratified_sample

#: The most cuts that are tried in one column.
MAX_CUTS = 1023


class Bins:
    """The bins of all columns, numbered end to end. Each column has a last one for its missing cells.

    Parameters
    ----------
    discretiser
        ``midpoints`` for a cut between each pair of adjacent values, or one of `DISCRETISERS`.

    Attributes
    ----------
    cells
        Rows by columns of bins.
    starts
        Each column's first bin, and then the number of bins.
    columns
        Each bin's column.
    """

    def __init__(self, table: Table, discretiser: str, context: Context) -> None:
        self.table, features = table, table.schema.columns
        cuts = _midpoints(table, context) if discretiser == "midpoints" else cut_points(table, discretiser)
        self.cuts = [_tidied(*each) for each in zip(cuts, table.cells.T, features, strict=True)]
        self.codes = discretise(table, self.cuts)
        sizes = np.array(
            [
                len(c.categories) if c.is_category else len(cut) + 1
                for c, cut in zip(features, cuts, strict=True)
            ]
        )
        self.starts = np.append(0, np.cumsum(sizes + 1))
        self.columns = np.repeat(np.arange(len(sizes)), sizes + 1)
        bins = np.where(self.codes == MISSING, sizes, self.codes) + self.starts[:-1]
        self.cells = np.ascontiguousarray(bins, dtype=np.int32)

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def rows_by_bin(self) -> tuple[Ints, Ints]:
        """The rows of all bins end to end, and where each bin's begin."""
        rows = self.cells.T.argsort(axis=1, kind="stable").astype(np.int32).ravel()
        return rows, np.append(0, np.cumsum(self.histogram(np.arange(self.table.n_rows))))

    def histogram(self, rows: Ints) -> Ints:
        """How many of these rows each bin holds."""
        return np.bincount(self.cells[rows].ravel(), minlength=len(self))

    def test(self, bins: Sequence[int]) -> Test:
        """The condition for these categories, or for the interval from the first bin to the last."""
        column = int(self.columns[bins[0]])
        start, cuts = int(self.starts[column]), self.cuts[column]
        if self.table.schema.is_category[column]:
            return Values(column, tuple(sorted({int(chosen) - start for chosen in bins})))
        first, last = bins[0] - start, bins[-1] - start
        low, high = cuts[first - 1] if first else -math.inf, cuts[last] if last < len(cuts) else math.inf
        return Interval(column, float(low), float(high))


def sample_rows(table: Table, max_rows: int, rng: np.random.Generator, context: Context) -> Table:
    """The table, or a stratified sample of it that the user is told of."""
    if table.n_rows <= max_rows:
        return table
    context.note(f"The rules come from a sample of {max_rows:,} of the {table.n_rows:,} rows (max_rows).")
    return table.take(stratified_sample(table.labels, max_rows, rng))


def _midpoints(table: Table, context: Context) -> list[Floats]:
    cuts, thinned = [], []
    for column, cells in zip(table.schema.columns, table.cells.T, strict=True):
        values = np.empty(0) if column.is_category else np.unique(cells[~np.isnan(cells)])
        middles = (values[:-1] + values[1:]) / 2
        middles = np.where(middles < values[1:], middles, values[:-1])  # Adjacent floats have no midpoint.
        if len(middles) > MAX_CUTS:
            middles = middles[np.linspace(0, len(middles) - 1, MAX_CUTS).astype(np.intp)]
            thinned.append(repr(column.name))
        cuts.append(middles)
    if thinned:
        context.note(f"Only {MAX_CUTS:,} evenly ranked cuts were tried in {listing(thinned)}.")
    return cuts


def _tidied(cuts: Floats, cells: Floats, column: Column) -> Floats:
    """The cuts as people would write them, unless that moves a cell.

    That is 0.15 for 0.15000000000000002, and the day itself for noon between two whole days.
    """
    tidy, values = np.array([float(f"{cut:.12g}") for cut in cuts]), np.sort(cells)
    if column.kind is Kind.DATE and not (values % 1 > 0).any():
        tidy = np.floor(cuts)
    return np.where(values.searchsorted(tidy, "right") == values.searchsorted(cuts, "right"), tidy, cuts)
