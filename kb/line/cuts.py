"""Where neighbouring pieces of ink may be parted: between them, and along seams that bend round strokes.

A *cut* gives each point a side. Ink that a seam runs through or beside belongs to the marks on both sides.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kb.line.strip import HEIGHT, IS_STRONG, LEFT, LEVEL, PIECE, RIGHT, Strip, X, Y
from kb.runtime.compiled import Array, kernel

BEFORE, JUST_BEFORE, JUST_AFTER, AFTER = range(4)
"""The sides."""
TILTS = np.array([0.0, -0.35, 0.35])
"""Of the straight lines that seams follow, against the line's slant."""
STEP, SWAY = 5, 10
"""Pixels between those lines, and that a seam may stray from its own."""
STRAYING, BENDING = 0.012, 0.04
"""What a seam pays for each pixel that it strays and that it moves, where a pixel of ink costs 1."""
DEEPEST = 4.5
"""Pen widths of ink that a cut may sever."""
LEAST_NEW, NEW_A_PEN = 0.13, 0.13
"""Heights of stroke by which a cut must differ from better ones: at least, and for each pen width severed."""
CUTS, CUTS_A_HEIGHT = 4, 3.5
"""Through ink: at most so many, and so many more for each height of its width."""


class Cuts(NamedTuple):
    """In the order of the ink before them. The first has none, and the last has all."""

    sides: Array
    """[cut, point]"""
    severed: Array
    """In pen widths."""


def find_cuts(strip: Strip, first: int, stop: int, through_ink: bool) -> Cuts:
    """Of the pieces from `first` up to `stop`."""
    points, extents = strip.points[strip.starts[first] : strip.starts[stop]], strip.extents[first:stop]
    owners = points[:, PIECE] - first
    sides = np.array(list(_between(extents)), np.uint8)[:, owners] * np.uint8(AFTER)
    severed = np.zeros(len(sides))
    if through_ink:
        most = CUTS + int(CUTS_A_HEIGHT * (extents[:, RIGHT].max() - extents[:, LEFT].min()) / HEIGHT + 0.5)
        seams, costs, inks = _seams(points, strip.slant)
        order = np.argsort(costs, kind="stable")
        order = order[inks[order] <= DEEPEST * strip.pen]
        sides, severed = _with_seams(points, owners, sides, seams[order], inks[order], strip.pen, most)
    order = np.argsort((sides < JUST_AFTER) @ points[:, IS_STRONG], kind="stable")
    return Cuts(sides[order], severed[order])


def _between(extents: Array) -> Iterator[Array]:
    """Which pieces come after each cut that severs nothing. Two that lie over each other may swap."""
    places = np.arange(len(extents))
    yield from (places >= count for count in range(len(extents) + 1))
    left, right = extents[:, LEFT], extents[:, RIGHT]
    narrower = np.minimum((right - left)[1:], (right - left)[:-1])
    for index in np.flatnonzero(right[:-1] - left[1:] > narrower / 2):
        yield (places >= index) & (places != index + 1)


@kernel
def _seams(points: Array, slant: float) -> tuple[Array, Array, Array]:
    """The cheapest seam along each straight line: its x in each row, its cost, and the ink that it meets."""
    top, left = points[:, Y].min(), points[:, X].min()
    rows, columns = points[:, Y].max() - top + 1, points[:, X].max() - left + 1
    margin = int(0.6 * rows) + SWAY + 2
    ink = np.zeros((rows, columns + 2 * margin), np.float32)
    for point in points:
        ink[point[Y] - top, point[X] - left + margin] = point[LEVEL] / 255
    anchors = np.arange(margin + 2, margin + columns - 1, STEP)
    count = len(anchors) * len(TILTS)
    seams, costs, inks = np.empty((count, rows), np.int32), np.empty(count), np.zeros(count)
    totals, straight = np.full((rows + 1, 2 * SWAY + 3), np.inf, np.float32), np.empty(rows, np.int64)
    totals[0, 1:-1] = 0
    for index in range(count):
        tilt = TILTS[index % len(TILTS)]
        for y in range(rows):
            straight[y] = anchors[index // len(TILTS)] + int(np.rint((slant + tilt) * (rows / 2 - y)))
            above, own, row = totals[y], totals[y + 1], ink[y, straight[y] - SWAY - 1 :]
            for at in range(1, 2 * SWAY + 2):
                moved = min(above[at - 1], above[at + 1]) + np.float32(BENDING)
                own[at] = min(above[at], moved) + row[at] + np.float32(STRAYING) * abs(at - SWAY - 1)
        at = totals[rows].argmin()
        costs[index] = totals[rows, at] + abs(tilt)
        for y in range(rows - 1, -1, -1):
            x, above = straight[y] + at - SWAY - 1, totals[y]
            seams[index, y] = x - margin + left
            inks[index] += ink[y, x]
            if min(above[at - 1], above[at + 1]) + BENDING < above[at]:
                at += 1 if above[at + 1] < above[at - 1] else -1
    return seams, costs, inks


@kernel
def _with_seams(
    points: Array, owners: Array, given: Array, seams: Array, inks: Array, pen: float, most: int
) -> tuple[Array, Array]:
    """Add up to `most` cuts that differ from those so far. A piece that a seam only grazes stays whole."""
    sides, severed = np.empty((len(given) + most, len(points)), np.uint8), np.zeros(len(given) + most)
    masses, areas = np.zeros(len(sides), np.int64), np.zeros(owners[-1] + 1)
    xs, ys, is_strong = points[:, X].copy(), points[:, Y] - points[:, Y].min(), points[:, IS_STRONG].copy()
    for point in range(len(points)):
        areas[owners[point]] += is_strong[point]
        for cut in range(len(given)):
            sides[cut, point] = given[cut, point]
            masses[cut] += is_strong[point] * (given[cut, point] == BEFORE)
    count, near = len(given), max(1, int(pen / 2))
    for index in range(len(seams)):
        if count == len(sides):
            break
        seam, own, before = seams[index], sides[count], np.zeros(len(areas))
        for point in range(len(points)):
            offset = xs[point] - seam[ys[point]]
            own[point] = (offset >= -near) + (offset >= 0) + (offset > near)
            before[owners[point]] += is_strong[point] * (offset < 0)
        is_cut, masses[count] = False, 0
        for point in range(len(points)):
            piece = owners[point]
            if min(before[piece], areas[piece] - before[piece]) < min(pen**2, areas[piece] / 4) + 1:
                own[point] = BEFORE if 2 * before[piece] > areas[piece] else AFTER
            else:
                is_cut = True
            masses[count] += is_strong[point] * (own[point] < JUST_AFTER)
        severed[count] = max(0.01, inks[index] / pen) * is_cut
        least, is_new = pen * HEIGHT * (LEAST_NEW + NEW_A_PEN * severed[count]) if is_cut else 1, True
        for cut in range(count):
            if is_new and abs(masses[cut] - masses[count]) < least:
                other, differing = sides[cut], 0
                for point in range(len(points)):
                    differing += is_strong[point] * ((own[point] < JUST_AFTER) != (other[point] < JUST_AFTER))
                is_new = differing >= least
        count += is_new
    return sides[:count], severed[:count]
