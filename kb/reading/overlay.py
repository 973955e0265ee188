"""A page with its reading drawn over it."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from kb.image.crops import Box
from kb.runtime.compiled import Array

SURE, UNSURE, REFUSED = "#00803c", "#c76a00", "#d40000"
SIDES = (600, 2400)
"""Pixels. The longer side of an overlay is kept within these."""


def drawn_over(
    grey: Array, glyphs: Iterable[tuple[Box, str | None, bool]], is_inside: bool = False
) -> Image.Image:
    """`glyphs` are each one's box, its label or None if it was refused, and whether that is sure.

    With `is_inside` a label stands on the edge of its box, as fields have print above them.
    """
    page = Image.fromarray(grey)
    scale = min(max(max(page.size), SIDES[0]), SIDES[1]) / max(page.size)
    picture = page.resize((max(1, round(page.width * scale)), max(1, round(page.height * scale)))).convert(
        "RGB"
    )
    pen = ImageDraw.Draw(picture)
    for box, label, is_sure in glyphs:
        x, y, width, height = (value * scale for value in box)
        colour = REFUSED if label is None else SURE if is_sure else UNSURE
        size = int(min(40, max(12 + 4 * is_inside, height / (4 if is_inside else 3))))
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=2)
        font = ImageFont.load_default(size)
        pen.text(
            (x + 4, y - 0.6 * size if is_inside else max(0, y - 1.2 * size)),
            label or "?",
            colour,
            font,
            stroke_width=2,
            stroke_fill="white",
        )
    return picture
