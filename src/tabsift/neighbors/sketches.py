"""Rows as a byte for each column, so that one instruction compares a query's cell with those of many rows.

Boxes rule out little among categories. There a sum of bytes, in sixteenths of the lightest category's
weight, bounds the squared distance from below at a fraction of the cost of floats. A mismatch adds 16.
A number's gap g adds at most 16 (g - 1/4), which is never more than 16 g². Codes that collide in a byte,
numbers that are clipped and sums that saturate only lower the bound.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tabsift.neighbors.distance import Metric
from tabsift.neighbors.tiles import Axes, Tiles, in_lanes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.lanes import LANES

#: The sum at which a sketch rules nothing out.
SATURATED = 255
_STEPS = 16
#: A quarter, and one step for rounding down.
_SLACK = _STEPS // 4 + 1
_BYTES = ir.VectorType(ir.IntType(8), LANES)


class Sketcher(NamedTuple):
    """Which axes a sketch holds: the plain ones, then the categories. A table without categories has none."""

    n_numbers: int
    categories: Ints
    step: float

    @classmethod
    def of(cls, metric: Metric, axes: Axes) -> "Sketcher":
        categories = axes.columns[metric.is_category[axes.columns]]
        if not len(categories):
            return cls(0, categories, 0.0)
        return cls(axes.n_plain, categories, float(metric.weights[categories].min()) / _STEPS)

    def sketch(self, cells: Floats, points: Floats) -> Ints:
        """Rows by bytes, from the rows' cells and their coordinates."""
        sketches = np.empty((len(cells), self.n_numbers + len(self.categories)), dtype=np.uint8)
        if self.step:
            steps = points[:, : self.n_numbers] * np.sqrt(_STEPS / self.step)
            sketches[:, : self.n_numbers] = steps.clip(0, SATURATED)
            sketches[:, self.n_numbers :] = np.fmax(cells[:, self.categories], -1).astype(np.int32)
        return sketches

    def tiled(self, cells: Floats, points: Floats, tiles: Tiles) -> Ints:
        """Tile, byte, lane."""
        return in_lanes(self.sketch(cells, points)[tiles.rows.ravel()])


@intrinsic
def within(typing: Any, tiled: Any, tile: Any, sketches: Any, query: Any, n_numbers: Any, most: Any) -> Any:
    """A bit for each row of the tile whose sum of bytes with row `query` of `sketches` is at most `most`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def in_every_lane(byte: Any) -> Any:
            first = builder.insert_element(_BYTES(ir.Undefined), byte, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def saturating(name: str, left: Any, right: Any) -> Any:
            kind = ir.FunctionType(_BYTES, [_BYTES, _BYTES])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.sat.v{LANES}i8")
            return builder.call(function, [left, right])

        def gap(ours: Any, theirs: Any) -> Any:
            apart = builder.or_(saturating("usub", ours, theirs), saturating("usub", theirs, ours))
            return saturating("usub", apart, _BYTES([_SLACK] * LANES))

        def mismatch(ours: Any, theirs: Any) -> Any:
            return builder.select(
                builder.icmp_unsigned("==", ours, theirs), _BYTES(None), _BYTES([_STEPS] * LANES)
            )

        stored, asked = (context.make_array(signature.args[at])(context, builder, args[at]) for at in (0, 2))
        width, total = builder.extract_value(asked.shape, 1), cgutils.alloca_once_value(builder, _BYTES(None))
        rows = builder.gep(builder.bitcast(stored.data, _BYTES.as_pointer()), [builder.mul(args[1], width)])
        row = builder.gep(asked.data, [builder.mul(args[3], width)])

        def add_up(term: Any, start: Any, stop: Any) -> None:
            with cgutils.for_range(builder, stop, start) as loop:
                ours = in_every_lane(builder.load(builder.gep(row, [loop.index])))
                theirs = builder.load(builder.gep(rows, [loop.index]), align=1)
                builder.store(saturating("uadd", builder.load(total), term(ours, theirs)), total)

        def near() -> Any:
            lanes = builder.icmp_unsigned("<=", builder.load(total), in_every_lane(args[5]))
            return builder.bitcast(lanes, ir.IntType(LANES))

        add_up(mismatch, args[4], width)
        with builder.if_then(cgutils.is_not_null(builder, near())):
            add_up(gap, width.type(0), args[4])
        return near()

    return types.uint64(tiled, types.intp, sketches, types.intp, types.intp, types.uint8), emit
