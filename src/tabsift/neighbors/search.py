"""Exact nearest-neighbour search."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tabsift.neighbors.distance import Metric
from tabsift.neighbors.products import FEWEST_NUMBERS, Products
from tabsift.neighbors.search_kernel import Rows, find_home_tiles, find_nearest, measure_shortlists
from tabsift.neighbors.sketches import Sketcher
from tabsift.neighbors.tiles import FAR, Axes, Tiles
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Table
from tabsift.table.spacing import spaced

#: Column terms in one block of queries: tens of milliseconds.
BLOCK_TERMS = 1 << 30


class Nearest(NamedTuple):
    """Positions and squared distances, a row per query, nearest first; -1 and infinity where rows ran out."""

    rows: Ints
    squared: Floats

    @classmethod
    def empty(cls, n_queries: int, k: int) -> "Nearest":
        return cls(np.full((n_queries, k), -1, dtype=np.intp), np.full((n_queries, k), np.inf))


class _Index(NamedTuple):
    axes: Axes
    tiles: Tiles
    sketcher: Sketcher
    sketches: Ints


class Neighbors:
    """A table's rows, ready for HEOM searches. Equal distances go to the lower position.

    Parameters
    ----------
    weights
        Multiplies each column's squared term.
    groups
        A non-negative number for each row, by default its position. A query can exclude one group:
        its own row, to leave one out, or its own class, to find enemies.
    """

    def __init__(self, table: Table, weights: Floats | None = None, groups: Ints | None = None) -> None:
        self._schema, table = table.schema, spaced(table)
        self.metric = Metric.of(table.schema, weights)
        own_groups = np.arange(table.n_rows) if groups is None else groups
        self._stored = Rows(
            np.require(table.cells, float, ["C", "W"]), np.require(own_groups, np.intp, ["C", "W"])
        )
        self._axes = Axes.of(self.metric, table.cells)

    def nearest(self, queries: Table, k: int, context: Context, excluding: Ints | None = None) -> Nearest:
        """The `k` stored rows nearest to each query, outside the group that `excluding` gives for it."""
        groups = np.full(queries.n_rows, -1) if excluding is None else np.asarray(excluding, dtype=np.intp)
        cells = spaced(replace(queries, schema=self._schema)).cells
        return self._search(Rows(cells, groups), k, context)

    def among_themselves(self, k: int, context: Context) -> Nearest:
        """The `k` rows nearest to each stored row, outside its own group."""
        return self._search(self._stored, k, context)

    def _search(self, queries: Rows, k: int, context: Context) -> Nearest:
        found = Nearest.empty(len(queries.cells), k)
        left: Ints = np.arange(len(queries.cells))
        if self._axes.n_plain >= FEWEST_NUMBERS and len(self._stored.cells) > LANES:
            left = self._by_products(queries, found, context)
        if len(left):
            self._by_tiles(queries, left, found, context)
        return found

    def _by_products(self, queries: Rows, found: Nearest, context: Context) -> Ints:
        """Answer what shortlists can prove, and return the other queries: those with many ties, say."""
        left = np.ones(len(queries.cells), dtype=bool)
        parts = blocks(len(left), int(np.clip(8 * BLOCK_TERMS // self._stored.cells.size, LANES, 192)))
        search = self.metric, self._products, self._stored, queries, found.rows.shape[1]
        answers = context.spread(_search_products, search, parts, self._label(len(left)))
        for part, (answer, proven) in zip(parts, answers, strict=True):
            found.rows[part], found.squared[part] = answer
            left[part] = ~proven
        return np.flatnonzero(left)

    def _by_tiles(self, queries: Rows, rows: Ints, found: Nearest, context: Context) -> None:
        tiles = self._index.tiles
        size = int(np.clip(BLOCK_TERMS // max(1, tiles.points.size), LANES, 1024))
        homes = np.zeros(len(queries.cells), dtype=np.intp)
        if queries is self._stored:
            homes[tiles.rows.ravel()[: len(homes)]] = np.arange(len(homes)) // LANES
        elif len(tiles.rows) > LANES // 2:
            parts = [rows[part] for part in blocks(len(rows), 8 * size)]
            homes[rows] = np.concatenate(context.map(lambda part: self._homes(queries.cells[part]), parts))
        # Queries with nearby homes reach the same tiles, so they go in one block.
        order = rows[np.argsort(homes[rows], kind="stable")]
        parts = [order[part] for part in blocks(len(order), size)]
        search = self.metric, self._index, self._stored, queries, homes, found.rows.shape[1]
        answers = context.spread(_search_tiles, search, parts, self._label(len(rows)))
        for part, answer in zip(parts, answers, strict=True):
            found.rows[part], found.squared[part] = answer

    @cached_property
    def _products(self) -> Products:
        return Products.of(self._axes, self._axes.place(self.metric, self._stored.cells, FAR))

    @cached_property
    def _index(self) -> _Index:
        axes, cells = self._axes, self._stored.cells
        points, sketcher = axes.place(self.metric, cells, FAR), Sketcher.of(self.metric, axes)
        tiles = Tiles.of(points, axes.caps)
        return _Index(axes, tiles, sketcher, sketcher.tiled(cells, points, tiles))

    def _homes(self, cells: Floats) -> Ints:
        homes, points = np.zeros(len(cells), dtype=np.intp), self._axes.place(self.metric, cells, -FAR)
        find_home_tiles(self._index.tiles, self._axes, points, homes, np.empty(LANES, np.float32))
        return homes

    def _label(self, n_queries: int) -> str:
        return "Finding neighbours" if n_queries * self._stored.cells.size > 8 * BLOCK_TERMS else ""


def _search_products(search: tuple[Metric, Products, Rows, Rows, int], part: slice) -> tuple[Nearest, Mask]:
    metric, products, stored, queries, k = search
    cells, axes = np.array(queries.cells[part], order="C"), products.axes
    found, proven = Nearest.empty(len(cells), k), np.zeros(len(cells), dtype=bool)
    listed, rough, fits = products.shortlists(
        axes.place(metric, cells, -FAR), stored.groups, queries.groups[part], k
    )
    measure_shortlists(metric, axes.caps, products.margin, stored.cells, cells, listed, rough, *found, proven)
    return found, proven & fits


def _search_tiles(search: tuple[Metric, _Index, Rows, Rows, Ints, int], part: Ints) -> Nearest:
    metric, index, stored, queries, homes, k = search
    block, found = Rows(queries.cells[part], queries.groups[part]), Nearest.empty(len(part), k)
    points = index.axes.place(metric, block.cells, -FAR)
    sketches = index.sketcher.sketch(block.cells, points)
    find_nearest(metric, *index, stored, block, points, sketches, homes[part], *found)
    return found


def vote(neighbor_labels: Ints) -> Ints:
    """The commonest label in each row, nearest first. A tie goes to the class with the nearest member.

    A label of -1, for a neighbour that does not exist, never wins over a real one.
    """
    support = np.zeros(neighbor_labels.shape, dtype=np.intp)
    for rank in range(neighbor_labels.shape[1]):
        support += (neighbor_labels == neighbor_labels[:, [rank]]) & (neighbor_labels >= 0)
    return neighbor_labels[np.arange(len(support)), support.argmax(axis=1)]
