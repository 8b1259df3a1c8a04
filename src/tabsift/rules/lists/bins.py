"""Each column as a few bins, and each condition as a run of them."""

import math
from typing import NamedTuple

import numpy as np

from tabsift.rules.conditions import Interval, Missing, OtherValues, Test, Values
from tabsift.rules.lists.rounding import round_cuts
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Column, Table

#: Even steps, and finer ones in the tails, where rare classes tend to lie.
_TAIL = 0.5 ** np.arange(9, 4, -1)
_QUANTILES = np.r_[0, _TAIL, np.arange(1, 16) / 16, 1 - _TAIL[::-1], 1]
#: The commonest categories get a bin each. The rest share one, which a condition cannot name.
_MOST_CATEGORIES = 60
#: A condition lists at most so many categories.
_MOST_NAMED = 10
#: Neighbouring cuts and related columns are nearly one choice, so picking one costs this share of its nats.
_OVERLAP = 0.8
#: As in BIC, costs grow with the logarithm of the rows, up to so many. A small table can prove little.
_FULL_COST_ROWS = 3_000


class _Binned(NamedTuple):
    """One column. Its last bin holds the missing cells.

    Attributes
    ----------
    marks
        For a number, the cuts between its bins. For a category, each bin's code, or -1 for the rest.
    runs
        The first bin of each condition, the bin after its last, and the nats that it takes to pick it.
    """

    bins: Ints
    n_bins: int
    marks: Floats
    runs: list[tuple[int, int, float]]


class Bins:
    """The bins of some columns, numbered end to end.

    A category's bins have no order of their own, so a run refers to the order that `ordered` gives them.

    Attributes
    ----------
    places
        Each row's bin in each of the columns.
    starts, stops, owners, costs
        For each run: its bins, its column's place among `columns`, and the nats that it must earn.
    coarse
        Marks the runs on both sides of every fourth cut, which show roughly what a column offers.
    """

    def __init__(self, table: Table, columns: Ints, weights: Floats) -> None:
        self.columns, self.schema = columns, table.schema
        self._binned = [
            (_categories if table.schema.columns[at].is_category else _numbers)(
                table.schema.columns[at], table.cells[:, at], weights
            )
            for at in columns
        ]
        sizes = np.array([binned.n_bins for binned in self._binned])
        self.n_bins, self._firsts = int(sizes.sum()), np.cumsum(sizes) - sizes
        self.places = (np.column_stack([b.bins for b in self._binned]) + self._firsts).astype(np.int16)
        self._owner_of_bin = np.repeat(np.arange(len(columns)), sizes)
        self._is_movable = table.schema.is_category[columns][self._owner_of_bin]
        self._is_movable[self._firsts + sizes - 1] = False

        self.owners = np.repeat(np.arange(len(columns)), [len(binned.runs) for binned in self._binned])
        runs = np.array([run for binned in self._binned for run in binned.runs]).reshape(-1, 3)
        self.starts, self.stops = (runs[:, end].astype(np.intp) + self._firsts[self.owners] for end in (0, 1))
        self.coarse = np.concatenate([np.arange(len(b.runs))[::-1] // 2 % 4 == 0 for b in self._binned])
        discount = np.clip(np.log(weights.sum()) / np.log(_FULL_COST_ROWS), 0.5, 1)
        self.costs = discount * (1 + _OVERLAP * np.log(table.n_columns) + runs[:, 2])

    def ordered(self, surprise: Floats, sizes: Floats) -> Ints:
        """The bins, with each column's categories ranked on the outcome that they differ in most."""
        strengths = np.add.reduceat(surprise**2 / (sizes + 1), self._firsts, axis=1)
        outcomes = strengths.round(9).argmax(axis=0)[self._owner_of_bin]
        leanings = (surprise[outcomes, np.arange(self.n_bins)] / (sizes + 1)).round(9)
        return np.lexsort((np.where(self._is_movable, leanings, np.inf), self._owner_of_bin))

    def test(self, run: int, order: Ints, sizes: Floats) -> Test:
        """A run as a condition. Of the categories, it names only those that have rows here."""
        owner = self.owners[run]
        column, binned, first = int(self.columns[owner]), self._binned[owner], self._firsts[owner]
        start, stop, n_known = self.starts[run] - first, self.stops[run] - first, binned.n_bins - 1
        if start == n_known or stop - start == n_known:
            return Missing(column, bool(start == n_known))
        if not self.schema.columns[column].is_category:
            bounds = [-math.inf, *binned.marks.tolist(), math.inf]
            return Interval(column, bounds[start], bounds[stop])
        bins = order[first : first + n_known]
        codes, is_present = binned.marks[bins - first].astype(np.intp), sizes[bins] > 0
        is_inside = (start <= np.arange(n_known)) & (np.arange(n_known) < stop)
        inside, outside = (
            tuple(sorted(codes[side & is_present].tolist())) for side in (is_inside, ~is_inside)
        )
        if not outside:
            return Missing(column, False)
        if -1 in inside or (-1 not in outside and len(inside) > max(3, len(outside))):
            return OtherValues(column, outside)
        return Values(column, inside)


def names_few(test: Test) -> bool:
    """Whether a condition is short enough to read."""
    return not isinstance(test, Values | OtherValues) or 0 < len(test.codes) <= _MOST_NAMED


def _numbers(column: Column, cells: Floats, weights: Floats) -> _Binned:
    is_known = ~np.isnan(cells)
    edges, ranks = np.unique(cells[is_known], return_inverse=True)
    if len(edges) > len(_QUANTILES):
        below = np.cumsum(np.bincount(ranks, weights[is_known]))
        picked: Ints = np.searchsorted((below / below[-1]).round(12), np.asarray(_QUANTILES))
        # A value that fills several steps, such as the 0 of most amounts, gets a bin of its own.
        heavy = picked[1:][np.diff(picked) == 0]
        picked = np.unique(np.r_[picked[:-1], heavy - 1].clip(0, len(edges) - 2))
    else:
        picked = np.arange(len(edges) - 1)
    n_known, bins = len(picked) + 1, np.full(len(cells), len(picked) + 1)
    bins[is_known] = np.searchsorted(picked, np.arange(len(edges)))[ranks]
    cuts = round_cuts(column, edges[np.c_[picked, picked + 1].ravel()])[0][::2] if len(picked) else edges[:0]
    runs = [
        (*run, _OVERLAP * math.log(len(cuts)))
        for cut in range(1, n_known)
        for run in ((0, cut), (cut, n_known))
    ]
    return _Binned(bins, n_known + 1, cuts, runs + _gaps(n_known, not is_known.all()))


def _categories(column: Column, cells: Floats, weights: Floats) -> _Binned:
    codes = np.nan_to_num(cells, nan=-2).astype(np.intp) + 2
    sizes = np.bincount(codes, weights, len(column.categories) + 2).round(9)
    named = np.argsort(-sizes[2:], kind="stable")[: min(_MOST_CATEGORIES, np.count_nonzero(sizes[2:]))]
    has_rest = len(named) < np.count_nonzero(sizes[1:])
    marks = np.r_[named, -1] if has_rest else named
    n_known = len(marks)
    bin_of = np.full(len(sizes), len(named))
    bin_of[0], bin_of[named + 2] = n_known, np.arange(len(named))
    ways = {
        run: math.comb(n_known, min(cut, n_known - cut, _MOST_NAMED))
        for cut in range(1, n_known)
        for run in ((0, cut), (cut, n_known))
    }
    runs = [(*run, math.log(n)) for run, n in ways.items()]
    return _Binned(bin_of[codes], n_known + 1, marks.astype(float), runs + _gaps(n_known, sizes[0] > 0))


def _gaps(n_known: int, has_gaps: bool) -> list[tuple[int, int, float]]:
    return [(n_known, n_known + 1, 0.0), (0, n_known, 0.0)] if has_gaps and n_known else []
