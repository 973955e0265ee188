"""The convex and concave arcs of the ink's outline. They see what thinning loses, such as a filled loop."""

import math

import numpy as np

from kb.runtime.compiled import Array, inner_kernel, leaf_kernel
from kb.shape.found import NO_EDGE, Found, add_primitive
from kb.shape.geometry import X, Y, key_points, turn_at
from kb.shape.measurements import Kind
from kb.shape.skeleton import marked

SHORTEST_OUTLINE = 8
"""Pixel sides. Anything shorter is a speck or a pinhole."""
# The sides of a pixel, clockwise from its top, by the direction in which each faces.
FACING_X = np.array([0, 1, 0, -1])
FACING_Y = np.array([-1, 0, 1, 0])


@leaf_kernel
def _trace(canvas: Array, level: float, x: int, y: int, tops: Array, points: Array) -> int:
    """Follow one outline from the top of pixel (x, y), ink on the right. Returns its number of points.

    `tops` marks the pixels whose top side is on an outline that has not been traced.
    """
    count = side = 0
    while side != 0 or tops[y, x]:
        if side == 0:
            tops[y, x] = False
        out_x, out_y = FACING_X[side], FACING_Y[side]
        inside, outside = float(canvas[y, x]), float(canvas[y + out_y, x + out_x])
        reach = (inside - level) / (inside - outside)
        points[count, X], points[count, Y] = x + reach * out_x, y + reach * out_y
        count += 1
        ahead_x, ahead_y = x - out_y, y + out_x
        if canvas[ahead_y + out_y, ahead_x + out_x] >= level:
            x, y, side = ahead_x + out_x, ahead_y + out_y, (side + 3) % 4
        elif canvas[ahead_y, ahead_x] >= level:
            x, y = ahead_x, ahead_y
        else:
            side = (side + 1) % 4
    points[count, X], points[count, Y] = points[0, X], points[0, Y]
    return count + 1


@inner_kernel
def _add_runs(found: Found, points: Array, corners: Array) -> None:
    """Add each maximal run of a polygon's corners that turn one way, walked clockwise."""
    count = len(corners)
    convex = np.empty(count, np.bool_)
    for index in range(count):
        convex[index] = turn_at(points, corners[index - 1], corners[index], corners[(index + 1) % count]) >= 0
    walk = np.empty(count + 2, np.int64)
    edges = np.full(count + 2, NO_EDGE, np.int64)
    for first in range(count):
        run = 1
        while run < count and convex[(first + run) % count] == convex[first]:
            run += 1
        if run == count and first == 0:
            start, size = 0, count + 1
        elif convex[first - 1] != convex[first]:
            start, size = first - 1, run + 2
        else:
            continue
        for step in range(size):
            walk[step if convex[first] else size - 1 - step] = corners[(start + step) % count]
        add_primitive(
            found, Kind.CONVEX.value if convex[first] else Kind.CONCAVE.value, points, walk, edges, size
        )


@inner_kernel
def add_outline_arcs(found: Found, canvas: Array, level: float, tolerance: float) -> None:
    side, faintest = len(canvas), math.ceil(level)
    tops, inks = np.zeros(canvas.shape, np.uint8), canvas.ravel()
    flags, below = tops.ravel()[side:], inks[side:]
    for pixel in range(len(flags)):
        flags[pixel] = (below[pixel] >= faintest) & (inks[pixel] < faintest)
    points = np.empty((4 * canvas.size, 2), np.float32)
    for pixel in marked(flags):
        if flags[pixel]:
            count = _trace(canvas, level, pixel % side, pixel // side + 1, tops, points)
            if count > SHORTEST_OUTLINE:
                keep = key_points(points, count, tolerance, np.int64(4))  # type: ignore[arg-type]
                _add_runs(found, points, marked(keep[:-1].view(np.uint8)))
