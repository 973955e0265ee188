"""Measuring each candidate's place in its line. `kb.features.places` says what the measurements mean."""

from typing import Any, NamedTuple

import numpy as np

from kb.features.places import ON_PLACE, PLACE_COLUMN
from kb.image.ranks import median, weighted_quantile
from kb.line.strip import (
    AREA,
    BOTTOM,
    FIRST_X,
    HEIGHT,
    INNER_GAP,
    LAST_X,
    LEFT,
    LESSER,
    PIECES,
    RIGHT,
    SLANT,
    STRENGTH,
    STROKES,
    TOP,
    Strip,
)
from kb.runtime.compiled import Array
from kb.shape.measurements import MISSING, RATIO_CAP

TALL = 0.55
"""Of the highest piece or the line's height: the pieces that show where the line runs."""
NEIGHBOURS = 3
"""Tall pieces on each side that set the digits' top and foot at a place."""
PERCENT = 100 / HEIGHT
PLAIN_GAP, PLAIN_STRIDE = 0.25 * HEIGHT, 0.85 * HEIGHT
"""They stand in for the usual ones in a line too short to have any."""


class Edge(NamedTuple):
    """One cut or many: the ink that it severs, and where the ink before it ends and after it starts."""

    severed: Any
    before: Any
    after: Any


def places_of(strip: Strip, extents: Array, opening: Edge, closing: Edge) -> Array:
    """int16 [candidate, measurement]"""
    own, column = extents.T, PLACE_COLUMN
    width, height, middle = own[RIGHT] - own[LEFT], own[BOTTOM] - own[TOP], (own[LEFT] + own[RIGHT]) / 2
    heights = strip.extents[:, BOTTOM] - strip.extents[:, TOP]
    tall = strip.extents[heights >= TALL * min(HEIGHT, heights.max())].T
    centres = (tall[LEFT] + tall[RIGHT]) / 2
    found = np.empty((len(ON_PLACE), len(extents)))
    found[column.mark_width], found[column.mark_height] = PERCENT * width, PERCENT * height
    for target, edge in ((column.mark_top, TOP), (column.mark_bottom, BOTTOM)):
        found[target] = 100 + PERCENT * (own[edge] - np.interp(middle, centres, _course(tall[edge])))
    found[column.mark_tallness] = 100 * height / (height + own[LAST_X] - own[FIRST_X])
    found[column.mark_lean] = 90 + np.degrees(np.arctan(own[SLANT]))
    found[column.lean_in_line] = found[column.mark_lean] - np.degrees(np.arctan(strip.slant))
    found[column.mark_strokes] = PERCENT * own[STROKES]
    found[column.mark_pen] = 100 * own[AREA] / own[STROKES] / strip.pen
    found[column.mark_strength] = 100 * own[STRENGTH] / weighted_quantile(tall[STRENGTH], 0.5, tall[STROKES])
    found[column.mark_pieces], found[column.inner_gap] = own[PIECES], PERCENT * own[INNER_GAP]
    found[column.lesser_pieces] = 100 * own[LESSER] / own[AREA]
    found[column.cut_before], found[column.cut_after] = 100 * opening.severed, 100 * closing.severed
    found[column.gap_before] = 100 + PERCENT * (own[LEFT] - opening.before)
    found[column.gap_after] = 100 + PERCENT * (closing.after - own[RIGHT])

    beside = np.full((len(tall), len(centres) + 2), np.nan)
    beside[:, 1:-1] = tall
    last = beside[:, centres.searchsorted(own[LEFT])]
    next_ = beside[:, centres.searchsorted(own[RIGHT]) + 1]
    found[[column.top_before, column.bottom_before]] = 100 + PERCENT * (own - last)[[TOP, BOTTOM]]
    found[[column.top_after, column.bottom_after]] = 100 + PERCENT * (own - next_)[[TOP, BOTTOM]]
    usual_gap = _usual(tall[LEFT, 1:] - tall[RIGHT, :-1], PLAIN_GAP)
    found[column.room_before] = 100 + PERCENT * (own[LEFT] - last[RIGHT] - usual_gap)
    usual_stride = max(1.0, _usual(centres[1:] - centres[:-1], PLAIN_STRIDE))
    found[column.stride] = 100 * (middle - (last[LEFT] + last[RIGHT]) / 2) / usual_stride

    found[column.line_gap], found[column.line_pen] = 100 + PERCENT * usual_gap, PERCENT * strip.pen
    found[column.line_marks] = len(centres)
    found[column.line_size] = 100 * strip.line.height / strip.setting.usual_height
    found[column.rule_gap] = PERCENT * _rule_gaps(strip, own)
    rows, columns = (side * strip.scale for side in strip.setting.shape)
    margins = own[FIRST_X], own[TOP], columns - own[LAST_X], rows - own[BOTTOM]
    found[column.border_gap] = PERCENT * np.minimum.reduce(margins)
    return np.ascontiguousarray(
        np.where(np.isnan(found), MISSING, found.clip(0, RATIO_CAP) + 0.5).T, np.int16
    )


def _course(levels: Array) -> Array:
    """At each tall piece, the median of the levels round it."""
    if len(levels) <= NEIGHBOURS + 1:
        return np.full(len(levels), median(levels))
    return np.array(
        [median(levels[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]) for at in range(len(levels))]
    )


def _usual(values: Array, plain: float) -> float:
    """One of the smaller ones, as the larger may be spaces."""
    return float(np.sort(values)[int(0.4 * (len(values) - 1))]) if len(values) > 1 else plain


def _rule_gaps(strip: Strip, own: Array) -> Array:
    xs, feet = (own[FIRST_X] + own[LAST_X]) / 2 / strip.scale, own[BOTTOM] / strip.scale
    gaps, foot = np.full(len(xs), np.inf), float(feet[0])
    for rule in strip.setting.rules:
        if not rule.is_upright and abs(rule.at(xs[0]) - foot) < 4 * strip.line.height:
            gaps = np.minimum(gaps, np.abs(np.interp(xs, rule.along, rule.across, np.inf, np.inf) - feet))
    return gaps * strip.scale
