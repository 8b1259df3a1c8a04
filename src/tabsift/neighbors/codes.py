"""Categories as bytes, so that one instruction compares a query's category with those of many rows.

Codes that collide in a byte only make two rows seem nearer, so a count of mismatches stays a lower bound.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tabsift.neighbors.distance import Metric
from tabsift.neighbors.tiles import Tiles
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.lanes import LANES

#: A count of mismatches must fit in a byte.
_MOST_COLUMNS = 255
_BYTES = ir.VectorType(ir.IntType(8), LANES)


class Codes(NamedTuple):
    """The stored rows' categories (tile, column, lane), and the least that one mismatch costs."""

    columns: Ints
    tiled: Ints
    least_weight: float

    @classmethod
    def of(cls, metric: Metric, cells: Floats, tiles: Tiles) -> "Codes":
        columns = np.flatnonzero(metric.is_category & (metric.weights > 0))[:_MOST_COLUMNS]
        tiled = np.ascontiguousarray(as_bytes(cells, columns)[tiles.rows].transpose(0, 2, 1))
        return cls(columns, tiled, float(metric.weights[columns].min(initial=np.inf)))


def as_bytes(cells: Floats, columns: Ints) -> Ints:
    """The low byte of each code, rows by columns."""
    return np.fmax(cells[:, columns], -1).astype(np.int32).astype(np.uint8, order="C")


@intrinsic
def few_mismatches(typing: Any, tiled: Any, tile: Any, codes: Any, query: Any, most: Any) -> Any:
    """A bit for each row of the tile that differs from row `query` of `codes` in at most so many columns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def in_every_lane(byte: Any) -> Any:
            first = builder.insert_element(_BYTES(ir.Undefined), byte, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        stored, asked = (context.make_array(signature.args[at])(context, builder, args[at]) for at in (0, 2))
        n_columns = builder.extract_value(asked.shape, 1)
        vectors = builder.bitcast(stored.data, _BYTES.as_pointer())
        theirs = builder.gep(vectors, [builder.mul(args[1], n_columns)])
        ours = builder.gep(asked.data, [builder.mul(args[3], n_columns)])
        # Start from a mismatch in every column. A match is a lane of ones, which is -1.
        counts = cgutils.alloca_once_value(builder, in_every_lane(builder.trunc(n_columns, _BYTES.element)))
        with cgutils.for_range(builder, n_columns) as loop:
            code = in_every_lane(builder.load(builder.gep(ours, [loop.index])))
            same = builder.icmp_unsigned("==", builder.load(builder.gep(theirs, [loop.index]), align=1), code)
            builder.store(builder.add(builder.load(counts), builder.sext(same, _BYTES)), counts)
        few = builder.icmp_unsigned("<=", builder.load(counts), in_every_lane(args[4]))
        return builder.bitcast(few, ir.IntType(LANES))

    return types.uint64(tiled, types.intp, codes, types.intp, types.uint8), emit
