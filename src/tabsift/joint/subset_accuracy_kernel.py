"""Classify 64 rows at a time by a chromosome's rows and columns.

Float32 finds the few prototypes that could be each row's nearest. Only where those disagree about
the row are they measured in float64, so the answer equals that of a plain double loop.
"""

from typing import Any, NamedTuple

import numpy as np

from tabsift.neighbors.distance import Metric, squared_term
from tabsift.neighbors.tiles import Axes, Tiles
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel
from tabsift.runtime.lanes import (
    LANES,
    add,
    at_most,
    fill,
    load,
    lowest_lane,
    multiply,
    smaller,
    store,
    subtract,
)

#: Read from ``LANES - lane``, this puts one lane out of reach: a row is not its own neighbour.
_ONE_INFINITY = np.where(np.arange(2 * LANES) == LANES, np.inf, 0).astype(np.float32)


class Layout(NamedTuple):
    """A table as the kernel reads it.

    Attributes
    ----------
    tiles, stored
        The rows' float32 coordinates, as queries and as prototypes.
    slots
        Each row's place in the tiles.
    class_lanes
        Tile, class: a bit for each lane that holds a row of the class.
    """

    axes: Axes
    tiles: Tiles
    stored: Floats
    slots: Ints
    class_lanes: Ints
    cells: Floats
    labels: Ints


@kernel
def count_correct(metric: Metric, layout: Layout, chromosomes: Mask, correct: Ints) -> None:
    """Add up, for each chromosome, the rows that leave-one-out 1-NN gets right."""
    n_rows, n_columns = layout.cells.shape
    row_buffer, close = np.empty(n_rows, np.uint64), np.empty(n_rows, np.uint64)
    column_buffer, axis_buffer = np.empty(n_columns, np.uint64), np.empty(n_columns, np.uint64)
    rough, exact = np.empty(n_rows * LANES, np.float32), np.empty(LANES)
    labels, class_lanes, column_of = layout.labels, layout.class_lanes, layout.axes.columns
    # Generous bounds on float32 rounding, in the coordinates and in their sum.
    stretch, margin = fill(1 + 4e-5 + 4e-7 * n_columns), fill(1e-8 * n_columns)

    for index in range(len(chromosomes)):
        genes = chromosomes[index]
        columns, prototypes = (
            _set_bits(genes[:n_columns], column_buffer),
            _set_bits(genes[n_columns:], row_buffer),
        )
        if len(columns) == 0:
            continue
        n_axes, n_plain, only_categories = 0, 0, True
        for axis in range(n_columns):
            if genes[column_of[axis]]:
                axis_buffer[n_axes] = axis
                n_axes += 1
                n_plain += axis < layout.axes.n_plain
                only_categories &= metric.is_category[column_of[axis]]
        plain, capped = axis_buffer[:n_plain], axis_buffer[n_plain:n_axes]

        for tile in range(len(class_lanes)):
            least = _measure_roughly(layout, tile, prototypes, plain, capped, rough)
            # Counts of mismatches are exact, so on categories the first hit is the nearest.
            limit = least if only_categories else add(multiply(least, stretch), margin)
            right, wrong = np.uint64(0), np.uint64(0)
            for p in range(len(prototypes)):
                hits = at_most(load(rough, p * LANES), limit)
                if only_categories:
                    hits &= ~(right | wrong)
                friends = class_lanes[tile, np.uint64(labels[prototypes[p]])]
                right, wrong, close[p] = right | (hits & friends), wrong | (hits & ~friends), hits
            doubtful = right & wrong
            if doubtful:
                right ^= _wrong_in_fact(metric, layout, tile, prototypes, columns, close, doubtful, exact)
            while right:
                right &= right - np.uint64(1)
                correct[index] += 1


@inlined
def _set_bits(bits: Mask, buffer: Ints) -> Ints:
    count = 0
    for position in range(len(bits)):
        buffer[np.uint64(count)] = position
        count += bits[position]
    return buffer[:count]


@inlined
def _measure_roughly(
    layout: Layout, tile: int, prototypes: Ints, plain: Ints, capped: Ints, rough: Floats
) -> Any:
    """Store each prototype's float32 distances to the tile's rows, and return each row's least."""
    tiled, stored, slots = layout.tiles.points, layout.stored, layout.slots
    at, least = tile * stored.shape[1] * LANES, fill(1e30)
    for p in range(len(prototypes)):
        row, total = prototypes[p], fill(0.0)
        for a in range(len(plain)):
            gap = subtract(load(tiled, at + np.int64(plain[a]) * LANES), fill(stored[row, plain[a]]))
            total = add(total, multiply(gap, gap))
        for a in range(len(capped)):
            gap = subtract(load(tiled, at + np.int64(capped[a]) * LANES), fill(stored[row, capped[a]]))
            total = add(total, smaller(multiply(gap, gap), fill(1.0)))
        if slots[row] // LANES == tile:
            total = add(total, load(_ONE_INFINITY, LANES - slots[row] % LANES))
        store(rough, p * LANES, total)
        least = smaller(total, least)
    return least


@inlined
def _wrong_in_fact(
    metric: Metric,
    layout: Layout,
    tile: int,
    prototypes: Ints,
    columns: Ints,
    close: Ints,
    doubtful: Any,
    exact: Floats,
) -> Any:
    """Those of the doubtful lanes whose nearest close prototype, measured in float64, has another label."""
    cells, labels, tile_rows, wrong, unsettled = (
        layout.cells,
        layout.labels,
        layout.tiles.rows,
        np.uint64(0),
        doubtful,
    )
    for lane in range(LANES):
        exact[lane] = np.inf
    for p in range(len(prototypes)):
        row, hits = prototypes[p], close[p] & unsettled
        while hits:
            lane = lowest_lane(hits)
            bit, query, distance = np.uint64(1) << np.uint64(lane), np.uint64(tile_rows[tile, lane]), 0.0
            hits ^= bit
            for a in range(len(columns)):
                c = columns[a]
                distance += squared_term(
                    cells[query, c], cells[row, c], metric.is_category[c], metric.spans[c]
                )
            if distance < exact[lane]:
                exact[lane] = distance
                wrong = wrong & ~bit if labels[row] == labels[query] else wrong | bit
                if distance == 0:
                    unsettled ^= bit
    return wrong
