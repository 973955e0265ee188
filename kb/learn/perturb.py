"""Perturbed copies of examples: the large perturbations principle (§3.2), applied to the ink."""

import math

import numpy as np

from kb.classify.views import REPAIRS
from kb.runtime.compiled import Array, kernel
from kb.runtime.parallel import on_all_cores, spans
from kb.shape.describe import describe, smoothed
from kb.shape.frame import resample
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings

ROTATION = 9.0
"""Degrees, one standard deviation."""
STRETCH = 0.15
"""Change of width against height, one standard deviation."""
WARP = 0.045
"""How far a smooth warp moves the ink, as a share of the glyph's size: one standard deviation."""
WAVES = 4
"""Sine waves that add up to a warp, in each of x and y."""
WAVE_NUMBER = 4.0
"""Radians across the glyph, one standard deviation. Faster waves would crumple strokes, not bend them."""
THRESHOLD_FACTORS = (0.55, 1.38)
TOLERANCE_FACTORS = (0.65, 1.35)
"""Ranges of factors on the shape's own settings, for other pens and other key points."""
BOLD_SHARE, BOLDEST = 0.2, 5.0
"""This share of the copies have their faint edges strengthened up to this factor, as by a marker."""
BROKEN_SHARE, MOST_GAPS, GAP_RADII = 0.15, 5, (0.055, 0.085)
"""This share have round gaps, as where a pen skips. The radius is a share of the glyph's size."""
REPAIRED_SHARE = 0.4
"""Of the broken copies, seen as a repair view sees them."""
BORDER = 10
"""Pixels of room for the ink to move into."""
BATCH = 256


def perturbed(
    canvases: Array, sources: Array, shape: ShapeSettings, random: np.random.Generator
) -> tuple[Graphs, Array]:
    """The graphs of one randomly warped copy of `canvases[source]` for each of `sources`, and the broken."""
    is_broken = np.zeros(len(sources), bool)
    pieces = spans(len(sources), BATCH) or [(0, 0)]

    def copy_span(job: tuple[tuple[int, int], np.random.Generator]) -> Graphs:
        (start, stop), own_random = job
        count = stop - start
        copies = warped(canvases[sources[start:stop]], own_random)
        factors = own_random.uniform(*THRESHOLD_FACTORS, count)
        is_broken[start:stop] = own_random.random(count) < BROKEN_SHARE
        for copy in np.flatnonzero(is_broken[start:stop]):
            places = own_random.random(own_random.integers(1, MOST_GAPS, endpoint=True))
            _break(copies[copy], places, shape.size * own_random.uniform(*GAP_RADII))
            if own_random.random() < REPAIRED_SHARE:
                repair = REPAIRS[own_random.integers(len(REPAIRS))]
                copies[copy], factors[copy] = (
                    smoothed(copies[copy], shape, repair.smoothing),
                    repair.threshold_factor,
                )
        tolerances = shape.tolerance * own_random.uniform(*TOLERANCE_FACTORS, count)
        return describe(list(copies), shape, np.minimum(shape.threshold * factors, 99), tolerances)

    graphs = on_all_cores(copy_span, zip(pieces, random.spawn(len(pieces)), strict=True))
    return Graphs.joined(graphs), is_broken


def warped(canvases: Array, random: np.random.Generator) -> Array:
    """Turn, stretch and smoothly warp each square canvas, and embolden some."""
    count, side = canvases.shape[:2]
    angles = np.radians(random.normal(0, ROTATION, count))
    stretches = np.exp(random.normal(0, STRETCH, count) / 2)
    # A wave is a product of a sine across and a sine down, so the kernel needs no trigonometry.
    positions = np.arange(side + 2 * BORDER, dtype=np.float32) / side
    size = (count, 2, WAVES, 2, 1)
    waves = np.sin(
        random.normal(0, WAVE_NUMBER, size).astype(np.float32) * positions
        + random.uniform(0, 2 * math.pi, size).astype(np.float32)
    )
    waves[:, :, :, 0] *= random.normal(0, 2 * WARP * side / math.sqrt(WAVES), (count, 2, WAVES, 1))
    copies = np.empty((count, len(positions), len(positions)), np.uint8)
    gains = np.where(random.random(count) < BOLD_SHARE, random.uniform(1, BOLDEST, count), 1.0)
    _warp(canvases, angles, stretches, waves, gains, copies)
    return copies


@kernel
def _warp(
    canvases: Array, angles: Array, stretches: Array, waves: Array, gains: Array, copies: Array
) -> None:
    side = copies.shape[1]
    xs, ys = np.empty((side, side)), np.empty((side, side))
    middle, copy_middle = (canvases.shape[1] - 1) / 2, (copies.shape[1] - 1) / 2
    for copy in range(len(copies)):
        cos, sin = math.cos(angles[copy]), math.sin(angles[copy])
        stretch, own = stretches[copy], waves[copy]
        for y in range(side):
            for x in range(side):
                u, v = (x - copy_middle) * stretch, (y - copy_middle) / stretch
                for wave in range(WAVES):
                    u += own[0, wave, 0, x] * own[0, wave, 1, y]
                    v += own[1, wave, 0, x] * own[1, wave, 1, y]
                xs[y, x], ys[y, x] = middle + cos * u - sin * v, middle + sin * u + cos * v
        resample(canvases[copy], xs.ravel(), ys.ravel(), gains[copy], copies[copy].ravel())


@kernel
def _break(image: Array, places: Array, radius: float) -> None:
    """Rub out a disc at each place, which is a share of the way through the pixels of strong ink."""
    ys, xs = np.nonzero(image > 200)
    if len(xs) < 3 * len(places) * math.pi * radius**2:
        return  # too little of the glyph would be left
    reach = int(radius) + 1
    for place in places:
        centre_y, centre_x = ys[int(place * len(ys))], xs[int(place * len(xs))]
        for y in range(max(0, centre_y - reach), min(len(image), centre_y + reach + 1)):
            for x in range(max(0, centre_x - reach), min(len(image), centre_x + reach + 1)):
                left = math.hypot(x - centre_x, y - centre_y) - radius + 0.5
                image[y, x] = int(image[y, x] * max(0.0, min(1.0, left)))
