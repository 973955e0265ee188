"""Finding a page's long straight lines, and rubbing one out without cutting the strokes that cross it.

Everything here works across the image. Lines that run down it are found in its transpose.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from kb.image.components import above, components
from kb.image.ranks import median, quantile
from kb.runtime.compiled import Array, kernel

CELL = 4
"""Columns in which a line may move one row: a slope of 14 degrees."""
SLENDERNESS = 9
"""The least length of a line, in its own thicknesses."""
LEAST_ON_COURSE = 0.35
"""A fat glyph can lie along more than half of the side of its box."""
CROSSED, JOINED = 1.4, 1.15
"""Times a line's usual ink: a stroke meets it at the first, and runs on along it while above the second."""


@dataclass(frozen=True, eq=False)
class Straight:
    is_upright: bool
    along: Array
    """Its columns, or its rows if it is upright."""
    across: Array
    """Its middle at each of them."""
    runs: Array
    """At each, where the ink through its middle starts and stops."""
    is_bare: Array
    """At each, whether that ink is the line's alone."""
    thickness: float
    weight: float
    """Its usual ink in one column."""
    peak: float
    """Its usual level along its middle."""
    on_course: float
    """The share of it whose ink is centred on it."""

    def __len__(self) -> int:
        return len(self.along)

    def at(self, place: float) -> float:
        return float(np.interp(place, self.along, self.across))

    def rub_out(self, ink: Array, pen_strength: float) -> None:
        """Under a darker pen, it also fades wherever it is no darker than itself."""
        ink = ink.T if self.is_upright else ink
        _fade(ink, self.along[self.is_bare], self.runs[self.is_bare] + [-2, 2], 255, 0.0)
        if self.peak < 0.8 * pen_strength:
            band = np.rint(
                self.across[:, None] + np.array([-1, 1]) * (self.thickness / 2 + 1) + [0, 1]
            ).astype(int)
            _fade(ink, self.along, band, int(1.1 * self.peak), 0.5)


def find_straights(ink: Array, level: float, shortest: float, is_upright: bool) -> list[Straight]:
    """The lines, of ink above `level`, that are at least `shortest` pixels long."""
    ink = cv2.transpose(ink) if is_upright else ink
    mask = cv2.dilate(above(ink, level), np.ones((2, 1), np.uint8))
    cells = np.ascontiguousarray(cv2.erode(mask, np.ones((1, CELL), np.uint8))[:, CELL // 2 :: CELL])
    if not cells.size:
        return []
    labels, boxes, areas = components(_on_long_paths(cells, int(shortest / CELL)))
    lines = []
    for label, (x, y, width, height) in enumerate(boxes.tolist()[1:], 1):
        if areas[label] / width - 1 < 2 * width * CELL / SLENDERNESS:
            line = _traced(ink, level, labels[y : y + height, x : x + width] == label, x, y, is_upright)
            lines += [line] if line else []
    return lines


def _traced(ink: Array, level: float, cells: Array, left: int, top: int, is_upright: bool) -> Straight | None:
    """Fit a gentle curve, as a photographed rule is, to the middle of the cells. None if they wander."""
    counts = cells.sum(axis=0)
    middles = top + np.arange(len(cells)) @ cells / counts - 0.5
    places = (left + np.arange(len(counts)) + 0.5) * CELL
    usual = quantile(counts, 0.35)
    plain = counts <= usual + 1
    degree = min(3, 1 + len(counts) // 40)
    basis = np.vander((places - places.mean()) / len(places), degree + 1)
    misses = np.abs(basis @ np.linalg.lstsq(basis[plain], middles[plain])[0] - middles)
    plain &= misses <= 2 * median(misses[plain]) + 0.5
    curve = basis @ np.linalg.lstsq(basis[plain], middles[plain])[0]
    on_course = float(np.mean(np.abs(curve - middles) <= 0.6 + usual / 8 + len(counts) / 400))
    if on_course < LEAST_ON_COURSE:
        return None
    along = np.arange(max(0, left * CELL - CELL // 2), min(ink.shape[1], int(places[-1]) + CELL))
    across = np.interp(along, places, curve)
    peak = median(ink[np.rint(across).astype(int).clip(0, len(ink) - 1), along])
    level = max(level, 0.5 * peak)
    runs, weights = _cross_sections(ink, level, along, across, int(3 * usual) + 4)
    thickness, weight = (quantile(each, 0.35) for each in (runs[:, 1] - runs[:, 0], weights))
    if len(along) < SLENDERNESS * thickness or not weight:
        return None
    # Light and focus change along a rule, so each stretch is compared with its own surroundings.
    stretches = np.array_split(weights, 1 + len(weights) // 200)
    local = np.repeat([quantile(each, 0.4) for each in stretches], list(map(len, stretches)))
    usual_weights = np.clip(local, weight / 2, 1.5 * weight)
    is_heavier = weights > JOINED * usual_weights
    stretch = np.cumsum(~is_heavier)
    is_crossed = np.bincount(stretch, weights > CROSSED * usual_weights + level) > 0
    is_bare = ~(is_heavier & is_crossed[stretch])
    return Straight(is_upright, along, across, runs, is_bare, thickness, weight, peak, on_course)


@kernel
def _on_long_paths(cells: Array, shortest: int) -> Array:
    """The cells through which a path of that many columns runs, moving at most one row a column."""
    height, width = cells.shape
    lengths = np.zeros((2, width + 2, height + 2), np.int16)
    columns, rows = np.nonzero(cells.T)
    for way, step in enumerate((1, -1)):
        for index in range(len(rows)):
            cell = index if step > 0 else len(rows) - 1 - index
            y, before = rows[cell] + 1, lengths[way, columns[cell] + 1 - step]
            lengths[way, columns[cell] + 1, y] = 1 + max(before[y - 1], before[y], before[y + 1])
    kept = np.zeros(cells.shape, np.uint8)
    for cell in range(len(rows)):
        y, x = rows[cell], columns[cell]
        kept[y, x] = lengths[0, x + 1, y + 1] + lengths[1, x + 1, y + 1] > shortest
    return kept


@kernel
def _cross_sections(ink: Array, level: float, along: Array, across: Array, reach: int) -> tuple[Array, Array]:
    runs, weights = np.zeros((len(along), 2), np.int64), np.zeros(len(along))
    for index, x in enumerate(along):
        middle = start = min(max(int(across[index] + 0.5), 0), len(ink) - 1)
        for y in range(max(0, middle - 1), min(len(ink), middle + 2)):
            start = y if ink[y, x] > ink[start, x] else start
        stop = start + 1
        while start > max(0, middle - reach) and ink[start - 1, x] > level:
            start -= 1
        while stop < min(len(ink), middle + reach) and ink[stop, x] > level:
            stop += 1
        runs[index, 0], runs[index, 1] = start, stop
        for y in range(start, stop):
            weights[index] += ink[y, x]
    return runs, weights


@kernel
def _fade(ink: Array, along: Array, runs: Array, darkest: int, factor: float) -> None:
    for index, x in enumerate(along):
        for y in range(max(0, runs[index, 0]), min(len(ink), runs[index, 1])):
            if ink[y, x] <= darkest:
                ink[y, x] = int(ink[y, x] * factor)
