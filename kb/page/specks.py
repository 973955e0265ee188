"""Telling the marks that stand where a glyph would from points, signs, specks and the edges of things."""

from collections.abc import Sequence

import numpy as np

from kb.image.ranks import median
from kb.page.pieces import Piece, corners, usual_height
from kb.runtime.compiled import Array

SMALL_BESIDE, SMALL_ON_PAGE = 0.45, 0.3
"""A mark is small below these shares of its neighbour's height, and of the page's writing."""
SCRAP_BESIDE = 0.6
"""The same for a mark that reads badly, or that the border cuts off."""
SMALLEST_SHARE = 0.01
"""Of the page's longer side, for a glyph that is much smaller than the rest."""
SAME_PEN = 1.5
"""The factor within which two pens count as the same."""


def glyph_sized(marks: Sequence[Piece], reads_well: Array, shape: tuple[int, ...]) -> list[bool]:
    """A small mark still counts if it is a glyph beyond doubt, written small. `shape` is the page's."""
    left, top, right, bottom = corners([mark.box for mark in marks])
    heights, pens = bottom - top, np.array([mark.pen for mark in marks])
    is_tall = np.array([mark.is_tall for mark in marks], bool)
    at_border = (left <= 1) | (top <= 1) | (right >= shape[1] - 1) | (bottom >= shape[0] - 1)
    writing = [mark for mark, well in zip(marks, reads_well & is_tall, strict=True) if well]
    usual = usual_height(writing) if writing else 0.0
    slenderness = median([mark.height / mark.pen for mark in writing]) if writing else 0.0
    has_margins = bool(np.any(reads_well & is_tall & ~at_border)) and usual < 0.8 * shape[0]

    def counts(index: int, mark: Piece) -> bool:
        is_whole = reads_well[index] and not mark.is_simple
        if (
            has_margins
            and at_border[index]
            and not (is_whole and 4 * mark.pen < mark.height < 0.9 * shape[0])
            and _lies_along_border(mark, shape)
        ):
            return False
        if mark.width > 2.5 * mark.height and mark.is_simple:
            return False
        # A small glyph keeps its proportions, where a speck or a comma has the page's pen.
        is_shapely = mark.height > (0.3 if is_whole else 0.6) * min(slenderness, 10) * mark.pen
        is_small_glyph = reads_well[index] and is_shapely and mark.height > SMALLEST_SHARE * max(shape)
        dx = np.maximum(left - right[index], left[index] - right) / heights
        dy = np.maximum(top - bottom[index], top[index] - bottom) / heights
        # A comma or a scrap lies right beside its glyph, and is too short to show its pen.
        is_related = (pens < SAME_PEN * mark.pen) | (not reads_well[index]) | ((dx < 0.25) & (dy < 0.1))
        near = is_tall & (heights > mark.height) & is_related & (dx < 1) & (dy < 0.3)
        if near.any() and not (is_small_glyph and is_whole):
            height, upper = median(heights[near]), median(top[near])
            hangs_low = mark.is_simple and mark.height < 0.7 * height and top[index] > upper + 0.55 * height
            is_scrap = not reads_well[index] or (at_border[index] and mark.is_simple)
            if hangs_low or mark.height < (SCRAP_BESIDE if is_scrap else SMALL_BESIDE) * height:
                return False
        return (is_small_glyph and not at_border[index]) or mark.height >= SMALL_ON_PAGE * usual

    return [mark.is_tall and bool(counts(index, mark)) for index, mark in enumerate(marks)]


def _lies_along_border(mark: Piece, shape: tuple[int, ...]) -> bool:
    """As a margin rule, a finger or the table does, where a glyph would only touch."""
    x, y, width, height = mark.box
    ink = mark.pixels > 127
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return True
    sides = [
        (x <= 1, ink[:, columns[0]].sum() / len(rows)),
        (x + width >= shape[1] - 1, ink[:, columns[-1]].sum() / len(rows)),
        (y <= 1 and width > height, ink[rows[0]].sum() / len(columns)),
        (y + height >= shape[0] - 1 and width > height, ink[rows[-1]].sum() / len(columns)),
    ]
    return any(touches and share > 0.5 for touches, share in sides)
