"""Naming a piece of ink so that a person can find it in the picture."""

from collections.abc import Iterable, Iterator

import numpy as np

from kb.features.english import type_name, with_article
from kb.features.words import COMPASS, NOUNS
from kb.insight.cutting import length
from kb.insight.sharing import Giver
from kb.runtime.compiled import Array
from kb.shape.measurements import Kind

WHOLE = 0.6
"""A piece with this share of a primitive goes by its name. One with less is a part of it."""
LINKS = {Kind.CONVEX: "along", Kind.CONCAVE: "beside"}
"""These are edges of the ink, so a piece is never one of them."""
STRAIGHT = 0.95
"""A line's ends are at least this share of its length apart."""
SHORT, LONG = 0.3, 0.55
"""Shares of the glyph's size."""
OFF_CENTRE = 0.17
"""Share of a shape's size beyond which a place is no longer its middle. It gives three even bands."""
NARROWEST = 0.6
"""Share of its size that a shape is taken to span each way, since a thin one has no left and right."""
PLACES = (
    ("upper left", "top", "upper right"),
    ("left", "middle", "right"),
    ("lower left", "bottom", "lower right"),
)
SLOPES = ("level", "falling", "upright", "rising")
ORDINALS = ("", "second ", "third ", "fourth ", "fifth ", "sixth ", "seventh ", "eighth ")


def kind_of(piece: Array) -> Kind:
    return Kind.LINE if length(piece[[0, -1]]) >= STRAIGHT * length(piece) else Kind.ARC


def names(piece: Array, givers: Iterable[Giver], skeleton: Array) -> Iterator[str]:
    """True names, the best first: by the part types that gave to it, and then by its own shape.

    There are enough for every piece to have a different one.
    """
    place = _place(piece, skeleton)
    where = f"{'in' if place == 'middle' else 'on' if place in ('left', 'right') else 'at'} the {place}"
    shape = _shape(piece, float(np.ptp(skeleton, axis=0).max()))
    for part, within in givers:
        name = type_name(part)
        if within < WHOLE or part.kind in LINKS:
            yield f"the {shape} {where}, {LINKS.get(part.kind, 'part of')} {with_article(name)}"
        elif any(bounds.name in ("x", "y") for bounds in part.ranges):
            yield f"the {name}"
        else:
            # After a phrase, the place would seem to belong to it: "bulging left at the top".
            yield f"the {name}{',' * (not name.endswith(NOUNS[part.kind]))} {where}"
    yield from (f"the {ordinal}{shape} {where}" for ordinal in ORDINALS)


def _place(piece: Array, whole: Array) -> str:
    low, high = whole.min(axis=0), whole.max(axis=0)
    spans = np.maximum(high - low, max(1.0, NARROWEST * (high - low).max()))
    offset = (piece.mean(axis=0) - (low + high) / 2) / spans
    x, y = (1 + np.sign(offset) * (np.abs(offset) > OFF_CENTRE)).astype(int)
    return str(PLACES[y][x])


def _shape(piece: Array, size: float) -> str:
    if not (own := length(piece)):
        return "dot"
    if kind_of(piece) is Kind.LINE:
        extent = "short " if own < SHORT * size else "long " if own > LONG * size else ""
        return f"{extent}{SLOPES[_eighths(piece[-1] - piece[0]) % 4]} line"
    if np.allclose(piece[0], piece[-1]):
        return "loop"
    return f"curve bulging {COMPASS[_eighths(piece.mean(axis=0) - piece[[0, -1]].mean(axis=0))]}"


def _eighths(step: Array) -> int:
    """Of a turn, clockwise from right."""
    return round(float(np.angle(complex(*step), deg=True)) / 45) % 8
