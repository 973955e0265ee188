"""Finding the lines of writing among a page's pieces of ink. What each piece is, the classes say later."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kb.image.ranks import median, weighted_quantile
from kb.page.columns import table_columns
from kb.page.layout import SAME_ROW, levelled
from kb.page.pieces import ROUND, Piece, corners
from kb.page.straight import Straight
from kb.runtime.compiled import Array, kernel

SMALL = 0.45
"""A piece that is this much lower than a neighbour neither starts a line nor sets its height."""
OTHER_SCALE = 0.25
"""Unless it has a shape and under this share of the height, or twice this of the pen: smaller writing."""
FAR, REACH, STRAY = 3.0, 1.6, 0.45
"""In heights: the widest gap in a line, and how far beside it and above or below it a small piece may lie."""
LONGEST = 1000
"""Pieces in a line. Only noise has more."""


class WrittenLine(NamedTuple):
    """Pieces that stand side by side, at about one size and in one cell."""

    pieces: list[Piece]
    height: float
    """Of its digits, as far as sizes alone can tell."""

    @staticmethod
    def of(pieces: list[Piece]) -> "WrittenLine":
        """A broken glyph counts whole: a piece is as high as all that lies above and below it."""
        left, top, right, bottom = corners([piece.box for piece in pieces])
        lengths = np.array([piece.length for piece in pieces])
        shared = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
        widths, heights = right - left, bottom - top
        is_stacked = (shared > 0.6 * np.minimum(widths[:, None], widths)) & (lengths > 0.4 * lengths[:, None])
        is_stacked = is_stacked & (widths < 4 * heights) | np.eye(len(pieces), dtype=bool)
        spans = np.where(is_stacked, bottom, -np.inf).max(axis=1) - np.where(is_stacked, top, np.inf).min(
            axis=1
        )
        return WrittenLine(
            pieces, weighted_quantile(spans, 0.5, np.minimum(lengths, 6 * heights) * heights**0.5)
        )


def find_writing(pieces: Sequence[Piece], rules: Sequence[Straight] = ()) -> list[WrittenLine]:
    """A small piece that lies by no line is left out."""
    is_tall = np.array([piece.is_tall for piece in pieces], bool)
    if not is_tall.any():
        return []
    left, top, right, bottom = edges = corners([piece.box for piece in pieces])
    heights, pens = bottom - top, np.array([piece.pen for piece in pieces])
    large, other, gaps = _neighbours(np.array(edges), is_tall)
    ratios, ys = heights[other] / heights[large], (top + bottom) / 2
    in_reach = (gaps < REACH * heights[large]) & (
        np.abs(ys[other] - ys[large]) < (0.5 + STRAY) * heights[large]
    )
    has_shape = is_tall & (
        np.array([piece.length for piece in pieces]) > 1.5 * np.hypot(right - left, heights)
    )
    is_stroke = is_tall & (heights >= ROUND * pens)
    is_finer = is_stroke[other] & (pens[other] < 2 * OTHER_SCALE * pens[large])
    is_apart = has_shape[other] & (ratios < OTHER_SCALE) | is_finer
    is_body = is_tall.copy()
    is_body[other[in_reach & (ratios < SMALL) & ~is_apart]] = False

    bodies = np.flatnonzero(is_body)
    bands = np.zeros((len(pieces), 3))
    bands[bodies] = np.column_stack(
        [*levelled([pieces[i].box for i in bodies.tolist()], rules), np.ones(len(bodies))]
    )
    is_link = is_body[large] & is_body[other] & (ratios >= SMALL) & (ratios <= 1)
    unlike = (gaps + 3 * np.abs(ys[other] - ys[large])) / heights[large] + 3 * (1 - ratios)
    links = np.flatnonzero(is_link)[np.argsort(unlike[is_link], kind="stable")]
    owners = _joined(large[links], other[links], bands * heights[:, None])

    # A long comma hangs too low to have been linked.
    is_alone = (np.bincount(owners)[owners] == 1)[other] & ~has_shape[other] & ~is_apart
    is_body[other[in_reach & is_body[large] & (ratios < 1) & is_alone]] = False
    can_join = np.flatnonzero(in_reach & is_body[large] & ~is_body[other] & (ratios < 1 / SMALL))
    distances = np.hypot((left + right)[large] - (left + right)[other], 4 * (ys[large] - ys[other]))
    nearest_last = can_join[np.argsort(-distances[can_join], kind="stable")]
    owners[~is_body] = -1
    owners[other[nearest_last]] = owners[large[nearest_last]]
    lines: dict[int, list[int]] = {}
    for index in np.argsort(left + right, kind="stable").tolist():
        lines.setdefault(int(owners[index]), []).append(index)
    lines.pop(-1, None)
    return [
        WrittenLine.of([pieces[index] for index in cell[start : start + LONGEST]])
        for line in lines.values()
        for cell in _cells(np.array(line), is_body, (left + right) / 2, ys, heights, rules)
        for start in range(0, len(cell), LONGEST)
    ]


def _cells(
    line: Array, is_body: Array, xs: Array, ys: Array, heights: Array, rules: Sequence[Straight]
) -> Iterator[list[int]]:
    height = median(heights[line[is_body[line]]])
    columns = np.array(table_columns(xs[line], ys[line], rules, height) or [0] * len(line))
    for column in np.unique(columns[is_body[line]]):
        yield line[columns == column].tolist()


@kernel
def _neighbours(edges: Array, is_tall: Array) -> tuple[Array, Array, Array]:
    """Each tall piece with each piece near it, and the gap between their sides."""
    left, top, right, bottom = edges[0], edges[1], edges[2], edges[3]
    pairs = [(0, 0, 0.0) for _ in range(0)]
    for large in np.flatnonzero(is_tall):
        height = bottom[large] - top[large]
        for other in range(len(left)):
            if top[other] - STRAY * height < bottom[large] and top[large] - STRAY * height < bottom[other]:
                gap = max(0.0, left[other] - right[large], left[large] - right[other])
                if gap < FAR * height and other != large:
                    pairs.append((int(large), other, gap))
    larges, others, gaps = (
        np.empty(len(pairs), np.int64),
        np.empty(len(pairs), np.int64),
        np.empty(len(pairs)),
    )
    for index in range(len(pairs)):
        larges[index], others[index], gaps[index] = pairs[index]
    return larges, others, gaps


def _joined(firsts: Array, seconds: Array, bands: Array) -> Array:
    """Follow each link whose two lines lie level. `bands` hold a weighted top and bottom, and the weight."""
    parents, sums = list(range(len(bands))), bands.tolist()

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for first, second in zip(firsts.tolist(), seconds.tolist(), strict=True):
        if (one := root(first)) != (other := root(second)):
            (top, bottom), (upper, lower) = (
                (own[0] / own[2], own[1] / own[2]) for own in (sums[one], sums[other])
            )
            if min(bottom, lower) - max(top, upper) >= SAME_ROW * min(bottom - top, lower - upper):
                parents[other], sums[one] = one, [a + b for a, b in zip(sums[one], sums[other], strict=True)]
    return np.array([root(index) for index in range(len(bands))])
