"""A float32 copy of the rows, laid out for a vectorised lower bound on their distances.

Every column becomes a coordinate whose term is ``min(gap², weight)``: categories lie far
enough apart, and missing cells far enough away, to reach that cap. Similar rows share a tile
of 64, and each tile has a bounding box, so that a search can skip most tiles whole.
"""

from typing import NamedTuple

import numpy as np

from tabsift.neighbors.distance import Metric
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import blocks
from tabsift.runtime.lanes import LANES

#: Where a stored row's missing cell lies. A query's lies opposite, so that two never match.
FAR = 1e12
#: Clipping scaled numbers never lengthens a gap, and bounds the rounding error.
_REACH = 4.0
#: Below this many rows, grouping costs more than skipping tiles saves.
_FEWEST_GROUPED = 2048
_CELLS_AT_ONCE = 1 << 15


class Axes(NamedTuple):
    """How cells become coordinates. The first `n_plain` axes are complete numbers, which need no cap."""

    columns: Ints
    n_plain: int
    caps: Floats

    @classmethod
    def of(cls, metric: Metric, cells: Floats) -> "Axes":
        capped = metric.is_category | np.isnan(cells).any(axis=0)
        used = metric.weights > 0
        plain = np.flatnonzero(used & ~capped)
        columns = np.concatenate([plain, np.flatnonzero(used & capped)])
        return cls(columns, len(plain), metric.weights[columns].astype(np.float32))

    def place(self, metric: Metric, cells: Floats, missing_at: float) -> Floats:
        """The coordinates on these axes, stretched by the columns' weights."""
        points = coordinates(metric, cells, missing_at)
        if not np.array_equal(self.columns, np.arange(cells.shape[1])):
            points = points.take(self.columns, axis=1)
        if (self.caps != 1).any():
            np.multiply(points, np.sqrt(self.caps), out=points, where=points != np.float32(missing_at))
        return points


def coordinates(metric: Metric, cells: Floats, missing_at: float) -> Floats:
    """Places, rows by columns, at which ``min(gap², 1)`` is each column's term of the distance."""
    points = np.empty(cells.shape, dtype=np.float32)
    units = np.where(metric.is_category, 0.5, metric.spans)
    reach = np.where(metric.is_category, np.inf, _REACH)
    for part in blocks(len(cells), 1 + _CELLS_AT_ONCE // max(1, cells.shape[1])):
        scaled = cells[part] - metric.lows
        scaled /= units
        np.clip(scaled, -reach, reach, out=points[part])
    points[np.isnan(points)] = missing_at
    return points


class Tiles(NamedTuple):
    """Points in tiles of `LANES` rows, and the tiles' boxes in shelves of `LANES` tiles.

    Attributes
    ----------
    points
        Tile, axis, lane.
    rows
        Tile, lane: the row's position, or -1 past the end.
    first_rows
        Each tile's lowest position.
    boxes
        Shelf, axis, low or high, lane.
    """

    points: Floats
    rows: Ints
    first_rows: Ints
    boxes: Floats

    @classmethod
    def of(cls, points: Floats, caps: Floats) -> "Tiles":
        order = _grouped(points, caps)
        rows = in_lanes(order)
        first_rows = rows.min(axis=1)
        tiled = in_lanes(points[order])
        boxes = in_lanes(np.stack([tiled.min(axis=2), tiled.max(axis=2)], axis=2))
        rows.ravel()[len(order) :] = -1
        return cls(tiled, rows, first_rows, boxes)


def in_lanes(values: np.ndarray, n_lanes: int = LANES) -> np.ndarray:
    """Move the first axis into lanes, repeating its last entry to fill the last group."""
    groups = -(-len(values) // n_lanes)
    padded = values[np.minimum(np.arange(groups * n_lanes), len(values) - 1)]
    lanes = np.moveaxis(padded.reshape(groups, n_lanes, *values.shape[1:]), 1, -1)
    # A vector load that straddles two cache lines costs double.
    buffer = np.empty(lanes.nbytes + 64, dtype=np.uint8)
    start = -buffer.ctypes.data % 64
    aligned = buffer[start : start + lanes.nbytes].view(values.dtype).reshape(lanes.shape)
    aligned[...] = lanes
    return aligned


def _grouped(points: Floats, caps: Floats) -> Ints:
    """Row order of a k-d tree whose leaves are tiles, splitting where capped gaps are widest."""
    order = np.arange(len(points))
    pending = [(0, len(points))] if len(points) >= _FEWEST_GROUPED and len(caps) else []
    while pending:
        start, stop = pending.pop()
        rows = order[start:stop]
        sample = points[rows[:: max(1, len(rows) // 48)]]
        half = len(sample) // 2
        axis = np.minimum(np.square(sample[:half] - sample[half : 2 * half]), caps).sum(axis=0).argmax()
        values = points[rows, axis]
        ranks = np.argsort(values)
        rows[:] = rows[ranks]
        middle = start + _cut(values[ranks])
        pending += [(low, high) for low, high in ((start, middle), (middle, stop)) if high - low > LANES]
    return order


def _cut(ordered: Floats) -> int:
    """A tile boundary near the middle, moved to where the value changes so that boxes stay tight."""
    count = len(ordered)
    median = ordered[count // 2]
    below, above = ordered.searchsorted(median), ordered.searchsorted(median, side="right")
    edge = below if count - 2 * below <= 2 * above - count else above
    if not count / 8 < edge < count * 7 / 8:
        edge = count // 2
    return LANES * min(max(1, round(edge / LANES)), (count - 1) // LANES)
