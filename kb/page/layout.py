"""Putting glyphs in reading order: lines, and the numbers in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kb.image.ranks import median
from kb.page.columns import table_columns
from kb.page.lines import Line
from kb.page.pieces import Piece, corners
from kb.page.signs import SmallMarks
from kb.runtime.compiled import Array

NEAR_GAP, FAR_GAP = 0.75, 2.4
"""In heights of the writing: a narrower gap never parts two numbers, and a wider one always does."""
GAP_FACTOR = 1.9
"""Between those, a gap parts them if it is this many times the line's usual gap."""
NARROWEST_GLYPH = 0.5
"""In heights. People leave a 1 the room of any other digit."""


@dataclass
class Word:
    """A number, or whatever is written in its place."""

    column: int
    parts: list[tuple[Piece, str | None]] = field(default_factory=list)
    """Each mark, with its character if it is a point or a sign."""
    is_clear: bool = True
    """False if a small mark in it may or may not be a point, a sign or a part of a glyph."""

    @property
    def glyphs(self) -> list[Piece]:
        return [mark for mark, sign in self.parts if sign is None]


def laid_out(glyphs: Sequence[Piece], small: Sequence[Piece], rules: Sequence[Line]) -> list[list[Word]]:
    signs = SmallMarks(small)
    return [_words(line, signs, rules) for line in lines_of(glyphs, rules)]


def _drops(glyphs: Sequence[Piece], xs: Array, ys: Array, rules: Sequence[Line]) -> Array:
    """How far each glyph's line has sunk by the time it gets there. The nearest long rule knows best."""
    long = [rule for rule in rules if not rule.is_upright and len(rule) > 0.7 * np.ptp(xs)]
    if not long:
        return _slope(glyphs) * xs
    courses = np.array([np.interp(xs, rule.along, rule.across) for rule in long])
    nearest = np.abs(courses - ys).argmin(axis=0)
    return courses[nearest, np.arange(len(xs))] - np.array([rule.at(xs.mean()) for rule in long])[nearest]


def _slope(glyphs: Sequence[Piece]) -> float:
    """Of the lines, from each glyph to its nearest neighbour of about its size on the right."""
    left, top, right, bottom = corners([glyph.box for glyph in glyphs])
    xs, ys, heights = (left + right) / 2, (top + bottom) / 2, bottom - top
    slopes = []
    for x, y, height in list(zip(xs, ys, heights, strict=True))[:: 1 + len(xs) // 300]:
        dx, dy = xs - x, ys - y
        near = np.flatnonzero(
            (dx > 0)
            & (dx < 2.5 * height)
            & (np.abs(dy) < 0.6 * dx)
            & (np.abs(heights - height) < 0.3 * height)
        )
        if len(near):
            nearest = near[np.hypot(dx, 2 * dy)[near].argmin()]
            slopes.append(dy[nearest] / dx[nearest])
    # A few glyphs that sit unevenly are no proof of a slope.
    return median(slopes) * len(slopes) / (len(slopes) + 2) if len(slopes) > 2 else 0.0


def lines_of(glyphs: Sequence[Piece], rules: Sequence[Line] = ()) -> list[list[Piece]]:
    """Each glyph, from the left, continues the line whose last glyphs it overlaps most."""
    if not glyphs:
        return []
    left, top, right, bottom = corners([glyph.box for glyph in glyphs])
    drop = _drops(glyphs, (left + right) / 2, (top + bottom) / 2, rules)
    top, bottom = top - drop, bottom - drop
    lines: list[list[int]] = []
    bands = np.zeros((len(glyphs), 2))
    for glyph in np.argsort(left + right, kind="stable").tolist():
        tops, bottoms = bands[: len(lines) + 1].T
        shared = np.minimum(bottoms, bottom[glyph]) - np.maximum(tops, top[glyph])
        overlaps = shared / np.maximum(1, np.minimum(bottoms - tops, bottom[glyph] - top[glyph]))
        line = int(overlaps.argmax()) if overlaps.max() >= 0.35 else len(lines)
        if line == len(lines):
            lines.append([])
        lines[line].append(glyph)
        last = lines[line][-4:]
        bands[line] = median(top[last]), median(bottom[last])
    lines.sort(key=lambda line: median((top + bottom)[line]))
    return [[glyphs[index] for index in line] for line in lines]


def _words(line: Sequence[Piece], signs: SmallMarks, rules: Sequence[Line]) -> list[Word]:
    left, top, right, bottom = corners([glyph.box for glyph in line])
    heights, middles = bottom - top, (left + right) / 2
    height = median(heights)
    columns = table_columns(middles, (top + bottom) / 2, rules, height)
    room = np.maximum(right - left, NARROWEST_GLYPH * heights) / 2
    gaps = (middles - room)[1:] - (middles + room)[:-1]
    gaps /= np.maximum(np.maximum(heights[1:], heights[:-1]), np.minimum(height, 2 * heights[1:]))
    usual = float(np.sort(gaps)[int(0.4 * (len(gaps) - 1))]) if len(gaps) > 1 else NEAR_GAP
    widest = np.clip(GAP_FACTOR * usual, NEAR_GAP, FAR_GAP)
    words: list[Word] = []
    for index, (glyph, before) in enumerate(zip(line, signs.before_each(line), strict=True)):
        size = max(height, glyph.height)
        before = [sign for sign in before if left[index] - sign.mark.right < 0.9 * size]
        goes_on = index > 0 and (not columns or columns[index] == columns[index - 1])
        if goes_on and before and before[0].character:
            # A dash that stands off from the glyph before is the next number's sign.
            reach = 0.5 if before[0].character == "-" else 0.9
            goes_on = before[0].mark.box[0] - right[index - 1] < reach * size or gaps[index - 1] <= widest
        elif goes_on:
            goes_on = gaps[index - 1] <= widest
        if not goes_on:
            words.append(Word(columns[index] if columns else len(words) + 1))
            # A point that is nearer the number before closes that one.
            reach = min(0.5 * size, (left[index] - right[index - 1]) / 2 if index else np.inf)
            before = [
                sign for sign in before if sign.character == "-" or left[index] - sign.mark.right < reach
            ]
        word = words[-1]
        # A number seldom starts with a point or holds a dash, and a scrap of a broken glyph looks like both.
        word.is_clear &= all(sign.is_clear and (sign.character == "-") != goes_on for sign in before)
        word.parts += [*((sign.mark, sign.character) for sign in before if sign.character), (glyph, None)]
    for word in words:
        word.is_clear &= not signs.is_followed(word.parts[-1][0])
    return words
