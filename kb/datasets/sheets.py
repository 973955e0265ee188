"""Pairing the glyphs on a photographed sheet with the text that is written on it."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from kb.features.matcher import MemoryEngine
from kb.features.model_file import shipped_model
from kb.features.names import SIGNS
from kb.image.crops import Crop
from kb.image.ranks import weighted_quantile
from kb.line.scoring import Scorer
from kb.page.layout import rows_of
from kb.page.pieces import Piece, corners, merged
from kb.page.sheet import Approach, Sheet
from kb.reading.options import Options
from kb.reading.pages import read_page
from kb.reading.reading import Reading
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

CLEARER = 1.3
"""Every gap between glyphs must be this many times any gap inside one."""
SMALL = 0.3
"""A piece under this share of the usual size belongs to a larger one near it, or else is a speck."""
LEAST_AGREEMENT = 0.6
"""Share of the digits that must read as the text says, to show that the two line up."""


def sheet_glyphs(image: Array, text: str, name: str) -> list[tuple[str, Crop]]:
    """Each character of the text with its crop. `|` or a newline ends a line, and spaces do not count.

    Numbers are found as `kb recognize` finds them, and their points and signs are left out. Any other
    symbols must be written apart.
    """
    is_numbers = re.fullmatch(r"[0-9\s|.,-]+", text) is not None
    lines = [re.sub(r"[\s.,-]" if is_numbers else r"\s", "", line) for line in re.split(r"[|\n]", text)]
    lines = list(filter(None, lines))
    reading = read_page(image, _scorer(), Options()) if is_numbers else None
    try:
        crops = _as_read(reading, "".join(lines)) or _by_gaps(image, lines, name)
    except KbError as error:
        if reading is None:
            raise
        read = reading.text.replace("\n", "|")
        raise KbError(f"{name} reads as {read!r}, which does not line up with its text {text!r}") from error
    return list(zip("".join(lines), crops, strict=True))


@cache
def _scorer() -> Scorer:
    return Scorer(shipped_model(), MemoryEngine)


def _as_read(reading: Reading | None, digits: str) -> list[Crop]:
    glyphs = [glyph for glyph in reading.glyphs if glyph.label not in SIGNS] if reading else []
    if len(glyphs) != len(digits):
        return []
    agreeing = sum(glyph.best == digit for glyph, digit in zip(glyphs, digits, strict=True))
    return [Crop(glyph.crop, glyph.box) for glyph in glyphs] * (agreeing >= LEAST_AGREEMENT * len(digits))


def _rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Any symbol may be flat, so each piece counts as a square."""
    if not pieces:
        return []
    left, top, right, bottom = corners([piece.box for piece in pieces])
    xs, ys, sizes = (left + right) / 2, (top + bottom) / 2, np.maximum(right - left, bottom - top)
    usual = weighted_quantile(sizes, 0.6, [piece.length for piece in pieces])
    large = np.flatnonzero(sizes >= SMALL * usual)
    distances = np.hypot(xs[:, None] - xs[large], ys[:, None] - ys[large])
    owners = np.where(distances.min(axis=1) < usual, distances.argmin(axis=1), -1)
    rows = rows_of([[(int(xs[at]), int(ys[at] - usual / 2), 1, int(usual))] for at in large])
    return [[pieces[at] for at in np.flatnonzero(np.isin(owners, row)).tolist()] for row in rows]


def _by_gaps(image: Array, lines: Sequence[str], name: str) -> list[Crop]:
    sheet = Sheet(image, Approach())
    found = _rows(sheet.pieces)
    if len(found) != len(lines):
        raise KbError(
            f"{name} has {len(found)} lines of writing, and its text has {len(lines)}; end each line with |"
        )
    crops = []
    for number, (pieces, text) in enumerate(zip(found, lines, strict=True), 1):
        glyphs = _parted(pieces, len(text))
        if not glyphs:
            raise KbError(
                f"{name}, line {number}: the writing does not part into the {len(text)} glyphs of {text!r}; "
                "check the text, and leave clear gaps between glyphs"
            )
        crops += [Crop(glyph.pixels, sheet.in_source(glyph.box, (0, 0))) for glyph in glyphs]
    return crops


def _parted(pieces: Sequence[Piece], count: int) -> list[Piece]:
    """Cut a line at its widest gaps. Nothing if those do not stand out from the rest."""
    pieces = sorted(pieces, key=lambda piece: piece.box[0])
    left, top, right, bottom = corners([piece.box for piece in pieces])
    gaps = left[1:] - np.maximum.accumulate(right)[:-1]
    widest = np.argsort(-gaps, kind="stable")
    cuts, inside = widest[: count - 1], gaps[widest[count - 1 :]].max(initial=0)
    height = (bottom - top).max()
    if len(pieces) < count or inside > 0.5 * height or (gaps[cuts] <= CLEARER * inside).any():
        return []
    glyphs = [merged([pieces[i] for i in run]) for run in np.split(np.arange(len(pieces)), np.sort(cuts) + 1)]
    return glyphs if all(0.25 * height < max(glyph.box[2:]) < 2.2 * height for glyph in glyphs) else []
