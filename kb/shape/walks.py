"""Lines, arcs and loops: the walks through a simplified graph that are primitives (§7.3).

Decompositions overlap on purpose, so one edge usually belongs to several primitives. A *dart* is an
edge with a direction: dart 2e runs along edge e as stored, and dart 2e + 1 runs back.
"""

import math
from typing import NamedTuple

import numpy as np

from kb.runtime.compiled import Array, inner_kernel, leaf_kernel
from kb.shape.found import MOST_POINTS, Found, add_primitive
from kb.shape.geometry import X, Y, gap, turn_at, whole_direction
from kb.shape.measurements import Kind

LINE_FLIP = 150
"""Degrees. Lines point from 330 through right and down to here, a direction that few strokes take."""
STRAIGHT_TURN = 25.0
"""Degrees that a straight walk may turn, at one vertex and overall."""
ARC_SLACK = 10.0
"""Degrees that an arc may turn the wrong way at a vertex; junctions bend a stroke that much."""
LEAST_ARC_TURN = 20.0
"""Degrees. Below this a walk is only a line."""
MOST_STEPS = 200
"""Search steps from one dart. Digits need under 30; the cap bounds the time spent on noise."""


class _Graph(NamedTuple):
    vertices: Array
    tails: Array
    """The vertex that each dart leaves."""
    following: Array
    turn_starts: Array
    turns: Array
    """From each dart to those that go on from its head, in the order of `following`."""
    spare: Array


@inner_kernel
def _rotation(vertices: Array, tails: Array) -> Array:
    """For each dart, the next one anticlockwise round its tail."""
    angles = np.empty(len(tails))
    for dart in range(len(tails)):
        tail, head = tails[dart], tails[dart ^ 1]
        # The tiny term orders darts that lie on each other.
        angles[dart] = 1e-9 * dart + math.atan2(
            float(vertices[head, Y] - vertices[tail, Y]) + 0.0, float(vertices[head, X] - vertices[tail, X])
        )
    following = np.empty(len(tails), np.int64)
    for dart in range(len(tails)):
        following[dart], least = dart, math.inf
        for other in range(len(tails)):
            if other != dart and tails[other] == tails[dart]:
                sweep = angles[dart] - angles[other]
                sweep += 7.0 if sweep < 0 else 0.0
                if sweep < least:
                    following[dart], least = other, sweep
    return following


@inner_kernel
def _graph(vertices: Array, edges: Array) -> _Graph:
    tails = edges.ravel()
    following = _rotation(vertices, tails)
    turn_starts = np.zeros(len(tails) + 1, np.int64)
    for dart in range(len(tails)):
        onward, ways = following[dart ^ 1], 0
        while onward != dart ^ 1:
            onward, ways = following[onward], ways + 1
        turn_starts[dart + 1] = turn_starts[dart] + ways
    turns = np.empty(turn_starts[-1], np.float32)
    for dart in range(len(tails)):
        onward = dart ^ 1
        for way in range(turn_starts[dart], turn_starts[dart + 1]):
            onward = following[onward]
            turns[way] = turn_at(vertices, tails[dart], tails[dart ^ 1], tails[onward ^ 1])
    return _Graph(vertices, tails, following, turn_starts, turns, np.empty((2, len(tails) + 2), np.int64))


@leaf_kernel
def _turn(graph: _Graph, dart: int, onward: int) -> float:
    way, leaving = graph.turn_starts[dart], graph.following[dart ^ 1]
    while leaving != onward:
        way, leaving = way + 1, graph.following[leaving]
    return graph.turns[way]


@leaf_kernel
def _add_walk(found: Found, kind: int, graph: _Graph, darts: Array, count: int) -> None:
    vertices, tails, walk, edges = graph.vertices, graph.tails, graph.spare[0], graph.spare[1]
    for step in range(count):
        walk[step], edges[step] = tails[darts[step]], darts[step] >> 1
    walk[count] = tails[darts[count - 1] ^ 1]
    add_primitive(found, kind, vertices, walk, edges, count + 1)


@leaf_kernel
def _points_forward(vertices: Array, start: int, end: int) -> bool:
    heading = whole_direction(vertices[end, X] - vertices[start, X], vertices[end, Y] - vertices[start, Y])
    return heading < LINE_FLIP or heading >= LINE_FLIP + 180


@leaf_kernel
def _allows(kind: int, turn: float, total: float) -> bool:
    if kind == Kind.LINE.value:
        return abs(turn) <= STRAIGHT_TURN and abs(total + turn) <= STRAIGHT_TURN
    return turn >= -ARC_SLACK and total + turn <= 360.0


@leaf_kernel
def _visits(tails: Array, darts: Array, count: int, vertex: int) -> bool:
    """Whether one of the first `count` darts leaves `vertex`."""
    visits = False
    for step in range(count):
        visits |= tails[darts[step]] == vertex
    return visits


@leaf_kernel
def _extends_backwards(kind: int, graph: _Graph, darts: Array, count: int, total: float) -> bool:
    tails, following, end = graph.tails, graph.following, graph.tails[darts[count - 1] ^ 1]
    dart = following[darts[0]]
    while dart != darts[0]:
        before = tails[dart ^ 1]
        is_new = before != end and not _visits(tails, darts, count, before)
        if is_new and _allows(kind, _turn(graph, dart ^ 1, darts[0]), total):
            return True
        dart = following[dart]
    return False


@inner_kernel
def _add_maximal_walks(found: Found, kind: int, graph: _Graph) -> None:
    """Search depth first for the straight, or the clockwise, walks that cannot be made longer.

    A walk may end on a vertex of its own, as the stroke of a 6 does, but not on its first: that is a loop.
    """
    vertices, tails, following = graph.vertices, graph.tails, graph.following
    darts = np.empty(MOST_POINTS, np.int64)
    tried = np.empty(MOST_POINTS, np.int64)
    totals = np.zeros(MOST_POINTS)
    extended = np.empty(MOST_POINTS, np.bool_)
    for first in range(len(tails)):
        darts[0], tried[0], extended[0] = first, first ^ 1, False
        depth = 0
        for _ in range(MOST_STEPS):
            here = tails[darts[depth] ^ 1]
            dart = tried[depth] = following[tried[depth]]
            if (
                dart != darts[depth] ^ 1
                and depth + 2 < MOST_POINTS
                and not _visits(tails, darts, depth, here)
            ):
                turn = _turn(graph, darts[depth], dart)
                if _allows(kind, turn, totals[depth]):
                    extended[depth] = True
                    depth += 1
                    darts[depth], tried[depth], extended[depth] = dart, dart ^ 1, False
                    totals[depth] = totals[depth - 1] + turn
                continue
            if depth == 0:
                break
            if kind == Kind.LINE.value:
                wanted = _points_forward(vertices, tails[first], here)
            else:
                wanted = totals[depth] >= LEAST_ARC_TURN and here != tails[first]
            if (
                wanted
                and not extended[depth]
                and not _extends_backwards(kind, graph, darts, depth + 1, totals[depth])
            ):
                _add_walk(found, kind, graph, darts, depth + 1)
            depth -= 1


@inner_kernel
def _add_loops(found: Found, graph: _Graph) -> None:
    """Walk round every face. Those that run clockwise are holes."""
    vertices, tails, following = graph.vertices, graph.tails, graph.following
    walked = np.zeros(len(tails), np.bool_)
    darts = np.empty(len(tails), np.int64)
    for first in range(len(tails)):
        dart, count, area = first, 0, 0.0
        while not walked[dart]:
            walked[dart] = True
            tail, head = tails[dart], tails[dart ^ 1]
            area += vertices[tail, X] * float(vertices[head, Y]) - vertices[head, X] * float(
                vertices[tail, Y]
            )
            if count > 0 and darts[count - 1] == dart ^ 1:
                count -= 1  # there and back along a dead end inside the hole
            else:
                darts[count] = dart
                count += 1
            dart = following[dart ^ 1]
        skip = 0
        while count - 2 * skip > 2 and darts[skip] == darts[count - 1 - skip] ^ 1:
            skip += 1
        if area > 1.0:
            _add_walk(found, Kind.LOOP.value, graph, darts[skip:], count - 2 * skip)


@inner_kernel
def add_walks(found: Found, vertices: Array, edges: Array) -> None:
    """Add the graph's lines, arcs and loops."""
    graph = _graph(vertices, edges)
    tails, single = graph.tails, np.empty(1, np.int64)
    for dart in range(len(tails)):
        if _points_forward(vertices, tails[dart], tails[dart ^ 1]) and gap(
            vertices, tails[dart], tails[dart ^ 1]
        ):
            single[0] = dart
            _add_walk(found, Kind.LINE.value, graph, single, len(single))
    for kind in (Kind.LINE.value, Kind.ARC.value):
        _add_maximal_walks(found, kind, graph)
    _add_loops(found, graph)
