"""What a baseline sees: a row of 28 x 28 pixels for each image, from 0 to 255, with bright ink on black."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from kb.image.crops import single_crops
from kb.image.paper import page_ink
from kb.page.pieces import find_pieces, merged
from kb.page.rules import without_rules
from kb.runtime.compiled import Array
from kb.shape.describe import canvases
from kb.shape.settings import ShapeSettings

Images = Array | Sequence[Array]
"""2-D uint8 images of any size."""

SIDE = 28
"""MNIST's, for which the lecture's systems were designed."""


def squares(rows: Array) -> Array:
    """Rows of pixels as float32 [image, y, x], from 0 to 1."""
    side = math.isqrt(rows.shape[1])
    if side * side != rows.shape[1]:
        raise ValueError(f"each row must be the pixels of a square image; got {rows.shape[1]} values")
    return np.asarray(rows, np.float32).reshape(-1, side, side) / np.float32(255)


def as_given(images: Iterable[Array]) -> Array:
    """Each whole image, padded to a square and resized."""
    return np.array([_resized(image) for image in images], np.uint8).reshape(-1, SIDE * SIDE)


def cropped(images: Images) -> Array:
    """Each image as Stroke KB frames it: cut to the ink, without its slant, and centred."""
    drawn, _ = canvases([crop.pixels for crop in single_crops(images)], ShapeSettings())
    return as_given(np.pad(drawn, ((0, 0), (1, 1), (1, 1))))


def unframed(image: Array) -> Array:
    """The ink that our page reading keeps once it has taken out rules and frames, which needs no model."""
    pieces = find_pieces(without_rules(page_ink(image))[0])
    return merged(pieces).pixels if pieces else image


def _resized(image: Array) -> Array:
    side = max(image.shape)
    if image.shape[0] != image.shape[1]:
        image = np.pad(image, [((side - length) // 2, (side - length + 1) // 2) for length in image.shape])
    if side == SIDE:
        return image
    return np.asarray(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
