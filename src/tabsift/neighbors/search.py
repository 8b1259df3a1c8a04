"""Exact nearest-neighbour search."""

from typing import NamedTuple

import numpy as np

from tabsift.neighbors.distance import Metric
from tabsift.neighbors.search_kernel import Rows, find_home_tiles, find_nearest
from tabsift.neighbors.tiles import FAR, Axes, Tiles
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Table

#: Column terms in one block of queries: tens of milliseconds.
BLOCK_TERMS = 1 << 30


class Nearest(NamedTuple):
    """Positions and squared distances, a row per query, nearest first; -1 and infinity where rows ran out."""

    rows: Ints
    squared: Floats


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
        self.metric = Metric.of(table.schema, weights)
        self._lows = table.schema.lows
        own_groups = np.arange(table.n_rows) if groups is None else groups
        self._stored = Rows(
            np.require(table.cells, float, ["C", "W"]), np.require(own_groups, np.intp, ["C", "W"])
        )
        self._axes = Axes.of(self.metric, table.cells)
        self._tiles = Tiles.of(self._axes.place(self.metric, self._lows, table.cells, FAR), self._axes.caps)

    def nearest(self, queries: Table, k: int, context: Context, excluding: Ints | None = None) -> Nearest:
        """The `k` stored rows nearest to each query, outside the group that `excluding` gives for it."""
        groups = np.full(queries.n_rows, -1) if excluding is None else np.asarray(excluding, dtype=np.intp)
        homes = np.zeros(queries.n_rows, dtype=np.intp)
        if len(self._tiles.rows) > LANES // 2 and queries.n_rows:
            parts = [queries.cells[part] for part in blocks(queries.n_rows, self._block_size() * 8)]
            homes = np.concatenate(context.map(self._home_tiles, parts))
        return self._search(Rows(queries.cells, groups), homes, k, context)

    def among_themselves(self, k: int, context: Context) -> Nearest:
        """The `k` rows nearest to each stored row, outside its own group."""
        slots = self._tiles.rows.ravel()[: len(self._stored.cells)]
        homes = np.empty(len(slots), dtype=np.intp)
        homes[slots] = np.arange(len(slots)) // LANES
        return self._search(self._stored, homes, k, context)

    def _block_size(self) -> int:
        return int(np.clip(BLOCK_TERMS // max(1, self._tiles.points.size), LANES, 1024))

    def _points(self, cells: Floats) -> Floats:
        return self._axes.place(self.metric, self._lows, cells, -FAR)

    def _home_tiles(self, cells: Floats) -> Ints:
        homes = np.zeros(len(cells), dtype=np.intp)
        find_home_tiles(self._tiles, self._axes, self._points(cells), homes, np.empty(LANES, np.float32))
        return homes

    def _search(self, queries: Rows, homes: Ints, k: int, context: Context) -> Nearest:
        # Queries with nearby homes reach the same tiles, so they go in one block.
        order = np.argsort(homes, kind="stable")
        parts = [order[part] for part in blocks(len(order), self._block_size())]
        label = "Finding neighbours" if len(order) * self._tiles.points.size > 8 * BLOCK_TERMS else ""
        answers = context.spread(_search_block, (self, queries, homes, k), parts, label)
        found = Nearest(np.empty((len(order), k), dtype=np.intp), np.empty((len(order), k)))
        for part, answer in zip(parts, answers, strict=True):
            found.rows[part], found.squared[part] = answer
        return found


def _search_block(search: tuple[Neighbors, Rows, Ints, int], part: Ints) -> Nearest:
    index, queries, homes, k = search
    block = Rows(queries.cells[part], queries.groups[part])
    found = Nearest(np.full((len(part), k), -1, dtype=np.intp), np.full((len(part), k), np.inf))
    points = index._points(block.cells)
    find_nearest(index.metric, index._axes, index._tiles, index._stored, block, points, homes[part], *found)
    return found


def vote(neighbor_labels: Ints) -> Ints:
    """The commonest label in each row, nearest first. A tie goes to the class with the nearest member.

    A label of -1, for a neighbour that does not exist, never wins over a real one.
    """
    support = np.zeros(neighbor_labels.shape, dtype=np.intp)
    for rank in range(neighbor_labels.shape[1]):
        support += (neighbor_labels == neighbor_labels[:, [rank]]) & (neighbor_labels >= 0)
    return neighbor_labels[np.arange(len(support)), support.argmax(axis=1)]
