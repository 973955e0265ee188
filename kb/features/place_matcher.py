"""The part of the in-memory matcher that tests ranges on a glyph's place."""

from collections.abc import Sequence

import numpy as np

from kb.features.feature_class import FeatureClass
from kb.features.matches import Matches
from kb.features.places import PLACE_COLUMNS
from kb.runtime.compiled import Array, kernel


class PlaceMatcher:
    """Each distinct range has a bit for each class that needs it. A glyph that fails it loses those."""

    def __init__(self, classes: Sequence[FeatureClass]) -> None:
        rows: dict[tuple[int, int, int], int] = {}
        needs = [
            (rows.setdefault((PLACE_COLUMNS[each.name], each.low, each.high), len(rows)), position)
            for position, feature in enumerate(classes)
            for each in feature.place
        ]
        table = np.zeros((len(rows) + 1, len(classes)), bool)
        table[tuple(np.array(needs, int).reshape(-1, 2).T)] = True
        table[-1] = [not feature.parts for feature in classes]
        bits = Matches.from_dense(table).bits
        self._ranges, self._needing, self._partless = np.array(list(rows)), bits[:-1], bits[-1]

    def narrow(self, bits: Array, places: Array | None) -> None:
        """`bits` are those of the classes whose parts match."""
        if not len(self._ranges):
            return
        if places is None:
            bits &= ~np.bitwise_or.reduce(self._needing)
        else:
            bits |= self._partless
            _narrow(bits, places, self._ranges, self._needing, int(self._needing.any(axis=0).argmax()))


@kernel
def _narrow(bits: Array, places: Array, ranges: Array, needing: Array, first_word: int) -> None:
    for glyph in range(len(bits)):
        own = bits[glyph, first_word:]
        for row in range(len(ranges)):
            column, low, high = ranges[row]
            if not low <= places[glyph, column] <= high:
                lost = needing[row, first_word:]
                for word in range(len(own)):
                    own[word] &= ~lost[word]
