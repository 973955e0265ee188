"""Pen strokes that are written down as text.

A *style* is strokes on a grid of 100 x 100, with `/` between them. A stroke is a smooth curve through its
points, and a `>` between two points is a corner.
"""

import numpy as np
from scipy.interpolate import make_interp_spline

from kb.runtime.compiled import Array

JITTER = 3.5
"""How far each point moves on the grid: one standard deviation."""


def curve(stroke: str, random: np.random.Generator, jitter: float = JITTER) -> Array:
    """A polyline of (x, y)."""
    pieces: list[Array] = []
    for run in stroke.split(">"):
        points = np.array([point.split(",") for point in run.split()], float)
        points += random.normal(0, jitter, points.shape)
        if len(points) > 2:
            places = np.linspace(0, 1, len(points))
            points = make_interp_spline(places, points, k=2)(np.linspace(0, 1, 10 * len(points)))
        pieces.append(points)
    return np.concatenate(pieces)


def traced(polyline: Array, step: float) -> Array:
    """Points all along a polyline, about `step` apart."""
    along = np.append(0, np.cumsum(np.hypot(*np.diff(polyline, axis=0).T)))
    places = np.linspace(0, along[-1], 2 + int(along[-1] / step))
    return np.column_stack([np.interp(places, along, each) for each in polyline.T])


def scribble(random: np.random.Generator) -> str:
    points = random.integers(0, 100, (random.integers(7, 16), 2))
    return str(random.choice([" ", " > "])).join(f"{x},{y}" for x, y in points)


def branching(random: np.random.Generator) -> str:
    """An upright stem with straight or arched strokes to its right, as most letters have and no digit."""

    def branch() -> str:
        start, (x, y) = random.integers(0, 75), random.integers((50, 0), (105, 105))
        if random.random() < 0.5:
            return f"20,{start} > {x},{y}"
        return f"20,{start + 15} {x // 2 + 18},{start - 8} {x},{start + 10} {x + 3},{max(y, start + 30)}"

    return " / ".join(["20,0 > 20,100", *(branch() for _ in range(random.integers(2, 4)))])
