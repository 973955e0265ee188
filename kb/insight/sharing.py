"""Sharing the classes' leads among the pieces of a glyph's ink."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kb.features.bindings import Binding
from kb.features.feature_class import FeatureClass, Part
from kb.insight.cutting import evenly, length
from kb.insight.reasons import Seen
from kb.runtime.compiled import Array

COVERS = 0.5
"""A primitive can name a piece only if it runs along this share of it."""
SPARE = 0.05
"""The weight of a piece that a class covers and can do without, against one that it needs."""
CHEAPEST = 0.1
"""The least weight of a piece for its cost, against the dearest. Ink for the runner-up must show too."""


class Match(NamedTuple):
    """A class that counts in one view, and its vote for the answer less its vote for the runner-up."""

    position: int
    feature: FeatureClass
    seen: Seen
    bindings: list[Binding]
    lead: int


class Giver(NamedTuple):
    """A part type that gave to a piece."""

    part: Part
    within: float
    """Of the primitive through which it gave most, the share that lies on the piece."""


def piece_weights(survives: Array, costs: Array) -> Array:
    """[class, piece]: how much of a class's lead a piece draws, for each length that the class covers.

    `survives` says whether the class matches once the piece is erased, and `costs` how far the margin
    then falls. By length alone, erasing the first piece matters little more than erasing any other.
    """
    return np.where(survives, SPARE, 1) * np.maximum(costs / max(1, costs.max()), CHEAPEST)


class Sharing:
    """A class's lead is spread along the primitives that it binds, by length and by each piece's weight.

    Each point of a primitive counts for the nearest piece, which serves for outlines and other views too.
    """

    def __init__(
        self, pieces: Sequence[Array], matches: Sequence[Match], weights: Array, step: float
    ) -> None:
        """`weights` are those of `piece_weights`."""
        self._points = np.concatenate(pieces)
        self._owners = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
        self._count, self._step = len(pieces), step
        leads = np.array([match.lead for match in matches], int)
        self._total = leads.sum()
        primitives: dict[tuple[Seen, int], int] = {}
        types: dict[Part | None, int] = {None: 0}
        rows = []
        for match, (position, feature, seen, bindings, _) in enumerate(matches):
            for slot, part in enumerate(feature.parts):
                number = types.setdefault(part if feature.is_worded else None, len(types))
                for binding in bindings:
                    primitive = primitives.setdefault((seen, binding[slot]), len(primitives))
                    rows.append((match, position, number, primitive))
        strokes, self._types = [seen.stroke(index) for seen, index in primitives], list(types)
        match_of, self._class_of, self._type_of, self._primitive_of = np.array(rows, int).reshape(-1, 4).T
        self._within = np.array([self._spread(each.points) for each in strokes]).reshape(-1, len(pieces))
        along = self._within * np.array([length(each.points) for each in strokes])[:, None]
        self._covers = along >= COVERS * np.array([length(piece) for piece in pieces])
        claims = self._within[self._primitive_of] * weights[self._class_of]
        totals = np.bincount(match_of, claims.sum(axis=1))
        self._gifts = claims * (leads / totals)[match_of, None]
        """[part of a binding, piece]"""

    def _spread(self, polyline: Array) -> Array:
        gaps = evenly(polyline, self._step)[:, None] - self._points
        nearest = self._owners[(gaps**2).sum(axis=2).argmin(axis=1)]
        return np.bincount(nearest, minlength=self._count) / len(nearest)

    @property
    def shares(self) -> list[int]:
        """Whole numbers that add up to the leads exactly: the largest remainders are rounded up."""
        exact = self._gifts.sum(axis=0)
        shares = np.floor(exact).astype(int)
        shares[np.argsort(shares - exact, kind="stable")[: self._total - shares.sum()]] += 1
        return [int(share) for share in shares]

    def _towards(self, piece: int) -> Array:
        """Gifts to a piece, positive where they go the way of its share."""
        gifts = self._gifts[:, piece]
        return gifts if gifts.sum() >= 0 else -gifts

    def strongest_class(self, piece: int) -> int | None:
        """The position of the class that gave a piece most. None if no class touched it."""
        return next(_ranked(self._class_of, self._towards(piece)), None)

    def givers(self, piece: int) -> Iterator[Giver]:
        """The part types that lie along a piece, from the one that gave it most."""
        gifts = self._towards(piece) * self._covers[self._primitive_of, piece]
        for number in _ranked(self._type_of, gifts):
            if part := self._types[number]:
                primitive = next(_ranked(self._primitive_of, gifts * (self._type_of == number)))
                yield Giver(part, float(self._within[primitive, piece]))


def _ranked(groups: Array, amounts: Array) -> Iterator[int]:
    """The groups whose amounts have a positive sum, the greatest first."""
    sums = np.bincount(groups, amounts)
    return iter(np.argsort(-sums, kind="stable")[: np.count_nonzero(sums > 0)].tolist())
