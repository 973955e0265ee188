"""Reading a whole page: which way up it is, its marks, their labels, and their order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kb.classify.judge import CERTAIN, Judge
from kb.image.crops import Box, Crop, enclosing
from kb.image.paper import page_ink
from kb.image.ranks import median
from kb.line.marks import find_marks
from kb.page.layout import Word, laid_out
from kb.page.pieces import RIM, Piece, find_pieces
from kb.page.rules import without_rules
from kb.page.small import closer_look
from kb.page.specks import glyph_sized
from kb.reading.options import Options
from kb.reading.reading import REVIEW_BELOW, GlyphReading, Number, Reading, glyph_readings, joined
from kb.runtime.compiled import Array
from kb.runtime.errors import PageTooFull

REFUSAL_ODDS, CUT_REFUSAL_ODDS = 2.5, 4.0
"""Log odds of "not a glyph" above which a mark is refused: a piece as it was written, and one that a
search made, which has been weighed against leaving its ink unread."""
COMPANY_REFUSAL_ODDS = 6.0
"""The same inside a number, where an odd mark is most often an odd digit. Its confidence stays low."""
UNCUT_ODDS = 3.5
"""The refusal learned among as many fragments as glyphs. An uncut piece is far more often a glyph."""
TALLEST_UNREAD = 3.0
"""In heights of the writing. A taller refused mark is a drawing or an edge, and stands in no line."""
UNCLEAR = 0.7
"""The chance that a number is right although it holds an unclear small mark."""
WORST_COST = 4.0
"""In nats. A mark that reads worse says no more about which way up the page is."""
TURNING_SAMPLE = 24
"""Pieces that are tried each way up."""


def read_page(grey: Array, judge: Judge, options: Options) -> Reading:
    return joined([_read_part(*part, judge, options.min_confidence) for part in options.parts_of(grey)])


def _read_part(grey: Array, origin: tuple[int, int], judge: Judge, min_confidence: float) -> Reading:
    as_given = _Page(grey, 0, judge)
    page = _right_way_up(as_given, grey, judge)
    if look := closer_look(as_given.pieces, as_given.scale, has_writing=page.sure > 0):
        (x, y, width, height), shrink = look
        # A table's empty columns count too, so a ruled page is kept whole.
        part, x, y = (grey, 0, 0) if as_given.rules else (grey[y : y + height, x : x + width], x, y)
        # Grain that shrinking had smoothed away is no reason to refuse the page.
        with suppress(PageTooFull):
            closer = _right_way_up(_Page(part, 0, judge, shrink), part, judge, shrink)
            if closer.sure > page.sure:
                page, origin = closer, (origin[0] + x, origin[1] + y)
    return page.reading(origin, min_confidence)


def _right_way_up(page: "_Page", grey: Array, judge: Judge, shrink: int | None = None) -> "_Page":
    if page.cost > WORST_COST / 6 and (turns := _better_way_up(page.pieces, judge)):
        turned = _Page(grey, turns, judge, shrink)
        # Lines of 0, 1, 6, 8 and 9 read as well upside down, so only a clear gain counts.
        if turned.cost < page.cost / 2 and (page.cost - turned.cost) * len(turned.glyphs) > 1.2 * WORST_COST:
            return turned
    return page


def _better_way_up(pieces: Sequence[Piece], judge: Judge) -> int:
    """The quarter turns after which the longest pieces read best."""
    sample = sorted(pieces, key=lambda piece: -piece.length)[: 4 * TURNING_SAMPLE : 1 + len(pieces) // 32]
    crops = [np.ascontiguousarray(np.rot90(piece.pixels, turns)) for turns in range(4) for piece in sample]
    is_flat = np.array([crop.shape[1] > 1.7 * crop.shape[0] for crop in crops])
    costs = np.minimum(judge.costs(crops) + WORST_COST * is_flat, WORST_COST).reshape(4, -1).sum(axis=1)
    return int(costs.argmin()) if len(sample) > 1 and costs.min() < 0.7 * costs[0] else 0


def _rim(mark: Piece) -> float:
    """A mark that a search cut out is drawn at the search's own scale, and with half the rim."""
    if mark.pixels.shape == (mark.height + 2 * RIM, mark.width + 2 * RIM):
        return RIM
    return RIM / 2 * min(len(mark.pixels) / (mark.height + RIM), mark.pixels.shape[1] / (mark.width + RIM))


class _Page:
    def __init__(self, grey: Array, turns: int, judge: Judge, shrink: int | None = None) -> None:
        self._turns, self._shape = turns, np.rot90(grey, turns).shape
        ink, self.rules = without_rules(page_ink(np.ascontiguousarray(np.rot90(grey, turns)), shrink))
        self.scale, self.pieces = ink.scale, find_pieces(ink)
        marks, self._struck = find_marks(self.pieces, judge)
        tall = [mark for mark in marks if mark.is_tall]
        decisions, odds = judge.verdicts([mark.pixels for mark in tall])
        odds[[mark in self._struck for mark in tall]] = CERTAIN
        uncut = set(self.pieces)
        chances = np.exp(-np.logaddexp(0, odds - [UNCUT_ODDS * (mark in uncut) for mark in tall]))
        is_refused = odds > [REFUSAL_ODDS if mark in uncut else CUT_REFUSAL_ODDS for mark in tall]
        readings = glyph_readings(decisions, [Crop(mark.pixels, mark.box) for mark in tall], chances)
        sized = glyph_sized(tall, odds < REFUSAL_ODDS, ink.pixels.shape)
        self.glyphs = {
            mark: replace(reading, label=None if refused else reading.label, turns=turns, rim=_rim(mark))
            for mark, reading, refused, counts in zip(tall, readings, is_refused, sized, strict=True)
            if counts
        }
        self._odds = dict(zip(tall, odds.tolist(), strict=True))
        self._small = [mark for mark in marks if mark not in self.glyphs]

    @property
    def cost(self) -> float:
        """How badly its glyphs read, on average. Ink in which none was found reads worst."""
        confidences = [glyph.confidence for glyph in self.glyphs.values()]
        return float(np.minimum(-np.log(np.add(confidences or [0], 1e-9)), WORST_COST).mean())

    @property
    def sure(self) -> int:
        """How many glyphs it is sure of. A bare stroke does not count, as any fibre reads as a 1."""
        return sum(
            glyph.label is not None and glyph.confidence >= REVIEW_BELOW and not mark.is_simple
            for mark, glyph in self.glyphs.items()
        )

    def reading(self, origin: tuple[int, int], min_confidence: float) -> Reading:
        glyphs: list[GlyphReading] = []
        numbers: list[Number] = []
        has_strays = False
        heights = [mark.height for mark, glyph in self.glyphs.items() if glyph.label]
        tallest = TALLEST_UNREAD * median(heights) if heights else np.inf
        outsize = [mark for mark, glyph in self.glyphs.items() if not glyph.label and mark.height > tallest]
        for words in laid_out([mark for mark in self.glyphs if mark not in outsize], self._small, self.rules):
            line = numbers[-1].line + 1 if numbers else 1
            found = [self._number(word, line, origin, min_confidence) for word in words]
            glyphs += [glyph for number in found for glyph in number.glyphs]
            if any(
                self.glyphs[mark].label for word in words if not self._is_text(word) for mark in word.glyphs
            ):
                numbers += found
            else:
                has_strays |= all(len(word.glyphs) < 3 for word in words) or any(
                    map(self._struck.intersection, (word.glyphs for word in words))
                )
        glyphs += [replace(self.glyphs[mark], box=self._in_source(mark.box, origin)) for mark in outsize]
        has_strays |= bool(outsize)
        return Reading(
            glyphs=tuple(glyphs), numbers=tuple(numbers), turned=90 * self._turns, has_strays=has_strays
        )

    def _is_text(self, word: Word) -> bool:
        """Where most marks are refused, the rest are letters too, such as o and l."""
        refused = sum(self.glyphs[mark].label is None for mark in word.glyphs)
        return refused > max(1, len(word.glyphs) / 2)

    def _number(self, word: Word, line: int, origin: tuple[int, int], min_confidence: float) -> Number:
        glyphs, is_text = {}, self._is_text(word)
        is_among_glyphs = sum(self.glyphs[mark].label is not None for mark in word.glyphs) >= 2
        for mark in word.glyphs:
            glyph = self.glyphs[mark]
            label = glyph.best if is_among_glyphs and self._odds[mark] < COMPANY_REFUSAL_ODDS else glyph.label
            label = None if is_text or glyph.confidence < min_confidence else label
            glyphs[mark] = replace(glyph, label=label, box=self._in_source(mark.box, origin))
        text = "".join(sign or glyphs[mark].label or "?" for mark, sign in word.parts)
        box = self._in_source(enclosing([mark.box for mark, _ in word.parts]), origin)
        return Number(line, word.column, text, box, tuple(glyphs.values()), 1.0 if word.is_clear else UNCLEAR)

    def _in_source(self, box: Box, origin: tuple[int, int]) -> Box:
        rows, columns = self._shape
        x, y = (
            max(0, min(round(start * self.scale), side - 1))
            for start, side in zip(box, (columns, rows), strict=False)
        )
        width, height = (
            max(1, min(round(size * self.scale), room))
            for size, room in zip(box[2:], (columns - x, rows - y), strict=True)
        )
        for _ in range(self._turns):
            x, y, width, height, rows, columns = rows - y - height, x, height, width, columns, rows
        return x + origin[0], y + origin[1], width, height
