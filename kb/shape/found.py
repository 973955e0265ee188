"""The primitives found in one glyph so far, before they are measured."""

from typing import NamedTuple

import numpy as np

from kb.runtime.compiled import Array, inner_kernel, leaf_kernel
from kb.shape.geometry import X, Y, gap

MOST_PRIMITIVES = 64
"""A digit has about 16. Pairs grow with the square, so a scribble keeps only its longest."""
MOST_POINTS = 32
"""Key points in one primitive."""
NO_EDGE = -1


class Found(NamedTuple):
    """One row a primitive. Rows fill from the top, and an unused row has no points."""

    kinds: Array
    sizes: Array
    lengths: Array
    points: Array
    edges: Array
    """The edge of the simplified graph that leaves each point, or NO_EDGE."""


@inner_kernel
def nothing_found() -> Found:
    return Found(
        np.zeros(MOST_PRIMITIVES, np.uint8),
        np.zeros(MOST_PRIMITIVES, np.int64),
        np.zeros(MOST_PRIMITIVES, np.float64),
        np.empty((MOST_PRIMITIVES, MOST_POINTS, 2), np.float32),
        np.empty((MOST_PRIMITIVES, MOST_POINTS), np.int16),
    )


@leaf_kernel
def add_primitive(found: Found, kind: int, points: Array, walk: Array, edges: Array, size: int) -> None:
    """Record the walk through `points[walk[:size]]`, in place of the shortest if there is no room."""
    if size > MOST_POINTS:
        return
    length = 0.0
    for step in range(size - 1):
        length += gap(points, walk[step], walk[step + 1])
    row = 0
    for candidate in range(MOST_PRIMITIVES):
        if found.lengths[candidate] < found.lengths[row]:
            row = candidate
        if found.sizes[candidate] == 0:
            break
    if length <= found.lengths[row]:
        return
    found.kinds[row], found.sizes[row], found.lengths[row] = kind, size, length
    for step in range(size):
        found.points[row, step, X], found.points[row, step, Y] = points[walk[step], X], points[walk[step], Y]
        found.edges[row, step] = edges[step] if step < size - 1 else NO_EDGE
