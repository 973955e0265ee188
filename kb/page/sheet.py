"""A *sheet*: one way of looking at a page, from its grey pixels to its lines of writing."""

from typing import NamedTuple

import numpy as np

from kb.image.crops import Box
from kb.image.paper import page_ink
from kb.page.pieces import Piece, find_pieces, usual_height
from kb.page.rules import without_rules
from kb.page.straight import Straight
from kb.page.tables import find_tables
from kb.page.writing import WrittenLine, find_writing
from kb.runtime.compiled import Array


class Approach(NamedTuple):
    turns: int = 0
    """Quarter turns anticlockwise."""
    shrink: int | None = None
    """The factor to work at, in place of one that suits the page's size."""
    keeps_rules: bool = False
    """Whether long straight lines are taken for strokes."""
    is_reversed: bool = False
    """Whether what looks like the ink is taken for the paper."""
    is_one_line: bool = False


class Sheet:
    def __init__(self, grey: Array, approach: Approach) -> None:
        self.approach, turned = approach, np.ascontiguousarray(np.rot90(grey, approach.turns))
        ruled = ink = page_ink(turned, approach.shrink, approach.is_reversed)
        self.rules: list[Straight] = []
        if not approach.keeps_rules:
            ink, self.rules = without_rules(ink)
        self.scale, self.shape, self._source = ink.scale, ink.pixels.shape, turned.shape
        self.pieces: list[Piece] = find_pieces(ink)
        self.tables, free = find_tables(ruled, ink, self.rules, self.pieces)
        is_one_line = approach.is_one_line and free
        self.lines = [WrittenLine.of(free)] if is_one_line else find_writing(free, self.rules)
        self.cells: list[tuple[int, int, int] | None] = [None] * len(self.lines)
        """For each line that is a cell's: its table, row and column, from 0."""
        for number, table in enumerate(self.tables):
            self.lines += table.cells.values()
            self.cells += [(number, *cell) for cell in table.cells]
        if self.tables:
            self.pieces = [
                *free,
                *(piece for table in self.tables for line in table.cells.values() for piece in line.pieces),
            ]

    @property
    def usual_height(self) -> float:
        return usual_height([piece for line in self.lines for piece in line.pieces]) if self.lines else 1.0

    def in_source(self, box: Box, origin: tuple[int, int]) -> Box:
        rows, columns = self._source
        x, y = (
            max(0, min(round(start * self.scale), side - 1))
            for start, side in zip(box, (columns, rows), strict=False)
        )
        width, height = (
            max(1, min(round(size * self.scale), room))
            for size, room in zip(box[2:], (columns - x, rows - y), strict=True)
        )
        for _ in range(self.approach.turns):
            x, y, width, height, rows, columns = rows - y - height, x, height, width, columns, rows
        return x + origin[0], y + origin[1], width, height
