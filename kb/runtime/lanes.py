"""A *lane*: 64 bytes of numbers that a kernel holds in vector registers, with `+`, `&`, `|` and `~`.

numba vectorizes only loops, and a loop this short costs more to enter than to run.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike

from kb.runtime.compiled import Array

Lane = Any
LANE_BYTES = 64


def zero_lanes(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros with a last axis of one lane, aligned so that each lane is one line of the cache."""
    size = LANE_BYTES * int(np.prod(shape))
    room = np.zeros(size + LANE_BYTES, np.uint8)
    start = room[-room.ctypes.data % LANE_BYTES :][:size]
    return start.view(dtype).reshape(*shape, LANE_BYTES // np.dtype(dtype).itemsize)


def aligned(lanes: Array) -> Array:
    """Lanes that were loaded from a file may not be."""
    if lanes.ctypes.data % LANE_BYTES == 0:
        return lanes
    copy = zero_lanes(lanes.shape[:-1], lanes.dtype)
    copy[:] = lanes
    return copy


def in_lanes(table: Array, dtype: DTypeLike) -> Array:
    """A table [row, column] as [lane, row, column in that lane]."""
    width = LANE_BYTES // np.dtype(dtype).itemsize
    lanes = zero_lanes((-(-table.shape[1] // width), len(table)), dtype)
    for lane, start in zip(lanes, range(0, table.shape[1], width), strict=True):
        lane[:, : table.shape[1] - start] = table[:, start : start + width]
    return lanes


class _LaneType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"lane({element})")


@register_model(_LaneType)
class _LaneModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lane: _LaneType) -> None:
        element = manager.lookup(lane.element).get_value_type()
        super().__init__(manager, lane, ir.VectorType(element, 8 * LANE_BYTES // lane.element.bitwidth))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    numbers = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    vector = context.get_value_type(_LaneType(signature.args[0].dtype))
    return builder.gep(builder.bitcast(numbers, vector.as_pointer()), [row])


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, table: Any, row: Any) -> Any:
    """The lane with that number in a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _LaneType(table.dtype)(table, row), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, table: Any, row: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(table, row, lane), generate


@intrinsic  # type: ignore[untyped-decorator]
def any_set(_: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        flags, packed = builder.icmp_unsigned("!=", arguments[0], vector(None)), ir.IntType(vector.count)
        return builder.icmp_unsigned("!=", builder.bitcast(flags, packed), packed(0))

    return types.boolean(lane), generate


@intrinsic  # type: ignore[untyped-decorator]
def _sum(_: Any, first: Any, second: Any) -> Any:
    instruction = "fadd" if isinstance(first.element, types.Float) else "add"
    return first(first, second), lambda context, builder, signature, two: getattr(builder, instruction)(*two)


@intrinsic  # type: ignore[untyped-decorator]
def _both(_: Any, first: Any, second: Any) -> Any:
    return first(first, second), lambda context, builder, signature, two: builder.and_(*two)


@intrinsic  # type: ignore[untyped-decorator]
def _inverse(_: Any, lane: Any) -> Any:
    return lane(lane), lambda context, builder, signature, one: builder.not_(*one)


overload(operator.add)(lambda a, b: (lambda a, b: _sum(a, b)) if isinstance(a, _LaneType) else None)
overload(operator.and_)(lambda a, b: (lambda a, b: _both(a, b)) if isinstance(a, _LaneType) else None)
overload(operator.or_)(lambda a, b: (lambda a, b: ~(~a & ~b)) if isinstance(a, _LaneType) else None)
overload(operator.invert)(lambda a: (lambda a: _inverse(a)) if isinstance(a, _LaneType) else None)
