"""Eight floats as one value in compiled code, with +, - and *.

Most issues have about ten values, and compilers do not vectorise loops that short. LLVM maps these operations
to whatever vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hyperpact.compiled.signals import intrinsic

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The values as vectors, with a number repeated in every lane."""

    def vector(kind: Any, value: Any) -> Any:
        if kind == _lanes:
            return value
        number = context.cast(builder, value, kind, types.float64)
        first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
        return _shuffled(builder, first, [0] * LANES)

    return [vector(kind, value) for kind, value in zip(kinds, values, strict=True)]


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: build(
        builder, *_vectors(context, builder, signature.args, values)
    )


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """array[index : index + LANES], unchecked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, index), build


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """array[index : index + LANES] = lanes, unchecked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        (vector,) = _vectors(context, builder, [lanes], values[2:])
        builder.store(vector, _address(context, builder, signature, values), align=8)

    return types.none(array, index, lanes), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index] from memory."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        builder.call(hint, [address, _INDEX(0), _INDEX(3), _INDEX(1)])

    return types.none(array, index), build


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _lanes(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def counting(_: Any, start: Any) -> Any:
    """start, start + 1, ..."""
    steps = ir.Constant(_VECTOR, [float(step) for step in range(LANES)])
    return _lanes(start), _lanewise(lambda builder, vector: builder.fadd(vector, steps))


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    return _lanes(a, b), _lanewise(_larger)


@intrinsic
def if_below(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a < b, and `otherwise` in the rest."""

    def build(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanes(a, b, then, otherwise), _lanewise(build)


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        signature = ir.FunctionType(_VECTOR, [_VECTOR])
        sqrt = cgutils.get_or_insert_function(builder.module, signature, f"llvm.sqrt.v{LANES}f64")
        return builder.call(sqrt, [vector])

    return _lanes(lanes), _lanewise(build)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest lane."""

    def build(builder: Any, vector: Any) -> Any:
        for reach in (4, 2, 1):
            vector = _larger(builder, vector, _shuffled(builder, vector, [k ^ reach for k in range(LANES)]))
        return builder.extract_element(vector, _INDEX(0))

    return types.float64(lanes), _lanewise(build)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda context: lambda a, b: _lanes if _lanes in (a, b) else None)
    build = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for kinds in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
        lower_builtin(operation, *kinds)(build)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
