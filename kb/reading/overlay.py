"""A page with its reading drawn over it."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from kb.image.images import OVERLAY_SUFFIX
from kb.reading.reading import REVIEW_BELOW, Reading
from kb.runtime.files import replacing

SURE, UNSURE, REFUSED = "#00803c", "#c76a00", "#d40000"
SIDES = (600, 2400)
"""Pixels. The longer side of an overlay is kept within these."""


def overlay(reading: Reading) -> Image.Image:
    """Each glyph is boxed and labelled: green if sure, orange if it needs a look, red if refused."""
    if reading.image is None:
        raise ValueError("this reading has no image to draw on")
    page = Image.fromarray(reading.image)
    scale = min(max(max(page.size), SIDES[0]), SIDES[1]) / max(page.size)
    picture = page.resize((max(1, round(page.width * scale)), max(1, round(page.height * scale)))).convert(
        "RGB"
    )
    pen = ImageDraw.Draw(picture)
    for glyph in reading.glyphs:
        x, y, width, height = (value * scale for value in glyph.box)
        colour = REFUSED if glyph.label is None else UNSURE if glyph.confidence < REVIEW_BELOW else SURE
        size = int(min(40, max(12, height / 3)))
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=2)
        font = ImageFont.load_default(size)
        pen.text(
            (x + 2, max(0, y - 1.2 * size)),
            glyph.label or "?",
            colour,
            font,
            stroke_width=2,
            stroke_fill="white",
        )
    return picture


class OverlayFolder:
    """Saves overlays under their sources' names, which are numbered where two are alike."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._uses = folder, dict[str, int]()

    def add(self, reading: Reading) -> None:
        if reading.image is None:
            return
        name = Path(reading.file or "image").name + (f".page-{reading.page}" if reading.page > 1 else "")
        uses = self._uses[name.lower()] = self._uses.get(name.lower(), 0) + 1
        with replacing(self._folder / f"{name}{f'.{uses}' if uses > 1 else ''}{OVERLAY_SUFFIX}") as scratch:
            overlay(reading).save(scratch, "PNG", compress_level=1)
