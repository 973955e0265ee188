"""From a skeleton to the simplified graph: key points joined by straight edges (§3.2)."""

import math
from typing import Any

import numpy as np

from kb.runtime.compiled import Array, inner_kernel, kernel, leaf_kernel
from kb.shape.geometry import X, Y, farthest_point, gap, key_points
from kb.shape.skeleton import branches, thin

LONGEST_SPUR = 4
"""Pixels. A dead end this short comes from a bump in the outline, not from the pen."""
LONGEST_BRIDGE = 3
"""Pixels. Junctions this close are one crossing that thinning pulled apart."""


@leaf_kernel
def _drop_spurs(image: Array, path: Array, starts: Array, degrees: Array) -> bool:
    """Returns whether there were any."""
    dropped = False
    for branch in range(len(starts) - 1):
        first, last = starts[branch], starts[branch + 1] - 1
        ends = degrees[path[first]], degrees[path[last]]
        if last - first <= LONGEST_SPUR and min(ends) == 1 and max(ends) > 2:
            for index in range(first, last + 1):
                image[path[index]] = degrees[path[index]] > 2
            dropped = True
    return dropped


@leaf_kernel
def _root(parents: Array, item: Any) -> int:
    while parents[item] != item:
        item = parents[item]
    return item


@inner_kernel
def _crossings(path: Array, starts: Array, degrees: Array, side: int) -> tuple[Array, Array, Array]:
    """Merge branch ends that lie together. Returns their vertex by pixel, positions, and the bridges."""
    parents = np.empty(len(degrees), np.int32)
    vertex_at = np.empty(len(degrees), np.int32)
    ends = np.empty((len(starts) - 1, 2), np.int64)
    for branch in range(len(ends)):
        ends[branch, 0], ends[branch, 1] = path[starts[branch]], path[starts[branch + 1] - 1]
    for pixel in ends.flat:
        parents[pixel], vertex_at[pixel] = pixel, -1
    is_bridge = np.zeros(len(ends), np.bool_)
    for branch in range(len(ends)):
        first, last = ends[branch, 0], ends[branch, 1]
        if (
            starts[branch + 1] - starts[branch] <= LONGEST_BRIDGE + 1
            and min(degrees[first], degrees[last]) > 2
        ):
            is_bridge[branch] = True
            parents[_root(parents, first)] = _root(parents, last)
    positions = np.zeros((2 * len(ends), 2), np.float32)
    members = np.zeros(2 * len(ends), np.int64)
    count = 0
    for pixel in ends.flat:
        root = _root(parents, pixel)
        if vertex_at[root] < 0:
            vertex_at[root] = count
            count += 1
        vertex = vertex_at[pixel] = vertex_at[root]
        members[vertex] += 1
        positions[vertex, X] += (pixel % side - positions[vertex, X]) / members[vertex]
        positions[vertex, Y] += (pixel // side - positions[vertex, Y]) / members[vertex]
    return vertex_at, positions[:count], is_bridge


@leaf_kernel
def _is_inside(canvas: Array, level: float, points: Array, start: int, end: int) -> bool:
    steps = int(gap(points, start, end)) + 1
    inside = True
    for step in range(1, steps):
        x = points[start, X] + (points[end, X] - points[start, X]) * step / steps
        y = points[start, Y] + (points[end, Y] - points[start, Y]) * step / steps
        inside &= canvas[int(y + 0.5), int(x + 0.5)] >= level
    return inside


@leaf_kernel
def _next_kept(keep: Array, point: int) -> int:
    point += 1
    while not keep[point]:
        point += 1
    return point


@inner_kernel
def _keep_edges_inside(canvas: Array, level: float, points: Array, keep: Array, fewest: int) -> None:
    """§7.2: keep key points until every edge lies inside the ink, and none that an edge could skip.

    The paper joins pairs at random. Splitting at the farthest point ends in such a graph every time.
    """
    start, kept = 0, 1
    while start < len(keep) - 1:
        end = _next_kept(keep, start)
        if end == start + 1 or _is_inside(canvas, level, points, start, end):
            start, kept = end, kept + 1
        else:
            keep[farthest_point(points, start, end, np.empty(end))[0]] = True
    start = 0
    while kept > fewest:
        middle = _next_kept(keep, start)
        if middle == len(keep) - 1:
            return
        if _is_inside(canvas, level, points, start, _next_kept(keep, middle)):
            keep[middle], start, kept = False, 0, kept - 1
        else:
            start = middle


@kernel
def simplified_graph(canvas: Array, level: float, tolerance: float, inside_ink: bool) -> tuple[Array, Array]:
    """The vertices (x, y) and edges (pairs of vertex numbers) of the ink at or above `level`.

    The graph is simple: rings and parallel branches keep enough key points to stay open.
    """
    side = len(canvas)
    image = np.empty(side * side, np.uint8)
    inks, faintest = canvas.ravel(), math.ceil(level)
    for pixel in range(len(image)):
        image[pixel] = inks[pixel] >= faintest
    path, starts, degrees = branches(image, side, thin(image, side))
    if _drop_spurs(image, path, starts, degrees):
        # A dropped spur leaves a pixel where it joined, which thinning again smooths away.
        path, starts, degrees = branches(image, side, thin(image, side))
    vertex_at, crossings, is_bridge = _crossings(path, starts, degrees, side)

    vertices = np.empty((len(crossings) + starts[-1], 2), np.float32)
    edges = np.empty((starts[-1], 2), np.int32)
    points = np.empty((starts[-1], 2), np.float32)
    vertex_count, edge_count = len(crossings), 0
    for vertex in range(vertex_count):
        vertices[vertex, X], vertices[vertex, Y] = crossings[vertex, X], crossings[vertex, Y]
    for branch in range(len(is_bridge)):
        offset, count = starts[branch], starts[branch + 1] - starts[branch]
        first, last = vertex_at[path[offset]], vertex_at[path[offset + count - 1]]
        fewest = 4 if first == last else 2
        for edge in range(edge_count):
            if edges[edge, 0] + edges[edge, 1] == first + last and first in (edges[edge, 0], edges[edge, 1]):
                fewest = 3
        if is_bridge[branch] or count < fewest:
            continue
        for index in range(count):
            points[index, X], points[index, Y] = path[offset + index] % side, path[offset + index] // side
        keep = key_points(points, count, math.inf if inside_ink else tolerance, fewest)
        if inside_ink:
            _keep_edges_inside(canvas, level, points, keep, fewest)
        previous = first
        for index in range(1, count):
            if keep[index]:
                vertex = last
                if index < count - 1:
                    vertex = vertex_count
                    vertices[vertex, X], vertices[vertex, Y] = points[index, X], points[index, Y]
                    vertex_count += 1
                edges[edge_count, 0], edges[edge_count, 1] = previous, vertex
                edge_count += 1
                previous = vertex
    return vertices[:vertex_count], edges[:edge_count]
