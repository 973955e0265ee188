"""The stroke that an answer depends on most, found by erasing each in turn and reading the rest.

The strongest class does not tell this: hundreds of classes share the answer, and most see the same ink.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from kb.classify.decide import Decisions, decide
from kb.features.matches import Engine
from kb.insight.reasons import Seen, Stroke
from kb.runtime.compiled import Array

SHARE = 1 / 8
"""Of the glyph's length that is erased. Much more would change the answer wherever it was taken."""
STEPS = 24
"""Between the points of such a stretch. One starts at every sixth."""
LARGEST_SIDE = 400
"""Pixels. A larger crop is shrunk first, since it is read some fifty times."""
PLACES = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


class KeyStroke(NamedTuple):
    stroke: Stroke
    place: str
    read_without: str | None
    """The answer once it is erased. None if that stays the same."""

    def __str__(self) -> str:
        effect = (
            "Erasing it costs the answer most, but does not change it."
            if self.read_without is None
            else f"Without it, the glyph reads as {self.read_without}."
        )
        return f"The key stroke is the stretch of {self.stroke.kind.word} at the {self.place}. {effect}"


def key_stroke(decisions: Decisions, engine: Engine, seen: Seen, crop: Array) -> KeyStroke | None:
    """The stretch of a line, arc or loop whose loss leaves the least margin. None for a glyph of dots."""
    from scipy.spatial import KDTree

    walks = [seen.stroke(i) for i in range(len(seen.measured.kinds)) if seen.measured.coverage((i,))]
    if not walks:
        return None
    edges = seen.graphs.in_crop(seen.glyph, seen.graphs.vertices(seen.glyph))[seen.graphs.edges(seen.glyph)]
    length = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1).sum()
    step, pen = SHARE * length / STEPS, crop.sum() / crop.max() / length
    stretches = [each for walk in walks for each in _stretches(walk, step)]

    # Ink goes with its nearest point of the simplified graph, and the rubber is as wide as the pen.
    skeleton = np.concatenate([evenly(edge, step) for edge in edges])
    factor = 1 + max(crop.shape) // LARGEST_SIDE
    small = np.asarray(Image.fromarray(crop).reduce(factor))
    ink = np.nonzero(small)
    owners = KDTree(skeleton).query((np.column_stack(ink[::-1]) + 0.5) * factor - 0.5)[1]
    remains = np.zeros((len(stretches), *small.shape), np.uint8)
    for rest, stretch in zip(remains, stretches, strict=True):
        rest[ink] = small[ink] * (KDTree(stretch.points).query(skeleton)[0] > step + pen / 2)[owners]

    without, answer = decide(decisions.model, engine, list(remains)), decisions.answers[0]
    scores = without.scores / without.views[:, None]
    chosen = (scores[:, answer] - np.delete(scores, answer, axis=1).max(axis=1)).argmin()
    x, y = np.clip(3 * stretches[chosen].points.mean(axis=0) // crop.shape[::-1], 0, 2).astype(int)
    read = None if without.answers[chosen] == answer else without.labels[chosen]
    return KeyStroke(stretches[chosen], PLACES[y][x], read)


def evenly(points: Array, step: float) -> Array:
    """Points about a step apart along a polyline, from one end to the other."""
    reach = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    stops = np.linspace(0, reach[-1], max(1, round(reach[-1] / step)) + 1)
    return np.column_stack([np.interp(stops, reach, axis) for axis in points.T])


def _stretches(walk: Stroke, step: float) -> list[Stroke]:
    """A short walk is its own only stretch."""
    points = evenly(walk.points, step)
    last = max(0, len(points) - STEPS - 1)
    return [walk._replace(points=points[start : start + STEPS + 1]) for start in [*range(0, last, 6), last]]
