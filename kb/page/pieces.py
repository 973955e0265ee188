"""The connected pieces of a page's ink."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from kb.image.components import components
from kb.image.crops import Box, enclosing
from kb.image.paper import Ink, bordered
from kb.image.ranks import weighted_quantile
from kb.runtime.compiled import Array
from kb.runtime.errors import PageTooFull

INK_LEVEL, FAINT_LEVEL = 120, 85
"""Of 255, in evened ink: on grainy paper, and on clean."""
GRAIN_MARGIN = 300
"""The level that is wanted, were the grain as strong as the pen."""
FAINTEST_PIECE = 0.45
"""Share of the pen's strength that some pixel of a piece must reach. Show-through and smudges do not."""
SMALLEST_GLYPH = 7
"""Pixels of height, at the working size."""
ROUND = 3.5
"""Pen widths of height, below which a piece may be a round dot."""
MOST_SLENDER = 250
"""The length of a straight stroke, in its widths."""
MOST_COVER = 12
MOST_MARKS = 20_000
"""Pieces of ink on one page. A4 filled with 3 mm digits has about 5,000."""


@dataclass(frozen=True, eq=False)
class Piece:
    box: Box
    pixels: Array
    """Its own evened ink. Those of a connected piece fill its box grown by `RIM`."""
    pen: float
    """The mean width of its strokes."""
    length: float
    """Of its strokes."""

    @property
    def width(self) -> int:
        return self.box[2]

    @property
    def height(self) -> int:
        return self.box[3]

    @property
    def right(self) -> int:
        return self.box[0] + self.box[2]

    @property
    def area(self) -> float:
        return self.length * self.pen

    @property
    def is_tall(self) -> bool:
        """Whether it is tall enough for its pen to be a glyph."""
        return self.height >= max(SMALLEST_GLYPH, 2.2 * self.pen) and self.width < 15 * self.height


RIM = 2
"""Pixels round a piece that keep the soft edge of its strokes."""


def find_pieces(ink: Ink, has_frames: bool = True) -> list[Piece]:
    """Specks, blots and frames round other pieces are left out."""
    evened = bordered(ink.evened(), RIM)
    # On clean paper fainter ink counts too, which keeps a stroke whole where the pen lifted.
    mask = (
        evened >= math.ceil(np.clip(GRAIN_MARGIN * ink.floor / ink.strength, FAINT_LEVEL, INK_LEVEL))
    ).view(np.uint8)
    labels, boxes, areas = components(mask)
    strong = ink.pixels >= math.ceil(max(1.2 * ink.floor, FAINTEST_PIECE * ink.strength))
    is_kept = np.bincount(labels[RIM:-RIM, RIM:-RIM][strong], minlength=len(areas)) >= 2
    is_kept &= areas >= max(4, min(30, 0.3 * ink.pen**2))
    # A line at any slope is far longer for its ink than a 1 is.
    spans = np.hypot(*boxes[:, 2:].T)
    is_kept &= (spans**2 < MOST_SLENDER * areas) | (spans < max(mask.shape) / 4)
    kept = np.flatnonzero(is_kept[1:]) + 1
    if boxes[kept, 2:].prod(axis=1).sum() > MOST_COVER * mask.size:
        raise PageTooFull(
            f"the boxes of the page's marks cover it more than {MOST_COVER} times over, as hatching does"
        )
    if len(kept) > MOST_MARKS:
        raise PageTooFull(f"the page has {len(kept):,} marks, past the limit of {MOST_MARKS:,}")
    pieces, rim = [], np.ones((2 * RIM + 1,) * 2, np.uint8)
    for label, (x, y, width, height), area in zip(
        *(each.tolist() for each in (kept, boxes[kept], areas[kept])), strict=True
    ):
        window = np.s_[y - RIM : y + height + RIM, x - RIM : x + width + RIM]
        own = (labels[window] == label).view(np.uint8)
        edges = np.count_nonzero(own[1:] > own[:-1]) + np.count_nonzero(own[:, 1:] > own[:, :-1])
        # A stroke of unit length has, on average over its direction, 4 / pi left and top edges.
        length = np.pi / 4 * edges
        pixels = evened[window] * (cv2.dilate(own, rim) > mask[window] - own)
        pieces.append(Piece((x - RIM, y - RIM, width, height), pixels, area / length, length))
    return _without_frames(pieces) if has_frames else pieces


def corners(boxes: Sequence[Box]) -> tuple[Array, Array, Array, Array]:
    """The left, top, right and bottom edges."""
    x, y, width, height = np.array(boxes, float).reshape(-1, 4).T
    return x, y, x + width, y + height


def merged(pieces: Sequence[Piece]) -> Piece:
    left, top, width, height = box = enclosing([piece.box for piece in pieces])
    pixels = np.zeros((height + 2 * RIM, width + 2 * RIM), np.uint8)
    for piece in pieces:
        window = pixels[piece.box[1] - top :, piece.box[0] - left :][
            : len(piece.pixels), : piece.pixels.shape[1]
        ]
        np.maximum(window, piece.pixels, out=window)
    length = sum(piece.length for piece in pieces)
    return Piece(box, pixels, sum(piece.pen * piece.length for piece in pieces) / length, length)


def _without_frames(pieces: list[Piece]) -> list[Piece]:
    """§5.1: a frame has a glyph-sized piece in a hole. So has the table round a photographed sheet."""
    left, top, right, bottom = corners([piece.box for piece in pieces])
    is_glyph = np.array([piece.height >= max(SMALLEST_GLYPH, ROUND * piece.pen) for piece in pieces], bool)
    is_tall = bottom - top > 1.15 * (bottom - top)[is_glyph].min(initial=np.inf)
    frames = set()
    for index in np.flatnonzero(is_tall).tolist():
        inside = (
            is_glyph
            & (left > left[index])
            & (top > top[index])
            & (right < right[index])
            & (bottom < bottom[index])
        )
        piece = pieces[index]
        heights = (bottom - top)[inside]
        if len(heights) > 2 or (heights > max(0.2 * piece.height, 3 * piece.pen)).any():
            outside = (piece.pixels < INK_LEVEL).view(np.uint8)
            cv2.floodFill(outside, None, (0, 0), (0,))
            ys, xs = ((a + b)[inside] / 2 - a[index] + RIM for a, b in ((top, bottom), (left, right)))
            if outside[ys.astype(int), xs.astype(int)].any():
                frames.add(index)
    return [piece for index, piece in enumerate(pieces) if index not in frames]


def usual_height(pieces: Sequence[Piece]) -> float:
    """Of the writing, going by the length of stroke in pieces of each height."""
    heights, lengths = [piece.height for piece in pieces], [piece.length for piece in pieces]
    return weighted_quantile(heights, 0.6, lengths)
