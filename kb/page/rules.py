"""Telling rules, boxes and table edges from the straight strokes of the writing, and taking them out."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from kb.image.components import above, components
from kb.image.paper import Ink
from kb.image.ranks import weighted_quantile
from kb.page.straight import CELL, Straight, find_straights
from kb.runtime.compiled import Array

FAINTEST_RULE = 0.1
"""Share of the pen's strength. A fainter line still makes columns, but cannot be told from the paper."""
SHORTEST_RULE = 12
"""Pen widths."""
LONG_LEVEL, LONG_UPRIGHT, LONG_ALONE = 2.0, 3.0, 6.0
"""Heights of the writing beyond which a line is no stroke: level, upright, and upright but alone."""
ON_COURSE = 0.5
"""The feet of a row of touching glyphs make a line too, but one that wanders."""
MANY_PIECES = 20
BOX_WIDTH, BOX_HEIGHT = 0.9, 1.15
"""The smallest box that holds a glyph, in heights of the writing."""


def without_rules(ink: Ink) -> tuple[Ink, list[Straight]]:
    """Faint rules go first. A dark one can hide in a printed pattern until only strong ink is looked at."""
    faint = max(0.75 * ink.floor, FAINTEST_RULE * ink.strength)
    ink, rules = _without_rules_above(faint, ink)
    if ink.floor > 2 * FAINTEST_RULE * ink.strength or rules:
        ink, dark = _without_rules_above(max(1.2 * faint, 0.5 * ink.strength), ink)
        rules += dark
    return ink, rules


def _without_rules_above(level: float, ink: Ink) -> tuple[Ink, list[Straight]]:
    lines = [
        line
        for is_upright in (False, True)
        for line in find_straights(
            ink.pixels,
            level,
            max(24, min(SHORTEST_RULE * ink.pen, 0.8 * ink.pixels.shape[not is_upright])),
            is_upright,
        )
    ]
    rules = _rules_among(lines, ink) if lines else []
    return (replace(ink, pixels=_rubbed(ink, rules)) if rules else ink), rules


def _rubbed(ink: Ink, lines: Sequence[Straight]) -> Array:
    """Scraps that lie wholly along the lines go too, such as where two lines kept each other's ink."""
    pixels = ink.pixels.copy()
    bands = np.zeros_like(pixels)
    for line in lines:
        line.rub_out(pixels, ink.strength)
        points = np.column_stack([line.along, np.rint(line.across)])[:, :: -1 if line.is_upright else 1]
        ends = np.vstack([points[::16], points[-1]]).astype(np.int32)
        cv2.polylines(bands, [ends], False, (1,), int(line.thickness) + 2)
    is_ink = above(pixels, max(ink.floor, 0.45 * ink.strength))
    count, labels = cv2.connectedComponents(is_ink)
    is_writing = np.bincount(labels[is_ink > bands], minlength=count) > 2
    in_band = np.flatnonzero(bands.view(bool))
    writing = np.zeros_like(pixels)
    writing.flat[in_band] = is_writing[labels.flat[in_band].astype(int)]
    pixels[bands > cv2.dilate(writing, np.ones((3, 3), np.uint8))] = 0
    return pixels


def _writing_height(ink: Ink, lines: Sequence[Straight]) -> float | None:
    """Of what is left without the lines. None if that is too little to be writing."""
    rest = replace(ink, pixels=_rubbed(ink, lines))
    _, boxes, areas = components(above(rest.pixels, max(ink.floor, rest.strength / 2)))
    is_tall = boxes[:, 3] >= 2.5 * ink.pen
    heights, areas = boxes[is_tall, 3], areas[is_tall]
    is_one_boxy_glyph = len(lines) <= 5 and areas.sum() < 0.15 * sum(len(line) * ink.pen for line in lines)
    if not len(heights) or (is_one_boxy_glyph and not any(_spans(line, ink) for line in lines)):
        return None
    weights = areas / heights**0.5
    if len(weights) > MANY_PIECES:
        # A patterned desk is one piece, with more ink than all the writing.
        weights = np.minimum(weights, 5 * np.sort(weights)[-MANY_PIECES // 4])
    return weighted_quantile(heights, 0.6, weights)


def _rules_among(lines: Sequence[Straight], ink: Ink) -> list[Straight]:
    level, upright = ([line for line in lines if line.is_upright == way] for way in (False, True))
    height = _writing_height(ink, lines)
    if height is None:
        # Nothing but lines: a blank ruled sheet, or a 1, or a 1 on such a sheet.
        rules = [
            line
            for line in level
            if len(line) > 30 * line.thickness and (len(level) > 3 or _spans(line, ink))
        ]
        spanning = [line for line in upright if _spans(line, ink) and len(line) > 60 * line.thickness]
        return rules + [line for line in upright if line in spanning or _is_fenced(line, rules, ink)]
    sides = [line for line in upright if len(line) >= BOX_HEIGHT * height]
    wide = [line for line in level if len(line) >= BOX_WIDTH * height]
    lids = [line for line in wide if all(_ends_held(line, sides, ink, by_border=False))]
    rules = [line for line in wide if line in lids or _is_long_rule(line, sides, ink, height)]
    return rules + [
        line
        for line in sides
        if _is_fenced(line, rules, ink)
        or any(any(_ends_held(lid, [line], ink, by_border=False)) for lid in lids)
        or (_spans(line, ink) and len(line) > 1.45 * height and any(_crosses(line, rule) for rule in rules))
        or (
            len(line) >= height * (LONG_UPRIGHT if any(_ends_held(line, rules, ink)) else LONG_ALONE)
            and len(line) > 25 * line.thickness
        )
    ]


def _is_long_rule(line: Straight, upright: Sequence[Straight], ink: Ink, height: float) -> bool:
    """A line with free ends, through the middle of the writing, strikes it out and must stay."""
    if line.on_course < ON_COURSE:
        return False
    if _spans(line, ink):
        return len(line) >= 1.4 * height
    if len(line) < LONG_LEVEL * height:
        return False
    if any(_ends_held(line, [each for each in upright if len(each) > LONG_UPRIGHT * height], ink)):
        return True
    offsets = np.arange(0.15 * height, 0.4 * height)[:, None] + line.thickness / 2
    above, below = (
        ink.pixels[
            np.clip(line.across + side * offsets, 0, len(ink.pixels) - 1).astype(int), line.along
        ].sum()
        for side in (-1, 1)
    )
    return line.is_bare.mean() > 0.9 or min(above, below) < 0.4 * max(above, below)


def _spans(line: Straight, ink: Ink) -> bool:
    return all(_ends_held(line, [], ink))


def _is_fenced(line: Straight, rules: Sequence[Straight], ink: Ink) -> bool:
    """Whether an upright line runs between rules, or between borders across one, and is like them."""
    alike = [rule for rule in rules if 0.5 < line.weight / rule.weight < 1.7]
    return all(_ends_held(line, alike, ink)) and any(_crosses(line, rule) for rule in alike)


def _crosses(line: Straight, other: Straight) -> bool:
    slack = line.thickness + other.thickness + 6
    place = line.at(other.at(line.across[0]))
    return bool(
        other.along[0] - slack <= place <= other.along[-1] + slack
        and line.along[0] - slack <= other.at(place) <= line.along[-1] + slack
    )


def _ends_held(line: Straight, others: Sequence[Straight], ink: Ink, by_border: bool = True) -> list[bool]:
    """For each end, whether it lies on one of the other lines, or on the image's border."""
    side, held = ink.pixels.shape[not line.is_upright], []
    for along, across in ((line.along[0], line.across[0]), (line.along[-1], line.across[-1])):
        slack = 2 * line.thickness + 6
        held.append(
            (by_border and min(along, side - 1 - along) <= 0.02 * side + 2)
            or any(
                other.along[0] - slack <= across <= other.along[-1] + slack
                and abs(other.at(across) - along) <= other.thickness + CELL
                for other in others
            )
        )
    return held
