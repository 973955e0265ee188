"""Spotting a stroke through several others: a number struck out, or the bar of a gate tally."""

import cv2
import numpy as np

from kb.image.paper import bordered, resized
from kb.page.pieces import INK_LEVEL, Piece
from kb.runtime.compiled import Array, kernel

HEIGHT = 48
"""Pixels at which the piece is looked at."""
ANGLES = np.radians(np.arange(-48, 49, 2))
STEEPEST = np.radians(33)
"""Of a strike. Only a tally's bar is steeper, where slanted digits would pass for one."""
INKED = 0.98
"""Share of the stroke's course that must be ink."""
REACH = 0.85
"""Share of the piece's width that it must run through."""
BARE = 0.3
"""Share of it that must have paper close on both sides. A chance line through thick glyphs has not."""
NARROWEST, SHORTEST = 0.7, 2.5
"""In its own heights: the width of a piece that can be struck, and the length of its strokes."""
HIGHEST, LOWEST = int(1.25 * HEIGHT), int(1.8 * HEIGHT)
"""The rows between which a strike's middle lies. The piece has a blank height above it and below."""
MOST_RISE = 1.3 * HEIGHT
GATE_ROWS = [int(HEIGHT * share) for share in (1.17, 1.3, 1.7, 1.9)]
"""Rows at which the four uprights of a tally are counted."""


def is_struck(piece: Piece) -> bool:
    if piece.width < NARROWEST * piece.height or piece.length < SHORTEST * piece.height:
        return False
    scale = HEIGHT / piece.height
    mask = bordered((resized(piece.pixels, scale) >= 0.8 * INK_LEVEL).view(np.uint8), HEIGHT)
    left, _, width, _ = cv2.boundingRect(mask)
    mask = np.ascontiguousarray(mask[:, left : left + width])
    wobble = cv2.dilate(mask, np.ones((2 + width // 80, 1), np.uint8))
    close = min(HEIGHT // 4, round(0.75 * piece.pen * scale + 2))
    aside = close + HEIGHT // 12
    angles = ANGLES[np.abs(np.tan(ANGLES)) * width < MOST_RISE]
    rises = np.rint(np.tan(angles)[:, None] * (np.arange(width) - width / 2)).astype(int)
    straight, middles = _inked_courses(wobble, rises, aside).nonzero()
    if not len(straight) or _is_gate(mask):
        return bool(len(straight))
    courses = (HIGHEST + middles[:, None] + rises[straight]).clip(aside, len(mask) - 1 - aside)
    return _strikes(mask, wobble, courses[np.abs(angles[straight]) < STEEPEST], close, aside)


def _is_gate(mask: Array) -> bool:
    fewest, next_fewest, *_ = sorted(_runs(mask[GATE_ROWS]))
    return mask.shape[1] < 2.2 * HEIGHT and next_fewest >= 4 and fewest >= 3


def _strikes(mask: Array, wobble: Array, courses: Array, close: int, aside: int) -> bool:
    """Whether an inked course, a row for each column, sticks out of the writing and crosses its strokes."""
    xs = np.arange(mask.shape[1])
    is_bare = wobble[courses, xs] > mask[courses - close, xs] | mask[courses + close, xs]
    is_alone = is_bare & (mask.sum(axis=0) < 1.6 * close)
    overhangs = sum(
        is_alone[:, end].all(axis=1) for end in (np.s_[2 : HEIGHT // 8], np.s_[-HEIGHT // 8 : -2])
    )
    crossings = np.minimum(*(_runs(mask[courses + side * aside, xs]) for side in (-1, 1)))
    is_clear = (overhangs == 2) | ((overhangs == 1) & (is_bare.mean(axis=1) >= BARE))
    needed = 3 + ((len(xs) < 1.3 * HEIGHT) | (overhangs == 1))
    return bool(np.any(is_clear & (crossings + overhangs >= needed)))


@kernel
def _inked_courses(wobble: Array, rises: Array, aside: int) -> Array:
    """[angle, middle]: whether that straight course has a long stretch that is nearly all ink."""
    width, lowest = wobble.shape[1], len(wobble) - 1 - aside
    reach = int(REACH * width)
    found, inked = np.zeros((len(rises), LOWEST - HIGHEST), np.bool_), np.zeros(width + 1, np.int64)
    for angle in range(len(rises)):
        for middle in range(LOWEST - HIGHEST):
            for x in range(width):
                inked[x + 1] = (
                    inked[x] + wobble[min(max(HIGHEST + middle + rises[angle, x], aside), lowest), x]
                )
                if x + 1 - inked[x + 1] > width - INKED * reach:
                    break
                if x + 1 >= reach and inked[x + 1] - inked[x + 1 - reach] >= INKED * reach:
                    found[angle, middle] = True
    return found


def _runs(rows: Array) -> Array:
    """How many runs of ink each row has."""
    return (rows[:, 1:] > rows[:, :-1]).sum(axis=1, dtype=int) + rows[:, 0]
