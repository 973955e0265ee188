"""Explanations as one PNG or SVG figure."""

import io
import warnings
from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from kb.insight.line_account import LineAccount
from kb.insight.pictures import INK_OPACITY, SIDE
from kb.insight.presentation import BADGE_RADIUS, PEN, Presentation
from kb.runtime.errors import UsageError
from kb.runtime.text import printable

# Lengths are in points, from the top left.
WIDTH, MARGIN, PICTURE, LINE_HEIGHT = 820, 20, 300, 80
LINE_SPACING = 1.35
LETTER = 0.56
"""The mean width of a letter, over its size."""
MOST_GLYPHS = 60
"""A figure of more is over 30,000 pixels high, which many viewers will not open."""
SETTINGS: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "kb"}
"""Labels stay text, and the same explanation gives the same bytes."""


class _Sheet:
    """A figure that is drawn from the top down, and is as high as what is drawn."""

    def __init__(self) -> None:
        self.figure = Figure()
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float, **style: Any) -> float:
        """Wrapped at the right margin. Returns where it ends."""
        letter = LETTER * size * (1.1 if style.get("weight") == "bold" else 1)
        rows = wrap(printable(text), int((WIDTH - MARGIN - x) / letter))
        for number, row in enumerate(rows):
            self._axes.text(x, y + size * (1 + number * LINE_SPACING), row, size=size, **style)
        return y + size * LINE_SPACING * len(rows) + 4

    def badge(self, x: float, y: float, number: str, colour: str, radius: float) -> None:
        self._axes.plot(x, y, "o", markersize=2 * radius, color="white", mec=colour, mew=radius / 4)
        self._axes.text(x, y, number, size=1.2 * radius, ha="center", va="center_baseline", weight="bold")

    def picture(self, x: float, y: float, why: Presentation) -> float:
        scale, box = PICTURE / SIDE, (x, x + PICTURE, y + PICTURE, y)
        self._axes.imshow(
            why.backdrop.pixels,
            "gray",
            vmin=0,
            vmax=255,
            alpha=INK_OPACITY,
            extent=box,
            aspect="auto",
            interpolation="bilinear",
        )
        for number, colour, points, badge in why.drawn[::-1]:
            self._axes.plot(
                *(points * scale + (x, y)).T, color=colour, lw=PEN * scale, solid_capstyle="round"
            )
            left, top = badge * scale + (x, y)
            self.badge(left, top, str(number), colour, BADGE_RADIUS * scale)
        return y + PICTURE

    def line(self, y: float, line: LineAccount) -> float:
        rows, columns, _ = line.picture.shape
        scale = min(LINE_HEIGHT / rows, (WIDTH - 2 * MARGIN) / columns)
        box = MARGIN, MARGIN + scale * columns, y + scale * rows, y
        self._axes.imshow(line.picture, extent=box, aspect="auto")
        return self.text(MARGIN, box[2] + 6, line.paragraph, 12.5) + MARGIN

    def cut_at(self, height: float) -> None:
        self._axes.set(xlim=(0, WIDTH), ylim=(height, 0))
        self.figure.set_size_inches(WIDTH / 72, height / 72)


def _glyph(sheet: _Sheet, top: float, title: str, why: Presentation) -> float:
    top = sheet.text(MARGIN, top, title, 16, weight="bold") + 6
    x = 2 * MARGIN + PICTURE
    y = sheet.text(x, top, why.paragraph, 12.5) + 10
    for row in why.rows:
        weight = "bold" if row == why.rows[-1] else "normal"
        if row.number:
            sheet.badge(x + 8, y + 7, row.number, row.colour, 7)
        sheet.text(x + 68, y, f"{row.share:+,}", 10.5, ha="right", weight=weight)
        y = sheet.text(x + 78, y, row.english, 10.5, weight=weight)
    return max(y, sheet.picture(MARGIN, top, why)) + MARGIN


def figure_bytes(glyphs: Sequence[tuple[str, Presentation, LineAccount | None]], form: str) -> bytes:
    """Each explanation under its title. `form` is `png` or `svg`."""
    if len(glyphs) > MOST_GLYPHS:
        raise UsageError(
            f"a picture holds at most {MOST_GLYPHS} glyphs, and the page has {len(glyphs):,}; "
            "save it as .html, or choose with --at or --region"
        )
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        sheet, y = _Sheet(), float(MARGIN)
        for title, why, line in glyphs:
            y = sheet.line(y, line) if line else y
            y = _glyph(sheet, y, title, why)
        sheet.cut_at(y)
        content = io.BytesIO()
        sheet.figure.savefig(
            content, format=form, dpi=110, metadata={"Date": None} if form == "svg" else None
        )
    return content.getvalue()
