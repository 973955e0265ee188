"""What a search meets where glyphs touch: fragments, merged pairs, and whole glyphs with ragged edges."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.crops import Box
from kb.image.paper import Ink, resized
from kb.page.candidates import Candidates
from kb.page.pieces import INK_LEVEL, find_pieces
from kb.page.stroke_graph import HEIGHT, StrokeGraph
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
    graph = StrokeGraph(pieces, [True] * len(pieces), HEIGHT)
    candidates = Candidates(graph)
    masks = layers >= INK_LEVEL
    areas = np.maximum(1, masks.sum(axis=(1, 2)))
    owned = [0] * len(crops)
    for index, segment in enumerate(graph.segments):
        common, area = _overlaps(masks, segment.box, segment.pixels)
        for glyph in np.flatnonzero(common > 0.6 * area):
            owned[glyph] |= 1 << index
    sets = [*candidates.leading(graph.everything), graph.everything, *owned]
    if rest := graph.everything & ~owned[0]:
        sets += candidates.leading(rest)
    if owned[0] and owned[1]:
        sets += [chosen for pair in candidates.exchanges(owned[0], owned[1]) for chosen in pair]
    whole: dict[int, Array] = {}
    spoilt = []
    tall = [chosen for chosen in sorted(set(sets) - {0}) if graph.box(chosen)[3] > LOWEST * HEIGHT]
    for chosen in random.permutation(np.array(tall, object))[: 3 * A_ROW]:
        pixels = graph.drawn(chosen)
        common, area = _overlaps(masks, graph.box(chosen), pixels)
        held, pure = common / areas, common / area
        is_whole = (held >= WHOLE[0]) & (pure >= WHOLE[1])
        if is_whole.any():
            whole[int(is_whole.argmax())] = pixels
        elif ((held < SPOILT[0]) | (pure < SPOILT[1])).all() and candidates.shape_cost(chosen) < 3:
            spoilt.append(pixels)
    merged = [
        graph.drawn(chosen)
        for chosen in graph.of_piece.values()
        if np.count_nonzero(_overlaps(masks, graph.box(chosen), graph.drawn(chosen))[0] > 0.6 * areas) > 1
    ]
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


def _overlaps(masks: Array, box: Box, pixels: Array) -> tuple[Array, int]:
    """How many of a candidate's pixels of ink lie in each mask, and how many it has."""
    x, y, width, height = box
    own = pixels >= INK_LEVEL
    return (masks[:, y : y + height, x : x + width] & own).sum(axis=(1, 2)), max(1, int(own.sum()))
