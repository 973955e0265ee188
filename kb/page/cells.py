"""Giving each stroke to a cell: of a table, or a field of a form. Writing may stray over their edges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.components import above
from kb.image.crops import window
from kb.image.paper import Ink, pen_width
from kb.page.pieces import INK_LEVEL, RIM, ROUND, Piece, corners, find_pieces
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array

NOBODY = -1
PENCIL = 130
"""The level of ink that counts as full strength, even where some is darker."""
LEFTOVER = 0.85
"""A piece with this share of its ink right beside print is what remains of that."""
POINT, SMALLEST_POINT = 0.7, 4
"""Unless it is round, with this share of the pen's strength and so many pixels across, as a point is."""
OUTSIDE = 0.2
"""What ink in no cell counts for, against ink in one."""
DEEP, LARGEST_GLYPH = 0.3, 1.0
"""In heights of a cell: how far a piece must reach into two to belong to both, and its size if it is cut."""
CONTESTED = 0.5
"""The chance that such a cell has just its own strokes."""
SCRAP, BESIDE = 0.25, 0.2
"""In heights of a cell: a piece that is smaller goes with a larger one that lies this near."""
LOWEST_WRITING = 0.25
"""Of a cell's height. Specks are not enlarged beyond what writing of this height would be."""


def cell_pieces(ink: Array, floor: float, is_by_print: Array) -> list[Piece]:
    """Of ink whose print has been taken out. Pencil counts, however dark the pen in the next cell is."""
    x, y, width, _ = box = cv2.boundingRect(above(ink, floor))
    if not width:
        return []
    own = Ink(ink[window(box)], 1, floor, pen_width(ink[window(box)], floor, 0.5), PENCIL)
    found = (
        replace(each, box=(each.box[0] + x, each.box[1] + y, *each.box[2:]))
        for each in find_pieces(own, False)
    )

    def is_leftover(piece: Piece) -> bool:
        if np.mean(is_by_print[window(piece.box)][_inked(piece)] > 0) < LEFTOVER:
            return False
        is_round = SMALLEST_POINT <= min(piece.box[2:]) > max(piece.box[2:]) / ROUND
        return not (is_round and ink[window(piece.box)].max() > POINT * own.strength)

    return [piece for piece in found if not is_leftover(piece)]


def _inked(piece: Piece) -> Array:
    """Its mask, in its box."""
    pixels = piece.pixels[RIM:-RIM, RIM:-RIM]
    return pixels >= min(INK_LEVEL, pixels.max())


class Shares(NamedTuple):
    pieces: dict[int, list[Piece]]
    """By cell, and under `NOBODY` the rest."""
    contested: set[int]
    """The cells that may have gained or lost a glyph to a neighbour."""


def shared_out(pieces: Sequence[Piece], owners: Array, heights: Sequence[float]) -> Shares:
    """`owners` has each pixel's cell, and `heights` each cell's."""
    shares, sizes = Shares({}, set()), np.append(heights, np.median(heights))
    owned = [part for piece in pieces for part in _parts(piece, owners, sizes, shares.contested)]
    cells = np.array([cell for cell, _ in owned], int)
    left, top, right, bottom = corners([piece.box for _, piece in owned])
    is_scrap = np.maximum(right - left, 2 * (bottom - top)) < 2 * SCRAP * sizes[cells]
    large = np.flatnonzero(~is_scrap & (cells != NOBODY))
    for at, (cell, piece) in enumerate(owned):
        if is_scrap[at] and len(large):
            across = np.maximum(left[large] - right[at], left[at] - right[large]).clip(0)
            down = np.maximum(top[large] - bottom[at], top[at] - bottom[large]).clip(0)
            gaps = np.hypot(across, down) / sizes[cells[large]] + (cells[large] != cell) * BESIDE / 2
            cell = int(cells[large[gaps.argmin()]]) if gaps.min() < 1.5 * BESIDE else cell
        shares.pieces.setdefault(cell, []).append(piece)
    return shares


def _parts(piece: Piece, owners: Array, heights: Array, contested: set[int]) -> Iterator[tuple[int, Piece]]:
    """A piece is cut where the writing of two cells has run together."""
    under, is_ink = owners[window(piece.box)], _inked(piece)
    cells, counts = np.unique(under[is_ink], return_counts=True)
    main = int(cells[(counts * np.where(cells == NOBODY, OUTSIDE, 1)).argmax()])
    boxes = {
        cell: cv2.boundingRect((is_ink & (under == cell)).view(np.uint8))
        for cell in cells.tolist()
        if cell != NOBODY
    }
    deep = {cell: box for cell, box in boxes.items() if min(box[3], 1.5 * box[2]) > DEEP * heights[cell]}
    if len(deep) > 1:
        contested.update(deep)
    if len(deep) < 2 or max(piece.box[2:]) < LARGEST_GLYPH * heights[main]:
        yield main, piece
        return
    for cell, (x, y, width, height) in deep.items():
        pixels = (piece.pixels * np.pad(under == cell, RIM, "edge"))[
            y : y + height + 2 * RIM, x : x + width + 2 * RIM
        ]
        length = piece.length * counts[cells == cell][0] / counts.sum()
        yield cell, Piece((piece.box[0] + x, piece.box[1] + y, width, height), pixels, piece.pen, length)


def line_in(pieces: list[Piece], height: float) -> WrittenLine:
    """All that is in a cell of that height, as one line."""
    line = WrittenLine.of(pieces)
    return line._replace(height=max(line.height, LOWEST_WRITING * height))
