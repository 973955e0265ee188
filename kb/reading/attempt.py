"""One attempt at a page: a sheet, the words on it, how well they read, and their order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from kb.forms.kinds import CELL
from kb.image.crops import enclosing
from kb.image.ranks import median
from kb.line.automata import GLYPH
from kb.line.expected import value_of
from kb.line.reader import solve_lines
from kb.line.scoring import Scorer
from kb.line.strip import Setting
from kb.line.words import Mark, Solved, Word, words_of
from kb.page.cells import CONTESTED
from kb.page.columns import table_columns
from kb.page.layout import rows_of
from kb.page.pieces import corners
from kb.page.sheet import Sheet
from kb.reading.marks import glyphs_of, number_of
from kb.reading.reading import REVIEW_BELOW, GlyphReading, Number, Reading, Table

WORST_COST, SIGN_COST, UNREAD_COST = 4.0, 1.0, 1.5
"""In nats. A mark that reads worse says no more. A scrap of a glyph can pass for a sign, or be skipped."""
TALLEST_UNREAD = 3.0
"""In heights of the writing. A taller refused mark is a drawing or an edge, and stands in no line."""
MOSTLY_TABLE = 0.3
"""The share of a page's marks from which those in its tables speak for all."""
SHORTEST_WORD = 3
"""Marks. Fewer that are refused may be a number that could not be read."""


class Attempt:
    def __init__(self, sheet: Sheet, scorer: Scorer, quick: bool = False) -> None:
        self.sheet, self._scorer = sheet, scorer
        setting = Setting(sheet.shape, sheet.rules, sheet.usual_height)
        solved = zip(solve_lines(sheet.lines, setting, scorer, quick), sheet.cells, strict=True)
        lines = [(self._words(each, bool(cell) and not quick), cell) for each, cell in solved if each]
        self._lines = [words for words, cell in lines if words[0].marks and not cell]
        self._cells = {cell: words for words, cell in lines if words[0].marks and cell}
        self._skips_in_doubt = any(not word.marks and word.chance < REVIEW_BELOW for (word, *_), _ in lines)
        self._marks = [mark for words, _ in lines for word in words for mark in word.marks]

    def _words(self, solved: Solved, is_cell: bool) -> list[Word]:
        """Cells hold headings too, so only one that reads as no letter is expected to hold a number."""
        words = list(words_of(solved, self._scorer))
        if (
            is_cell
            and len(words) == 1
            and all(mark.symbol != self._scorer.alphabet.other for mark in words[0].marks)
        ):
            value = value_of(solved, self._scorer, CELL)
            return [value.word] if value.fits else words
        return words

    def _is_glyph(self, mark: Mark) -> bool:
        """As against a sign or some other mark."""
        return mark.symbol < self._scorer.borrowed or self._scorer.alphabet.kinds[mark.symbol] == GLYPH

    @property
    def size(self) -> int:
        return len(self._marks)

    @cached_property
    def cost(self) -> float:
        """How badly its ink reads, on average. With none read, it reads worst."""
        if not self._marks:
            return WORST_COST
        # What lies round a photographed table is more often the desk than writing.
        in_cells = [mark for words in self._cells.values() for word in words for mark in word.marks]
        marks = in_cells if len(in_cells) > MOSTLY_TABLE * len(self._marks) else self._marks
        costs = [
            WORST_COST
            if mark.symbol == self._scorer.alphabet.other
            else -np.log(max(mark.shares[mark.symbol], np.exp(-WORST_COST)))
            + SIGN_COST * (not self._is_glyph(mark))
            for mark in marks
        ]
        inks = [mark.ink for mark in marks]
        unread = (
            0.0 if marks is in_cells else max(0.0, sum(each.area for each in self.sheet.pieces) - sum(inks))
        )
        return float(np.average([*costs, UNREAD_COST], weights=[*inks, unread]))

    @property
    def sure(self) -> int:
        """How many glyphs it is sure of. A bare stroke does not count, as any fibre reads as a 1."""
        return sum(
            self._is_glyph(mark) and mark.shares[mark.symbol] >= REVIEW_BELOW and not mark.is_simple
            for mark in self._marks
        )

    def reading(self, origin: tuple[int, int], min_confidence: float) -> Reading:
        glyphs: list[GlyphReading] = []
        numbers: list[Number] = []
        read = {
            id(mark): glyph
            for mark, glyph in zip(self._marks, glyphs_of(self._marks, self._scorer), strict=True)
        }
        heights = [mark.box[3] for mark in self._marks if self._is_glyph(mark)]
        tallest, has_strays = TALLEST_UNREAD * median(heights) if heights else np.inf, self._skips_in_doubt
        usual, outsize = list[list[Word]](), list[list[Word]]()
        for words in self._lines:
            is_outsize = not any(map(self._is_number, words)) and _box(words)[3] > tallest
            (outsize if is_outsize else usual).append(words)
        cell_of = {id(word): cell for cell, words in self._cells.items() for word in words}
        for _, row in groupby(self._cells, lambda cell: cell[:2]):
            usual.append([word for cell in row for word in self._cells[cell]])
        rows = rows_of([self._tall_boxes(words) for words in usual], self.sheet.rules)
        in_cells: dict[tuple[int, int, int], list[Number]] = {}
        for words in [*([word for index in row for word in usual[index]] for row in rows), *outsize]:
            line, found = numbers[-1].line + 1 if numbers else 1, []
            for word, column in zip(words, self._columns(words), strict=True):
                cell, own = (
                    cell_of.get(id(word)),
                    [self._placed(read[id(mark)], word, origin) for mark in word.marks],
                )
                found.append(number_of(word, own, min_confidence, line, cell[2] + 1 if cell else column))
                if cell:
                    if cell[1:] in self.sheet.tables[cell[0]].contested:
                        found[-1] = replace(found[-1], confidence=round(CONTESTED * found[-1].confidence, 4))
                    in_cells.setdefault(cell, []).append(found[-1])
            glyphs += [glyph for number in found for glyph in number.glyphs]
            if any(map(self._is_number, words)):
                numbers += found
            else:
                is_wide = any(mark.box[2] > 1.5 * mark.box[3] for word in words for mark in word.marks)
                has_strays |= is_wide or all(len(word.marks) < SHORTEST_WORD for word in words)
        tables = tuple(
            Table(
                self.sheet.in_source(grid.box, origin),
                tuple(
                    tuple(tuple(in_cells.get((at, row, column), ())) for column in range(grid.shape[1]))
                    for row in range(grid.shape[0])
                ),
            )
            for at, (grid, *_) in enumerate(self.sheet.tables)
        )
        turned = 90 * self.sheet.approach.turns
        return Reading(
            glyphs=tuple(glyphs), numbers=tuple(numbers), tables=tables, turned=turned, has_strays=has_strays
        )

    def _tall_boxes(self, words: Sequence[Word]) -> list[tuple[int, int, int, int]]:
        marks = [mark for word in words for mark in word.marks]
        return [mark.box for mark in list(filter(self._is_glyph, marks)) or marks]

    def _columns(self, words: Sequence[Word]) -> list[int]:
        left, top, right, bottom = corners([_box([word]) for word in words])
        height = median([box[3] for box in self._tall_boxes(words)])
        columns = table_columns((left + right) / 2, (top + bottom) / 2, self.sheet.rules, height)
        return columns or list(range(1, len(words) + 1))

    def _is_text(self, word: Word) -> bool:
        """Where most marks are refused, the rest are letters too, such as o and l."""
        refused = sum(mark.symbol == self._scorer.alphabet.other for mark in word.marks)
        return refused > max(1, len(word.marks) / 2)

    def _is_number(self, word: Word) -> bool:
        return any(map(self._is_glyph, word.marks)) and not self._is_text(word)

    def _placed(self, glyph: GlyphReading, word: Word, origin: tuple[int, int]) -> GlyphReading:
        label, box = None if self._is_text(word) else glyph.label, self.sheet.in_source(glyph.box, origin)
        return replace(glyph, label=label, box=box, turns=self.sheet.approach.turns)


def _box(words: Sequence[Word]) -> tuple[int, int, int, int]:
    return enclosing([mark.box for word in words for mark in word.marks])
