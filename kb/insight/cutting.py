"""Cutting a glyph's skeleton into the few pieces that a person would call strokes."""

from collections import Counter

import numpy as np

from kb.runtime.compiled import Array

MOST_PIECES = 8
"""People cannot keep more colours apart."""
CORNER = 70.0
"""Degrees. A curve's simplified graph turns less than this at a vertex."""
SHORTEST, LONGEST = 0.18, 0.3
"""Shares of the glyph's size. A shorter piece is hard to see, and a longer one says little about where."""
STEP = 1 / 40
"""Between the points of a piece, as a share of the glyph's size."""

_Path = list[int]


def length(points: Array) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def evenly(points: Array, step: float, parts: int = 1) -> Array:
    """Points about a step apart along a polyline, in a number of steps that `parts` divides."""
    reach = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    stops = np.linspace(0, reach[-1], parts * max(1, round(reach[-1] / step / parts)) + 1)
    return np.column_stack([np.interp(stops, reach, axis) for axis in points.T])


def cut(vertices: Array, edges: Array, size: float) -> list[Array]:
    """Polylines that end at junctions, corners and free ends. Long ones are divided while there is room.

    Specks are left out, and so are the shortest of more than eight separate strokes.
    """
    paths: list[_Path] = edges.tolist()
    for vertex, degree in Counter(edges.ravel().tolist()).items():
        if degree == 2 and (ending := [path for path in paths if vertex in (path[0], path[-1])]):
            _join(paths, ending[0], [vertex], vertices, CORNER)
    while len(paths) > 1:
        shortest = min(paths, key=lambda path: length(vertices[path]))
        if len(paths) <= MOST_PIECES and length(vertices[shortest]) >= SHORTEST * size:
            break
        if not _join(paths, shortest, [shortest[0], shortest[-1]], vertices):
            paths.remove(shortest)

    lengths, parts = np.array([length(vertices[path]) for path in paths]), np.ones(len(paths), int)
    while paths and parts.sum() < MOST_PIECES and (lengths / parts).max() > LONGEST * size:
        parts[(lengths / parts).argmax()] += 1
    pieces = []
    for path, count in zip(paths, parts.tolist(), strict=True):
        points = evenly(vertices[path], STEP * size, count)
        steps = (len(points) - 1) // count
        pieces += [points[part * steps : (part + 1) * steps + 1] for part in range(count)]
    return pieces


def _join(paths: list[_Path], path: _Path, ends: list[int], vertices: Array, sharpest: float = 181) -> bool:
    """Join a path, at one of these ends, to the other that carries it on straightest. False if none does."""
    options = []
    for end in ends:
        before = path if path[-1] == end else path[::-1]
        for other in paths:
            if other is not path and end in (other[0], other[-1]):
                after = other if other[0] == end else other[::-1]
                turn = _turn(*vertices[[before[-2], end, after[1]]])
                options.append((turn, before + after[1:], other))
    if not options or min(options)[0] >= sharpest:
        return False
    _, joined, other = min(options)
    paths[:] = [*(each for each in paths if each is not path and each is not other), joined]
    return True


def _turn(start: Array, corner: Array, end: Array) -> float:
    return abs(float(np.angle(complex(*(end - corner)) * complex(*(corner - start)).conjugate(), deg=True)))
