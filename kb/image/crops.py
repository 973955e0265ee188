"""Cutting out the one glyph that an image holds, without the specks round it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import add

import numpy as np

from kb.image.images import as_bytes, grey_array
from kb.image.ink import ink_of_stack
from kb.image.levels import EDGE_LEVEL
from kb.runtime.compiled import Array, kernel

Box = tuple[int, int, int, int]
"""x, y, width and height in pixels."""

SUBSTANTIAL = 0.25
"""A piece with this share of the largest piece's ink belongs to the glyph, wherever it lies."""
NEAR = 0.25
"""A smaller piece belongs if it is within this share of the glyph's size."""
LEFT, TOP, RIGHT, BOTTOM, MASS = range(5)


@dataclass(frozen=True)
class Crop:
    pixels: Array
    """uint8, bright ink on black. Empty if the image is blank."""
    box: Box
    """Where it lies in the upright source image."""

    @property
    def is_blank(self) -> bool:
        return self.pixels.size == 0


def enclosing(boxes: Sequence[Box]) -> Box:
    xs, ys, widths, heights = zip(*boxes, strict=True)
    left, top = min(xs), min(ys)
    return left, top, max(map(add, xs, widths)) - left, max(map(add, ys, heights)) - top


def grown(box: Box, margin: int) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin


def window(box: Sequence[int]) -> tuple[slice, slice]:
    """The rows and columns of a box, which may pass an image's edges."""
    x, y, width, height = box
    return slice(max(0, y), max(0, y + height)), slice(max(0, x), max(0, x + width))


def digest(pixels: Array) -> str:
    """A hash of a crop's content, the same in any dataset."""
    return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).hexdigest()[:20]


def single_crop(image: Array) -> Crop:
    return _crops(next(ink_of_stack(grey_array(image)[None])))[0]


def single_crops(images: Array | Sequence[Array]) -> list[Crop]:
    return list(each_crop(images))


def each_crop(images: Array | Sequence[Array]) -> Iterator[Crop]:
    """A crop for each image. In an array [image, y, x], all are taken to have ink of the same polarity."""
    if isinstance(images, np.ndarray) and images.ndim == 3 and len(images):
        return chain.from_iterable(map(_crops, ink_of_stack(as_bytes(images))))
    return (single_crop(np.asarray(image)) for image in images)


def _crops(inks: Array) -> list[Crop]:
    inks = np.ascontiguousarray(inks)
    return [
        Crop(ink[top:bottom, left:right].copy(), (left, top, right - left, bottom - top))
        for ink, (left, top, right, bottom) in zip(inks, _glyph_boxes(inks).tolist(), strict=True)
    ]


@kernel
def _pieces(ink: Array) -> Array:
    """The box and mass of each connected piece of strong ink."""
    height, width = ink.shape
    strongest = 1
    for value in ink.flat:
        strongest = max(strongest, value)
    level = EDGE_LEVEL * strongest
    seen = np.zeros(ink.shape, np.bool_)
    waiting = np.empty(ink.size, np.int32)
    pieces = np.empty(((height + 1) // 2 * ((width + 1) // 2), 5), np.int64)
    count = 0
    for start_y in range(height):
        for start_x in range(width):
            if ink[start_y, start_x] < level or seen[start_y, start_x]:
                continue
            left, top, right, bottom, mass = width, height, 0, 0, 0
            waiting[0], seen[start_y, start_x], depth = start_y * width + start_x, True, 1
            while depth:
                depth -= 1
                y, x = divmod(waiting[depth], width)
                left, top, right, bottom = min(left, x), min(top, y), max(right, x + 1), max(bottom, y + 1)
                mass += ink[y, x]
                for near_y in range(max(0, y - 1), min(height, y + 2)):
                    for near_x in range(max(0, x - 1), min(width, x + 2)):
                        if ink[near_y, near_x] >= level and not seen[near_y, near_x]:
                            waiting[depth], seen[near_y, near_x] = near_y * width + near_x, True
                            depth += 1
            for column, value in enumerate((left, top, right, bottom, mass)):
                pieces[count, column] = value
            count += 1
    return pieces[:count]


@kernel
def _glyph_boxes(inks: Array) -> Array:
    boxes = np.zeros((len(inks), 4), np.int64)
    for image, ink in enumerate(inks):
        pieces = _pieces(ink)
        if len(pieces) == 0:
            continue
        heaviest = 0
        for piece in pieces:
            heaviest = max(heaviest, piece[MASS])
        left, top, right, bottom = ink.shape[1], ink.shape[0], 0, 0
        # First the substantial pieces, then twice whatever lies near the box so far.
        for sweep in range(3):
            reach = NEAR * max(right - left, bottom - top)
            near = (left - reach, top - reach, right + reach, bottom + reach)
            for piece in pieces:
                is_near = (
                    piece[RIGHT] >= near[LEFT]
                    and piece[LEFT] <= near[RIGHT]
                    and piece[BOTTOM] >= near[TOP]
                    and piece[TOP] <= near[BOTTOM]
                    and piece[MASS] >= heaviest / 100
                )
                if is_near if sweep else piece[MASS] >= SUBSTANTIAL * heaviest:
                    left, top = min(left, piece[LEFT]), min(top, piece[TOP])
                    right, bottom = max(right, piece[RIGHT]), max(bottom, piece[BOTTOM])
        # One more pixel keeps the soft edge of the strokes.
        boxes[image, LEFT], boxes[image, TOP] = max(0, left - 1), max(0, top - 1)
        boxes[image, RIGHT], boxes[image, BOTTOM] = (
            min(ink.shape[1], right + 1),
            min(ink.shape[0], bottom + 1),
        )
    return boxes
