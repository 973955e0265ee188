"""Separating a page's ink from its paper, whatever the light, the polarity and the size were."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from kb.image.components import above
from kb.image.images import LEAST_CONTRAST
from kb.image.panels import with_panels_reversed
from kb.image.polarity import POLARITY_SIDE, is_bright_on_dark
from kb.image.ranks import quantile
from kb.image.shade import WIDEST_STROKE, bare_paper
from kb.runtime.compiled import Array

WORKING_PIXELS = 4_200_000
"""A larger page is shrunk by a whole factor. A4 keeps 150 dots an inch, at which 3 mm digits read well."""
SHORTEST_SIDE = 96
"""A smaller image is enlarged, so that strokes are several pixels wide."""
SOFTENING = 0.6
"""Pixels of the source, one standard deviation. It takes out grain and patterns finer than the pen."""
PAPER_WINDOW = 5
"""Pen widths. Anything wider is shade, not ink."""
NARROWEST_WINDOW = 0.035
"""Share of the longer side, for pages on which fine rules outnumber the strokes."""
DARKEST_PAPER = 0.4
"""Share of the brightest paper. What is darker is the table, where a ratio would magnify noise."""
GRAIN_FACTOR = 4.0
"""Ink stands this many times the grain above the paper."""
BOLD = 60
FAINTEST_STROKE = 0.6
"""Share of the pen's usual strength down to which a stroke is made as strong as the rest."""


@dataclass(frozen=True)
class Ink:
    pixels: Array
    """uint8 at the working size: how much darker than the paper round it each pixel is."""
    scale: float
    """Source pixels to each of these."""
    floor: float
    """The level that the paper's grain does not reach."""
    pen: float
    """The usual width of a stroke, in pixels."""
    strongest: float = 255
    """The most that `strength` may be."""

    @cached_property
    def strength(self) -> float:
        """The level along the middle of the strokes."""
        return min(_strength(self.pixels, self.floor), max(self.strongest, self.floor))

    def evened(self) -> Array:
        """Each stroke at full strength, so that one threshold suits a pen that pressed unevenly."""
        window = np.ones((int(3 * self.pen) | 1,) * 2, np.uint8)
        least = min(255, max(FAINTEST_STROKE * self.strength, 1.5 * self.floor))
        return cv2.divide(
            self.pixels, np.maximum(cv2.dilate(self.pixels, window), np.uint8(least)), scale=255
        )


def page_ink(grey: Array, shrink: int | None = None, is_reversed: bool = False) -> Ink:
    """`shrink` is the factor to work at, in place of one that suits the page's size. With `is_reversed`,
    what looks like the ink is taken for the paper.
    """
    scale: float = shrink or math.ceil(math.sqrt(grey.size / WORKING_PIXELS))
    if scale == 1 and min(grey.shape) < SHORTEST_SIDE and grey.size < WORKING_PIXELS / 36:
        scale = 1 / min(6, math.ceil(SHORTEST_SIDE / min(grey.shape)))
    grey = with_panels_reversed(resized(grey, 1 / scale))
    if is_bright_on_dark(resized(grey, 1 / math.ceil(max(grey.shape) / POLARITY_SIDE))) != is_reversed:
        grey = 255 - grey
    counts = _histogram(grey)
    darkest, brightest = np.flatnonzero(counts)[[0, -1]].tolist()
    is_drawn = counts[darkest : darkest + 3].sum() + counts[max(0, brightest - 2) :].sum() > 0.9 * grey.size
    grey = cv2.GaussianBlur(grey, (0, 0), SOFTENING / max(0.5, min(1, scale)))
    if is_drawn:
        ink, floor = brightest - np.minimum(grey, brightest), float(LEAST_CONTRAST)
    else:
        # The pen is measured with a window that any stroke fits in, and then sets the window.
        rough = resized(grey, step := 1 / math.ceil(max(grey.shape) / 1200))
        ink, floor = under_paper(rough, WIDEST_STROKE * max(rough.shape))
        floor = min(floor, ink.max() / 3)
        pen = pen_width(_without_surroundings(ink, floor), floor, share=0.9) / step
        ink, floor = under_paper(grey, max(PAPER_WINDOW * pen, NARROWEST_WINDOW * max(grey.shape)))
    return Ink(ink, scale, floor, pen_width(ink, floor, share=0.5))


def resized(image: Array, factor: float) -> Array:
    if factor == 1:
        return image
    size = [max(1, round(side * factor)) for side in image.shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def bordered(image: Array, width: int) -> Array:
    return cv2.copyMakeBorder(image, width, width, width, width, cv2.BORDER_CONSTANT)


def _histogram(image: Array) -> Array:
    return cv2.calcHist([image], [0], None, [256], [0, 256]).ravel()


def _level_at(counts: Array, share: float) -> int:
    return int(np.searchsorted(np.cumsum(counts), share * counts.sum()))


def under_paper(grey: Array, window: float) -> tuple[Array, float]:
    """The ink as a share of the paper's brightness, which shadows change, and the floor of its grain."""
    step = max(1, int(window / 25))
    coarse = bare_paper(resized(grey, 1 / step), window / step)
    paper = cv2.resize(coarse, grey.shape[::-1])
    darkest = np.uint8(max(1, DARKEST_PAPER * coarse.max()))
    ink = cv2.divide(cv2.subtract(paper, grey), np.maximum(paper, darkest), scale=255)
    counts = _histogram(ink)
    # In a tight crop half of the pixels can be ink, so the grain is judged from the paler ones.
    pale, usual = _level_at(counts, 0.1), _level_at(counts, 0.45)
    # In a bold one most of them can, and then that level is far above any grain.
    usual = pale if usual > 3 * pale + BOLD else usual
    return np.maximum(ink, np.uint8(usual)) - np.uint8(usual), max(
        LEAST_CONTRAST, GRAIN_FACTOR * (usual - pale) / 1.16
    )


def _without_surroundings(ink: Array, floor: float) -> Array:
    """Less what touches the border, such as the table, unless that leaves nothing of any size."""
    count, labels = cv2.connectedComponents(above(ink, max(floor, ink.max() / 3)))
    is_inside = np.ones(count, bool)
    is_inside[np.concatenate([[0], labels[0], labels[-1], labels[:, 0], labels[:, -1]]).astype(int)] = False
    inside = ink * is_inside.take(np.asarray(labels, np.int32))
    return (
        inside
        if max(cv2.boundingRect(inside)[2:]) > max(ink.shape) / 20 and inside.max() > ink.max() / 2
        else ink
    )


def _strength(ink: Array, floor: float) -> float:
    counts = _histogram(ink)
    counts[: int(min(floor, 255))] = 0
    counts[: int(0.4 * _level_at(counts, 0.99))] = 0
    return max(floor, _level_at(counts, 0.8))


def pen_width(ink: Array, floor: float, share: float) -> float:
    """The width that this share of the strokes' length does not pass."""
    mask = above(ink, max(floor, _strength(ink, floor) / 2))
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return 3.0
    depth = cv2.distanceTransform(
        bordered(mask[y : y + height, x : x + width], 1), cv2.DIST_L1, 3, dstType=cv2.CV_8U
    )
    on_ridge = (depth > 0) & (depth == cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    return max(2.0, 2 * quantile(depth[on_ridge].astype(np.int32), share) - 0.5)
