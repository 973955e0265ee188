"""A form's blank, and its print at the size at which sheets are read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from kb.image.crops import Box
from kb.image.images import at_size, load_sheets
from kb.image.paper import resized, under_paper
from kb.image.ranks import median
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

FIELD_HEIGHT = 84
"""Pixels that a usual field has at the working size."""
LEAST_PIXELS, MOST_PIXELS = 300_000, 8_000_000
"""Of a blank at the working size."""
PAPER_WINDOW = 71
"""Pixels at the working size. Anything wider is shade. A tick box that is filled in is narrower."""


@dataclass(frozen=True)
class BlankFile:
    png: bytes = field(repr=False)
    """Its grey pixels. In this form they are quick to send and to compare."""
    size: tuple[int, int]
    """Width and height, as boxes count them."""

    @staticmethod
    def load(path: Path, page: int = 1, content: bytes | None = None) -> "BlankFile":
        for sheet in islice(load_sheets(path, content), page - 1, page):
            grey = at_size(sheet.pixels, sheet.size)
            kept = resized(grey, min(1.0, math.sqrt(MOST_PIXELS / grey.size)))
            return BlankFile(cv2.imencode(".png", kept)[1].tobytes(), sheet.size)
        raise KbError(f"{path} has no page {page}")

    def grey(self, scale: float = 1.0) -> Array:
        pixels = np.asarray(cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE))
        return resized(pixels, scale * self.size[0] / pixels.shape[1])

    def working_scale(self, boxes: Sequence[Box]) -> float:
        least, most = (math.sqrt(pixels / math.prod(self.size)) for pixels in (LEAST_PIXELS, MOST_PIXELS))
        return float(np.clip(FIELD_HEIGHT / median([min(box[2:]) for box in boxes]), least, most))


def ink_of(grey: Array, window: float = PAPER_WINDOW) -> tuple[Array, float]:
    """How much darker than its paper each pixel is, and the level that grain does not reach."""
    return under_paper(cv2.GaussianBlur(grey, (0, 0), 0.6), window)
