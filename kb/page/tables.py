"""The writing in each cell of a page's ruled tables."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.crops import grown, window
from kb.image.paper import Ink
from kb.image.ranks import median
from kb.page.cells import NOBODY, cell_pieces, line_in, shared_out
from kb.page.columns import NARROWEST_COLUMN
from kb.page.grids import Grid, find_grids
from kb.page.pieces import Piece, usual_height
from kb.page.straight import Straight
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array

LOWEST_CELL = 1.05
"""In heights of its writing. Lower cells are squared paper, which the writing ignores."""
DRAWN = 0.5
"""The share of a border that must show ink, or else the cells on its two sides are one."""
SPECK = 0.15
"""Of a cell's height. A cell with nothing larger is empty."""


class WrittenTable(NamedTuple):
    grid: Grid
    cells: dict[tuple[int, int], WrittenLine]
    """By row and column, from 0."""
    contested: set[tuple[int, int]]


def find_tables(
    ruled: Ink, ink: Ink, rules: Sequence[Straight], pieces: list[Piece]
) -> tuple[list[WrittenTable], list[Piece]]:
    """With the pieces that are in none. `ink` is `ruled` without the rules."""
    tables: list[WrittenTable] = []
    for grid in find_grids(rules, ruled):
        owners, heights = _owners(grid, ruled), grid.sizes(0).ravel().tolist()
        shared = shared_out(pieces, owners, heights).pieces
        tall = [piece for cell, own in shared.items() for piece in own if cell != NOBODY and piece.is_tall]
        if tall and _is_squared_paper(grid, usual_height(tall)):
            continue
        pieces = shared.get(NOBODY, [])
        own, contested = shared_out(_pieces_in(grid, ink), owners, heights)
        cells = {
            divmod(cell, grid.shape[1]): line_in(some, heights[cell])
            for cell, some in sorted(own.items())
            if cell != NOBODY and max(max(piece.box[2:]) for piece in some) > SPECK * heights[cell]
        }
        tables.append(WrittenTable(grid, cells, {divmod(cell, grid.shape[1]) for cell in contested}))
    return tables, pieces


def _is_squared_paper(grid: Grid, height: float) -> bool:
    if median(grid.sizes(0).ravel()) < LOWEST_CELL * height:
        return True
    return grid.open_sides > 2 and median(grid.sizes(1).ravel()) < NARROWEST_COLUMN * height


def _owners(grid: Grid, ruled: Ink) -> Array:
    """Each pixel's cell. One with no border on its left belongs to its neighbour there."""
    owners = np.full(ruled.pixels.shape, NOBODY, np.int16)
    for cell, (row, column) in enumerate(np.ndindex(grid.shape)):
        ys = np.linspace(grid.corners[row, column, 1], grid.corners[row + 1, column, 1], 12)[1:-1]
        xs = (grid.upright[column].at(ys)[:, None] + np.arange(-4, 6)).astype(int)
        levels = ruled.pixels[ys.astype(int).clip(0, len(owners) - 1)[:, None], xs.clip(0, len(owners.T) - 1)]
        if not column or np.mean(levels.max(axis=1) > ruled.floor / 2) > DRAWN:
            owner = cell
        cv2.fillConvexPoly(owners, np.rint(grid.outline(row, column)).astype(np.int32), (owner,))
    return owners


def _pieces_in(grid: Grid, ink: Ink) -> list[Piece]:
    """Stretches of border that were too faint or too steep to be found as rules go first."""
    (pixels, bands), around = (
        np.zeros((2, *ink.pixels.shape), np.uint8),
        window(grown(grid.box, int(grid.sizes(0).min() / 3))),
    )
    pixels[around] = ink.pixels[around]
    for way, borders in enumerate((grid.level, grid.upright)):
        for border in (each for each in borders if each.thickness):
            points = np.column_stack([border.along, np.rint(border.across)])[:, :: -1 if way else 1].astype(
                np.int32
            )
            steps = np.stack([points[:-1], points[1:]], axis=1)
            cv2.polylines(
                pixels,
                list(steps[~(border.is_drawn[1:] & border.is_rubbed)]),
                False,
                (0,),
                int(border.thickness) + 3,
            )
            cv2.polylines(bands, [points], False, (1,), int(1.5 * border.thickness) + 8)
    return cell_pieces(pixels, ink.floor, bands)
