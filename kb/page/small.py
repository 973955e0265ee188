"""Finding writing that is too small to read once a large page has been shrunk."""

from collections.abc import Sequence

import numpy as np

from kb.image.crops import Box, enclosing
from kb.image.ranks import median
from kb.page.pieces import Piece, corners

LEGIBLE = 16
"""Pixels of height at the working size. Smaller digits are lost or misread."""
SMALLEST = 10
"""Pixels of the source. A smaller mark reads at no size."""
COMFORTABLE = 24
"""Pixels of height that small writing is given, if the source has them."""
FEWEST_IN_A_ROW = 3
"""Small marks that stand beside their like. Fewer, on a page with other writing, are points and specks."""
MOST_COMPARED = 1000
"""Marks, since each is compared with every other."""
MARGIN = 6
"""Heights of the small writing, of paper that is kept round the ink."""


def closer_look(pieces: Sequence[Piece], scale: float, has_writing: bool) -> tuple[Box, int] | None:
    """The part of the source to read again and the factor to shrink it by, if small writing calls for it.

    `pieces` were found at `scale` source pixels to each of theirs. The part may pass the far edges.
    """
    small = [piece for piece in pieces if SMALLEST / scale <= piece.height < LEGIBLE]
    if scale <= 1 or not small or (has_writing and _in_rows(small) < FEWEST_IN_A_ROW):
        return None
    height = scale * median([piece.height for piece in small])
    x, y, width, depth = (round(scale * value) for value in enclosing([piece.box for piece in pieces]))
    room = round(MARGIN * height)
    left, top = max(0, x - room), max(0, y - room)
    return (left, top, x + width + room - left, y + depth + room - top), max(1, int(height / COMFORTABLE))


def _in_rows(pieces: Sequence[Piece]) -> int:
    """How many are strokes with another close by. Either way counts, as the page may lie on its side."""
    strokes = [piece.box for piece in pieces if max(piece.box[2:]) >= 2.2 * piece.pen][:MOST_COMPARED]
    left, top, right, bottom = corners(strokes)
    xs, ys = (left + right) / 2, (top + bottom) / 2
    is_near = np.hypot(xs - xs[:, None], ys - ys[:, None]) < 1.5 * np.maximum(right - left, bottom - top)
    return int(np.count_nonzero(is_near.sum(axis=0) > 1))
