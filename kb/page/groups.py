"""Groups of pieces that lie close together on one line, and so may make up glyphs together."""

from collections.abc import Iterator, Sequence

import numpy as np

from kb.image.ranks import median, weighted_quantile
from kb.page.pieces import Piece, corners, usual_height
from kb.runtime.compiled import Array

BESIDE, LOOSE = 0.45, 0.3
"""Gaps, in sizes of the larger piece, across which two can belong together: side by side, and otherwise."""
TALLEST_STACK = 1.6
"""Heights of the writing that a group may reach at one place. More would join two lines."""
FRAGMENT_PENS = 7
"""Pen widths. If the writing is no taller, its pieces are fragments, and say nothing of its height."""
OTHER_SCALE = 2.2
"""A glyph whose height and pen are both this many times smaller is no part of its neighbour."""


def grouped(pieces: Sequence[Piece], is_glyph: Array) -> list[list[Piece]]:
    """`is_glyph` marks the pieces that read well alone. The nearest are joined first."""
    if not pieces:
        return []
    left, top, right, bottom = corners([piece.box for piece in pieces])
    heights, usual = bottom - top, usual_height(pieces)
    are_fragments = usual < FRAGMENT_PENS * median([piece.pen for piece in pieces]) and is_glyph.mean() < 0.5
    groups = {index: [index] for index in range(len(pieces))}
    for is_stacked, _, first, second in sorted(_links(pieces, is_glyph, usual)):
        one, other = groups[first], groups[second]
        if one is other:
            continue
        if is_stacked or heights[second] < 0.5 * heights[first]:
            start, stop = (
                min(left[first], left[second]) - usual / 2,
                max(right[first], right[second]) + usual / 2,
            )
            near = [index for index in one + other if left[index] < stop and right[index] > start]
            tallest = TALLEST_STACK * max(usual, heights[near].max())
            if are_fragments:
                tallest = max(tallest, TALLEST_STACK * FRAGMENT_PENS * pieces[first].pen)
            if bottom[near].max() - top[near].min() > tallest:
                continue
        one += other
        groups.update(dict.fromkeys(other, one))
    return [[pieces[index] for index in group] for first, group in groups.items() if group[0] == first]


def _links(pieces: Sequence[Piece], is_glyph: Array, usual: float) -> Iterator[tuple[bool, float, int, int]]:
    """For each close pair: whether one is above the other, their distance, the larger and the smaller."""
    left, top, right, bottom = corners([piece.box for piece in pieces])
    pens, heights = np.array([piece.pen for piece in pieces]), bottom - top
    sizes = np.maximum(np.maximum(heights, np.minimum(right - left, usual)), FRAGMENT_PENS * pens * ~is_glyph)
    is_whole = np.array([well and not piece.is_simple for piece, well in zip(pieces, is_glyph, strict=True)])
    order = np.argsort(-sizes, kind="stable")
    for rank, first in enumerate(order.tolist()):
        others = order[rank + 1 :]
        dx = np.maximum(left[others] - right[first], left[first] - right[others])
        near = dx <= BESIDE * sizes[first]
        others, dx = others[near], dx[near]
        dy = np.maximum(top[others] - bottom[first], top[first] - bottom[others])
        is_beside = -dy >= 0.5 * heights[others]
        are_two_glyphs = (
            is_glyph[first] & is_glyph[others] & ((heights[others] > 0.6 * usual) | is_whole[others])
        )
        is_loose = (np.maximum(dx, dy) <= LOOSE * sizes[first]) & ~are_two_glyphs
        is_apart = is_glyph[others] & (pens[first] > OTHER_SCALE * pens[others])
        is_apart &= heights[first] > OTHER_SCALE * heights[others]
        distances = np.hypot(np.maximum(dx, 0), np.maximum(dy, 0))
        for other in np.flatnonzero((is_beside | is_loose) & ~is_apart).tolist():
            yield not is_beside[other], distances[other], first, int(others[other])


def writing_height(group: Sequence[Piece]) -> float:
    """The usual height of the ink above and below a piece, so that a broken glyph counts whole."""
    left, top, right, bottom = corners([piece.box for piece in group])
    lengths, pens = np.array([(piece.length, piece.pen) for piece in group]).T
    heights = []
    for index, piece in enumerate(group):
        reach = piece.pen * (piece.height < 5 * piece.pen)
        stacked = (left < right[index] + reach) & (right > left[index] - reach)
        stacked &= lengths > np.minimum(4 * pens, lengths[index] / 2)
        heights.append(bottom[stacked].max() - top[stacked].min())
    return weighted_quantile(heights, 0.6, lengths)
