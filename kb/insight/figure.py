"""An explanation as one PNG or SVG figure."""

import io
import warnings
from textwrap import fill
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from kb.insight.pictures import INK_OPACITY, KIND_STYLES, SIDE, VERMILION, Picture
from kb.insight.presentation import Presentation
from kb.insight.reasons import Reason
from kb.runtime.text import printable

# Lengths are in points, from the top left.
WIDTH, MARGIN, GAP = 1000, 20, 12
COLUMN = (WIDTH - 2 * MARGIN) / 2
STAGE, THUMBNAIL = 130, 96
LINE_SPACING = 1.3
GREY = "#555555"
SETTINGS: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "kb"}
"""Labels stay text, and the same explanation gives the same bytes."""


class _Sheet:
    """A figure that is drawn from the top down, and is as high as what is drawn."""

    def __init__(self) -> None:
        self.figure = Figure()
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float = 9, columns: int = 200, **style: Any) -> float:
        """Returns where the text ends."""
        lines = [
            fill(line, columns, subsequent_indent=" " * 4 * line.startswith((" ", "WHERE")))
            for line in printable(text).splitlines()
        ]
        rows = "\n".join(lines).splitlines()
        for number, row in enumerate(rows):
            self._axes.text(x, y + size * (1 + number * LINE_SPACING), row, size=size, **style)
        return y + size * LINE_SPACING * len(rows) + 3

    def picture(self, x: float, y: float, side: float, picture: Picture) -> float:
        pixels, scale = picture.backdrop.pixels, side / SIDE
        box = (x, x + side, y + side, y)
        self._axes.imshow(
            pixels,
            "gray",
            vmin=0,
            vmax=255,
            alpha=INK_OPACITY,
            extent=box,
            aspect="auto",
            interpolation="bilinear",
        )
        self._axes.plot([x, x + side, x + side, x, x], [y, y, y + side, y + side, y], color="#dddddd", lw=0.6)
        for mark in picture.marks:
            xs, ys = (mark.points * scale + (x, y)).T
            width = mark.width * scale
            if mark.joined:
                self._axes.plot(xs, ys, color=mark.colour, lw=width, solid_capstyle="round")
            else:
                self._axes.plot(xs, ys, "o", color=mark.colour, markersize=width, markeredgewidth=0)
            if mark.name:
                disc = {"boxstyle": "circle,pad=0.15", "color": mark.colour}
                left, top = mark.name_place * scale + (x, y)
                self._axes.text(
                    left, top, mark.name, size=7, color="white", ha="center", va="center", bbox=disc
                )
        return y + side

    def cut_at(self, height: float) -> None:
        self._axes.set(xlim=(0, WIDTH), ylim=(height, 0))
        self.figure.set_size_inches(WIDTH / 72, height / 72)


def _card(sheet: _Sheet, x: float, top: float, explanation: Presentation, reason: Reason) -> float:
    bottom = sheet.picture(x, top, THUMBNAIL, explanation.picture(reason.strokes))
    x += THUMBNAIL + 8
    y = sheet.text(x, top, explanation.caption(reason), 9, 66, weight="bold")
    y = sheet.text(x, y, reason.english, 8.5, 80)
    for holds, colour in ((False, VERMILION), (True, GREY)):
        if checks := [str(check).replace(" ", "\0") for check in reason.checks if check.holds is holds]:
            y = sheet.text(x, y, fill("; ".join(checks), 88).replace("\0", " "), 7.5, color=colour)
    return max(bottom, sheet.text(x, y, reason.cypher, 6.5, 92, family="monospace", color=GREY)) + GAP


def _top(sheet: _Sheet, explanation: Presentation) -> float:
    """The answer, the stages, the key stroke and the sum."""
    top = sheet.text(MARGIN, MARGIN, explanation.headline, 18, 90, weight="bold")
    key, pictures = explanation.key_stroke, dict(explanation.stages)
    if key:
        pictures["key stroke"] = explanation.picture([key.stroke])
    y = top = top + GAP
    for number, (name, picture) in enumerate(pictures.items()):
        x = MARGIN + number * (STAGE + 6)
        y = sheet.text(x, sheet.picture(x, top, STAGE, picture) + 2, name, 10)
    for number, (kind, (colour, _, _)) in enumerate(KIND_STYLES.items()):
        sheet.text(MARGIN + 3 * (STAGE + 6) + number * 44, y - 3, kind.word, 8, color=colour, weight="bold")
    y = sheet.text(MARGIN, y + GAP, f"{key or ''}\n{explanation.summary}".strip(), 10.5, 120)

    for row in explanation.table:
        weight = "bold" if row[0] in ("", "score") else "normal"
        for x, cell in zip((850, 895, 938, WIDTH - MARGIN), row, strict=True):
            bottom = sheet.text(x - 30 * (x == 850), top, cell, 8.5, ha="right", weight=weight)
        top = bottom - 1
    return max(y, top)


def figure_bytes(explanation: Presentation, form: str) -> bytes:
    """`form` is `png` or `svg`."""
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        sheet = _Sheet()
        y = _top(sheet, explanation)
        for title, reasons in explanation.sections.items():
            y = sheet.text(MARGIN, y + 4, title, 13, 130, weight="bold") + 4
            for first in range(0, len(reasons), 2):
                pair = enumerate(reasons[first : first + 2])
                y = max([_card(sheet, MARGIN + side * COLUMN, y, explanation, each) for side, each in pair])
        sheet.cut_at(y + MARGIN)
        content = io.BytesIO()
        sheet.figure.savefig(
            content, format=form, dpi=110, metadata={"Date": None} if form == "svg" else None
        )
    return content.getvalue()
