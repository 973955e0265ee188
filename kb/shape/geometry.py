"""Plane geometry for kernels. Points are rows of (x, y), with y pointing down."""

import math

import numpy as np

from kb.compiled import Array, kernel, leaf_kernel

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
    angle = slope * (ARCTAN[0] + square * (ARCTAN[1] + square * (ARCTAN[2] + square * (ARCTAN[3] + square * ARCTAN[4]))))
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
def offset_from_segment(points: Array, point: int, start: int, end: int) -> float:
    along_x, along_y = points[end, X] - points[start, X], points[end, Y] - points[start, Y]
    dx, dy = points[point, X] - points[start, X], points[point, Y] - points[start, Y]
    share = (dx * along_x + dy * along_y) / max(along_x * along_x + along_y * along_y, 1e-9)
    share = max(0.0, min(1.0, share))
    return distance(dx - share * along_x, dy - share * along_y)


@leaf_kernel
def farthest_point(points: Array, start: int, end: int) -> tuple[int, float]:
    farthest, offset = start, -1.0
    for point in range(start + 1, end):
        candidate = offset_from_segment(points, point, start, end)
        if candidate > offset:
            farthest, offset = point, candidate
    return farthest, offset


@kernel
def key_points(points: Array, count: int, tolerance: float, fewest: int) -> Array:
    """Douglas-Peucker on the first `count` points: a mask of those to keep, at least `fewest` of them.

    The floor stops a small ring, or one of two parallel branches, from collapsing to a segment.
    """
    keep = np.zeros(count, np.bool_)
    # For the stretch that starts at each kept point: its end, when its farthest point was last found.
    ends, farthest, offsets = np.zeros(count, np.int64), np.empty(count, np.int64), np.empty(count)
    keep[0] = keep[count - 1] = True
    kept = 2
    while True:
        worst, worst_offset, start, grew = 0, -1.0, 0, False
        for end in range(1, count):
            if keep[end]:
                if ends[start] != end:
                    ends[start] = end
                    farthest[start], offsets[start] = farthest_point(points, start, end)
                point, offset = farthest[start], offsets[start]
                if offset > tolerance:
                    keep[point], grew = True, True
                    kept += 1
                elif offset > worst_offset:
                    worst, worst_offset = point, offset
                start = end
        if not grew:
            if kept >= fewest or worst_offset < 0:
                return keep
            keep[worst] = True
            kept += 1
