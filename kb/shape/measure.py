"""Measuring one primitive (§7.4). `kb.shape.measurements` says what each column means."""

import math

from kb.runtime.compiled import Array, leaf_kernel
from kb.shape.frame import MARGIN
from kb.shape.geometry import X, Y, distance, gap, percent, turn_at, whole_direction
from kb.shape.measurements import (
    COLUMN,
    COLUMN_COUNT,
    MEASUREMENTS,
    MISSING,
    PRIMITIVE_EXTREMES,
    RATIO_CAP,
    Kind,
)

LARGEST_TURN = MEASUREMENTS["turn"].largest
LARGEST_DEGREE = MEASUREMENTS["start_degree"].largest

# The unrounded values that pairs are measured from: a row of `Primitives.exact`.
CENTRE_X, CENTRE_Y, START_X, START_Y, END_X, END_Y, LENGTH, GRAPH_LENGTH, EXACT_COUNT = range(9)


@leaf_kernel
def _heading(points: Array, start: int, end: int) -> int:
    return whole_direction(points[end, X] - points[start, X], points[end, Y] - points[start, Y])


@leaf_kernel
def _degree(vertices: Array, edges: Array, x: float, y: float) -> int:
    degree = 0
    for vertex in edges.flat:
        degree += vertices[vertex, X] == x and vertices[vertex, Y] == y
    return min(degree, LARGEST_DEGREE)


@leaf_kernel
def _ink_across(canvas: Array, level: float, points: Array, step: int) -> float:
    """The width of the ink across the middle of one edge."""
    length = max(gap(points, step, step + 1), 1e-6)
    across_x = (points[step + 1, Y] - points[step, Y]) / length
    across_y = (points[step, X] - points[step + 1, X]) / length
    width = 0.0
    for sign in (-1, 1):
        x, y = (points[step, X] + points[step + 1, X]) / 2, (points[step, Y] + points[step + 1, Y]) / 2
        # The canvas has a blank border, so this stops on it.
        while canvas[int(y + 0.5), int(x + 0.5)] >= level:
            x, y, width = x + sign * across_x, y + sign * across_y, width + 1
    return max(0.0, width - 1)


@leaf_kernel
def _measure_form(kind: int, points: Array, exact: Array, values: Array) -> None:
    last = len(points) - 1
    length = moment_x = moment_y = area = turn = corner = 0.0
    for step in range(last):
        piece = gap(points, step, step + 1)
        length += piece
        moment_x += piece * (points[step, X] + points[step + 1, X]) / 2
        moment_y += piece * (points[step, Y] + points[step + 1, Y]) / 2
        area += (points[step, X] * points[step + 1, Y] - points[step + 1, X] * points[step, Y]) / 2
    area += (points[last, X] * points[0, Y] - points[0, X] * points[last, Y]) / 2
    chord = gap(points, 0, last)
    for step in range(0 if chord == 0 else 1, last):
        bend = turn_at(points, (step - 1) % last, step, step + 1)
        turn, corner = turn + bend, max(corner, abs(bend))
    exact[CENTRE_X], exact[CENTRE_Y], exact[LENGTH] = moment_x / length, moment_y / length, length
    exact[START_X], exact[START_Y] = points[0, X], points[0, Y]
    exact[END_X], exact[END_Y] = points[last, X], points[last, Y]

    values[COLUMN.corner] = int(corner + 0.5)
    values[COLUMN.straightness] = percent(chord, length, 100)
    if kind != Kind.LINE.value:
        values[COLUMN.turn] = min(LARGEST_TURN, int(abs(turn) + 0.5))
        values[COLUMN.roundness] = percent(4 * math.pi * abs(area), (length + chord) ** 2, 100)
    if chord > 0:
        values[COLUMN.direction] = _heading(points, 0, last)
    if chord > 0 and kind != Kind.LINE.value:
        values[COLUMN.first_direction] = _heading(points, 0, 1)
        values[COLUMN.last_direction] = _heading(points, last - 1, last)
        values[COLUMN.normal] = whole_direction(
            exact[CENTRE_X] - (exact[START_X] + exact[END_X]) / 2,
            exact[CENTRE_Y] - (exact[START_Y] + exact[END_Y]) / 2,
        )


@leaf_kernel
def _measure_place(points: Array, size: int, exact: Array, values: Array) -> None:
    left = top = math.inf
    right = bottom = -math.inf
    for step in range(len(points)):
        left, right = min(left, points[step, X]), max(right, points[step, X])
        top, bottom = min(top, points[step, Y]), max(bottom, points[step, Y])
    origin = MARGIN - 0.5
    values[COLUMN.x] = percent(exact[CENTRE_X] - origin, size, 100)
    values[COLUMN.y] = percent(exact[CENTRE_Y] - origin, size, 100)
    values[COLUMN.left] = percent(left - origin, size, 100)
    values[COLUMN.right] = percent(right - origin, size, 100)
    values[COLUMN.top] = percent(top - origin, size, 100)
    values[COLUMN.bottom] = percent(bottom - origin, size, 100)
    values[COLUMN.width] = percent(right - left, size, 100)
    values[COLUMN.height] = percent(bottom - top, size, 100)
    values[COLUMN.tallness] = percent(bottom - top, bottom - top + right - left, 100)
    values[COLUMN.length] = percent(float(exact[LENGTH]), size, RATIO_CAP)
    if distance(exact[END_X] - exact[START_X], exact[END_Y] - exact[START_Y]) > 0:
        values[COLUMN.start_x] = percent(exact[START_X] - origin, size, 100)
        values[COLUMN.start_y] = percent(exact[START_Y] - origin, size, 100)
        values[COLUMN.end_x] = percent(exact[END_X] - origin, size, 100)
        values[COLUMN.end_y] = percent(exact[END_Y] - origin, size, 100)


@leaf_kernel
def take_extremes(values: Array, extremes: tuple[tuple[int, int, int], ...]) -> None:
    """Fill the columns that are the least or the greatest of others."""
    for column, source, sign in extremes:
        is_beyond = values[column] == MISSING or sign * values[source] > sign * values[column]
        values[column] = values[source] if is_beyond else values[column]


@leaf_kernel
def measure_primitive(
    kind: int,
    points: Array,
    canvas: Array,
    level: float,
    vertices: Array,
    edges: Array,
    exact: Array,
    values: Array,
) -> None:
    """Fill one row of `exact` and of `values`. A closed primitive has no ends, and so no direction."""
    for column in range(COLUMN_COUNT):
        values[column] = MISSING
    size = len(canvas) - 2 * MARGIN
    _measure_form(kind, points, exact, values)
    _measure_place(points, size, exact, values)
    exact[GRAPH_LENGTH] = 0.0
    for edge in range(len(edges)):
        exact[GRAPH_LENGTH] += gap(vertices, edges[edge, 0], edges[edge, 1])
    if kind <= Kind.LOOP.value:
        ink = 0.0
        for step in range(len(points) - 1):
            ink += _ink_across(canvas, level, points, step) * gap(points, step, step + 1)
        values[COLUMN.stroke_width] = percent(ink / exact[LENGTH], size, 100)
        values[COLUMN.coverage] = percent(exact[LENGTH], exact[GRAPH_LENGTH], 100)
    if kind < Kind.LOOP.value:
        values[COLUMN.start_degree] = _degree(vertices, edges, exact[START_X], exact[START_Y])
        values[COLUMN.end_degree] = _degree(vertices, edges, exact[END_X], exact[END_Y])
    take_extremes(values, PRIMITIVE_EXTREMES)
