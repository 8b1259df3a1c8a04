"""A Numba value of 64 float32 lanes, which LLVM maps onto whatever vector registers the processor has.

Sums over columns then stay in registers, where an auto-vectorised loop would go through memory.
These functions work only inside kernels.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

#: Stands for the compiled type in annotations.
Lanes: TypeAlias = Any

LANES = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _binary(emit: Callable[[Any, Any, Any], Any], result: Any = _lanes) -> Any:
    @intrinsic
    def operation(typing: Any, left: Any, right: Any) -> Any:
        return result(_lanes, _lanes), lambda context, builder, signature, args: emit(builder, *args)

    return operation


add = _binary(lambda builder, a, b: builder.fadd(a, b))
subtract = _binary(lambda builder, a, b: builder.fsub(a, b))
multiply = _binary(lambda builder, a, b: builder.fmul(a, b))
smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _comparison(relation: str) -> Any:
    """A bit for each lane in which the relation holds."""
    return _binary(
        lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(relation, a, b), ir.IntType(LANES)),
        types.uint64,
    )


at_most, below, equal = _comparison("<="), _comparison("<"), _comparison("==")


@intrinsic
def choose(typing: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    """Each lane from one value or the other, by its bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.bitcast(args[0], ir.VectorType(ir.IntType(1), LANES)), *args[1:])

    return _lanes(types.uint64, _lanes, _lanes), emit


@intrinsic
def total(typing: Any, values: Any) -> Any:
    """The sum of the lanes, by halves, in the same order on every processor."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, width = args[0], LANES
        while width := width // 2:
            picks = (ir.VectorType(ir.IntType(32), width)(list(range(at, at + width))) for at in (0, width))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, pick) for pick in picks))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@intrinsic
def fill(typing: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), emit


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """The values from flat position `start` of a C-ordered float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    """Write the values from flat position `start` of a C-ordered float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _lanes), emit


@intrinsic
def lowest_lane(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.uint64), emit
