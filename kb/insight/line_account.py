"""The account of a whole number: where its ink was cut, and the reading that came second."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageColor

from kb.features.places import PLACE_COLUMN
from kb.image.crops import enclosing
from kb.image.images import png_address
from kb.insight.presentation import COLOURS
from kb.reading.reading import Number
from kb.runtime.compiled import Array

HEIGHT, WIDEST = 120, 1500
"""Pixels of the picture, at most."""
ROWS = 12
"""Of the picture in characters, at most."""


class LineAccount:
    def __init__(self, number: Number) -> None:
        self.number = number

    @property
    def _is_cut(self) -> list[bool]:
        """Between each two glyphs, whether ink was severed."""
        places = [glyph.place for glyph in self.number.glyphs[1:]]
        return [place is not None and bool(place[PLACE_COLUMN.cut_before]) for place in places]

    @property
    def paragraph(self) -> str:
        number, cuts = self.number, sum(self._is_cut)
        through = f" {cuts} of its cuts {'go' if cuts > 1 else 'goes'} through ink." * bool(cuts)
        second = f'Second came "{number.second}" ({_percent(number.second_confidence)}).'
        return (
            f'"{number.text}" ({_percent(number.confidence)}) has {len(number.glyphs)} marks.{through} '
            + ("No other reading came near." if number.second is None else second)
        )

    @cached_property
    def _layers(self) -> Array:
        """[y, x, 2]: the ink of the odd glyphs and of the even ones, upright."""
        glyphs = self.number.glyphs
        left, top, width, height = enclosing([glyph.box for glyph in glyphs])
        across, down = (height, width) if glyphs[0].turns % 2 else (width, height)
        scale = min(HEIGHT / down, WIDEST / across)
        layers = np.zeros((int(height * scale) + 2, int(width * scale) + 2, 2), np.uint8)
        for index, glyph in enumerate(glyphs):
            x, y, *size = (int(each * scale) for each in np.subtract(glyph.box, (left, top, 0, 0)))
            ink = cv2.resize(np.rot90(glyph.crop, -glyph.turns), [max(1, side) for side in size])
            window = layers[y : y + len(ink), x : x + ink.shape[1], index % 2]
            np.maximum(window, ink, out=window)
        return np.rot90(layers, glyphs[0].turns)

    @cached_property
    def picture(self) -> Array:
        """RGB. The colour changes at each cut."""
        absorbed = 1 - np.array([ImageColor.getrgb(colour) for colour in COLOURS[:2]]) / 255
        return (255 * (1 - self._layers[..., None] / 255 * absorbed).prod(axis=2)).astype(np.uint8)

    @property
    def address(self) -> str:
        return png_address(Image.fromarray(self.picture))

    def sketch(self, columns: int) -> str:
        """The character changes at each cut."""
        height, width, _ = self._layers.shape
        # A character is about twice as high as wide.
        scale = min(ROWS / height, columns / width / 2)
        size = max(1, int(2 * scale * width)), max(1, int(scale * height))
        small = cv2.resize(np.ascontiguousarray(self._layers), size, interpolation=cv2.INTER_AREA)
        grid = np.where(small.max(axis=2) > 60, np.array(["#", "o"])[small.argmax(axis=2)], " ")
        return "\n".join("".join(row).rstrip() for row in grid)

    def to_json(self) -> dict[str, Any]:
        """A cut is placed midway between the facing sides of two glyphs' boxes."""
        cuts = []
        for (one, other), is_cut in zip(pairwise(self.number.glyphs), self._is_cut, strict=True):
            starts, stops = np.array([one.box[:2], other.box[:2]]), np.array([one.box[2:], other.box[2:]])
            middle = (starts.max(axis=0) + (starts + stops).min(axis=0)) / 2
            cuts.append({"at": middle.tolist(), "through_ink": is_cut})
        return self.number.to_json() | {"cuts": cuts}


def _percent(chance: float) -> str:
    return "over 99.9%" if chance > 0.999 else "under 0.1%" if 0 <= chance < 0.001 else f"{chance:.1%}"
