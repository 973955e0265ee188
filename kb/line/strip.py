"""A *strip*: a line of writing brought to one height, with its ink as a list of points."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.crops import Box
from kb.image.paper import bordered, resized
from kb.image.ranks import weighted_quantile
from kb.page.pieces import RIM, Piece
from kb.page.straight import Straight
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array, kernel

HEIGHT = 40
"""Pixels, of the digits."""
FINEST_PEN = 2.4
"""Pixels. A finer stroke is thickened, or it would break up as it shrinks."""
SLANTS = np.array([0.0, 0.12, -0.12, 0.24, -0.24, 0.36, 0.48, 0.62, 0.78])
"""That a line may have, in pixels to the right for each pixel up."""
STRONG = 0.45
"""The share of a piece's strongest level from which a point counts for its size."""
X, Y, LEVEL, IS_STRONG, PIECE = range(5)
"""The columns of a strip's points."""
LEFT, RIGHT, TOP, BOTTOM, FIRST_X, LAST_X, SLANT, STROKES, AREA, STRENGTH, PIECES, LESSER, INNER_GAP = range(
    13
)
"""The columns of a mark's *extent*. Left and right are taken along the line's slant.
`LESSER` is its area outside its largest piece."""


class Setting(NamedTuple):
    """What a line's page adds to the places of its marks."""

    shape: tuple[int, ...]
    rules: Sequence[Straight]
    usual_height: float


class Strip:
    def __init__(self, line: WrittenLine, setting: Setting) -> None:
        self.line, self.setting, self.scale = line, setting, HEIGHT / line.height
        own = [_points_of(piece, self.scale) for piece in line.pieces]
        self.slant = float(SLANTS[_sharpness(np.concatenate(own)).argmax()])
        drawn = [drawn_mark(points, np.ones(len(points), bool), self.slant) for points in own]
        order = sorted(range(len(own)), key=lambda index: drawn[index][1][LEFT] + drawn[index][1][RIGHT])
        self.pieces = [line.pieces[index] for index in order]
        """From the left."""
        self.crops = [drawn[index][0] for index in order]
        self.extents = np.array([drawn[index][1] for index in order])
        sizes = [len(own[index]) for index in order]
        self.points = np.concatenate([own[index] for index in order])
        self.points[:, PIECE] = np.repeat(np.arange(len(own)), sizes)
        self.starts = np.cumsum([0, *sizes])
        """Where each piece's points start."""
        strokes = self.extents[:, STROKES]
        self.pen = weighted_quantile(self.extents[:, AREA] / strokes, 0.5, strokes)

    def on_page(self, extent: Array) -> Box:
        left, right, top, bottom = (
            round(each / self.scale) for each in extent[[FIRST_X, LAST_X, TOP, BOTTOM]]
        )
        return left, top, max(1, right - left), max(1, bottom - top)


def _points_of(piece: Piece, scale: float) -> Array:
    pixels, rim = piece.pixels, RIM
    if (more := int((FINEST_PEN / scale - piece.pen) / 2)) > 0:
        pixels, rim = cv2.dilate(bordered(pixels, more), np.ones((2 * more + 1,) * 2, np.uint8)), RIM + more
    x, y = (round((start - rim) * scale) for start in piece.box[:2])
    return _listed(resized(pixels, scale), x, y)


@kernel
def _listed(pixels: Array, left: int, top: int) -> Array:
    """Even a piece that has shrunk to nothing keeps a point."""
    strongest, points, count = pixels.max(), np.zeros((pixels.size, PIECE + 1), np.int32), 0
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            if pixels[y, x] >= strongest / 16:
                point = points[count]
                point[X], point[Y], point[LEVEL] = left + x, top + y, max(1, pixels[y, x])
                point[IS_STRONG] = pixels[y, x] >= STRONG * strongest
                count += 1
    return points[:count].copy()


@kernel
def _sharpness(points: Array) -> Array:
    """For each slant, how well the ink piles up in columns that lean so."""
    top, left = points[:, Y].min(), points[:, X].min()
    depth, found = points[:, Y].max() - top + 1, np.zeros(len(SLANTS))
    for index in range(len(SLANTS)):
        columns = np.zeros(points[:, X].max() - left + 2 * depth + 3)
        for point in points:
            place = point[X] - left + depth + SLANTS[index] * (point[Y] - top)
            # A parabola's weights blur every slant alike, so that none gains by meeting the grid.
            at, part = int(place + 0.5), place - int(place + 0.5)
            columns[at - 1] += point[LEVEL] * 0.5 * (0.5 - part) ** 2
            columns[at] += point[LEVEL] * (0.75 - part**2)
            columns[at + 1] += point[LEVEL] * 0.5 * (0.5 + part) ** 2
        for column in columns:
            found[index] += column**2
    return found


@kernel
def drawn_mark(points: Array, chosen: Array, slant: float) -> tuple[Array, Array]:
    """The crop, with a rim of one pixel, and the extent of the chosen points. Some must be strong."""
    extent = np.zeros(INNER_GAP + 1)
    left = top = first = np.inf
    right = bottom = last = -np.inf
    piece, run, longest = -1, 0, 0
    for index in range(len(points)):
        if chosen[index] and points[index, IS_STRONG]:
            x, y = points[index, X], points[index, Y]
            left, right = min(left, x + slant * y), max(right, x + slant * y + 1)
            top, bottom, first, last = min(top, y), max(bottom, y + 1), min(first, x), max(last, x + 1)
            extent[PIECES] += points[index, PIECE] != piece
            run = run + 1 if points[index, PIECE] == piece else 1
            piece, longest = points[index, PIECE], max(longest, run)
    crop = np.zeros((int(bottom - top) + 2, int(last - first) + 2), np.uint8)
    is_strong, is_inked = np.zeros(crop.shape, np.bool_), np.zeros(int(right - left) + 1, np.bool_)
    across = down = across_squared = down_squared = both = 0.0
    for index in range(len(points)):
        x, y = int(points[index, X] - first) + 1, int(points[index, Y] - top) + 1
        if chosen[index] and 0 <= x < crop.shape[1] and 0 <= y < crop.shape[0]:
            crop[y, x] = max(crop[y, x], points[index, LEVEL])
            if points[index, IS_STRONG]:
                is_strong[y, x] = is_inked[int(points[index, X] + slant * points[index, Y] - left)] = True
                extent[AREA] += 1
                extent[STRENGTH] += points[index, LEVEL]
                across, down, both = across + x, down + y, both + x * y
                across_squared, down_squared = across_squared + x * x, down_squared + y * y
    for y in range(1, crop.shape[0]):
        for x in range(1, crop.shape[1]):
            # A stroke of unit length has, on average over its direction, 4 / pi left and top edges.
            extent[STROKES] += np.pi / 4 * is_strong[y, x] * (2 - is_strong[y - 1, x] - is_strong[y, x - 1])
    gap, area = 0, extent[AREA]
    for inked in is_inked[:-1]:
        gap = 0 if inked else gap + 1
        extent[INNER_GAP] = max(extent[INNER_GAP], gap)
    spread = max(down_squared - down**2 / area, (across_squared - across**2 / area) / 4, 1e-6)
    extent[SLANT], extent[STRENGTH] = (across * down / area - both) / spread, extent[STRENGTH] / area
    extent[LEFT], extent[RIGHT], extent[TOP], extent[BOTTOM] = left, right, top, bottom
    extent[FIRST_X], extent[LAST_X], extent[LESSER] = first, last, area - longest
    return crop, extent
