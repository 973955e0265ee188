"""A line's *lattice*: its cuts, and a *candidate* for each stretch of ink between two that may be a glyph."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.image.crops import Box
from kb.line.cuts import AFTER, BEFORE, JUST_AFTER, find_cuts
from kb.line.placing import Edge, places_of
from kb.line.strip import (
    BOTTOM,
    HEIGHT,
    INNER_GAP,
    IS_STRONG,
    LEFT,
    PIECE,
    PIECES,
    RIGHT,
    STROKES,
    TOP,
    Strip,
    X,
    Y,
    drawn_mark,
)
from kb.runtime.compiled import Array, kernel

WIDEST = 1.7 * HEIGHT
"""Of a candidate, unless it is one whole piece."""
WIDEST_GAPS = (0.5 * HEIGHT, 0.08 * HEIGHT, 0)
"""Inside a candidate, by how many of its ends are cut through ink. Few glyphs both break and touch."""
MOST_PIECES = 24
"""That are cut up together."""
LONGEST_CUT, HIGHEST_CUT = 100 * HEIGHT, 4 * HEIGHT
"""Of the strokes, and the box, of ink that is cut. More is a drawing or hatching."""
MOST_SHARED = 0.25
"""Of its ink, that a candidate may give back to the next where two cuts cross."""
HIGHEST_SCRAP = 0.35 * HEIGHT
"""What is cut off a piece may be skipped only if it is lower, as a rule or a joining stroke is."""


class Span(NamedTuple):
    """Each candidate's first and last cut, in the order of the last. It is all that a search needs."""

    starts: Array
    stops: Array


@dataclass(frozen=True, eq=False)
class Lattice:
    strip: Strip
    span: Span
    crops: list[Array]
    extents: Array
    places: Array
    pieces: Array
    """For each candidate, the position of the piece that it is, or -1."""
    can_skip: Array
    can_start: Array
    """Whether a space may come before it."""

    def __len__(self) -> int:
        return len(self.crops)

    def box(self, candidate: int) -> Box:
        piece = self.pieces[candidate]
        return self.strip.pieces[piece].box if piece >= 0 else self.strip.on_page(self.extents[candidate])


def lattice_of(strip: Strip, is_firm: Array | None = None, most: float = np.inf) -> Lattice:
    """A piece that `is_firm` is one candidate and part of no other. By default all are.

    Nothing more is cut once there are `most` candidates.
    """
    count = len(strip.pieces)
    before = np.append(-np.inf, np.maximum.accumulate(strip.extents[:, RIGHT]))
    after = np.append(np.minimum.accumulate(strip.extents[::-1, LEFT])[::-1], np.inf)
    edges, crops = [Edge(0.0, before[0], after[0])], list[Array]()
    pairs, extents, pieces = [], [], []
    for first, stop in _stretches(np.ones(count, bool) if is_firm is None else is_firm, after - before):
        offset = len(edges) - 1
        if is_firm is None or is_firm[first] or len(crops) >= most:
            edges += [Edge(0.0, before[at + 1], after[at + 1]) for at in range(first, stop)]
            found = [
                (n, n + 1, at, strip.crops[at], strip.extents[at]) for n, at in enumerate(range(first, stop))
            ]
        else:
            own, found = _cut_up(strip, first, stop)
            edges += [
                Edge(cut, max(left, before[first]), min(right, after[stop])) for cut, left, right in own[1:]
            ]
        for start, end, piece, crop, extent in found:
            pairs.append((offset + start, offset + end))
            pieces.append(piece)
            crops.append(crop)
            extents.append(extent)
    (starts, stops), table, cuts = np.array(pairs).T.copy(), np.array(extents), np.array(edges)
    opening, closing = Edge(*cuts[starts].T), Edge(*cuts[stops].T)
    is_scrap = (table[:, BOTTOM] - table[:, TOP] < HIGHEST_SCRAP) & (table[:, PIECES] == 1)
    places = places_of(strip, table, opening, closing)
    whole = np.array(pieces)
    return Lattice(
        strip,
        Span(starts, stops),
        crops,
        table,
        places,
        whole,
        (whole >= 0) | is_scrap,
        np.equal(opening.severed, 0),
    )


def _stretches(is_firm: Array, gaps: Array) -> Iterator[tuple[int, int]]:
    first = 0
    for stop in range(1, len(is_firm) + 1):
        is_last = stop == len(is_firm) or stop - first == MOST_PIECES
        if is_last or is_firm[stop - 1] or is_firm[stop] or gaps[stop] > WIDEST_GAPS[0]:
            yield first, stop
            first = stop


def _cut_up(strip: Strip, first: int, stop: int) -> tuple[Array, list[tuple[int, int, int, Array, Array]]]:
    """An `Edge` for each cut; for each candidate its cuts, its piece if whole, its crop and its extent."""
    points, extents = strip.points[strip.starts[first] : strip.starts[stop]], strip.extents[first:stop]
    height = extents[:, BOTTOM].max() - extents[:, TOP].min()
    sides, severed = find_cuts(
        strip, first, stop, extents[:, STROKES].sum() < LONGEST_CUT and height < HIGHEST_CUT
    )
    strong = points[:, IS_STRONG] > 0
    across = (points[:, X] + strip.slant * points[:, Y])[strong]
    owners, own_sides = points[strong, PIECE], np.ascontiguousarray(sides[:, strong])
    found, cut_ends = [], (severed > 0).tolist()
    for start, end, piece in _pairs(own_sides, across, owners).tolist():
        if piece >= 0:
            found.append((start, end, piece, strip.crops[piece], strip.extents[piece]))
        else:
            chosen = (sides[start] != BEFORE) & (sides[end] != AFTER)
            crop, extent = drawn_mark(points, chosen, strip.slant)
            if extent[INNER_GAP] <= WIDEST_GAPS[cut_ends[start] + cut_ends[end]]:
                found.append((start, end, piece, crop, extent))
    is_before = own_sides < JUST_AFTER
    lefts, rights = np.where(is_before, across + 1, -np.inf), np.where(is_before, np.inf, across)
    return np.column_stack([severed, lefts.max(axis=1), rights.min(axis=1)]), found


@kernel
def _pairs(sides: Array, across: Array, owners: Array) -> Array:
    """The first and last cut of each candidate, and the piece if it is just that one, whole."""
    areas = np.bincount(owners)
    found, count = np.empty((len(sides) ** 2, 3), np.int64), 0
    for stop in range(1, len(sides)):
        for start in range(stop):
            left, right, area, shared, piece, is_one = np.inf, -np.inf, 0, 0, -1, True
            for point in range(len(across)):
                is_after, is_before = sides[start, point] >= JUST_AFTER, sides[stop, point] < JUST_AFTER
                shared += not (is_after or is_before)
                if is_after and is_before:
                    left, right, area = min(left, across[point]), max(right, across[point]), area + 1
                    is_one, piece = is_one and (piece < 0 or piece == owners[point]), owners[point]
                    if right - left > WIDEST and not is_one:
                        break
            is_whole = area > 0 and is_one and area == areas[piece] and not shared
            if is_whole or (area > 0 and right - left <= WIDEST and shared <= MOST_SHARED * area):
                found[count, 0], found[count, 1], found[count, 2] = start, stop, piece if is_whole else -1
                count += 1
    return found[:count]
