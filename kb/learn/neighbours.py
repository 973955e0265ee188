"""What a lattice offers where glyphs touch: fragments, merged pairs, and whole glyphs with ragged edges."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.paper import Ink, resized
from kb.line.lattice import lattice_of
from kb.line.strip import FIRST_X, HEIGHT, TOP, Setting, Strip
from kb.page.pieces import INK_LEVEL, find_pieces
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array
from kb.runtime.progress import progress

LIGATURE_SHARE = 0.25
OVERLAPS = (-0.25, 0.5)
"""Of neighbouring boxes, as a share of their mean width."""
WHOLE, SPOILT = (0.88, 0.85), (0.74, 0.7)
"""The share of a glyph that a candidate holds, and of the candidate that is the glyph. It is whole
above both of the first, and spoilt below either of the second."""
LOWEST = 0.72
"""Heights. A lower fragment is ruled out by its size, and enlarged would look like a fat glyph."""
A_ROW = 6
"""Spoilt candidates taken from one row of glyphs."""


class Cuttings(NamedTuple):
    whole: list[tuple[int, Array]]
    """A candidate for each glyph that one holds whole, with the glyph's position."""
    spoilt: list[Array]
    merged: list[Array]
    """Connected pieces that hold several glyphs."""


def cut_rows(crops: Sequence[Array], rows: int, random: np.random.Generator) -> Cuttings:
    """Write rows of two or three random crops, and cut them up."""
    found = Cuttings([], [], [])
    with progress("Cutting up touching glyphs", rows) as advance:
        for _ in range(rows):
            chosen = random.integers(len(crops), size=2 + (random.random() < 0.15)).tolist()
            whole, spoilt, merged = _cut_row([crops[index] for index in chosen], random)
            found.whole.extend((chosen[position], pixels) for position, pixels in whole)
            found.spoilt.extend(spoilt)
            found.merged.extend(merged)
            advance(1)
    return found


def _cut_row(crops: Sequence[Array], random: np.random.Generator) -> Cuttings:
    layers = _row(crops, random)
    ink = layers.max(axis=0)
    if random.random() < LIGATURE_SHARE:
        _join(layers[0], layers[1], ink, random)
    pieces = find_pieces(Ink(ink, 1, 16, HEIGHT / 8))
    if not pieces:
        return Cuttings([], [], [])
    strip = Strip(WrittenLine(pieces, HEIGHT), Setting(ink.shape, (), HEIGHT))
    lattice, masks = lattice_of(strip, np.zeros(len(pieces), bool)), layers >= INK_LEVEL
    areas = np.maximum(1, masks.sum(axis=(1, 2)))
    whole: dict[int, Array] = {}
    spoilt, merged = [], []
    for candidate in random.permutation(len(lattice)).tolist():
        pixels, extent = lattice.crops[candidate], lattice.extents[candidate]
        ys, xs = (np.argwhere(pixels >= INK_LEVEL) - 1 + extent[[TOP, FIRST_X]].astype(int)).T
        common = masks[:, ys.clip(0, len(ink) - 1), xs.clip(0, ink.shape[1] - 1)].sum(axis=1)
        held, pure = common / areas, common / max(1, len(ys))
        is_whole = (held >= WHOLE[0]) & (pure >= WHOLE[1])
        if lattice.pieces[candidate] >= 0 and np.count_nonzero(held > 0.6) > 1:
            merged.append(pixels)
        elif len(pixels) > LOWEST * HEIGHT and is_whole.any():
            whole[int(is_whole.argmax())] = pixels
        elif len(pixels) > LOWEST * HEIGHT and ((held < SPOILT[0]) | (pure < SPOILT[1])).all():
            spoilt.append(pixels)
    return Cuttings(list(whole.items()), spoilt[:A_ROW], merged)


def _join(first: Array, second: Array, ink: Array, random: np.random.Generator) -> None:
    """Draw the stroke of a pen that was not lifted, from the right of one glyph to the left of the next."""
    top, ends = random.uniform(0.5, 1.3) * HEIGHT, []
    for layer, side in ((first, -1), (second, 1)):
        ys, xs = np.nonzero(layer >= layer.max() / 2)
        nearest = (side * xs + np.abs(ys - top)).argmin()
        ends.append((int(xs[nearest]), int(ys[nearest])))
    cv2.line(ink, ends[0], ends[1], (255,), 2, cv2.LINE_AA)


def _row(crops: Sequence[Array], random: np.random.Generator) -> Array:
    """A layer of ink for each crop. Half of the rows are written with a finer pen."""
    is_fine, glyphs = random.random() < 0.5, []
    for crop in crops:
        large = resized(np.pad(crop, 1), 2.2 * HEIGHT * random.triangular(0.65, 1.05, 1.1) / max(crop.shape))
        thinned = cv2.erode(large, np.ones((4, 4), np.uint8))
        large = thinned if is_fine and thinned.sum() > 0.5 * large.sum() else large
        glyphs.append(cv2.normalize(resized(large, 0.5), np.empty(0), 0, 255, cv2.NORM_MINMAX))
    layers = np.zeros((len(crops), 2 * HEIGHT, 2 * HEIGHT * (len(crops) + 1)), np.uint8)
    x = HEIGHT
    for layer, glyph, after in zip(layers, glyphs, [*glyphs[1:], glyphs[0]], strict=True):
        height, width = glyph.shape
        y = (2 * HEIGHT - height) // 2 + int(random.integers(-4, 5))
        layer[y : y + height, x : x + width] = glyph
        x += max(3, int(width - 6 - random.uniform(*OVERLAPS) * (width + after.shape[1] - 12) / 2))
    return layers
