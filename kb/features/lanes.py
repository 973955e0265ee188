"""A *lane*: eight uint64 words that kernels hold in vector registers, with `&`, `|` and `~`.

numba vectorizes only loops, and a loop over eight words costs more to enter than to run.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANE_WORDS = 8
_VECTOR = ir.VectorType(ir.IntType(64), LANE_WORDS)


class _LaneType(types.Type):  # type: ignore[misc]
    pass


_LANE = _LaneType("lane")
register_model(_LaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(words, _VECTOR.as_pointer()), [row])


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous uint64 array [row, LANE_WORDS]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _LANE(table, row), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, table: Any, row: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(table, row, lane), generate


@intrinsic  # type: ignore[untyped-decorator]
def any_set(_: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.icmp_unsigned("!=", arguments[0], _VECTOR(None))
        return builder.icmp_unsigned("!=", builder.bitcast(flags, ir.IntType(LANE_WORDS)), ir.IntType(8)(0))

    return types.boolean(lane), generate


@intrinsic  # type: ignore[untyped-decorator]
def _both(_: Any, first: Any, second: Any) -> Any:
    return _LANE(first, second), lambda context, builder, signature, lanes: builder.and_(*lanes)


@intrinsic  # type: ignore[untyped-decorator]
def _inverse(_: Any, lane: Any) -> Any:
    return _LANE(lane), lambda context, builder, signature, lanes: builder.not_(*lanes)


overload(operator.and_)(lambda a, b: (lambda a, b: _both(a, b)) if a == b == _LANE else None)
overload(operator.or_)(lambda a, b: (lambda a, b: ~(~a & ~b)) if a == b == _LANE else None)
overload(operator.invert)(lambda a: (lambda a: _inverse(a)) if a == _LANE else None)
