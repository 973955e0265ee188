"""Views: the ways of looking at one glyph, each of which gives other graphs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kb.runtime.compiled import Array
from kb.shape.describe import canvases, describe
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings


@dataclass(frozen=True)
class View:
    name: str
    threshold_factor: float = 1.0
    smoothing: int = 0
    """How many times the uniform filter is applied."""
    stretch: float = 1.0
    """A factor on the width."""
    tolerance_factor: float = 1.0

    def threshold(self, shape: ShapeSettings) -> int:
        return min(99, max(1, round(shape.threshold * self.threshold_factor)))

    def graphs(self, crops: Sequence[Array], shape: ShapeSettings) -> Graphs:
        return seen_in([self], crops, shape)

    def ink(self, crop: Array, shape: ShapeSettings) -> Array:
        """The mask, on the canvas, that this view thins."""
        return canvases([crop], shape, self.smoothing, self.stretch)[0][0] >= 2.55 * self.threshold(shape)


def seen_in(
    views: Sequence[View], crops: Sequence[Array], shape: ShapeSettings, places: Array | None = None
) -> Graphs:
    """Every crop in the first view, then every crop in the next. One call is far quicker for a few crops."""
    settings = [
        (view.threshold(shape), shape.tolerance * view.tolerance_factor, view.smoothing, view.stretch)
        for view in views
    ]
    thresholds, tolerances, smoothing, stretch = np.array(settings).T.repeat(len(crops), axis=1)
    graphs = describe([*crops] * len(views), shape, thresholds, tolerances, smoothing.astype(int), stretch)
    return graphs if places is None else replace(graphs, places=np.tile(places, (len(views), 1)))


PLAIN = View("plain")
THRESHOLDS = (View("faint ink too", 2 / 3), View("strong ink only", 4 / 3))
"""Faint ink closes gaps, and leaving it out opens loops."""
STRETCHES = (
    View("narrower and finer", 1.15, stretch=0.8, tolerance_factor=0.7),
    View("wider and finer", 0.85, stretch=1.2, tolerance_factor=0.7),
    View("narrower and coarser", 0.85, stretch=0.87, tolerance_factor=1.3),
    View("wider and coarser", 1.15, stretch=1.12, tolerance_factor=1.3),
)
"""Other proportions and other key points (§3.2). They remove about a tenth of the errors that are left."""
REPAIRS = tuple(
    View(f"smoothing {times}", factor, times) for times, factor in enumerate((0.25, 0.27, 0.33, 0.4), 1)
)
"""§6.2: each pass of the uniform filter bridges wider gaps. The ink that it spreads into them is faint."""
