"""The nearest-neighbour kernels.

Boxes, sketches, float32 tiles and dot products only rule rows out. A row that they let through is
measured in float64, so the answer equals that of a plain double loop, ties included.
"""

import math
from typing import NamedTuple

import numpy as np

from tabsift.neighbors.distance import Metric, squared_distance
from tabsift.neighbors.dots import QUERIES, ROWS, squared_gaps
from tabsift.neighbors.sketches import SATURATED, Sketcher, within
from tabsift.neighbors.tiles import FAR, Axes, Tiles
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel
from tabsift.runtime.lanes import (
    LANES,
    Lanes,
    add,
    at_most,
    fill,
    larger,
    load,
    lowest_lane,
    multiply,
    smaller,
    store,
    subtract,
)


class Rows(NamedTuple):
    """Cells, and a group for each row. A query never matches a stored row of its own group."""

    cells: Floats
    groups: Ints


class Grid(NamedTuple):
    """Plain axes in whole steps, as `squared_gaps` reads them, and tiles of the capped axes."""

    rows: Ints
    squared_lengths: Ints
    squared_step: float
    capped: Floats


@inlined
def _box_bounds(boxes: Floats, shelf: int, points: Floats, query: int, caps: Floats) -> Lanes:
    total = zero = fill(0.0)
    for axis in range(len(caps)):
        at, point = (shelf * len(caps) + axis) * 2 * LANES, fill(points[query, axis])
        gap = larger(larger(subtract(load(boxes, at), point), subtract(point, load(boxes, at + LANES))), zero)
        total = add(total, smaller(multiply(gap, gap), fill(caps[axis])))
    return total


@inlined
def _row_bounds(tiled: Floats, tile: int, points: Floats, query: int, caps: Floats, n_plain: int) -> Lanes:
    total, at = fill(0.0), tile * len(caps) * LANES
    for axis in range(n_plain):
        gap = subtract(load(tiled, at + axis * LANES), fill(points[query, np.uint64(axis)]))
        total = add(total, multiply(gap, gap))
    for axis in range(n_plain, len(caps)):
        gap = subtract(load(tiled, at + axis * LANES), fill(points[query, np.uint64(axis)]))
        total = add(total, smaller(multiply(gap, gap), fill(caps[np.uint64(axis)])))
    return total


@kernel
def find_home_tiles(tiles: Tiles, axes: Axes, points: Floats, homes: Ints, bounds: Floats) -> None:
    """The tile whose box is nearest to each point: a good place to start its search."""
    for query in range(len(points)):
        best = np.float32(np.inf)
        for shelf in range(len(tiles.boxes)):
            shelf_bounds = _box_bounds(tiles.boxes, shelf, points, query, axes.caps)
            if at_most(shelf_bounds, fill(best)):
                store(bounds, 0, shelf_bounds)
                for lane in range(LANES):
                    if bounds[lane] < best:
                        best, homes[query] = bounds[lane], shelf * LANES + lane
            if best == 0:
                break


@kernel
def find_nearest(
    metric: Metric,
    axes: Axes,
    tiles: Tiles,
    sketcher: Sketcher,
    tiled_sketches: Ints,
    stored: Rows,
    queries: Rows,
    points: Floats,
    sketches: Ints,
    homes: Ints,
    nearest: Ints,
    squared: Floats,
) -> None:
    """Fill each query's row of `nearest` and `squared`, which arrive as -1 and infinity."""
    tiled, tile_rows, first_rows, boxes = tiles
    caps, last = axes.caps, nearest.shape[1] - 1
    n_numbers, _, byte_step = sketcher
    stretch, margin = _rounding(caps)

    limits = np.empty(len(points), np.float32)
    byte_limits = np.empty(len(points), np.uint8)
    n_plain = np.empty(len(points), np.intp)
    # Rows whose length is a power of two would all compete for one set of the cache.
    waiting = np.empty((LANES, len(points) | 8), np.intp)
    n_waiting = np.empty(LANES, np.intp)
    for query in range(len(points)):
        limits[query], byte_limits[query], n_plain[query] = np.inf, SATURATED, axes.n_plain
        for axis in range(axes.n_plain):
            if points[query, axis] < -FAR / 2:
                n_plain[query] = min(n_plain[query], axis)

    # Step -1 scans each query's home tile. Shelves follow, outward from the block's own.
    for step in range(-1, len(boxes)):
        shelf = (homes[0] // LANES + ((step + 1) // 2 if step % 2 else -(step // 2))) % len(boxes)
        for lane in range(LANES):
            n_waiting[lane] = 0
        for query in range(len(points)):
            reached = np.uint64(1)
            if step >= 0:
                reached = at_most(_box_bounds(boxes, shelf, points, query, caps), fill(limits[query]))
            while reached:
                lane = lowest_lane(reached)
                reached &= reached - np.uint64(1)
                if step < 0 or shelf * LANES + lane != homes[query]:
                    waiting[lane, n_waiting[lane]] = query
                    n_waiting[lane] += 1

        # Tile by tile, so that each stays in the first-level cache for all its queries.
        for lane in range(min(LANES, len(tiled) - shelf * LANES)):
            for turn in range(n_waiting[lane]):
                query = waiting[lane, turn]
                tile = homes[query] if step < 0 else shelf * LANES + lane
                most = byte_limits[query]
                if most < SATURATED and not within(tiled_sketches, tile, sketches, query, n_numbers, most):
                    continue
                bounds = _row_bounds(tiled, tile, points, query, caps, n_plain[query])
                hits = at_most(bounds, fill(limits[query]))
                if not hits or (squared[query, last] == 0 and first_rows[tile] > nearest[query, last]):
                    continue
                while hits:
                    row = tile_rows[tile, lowest_lane(hits)]
                    hits &= hits - np.uint64(1)
                    if row >= 0 and stored.groups[row] != queries.groups[query]:
                        distance = squared_distance(metric, queries.cells, query, stored.cells, row)
                        _insert(nearest, squared, query, row, distance)
                        limits[query] = (math.sqrt(squared[query, last]) * stretch + margin) ** 2
                        hits &= at_most(bounds, fill(limits[query]))
                # A sketch cannot say that a plain number is missing.
                if limits[query] < SATURATED * byte_step and n_plain[query] == axes.n_plain:
                    byte_limits[query] = int(limits[query] / byte_step)


@kernel
def fill_shortlists(
    grid: Grid,
    queries: Ints,
    lengths: Ints,
    points: Floats,
    caps: Floats,
    groups: Ints,
    excluding: Ints,
    listed: Ints,
    rough: Floats,
) -> None:
    """List each query's nearest rows by their distance on the grid plus that on the capped axes, `points`."""
    stored, stored_lengths, squared_step, tiled = grid
    gaps, unit = np.empty((QUERIES, LANES), np.float32), fill(squared_step)
    limits = np.empty(len(points), np.float32)
    for query in range(len(points)):
        limits[query] = np.inf
    for tile in range(len(tiled)):
        for first in range(0, len(points), QUERIES):
            for group in range(LANES // ROWS):
                squared_gaps(stored, stored_lengths, tile * (LANES // ROWS) + group, queries, first, gaps)
            for query in range(first, min(first + QUERIES, len(points))):
                at = (query - first) * LANES
                total = multiply(add(load(gaps, at), fill(lengths[np.uint64(query)])), unit)
                if not at_most(total, fill(limits[np.uint64(query)])):
                    continue
                total = add(total, _row_bounds(tiled, tile, points, query, caps, 0))
                store(gaps, at, total)
                hits = at_most(total, fill(limits[query]))
                while hits:
                    lane = lowest_lane(hits)
                    hits &= hits - np.uint64(1)
                    row = tile * LANES + lane
                    if row < len(groups) and groups[row] != excluding[query]:
                        _insert(listed, rough, query, row, gaps[query - first, lane])
                        limits[query] = rough[query, -1]
                        hits &= at_most(total, fill(limits[query]))


@kernel
def measure_shortlists(
    metric: Metric,
    caps: Floats,
    grid_margin: float,
    stored: Floats,
    queries: Floats,
    listed: Ints,
    rough: Floats,
    nearest: Ints,
    squared: Floats,
    proven: Mask,
) -> None:
    """Fill `nearest` and `squared` from the shortlists, and mark each query that no other row can beat."""
    stretch, margin = _rounding(caps)
    margin += grid_margin
    for query in range(len(queries)):
        for place in range(listed.shape[1]):
            row, limit = listed[query, place], (math.sqrt(squared[query, -1]) * stretch + margin) ** 2
            if row < 0 or rough[query, place] > limit:
                proven[query] = True
                break
            _insert(nearest, squared, query, row, squared_distance(metric, queries, query, stored, row))


@inlined
def _rounding(caps: Floats) -> tuple[float, float]:
    """A factor and a term that generously cover float32 rounding, in the coordinates and in their sum."""
    margin = 0.0
    for cap in caps:
        margin += 4e-12 * cap
    return 1.0 + 2e-7 * (len(caps) + 8), math.sqrt(margin)


@inlined
def _insert(nearest: Ints, squared: Floats, query: int, row: int, distance: float) -> None:
    """Keep the list sorted by distance, then by position."""
    place = nearest.shape[1]
    while place > 0 and (
        distance < squared[query, place - 1]
        or nearest[query, place - 1] < 0
        or (distance == squared[query, place - 1] and row < nearest[query, place - 1])
    ):
        if place < nearest.shape[1]:
            nearest[query, place], squared[query, place] = (
                nearest[query, place - 1],
                squared[query, place - 1],
            )
        place -= 1
    if place < nearest.shape[1]:
        nearest[query, place], squared[query, place] = row, distance
