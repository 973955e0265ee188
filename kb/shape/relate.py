"""Measuring ordered pairs of primitives: the edges of the decomposition graph (§7.4)."""

import numpy as np

from kb.runtime.compiled import Array, kernel, leaf_kernel
from kb.shape.geometry import X, Y, distance, gap, percent, whole_direction
from kb.shape.graphs import Primitives
from kb.shape.measure import (
    CENTRE_X,
    CENTRE_Y,
    END_X,
    END_Y,
    GRAPH_LENGTH,
    LENGTH,
    START_X,
    START_Y,
    take_extremes,
)
from kb.shape.measurements import (
    COLUMN,
    MISSING,
    PAIR_COLUMN,
    PAIR_COLUMN_COUNT,
    PAIR_EXTREMES,
    RATIO_CAP,
    Kind,
)


@leaf_kernel
def _relate_walks(primitives: Primitives, a: np.uint32, b: np.uint32, values: Array) -> None:
    """The measurements of two primitives that both run along the simplified graph."""
    points, edges, exact, starts = (
        primitives.points,
        primitives.edges,
        primitives.exact,
        primitives.point_starts,
    )
    shared, arrived_on_a = 0.0, True
    may_meet = primitives.footprints[a] & primitives.footprints[b] != 0
    for along_b in range(starts[b], starts[b + may_meet]):
        is_last = along_b == starts[b + 1] - 1
        meets, leaves_on_a = False, is_last
        for along_a in range(starts[a], starts[a + 1]):
            meets |= points[along_a, X] == points[along_b, X] and points[along_a, Y] == points[along_b, Y]
            leaves_on_a |= edges[along_a] == edges[along_b]
        if leaves_on_a and not is_last:
            shared += gap(points, along_b, along_b + 1)
        if meets and not (arrived_on_a and leaves_on_a) and values[PAIR_COLUMN.joint] == MISSING:
            values[PAIR_COLUMN.joint] = whole_direction(
                points[along_b, X] - exact[a, CENTRE_X], points[along_b, Y] - exact[a, CENTRE_Y]
            )
        arrived_on_a = leaves_on_a
    union = exact[a, LENGTH] + exact[b, LENGTH] - shared
    values[PAIR_COLUMN.joint_coverage] = percent(union, exact[a, GRAPH_LENGTH], 100)


@leaf_kernel
def relate(primitives: Primitives, first: int, second: int, values: Array) -> None:
    """Fill `values` with the measurements from the primitive in row `first` to that in row `second`."""
    # Unsigned, which spares numba its check for a negative index.
    a, b = np.uint32(first), np.uint32(second)
    exact, own = primitives.exact, primitives.values
    for column in range(PAIR_COLUMN_COUNT):
        values[column] = MISSING
    dx, dy = exact[b, CENTRE_X] - exact[a, CENTRE_X], exact[b, CENTRE_Y] - exact[a, CENTRE_Y]
    apart, both = distance(dx, dy), exact[a, LENGTH] + exact[b, LENGTH]
    values[PAIR_COLUMN.bearing] = whole_direction(dx, dy)
    values[PAIR_COLUMN.distance] = percent(2 * apart, both, RATIO_CAP)
    values[PAIR_COLUMN.span] = percent(apart, exact[a, GRAPH_LENGTH], 100)
    values[PAIR_COLUMN.length_ratio] = percent(exact[b, LENGTH], exact[a, LENGTH], RATIO_CAP)
    if own[a, COLUMN.turn] != MISSING and own[b, COLUMN.turn] != MISSING:
        values[PAIR_COLUMN.turn_ratio] = percent(own[b, COLUMN.turn], own[a, COLUMN.turn], RATIO_CAP)
    if own[a, COLUMN.direction] != MISSING and own[b, COLUMN.direction] != MISSING:
        values[PAIR_COLUMN.direction_difference] = (own[b, COLUMN.direction] - own[a, COLUMN.direction]) % 360
        for column, a_x, a_y, b_x, b_y in (
            (PAIR_COLUMN.start_start_gap, START_X, START_Y, START_X, START_Y),
            (PAIR_COLUMN.start_end_gap, START_X, START_Y, END_X, END_Y),
            (PAIR_COLUMN.end_start_gap, END_X, END_Y, START_X, START_Y),
            (PAIR_COLUMN.end_end_gap, END_X, END_Y, END_X, END_Y),
        ):
            apart = distance(exact[b, b_x] - exact[a, a_x], exact[b, b_y] - exact[a, a_y])
            values[column] = percent(2 * apart, both, RATIO_CAP)
        take_extremes(values, PAIR_EXTREMES)
    if max(primitives.kinds[a], primitives.kinds[b]) <= Kind.LOOP.value:
        _relate_walks(primitives, a, b, values)


@kernel
def relations(primitives: Primitives, glyph: int) -> Array:
    """The measurements of every ordered pair in a glyph, as [first, second, column]."""
    start, count = primitives.starts[glyph], primitives.starts[glyph + 1] - primitives.starts[glyph]
    values = np.full((count, count, PAIR_COLUMN_COUNT), MISSING, np.int16)
    for a in range(count):
        for b in range(count):
            if a != b:
                relate(primitives, start + a, start + b, values[a, b])
    return values
