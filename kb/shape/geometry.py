"""Plane geometry for kernels. Points are rows of (x, y), with y pointing down."""

import math

import numpy as np

from kb.runtime.compiled import Array, kernel, leaf_kernel

X, Y = 0, 1
ARCTAN = tuple(math.degrees(term) for term in (0.9998660, -0.3302995, 0.1801410, -0.0851330, 0.0208351))
"""The odd powers of a polynomial for the arctangent from 0 to 1 (Abramowitz and Stegun, 4.4.47)."""
ARCTAN_ERROR = 0.002
"""Degrees: three times its worst."""


@leaf_kernel
def distance(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@leaf_kernel
def gap(points: Array, first: int, second: int) -> float:
    return distance(points[second, X] - points[first, X], points[second, Y] - points[first, Y])


@leaf_kernel
def whole_direction(dx: float, dy: float) -> int:
    """Whole degrees clockwise from "right", 0 to 359."""
    across, down = abs(dx), abs(dy)
    slope = min(across, down) / max(across, down)
    square = slope * slope
    angle = slope * (
        ARCTAN[0] + square * (ARCTAN[1] + square * (ARCTAN[2] + square * (ARCTAN[3] + square * ARCTAN[4])))
    )
    angle = 90 - angle if down > across else angle
    angle = 180 - angle if dx < 0 else angle
    rounded = 0.5 + (360 - angle if dy < 0 else angle)
    # atan2 is several times slower, and rounds to the same unless the angle is nearly half-way.
    if ARCTAN_ERROR < rounded - np.floor(rounded) < 1 - ARCTAN_ERROR:
        return int(rounded) % 360
    return int(math.degrees(math.atan2(dy, dx)) + 360.5) % 360


@leaf_kernel
def percent(part: float, whole: float, cap: int) -> int:
    return max(0, min(cap, int(100.0 * part / max(whole, 1e-6) + 0.5)))


@leaf_kernel
def turn_at(points: Array, before: int, corner: int, after: int) -> float:
    """Degrees that a walk turns at `corner`: positive clockwise, -180 to 180."""
    in_x, in_y = points[corner, X] - points[before, X], points[corner, Y] - points[before, Y]
    out_x, out_y = points[after, X] - points[corner, X], points[after, Y] - points[corner, Y]
    return math.degrees(math.atan2(in_x * out_y - in_y * out_x, in_x * out_x + in_y * out_y))


@leaf_kernel
def farthest_point(points: Array, start: int, end: int, offsets: Array) -> tuple[int, float]:
    """Of those between two, from the segment that joins them, and how far. `offsets` is room to work in."""
    x, y, between = points[start, X], points[start, Y], points[start + 1 : end].flat
    along_x, along_y = points[end, X] - x, points[end, Y] - y
    square = max(along_x * along_x + along_y * along_y, 1e-9)
    for point in range(end - start - 1):
        dx, dy = between[2 * point + X] - x, between[2 * point + Y] - y
        share = max(0.0, min(1.0, (dx * along_x + dy * along_y) / square))
        offsets[point] = distance(dx - share * along_x, dy - share * along_y)
    farthest, offset = start, -1.0
    for point in range(end - start - 1):
        if offsets[point] > offset:
            farthest, offset = start + 1 + point, offsets[point]
    return farthest, offset


@kernel
def key_points(points: Array, count: int, tolerance: float, fewest: int) -> Array:
    """Douglas-Peucker on the first `count` points: a mask of those to keep, at least `fewest` of them.

    The floor stops a small ring, or one of two parallel branches, from collapsing to a segment.
    """
    keep = np.zeros(count, np.bool_)
    keep[0] = keep[count - 1] = True
    # Of the stretch that starts at each kept point: its end, its farthest point, and how far that is.
    ends, farthest, offsets = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    room = np.empty(count)
    ends[0], kept, start = count - 1, 2, 0
    farthest[0], offsets[0] = farthest_point(points, 0, count - 1, room)
    while True:
        while start < count - 1 and offsets[start] <= tolerance:
            start = ends[start]
        if start == count - 1:
            start = other = 0
            while other < count - 1:
                start, other = other if offsets[other] > offsets[start] else start, ends[other]
            if kept >= fewest or offsets[start] < 0:
                return keep
        middle = farthest[start]
        keep[middle], ends[middle], ends[start], kept = True, ends[start], middle, kept + 1
        for half in (start, middle):
            farthest[half], offsets[half] = farthest_point(points, half, ends[half], room)
