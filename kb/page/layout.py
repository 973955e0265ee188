"""Putting marks in reading order."""

from collections.abc import Sequence

import numpy as np

from kb.image.crops import Box
from kb.image.ranks import median
from kb.page.pieces import corners
from kb.page.straight import Straight
from kb.runtime.compiled import Array

SAME_ROW = 0.35
"""The share of the lower of two heights that both must span."""


def levelled(boxes: Sequence[Box], rules: Sequence[Straight]) -> tuple[Array, Array]:
    """Their tops and bottoms, less how far their rows have sunk by then. The nearest long rule knows best."""
    left, top, right, bottom = corners(boxes)
    xs, ys = (left + right) / 2, (top + bottom) / 2
    if long := [rule for rule in rules if not rule.is_upright and len(rule) > 0.7 * np.ptp(xs)]:
        courses = np.array([np.interp(xs, rule.along, rule.across) for rule in long])
        nearest = np.abs(courses - ys).argmin(axis=0)
        drop = courses[nearest, np.arange(len(xs))] - np.array([rule.at(xs.mean()) for rule in long])[nearest]
    else:
        drop = _slope(xs, ys, bottom - top) * xs
    return top - drop, bottom - drop


def _slope(xs: Array, ys: Array, heights: Array) -> float:
    """Of the rows, from each mark to its nearest neighbour of about its size on the right."""
    slopes = []
    for x, y, height in list(zip(xs, ys, heights, strict=True))[:: 1 + len(xs) // 300] if len(xs) > 3 else ():
        dx, dy = xs - x, ys - y
        is_near = (dx > 0) & (dx < 2.5 * height) & (np.abs(dy) < 0.6 * dx)
        near = np.flatnonzero(is_near & (np.abs(heights - height) < 0.3 * height))
        if len(near):
            nearest = near[np.hypot(dx, 2 * dy)[near].argmin()]
            slopes.append(dy[nearest] / dx[nearest])
    # A few marks that sit unevenly are no proof of a slope.
    return median(slopes) * len(slopes) / (len(slopes) + 2) if len(slopes) > 2 else 0.0


def rows_of(
    groups: Sequence[Sequence[Box]], rules: Sequence[Straight] = (), is_level: bool = False
) -> list[list[int]]:
    """The positions of groups of marks, row by row. From the left, each joins the row it fits best."""
    if len(groups) < 2:
        return [[0]] * len(groups)
    ends = np.cumsum([len(group) for group in groups])[:-1]
    boxes = [box for group in groups for box in group]
    tops, bottoms = (
        np.split(each, ends) for each in (corners(boxes)[1::2] if is_level else levelled(boxes, rules))
    )
    rows: list[list[int]] = []
    bands, middles = np.zeros((len(groups), 2)), []
    for index in sorted(range(len(groups)), key=lambda each: groups[each][0][0]):
        top, bottom = median(tops[index][:4]), median(bottoms[index][:4])
        upper, lower = bands[: len(rows) + 1].T
        shared = np.minimum(lower, bottom) - np.maximum(upper, top)
        overlaps = shared / np.maximum(1, np.minimum(lower - upper, bottom - top))
        row = int(overlaps.argmax()) if overlaps.max() >= SAME_ROW else len(rows)
        if row == len(rows):
            rows.append([])
            middles.append(top + bottom)
        rows[row].append(index)
        bands[row] = median(tops[index][-4:]), median(bottoms[index][-4:])
    return [rows[row] for row in np.argsort(middles, kind="stable")]
