"""Giving each stroke to a cell: a field of a form, or a cell of a table. Writing may stray over their edges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from kb.image.components import above
from kb.image.crops import window
from kb.image.paper import Ink, pen_width
from kb.page.pieces import INK_LEVEL, RIM, Piece, corners, find_pieces
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array

NOBODY = -1
PENCIL = 100
"""The level of ink that counts as full strength, even where some is darker."""
SHARED, DEEP = 0.2, 0.4
"""A piece is cut if two cells each hold this share of it, and it reaches this share of their height into each."""
SCRAP, BESIDE = 0.25, 0.2
"""In heights of a cell: a piece that is smaller goes with a larger one that lies this near."""
LOWEST_WRITING = 0.25
"""Of a cell's height. Specks are not enlarged beyond what writing of this height would be."""


def cell_pieces(ink: Array, floor: float) -> list[Piece]:
    """Of ink that has no print left in it. Pencil counts, however dark the pen in the next cell is."""
    x, y, width, _ = box = cv2.boundingRect(above(ink, floor))
    if not width:
        return []
    own = Ink(ink[window(box)], 1, floor, pen_width(ink[window(box)], floor, 0.5), PENCIL)
    return [
        replace(each, box=(each.box[0] + x, each.box[1] + y, *each.box[2:]))
        for each in find_pieces(own, False)
    ]


def shared_out(pieces: Sequence[Piece], owners: Array, heights: Sequence[float]) -> dict[int, list[Piece]]:
    """By cell, and under `NOBODY` the rest. `owners` has each pixel's cell, and `heights` each cell's."""
    owners = cv2.copyMakeBorder(owners, RIM, RIM, RIM, RIM, cv2.BORDER_REPLICATE)
    owned = [part for piece in pieces for part in _parts(piece, owners, heights)]
    cells = np.array([cell for cell, _ in owned], int)
    left, top, right, bottom = corners([piece.box for _, piece in owned])
    sizes = np.append(heights, np.median(heights))[cells]
    is_scrap = np.maximum(right - left, 2 * (bottom - top)) < 2 * SCRAP * sizes
    large = np.flatnonzero(~is_scrap & (cells != NOBODY))
    found: dict[int, list[Piece]] = {}
    for at, (cell, piece) in enumerate(owned):
        if is_scrap[at] and len(large):
            across = np.maximum(left[large] - right[at], left[at] - right[large]).clip(0)
            down = np.maximum(top[large] - bottom[at], top[at] - bottom[large]).clip(0)
            gaps = np.hypot(across, down) / sizes[large] + (cells[large] != cell) * BESIDE / 2
            cell = int(cells[large[gaps.argmin()]]) if gaps.min() < 1.5 * BESIDE else cell
        found.setdefault(cell, []).append(piece)
    return found


def _parts(piece: Piece, owners: Array, heights: Sequence[float]) -> Iterator[tuple[int, Piece]]:
    x, y, width, height = piece.box
    under, is_ink = (
        owners[y : y + height + 2 * RIM, x : x + width + 2 * RIM],
        piece.pixels >= min(INK_LEVEL, piece.pixels.max()),
    )
    cells, counts = np.unique(under[is_ink], return_counts=True)
    holders = cells[(counts >= SHARED * counts.sum()) & (cells != NOBODY)].tolist()
    boxes = (
        [cv2.boundingRect((is_ink & (under == cell)).view(np.uint8)) for cell in holders]
        if len(holders) > 1
        else []
    )
    if boxes and all(
        min(box[3], 1.5 * box[2]) > DEEP * heights[cell] for cell, box in zip(holders, boxes, strict=True)
    ):
        for cell, (left, top, across, down) in zip(holders, boxes, strict=True):
            pixels = np.pad(piece.pixels * (under == cell), RIM)[
                top : top + down + 2 * RIM, left : left + across + 2 * RIM
            ]
            length = piece.length * counts[cells == cell][0] / counts.sum()
            yield cell, Piece((x + left - RIM, y + top - RIM, across, down), pixels, piece.pen, length)
    else:
        yield int(cells[(counts * np.where(cells == NOBODY, SHARED, 1)).argmax()]), piece


def line_in(pieces: list[Piece], height: float) -> WrittenLine:
    """All that is in a cell of that height, as one line."""
    line = WrittenLine.of(pieces)
    return line._replace(height=max(line.height, LOWEST_WRITING * height))
