"""Dot products of 16-bit whole numbers, of which a processor does twice as many a cycle as of floats."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tabsift.runtime.lanes import LANES

#: The sums of so many stored rows with so many queries just fill the vector registers of AVX2.
ROWS, QUERIES = 16, 6

_INT = ir.IntType(32)
_SUMS, _PAIRS = ir.VectorType(_INT, ROWS), ir.VectorType(ir.IntType(16), 2 * ROWS)


@intrinsic
def squared_gaps(
    typing: Any, stored: Any, lengths: Any, group: Any, queries: Any, first: Any, out: Any
) -> Any:
    """Write ``|x|² - 2 q·x`` for one group of stored rows and `QUERIES` queries from `first` on.

    `stored` is int16, (group, pair of axes, row, 2), and `lengths` holds each row's ``|x|²`` as int32.
    `queries` is int16, (query, pair of axes, 2). `out` is float32, (query, lane of the group's tile).
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored, lengths, queries, out = (
            context.make_array(signature.args[at])(context, builder, args[at]) for at in (0, 1, 3, 5)
        )
        group, first, n_pairs = args[2], args[4], builder.extract_value(queries.shape, 1)
        whole = group.type

        def address(array: Any, kind: Any, at: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [at])

        sums = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(QUERIES)]
        with cgutils.for_range(builder, n_pairs) as loop:
            rows = address(stored, _PAIRS, builder.add(builder.mul(group, n_pairs), loop.index))
            rows = builder.load(rows, align=2)
            for query, total in enumerate(sums):
                at = builder.add(builder.mul(builder.add(first, whole(query)), n_pairs), loop.index)
                products = _pairwise(builder, rows, builder.load(address(queries, _INT, at), align=2))
                builder.store(builder.add(builder.load(total), products), total)

        squared = builder.load(address(lengths, _SUMS, group), align=4)
        floats, place = ir.VectorType(ir.FloatType(), ROWS), builder.urem(group, whole(LANES // ROWS))
        for query, total in enumerate(sums):
            dots = builder.load(total)
            gaps = builder.sitofp(builder.sub(squared, builder.add(dots, dots)), floats)
            builder.store(
                gaps, address(out, floats, builder.add(place, whole(query * LANES // ROWS))), align=4
            )
        return context.get_dummy_value()

    return types.none(stored, lengths, types.intp, queries, types.intp, out), emit


def _pairwise(builder: Any, rows: Any, pair: Any) -> Any:
    """Each row's two numbers times those of `pair`, summed. LLVM makes one instruction of this on x86."""
    first = builder.insert_element(_SUMS(ir.Undefined), pair, _INT(0))
    pairs = builder.bitcast(builder.shuffle_vector(first, first, _SUMS(None)), _PAIRS)
    wide = ir.VectorType(_INT, 2 * ROWS)
    products = builder.mul(builder.sext(rows, wide), builder.sext(pairs, wide))
    halves = (_SUMS(list(range(start, 2 * ROWS, 2))) for start in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
