"""Rough distances from dot products, for tables with many complete numbers.

In so many dimensions boxes rule out nothing. The numbers are rounded to a grid, on which
``|q|² - 2 q·x + |x|²`` is exact in whole numbers, and each query keeps a shortlist of the nearest rows.
"""

import math
from typing import NamedTuple

import numpy as np

from tabsift.neighbors.dots import QUERIES, ROWS
from tabsift.neighbors.search_kernel import Grid, fill_shortlists
from tabsift.neighbors.tiles import Axes, in_lanes
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.lanes import LANES

#: With fewer complete numbers than this, tiles are faster.
FEWEST_NUMBERS = 16
#: In steps of the grid, from its centre. Queries may lie twice as far, and no sum then passes 32 bits.
_RADIUS = 15_000


class Products(NamedTuple):
    """The stored rows on a grid of steps from `centre`, in their own order."""

    axes: Axes
    centre: Floats
    step: float
    grid: Grid

    @classmethod
    def of(cls, axes: Axes, points: Floats) -> "Products":
        centre = points[:, : axes.n_plain].mean(axis=0)
        centred = points[:, : axes.n_plain] - centre
        step = max(math.sqrt(_squared_lengths(centred).max()), 1e-6) / _RADIUS
        rounded = _rounded(centred, step, LANES)
        grouped = in_lanes(rounded.view(np.int32)[:, :, 0], ROWS)
        grid = Grid(grouped, _whole_lengths(rounded), step**2, in_lanes(points[:, axes.n_plain :]))
        return cls(axes, centre, step, grid)

    @property
    def margin(self) -> float:
        """The most by which the grid can lengthen a distance."""
        return 1.02 * self.step * math.sqrt(self.axes.n_plain) + 1e-3 * self.step * _RADIUS

    def shortlists(self, points: Floats, groups: Ints, excluding: Ints, k: int) -> tuple[Ints, Floats, Mask]:
        """Each point's nearest rows outside its excluded group, their rough distances, and if it fits.

        A list has spare places, more as the margin grows, so that it seldom ends among near ties.
        """
        n_plain = self.axes.n_plain
        centred = points[:, :n_plain] - self.centre
        fits = _squared_lengths(centred) <= (2 * _RADIUS * self.step) ** 2
        centred[~fits] = 0
        rounded, shape = _rounded(centred, self.step, QUERIES), (len(points), k + 3 + n_plain // 32)
        capped = np.array(points[:, n_plain:], order="C"), self.axes.caps[n_plain:].copy()
        lists = np.full(shape, -1, dtype=np.intp), np.full(shape, np.inf)
        fill_shortlists(self.grid, rounded, _whole_lengths(rounded), *capped, groups, excluding, *lists)
        return *lists, fits


def _rounded(centred: Floats, step: float, multiple: int) -> Ints:
    """Row, pair of axes, 2: in whole steps, and padded with zeros to a multiple of rows."""
    n_rows, n_axes = centred.shape
    rounded = np.zeros((n_rows + -n_rows % multiple, n_axes + n_axes % 2), dtype=np.int16)
    rounded[:n_rows, :n_axes] = np.rint(centred / np.float32(step))
    return rounded.reshape(len(rounded), -1, 2)


def _squared_lengths(points: Floats) -> Floats:
    return np.einsum("ij,ij->i", points, points)


def _whole_lengths(rounded: Ints) -> Ints:
    return np.einsum("ijk,ijk->i", rounded, rounded, dtype=np.int32)
