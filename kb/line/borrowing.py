"""Labels that a line reader has not learned: those of a model with no training on lines, or taught later.

The reader says which candidates are glyphs, and the model's own classes say which label each has.
"""

import string
from collections.abc import Sequence

import numpy as np

from kb.classify.judge import Judge
from kb.features.matches import EngineMaker
from kb.features.model import DIRT, OTHER, SPACE, Model
from kb.features.places import PLACE_COLUMN
from kb.runtime.compiled import Array

KEPT = (".", ",", "-", DIRT, SPACE)
"""Among symbols of any other alphabet, these still mean what they do among digits."""
REFUSING = 2.5
"""In log odds, for each height of its width: the cost of leaving a mark unread."""
STRANGE, CUTTING = 1.5, 1.0
"""The most that a tall mark of another alphabet pays for being unlike the reader's, and what a cut adds."""
LOWEST_GLYPH, WIDEST_GLYPH = 55, 125
"""Percent of the line's height, for such a mark to be taken whole."""


class Borrower:
    def __init__(self, model: Model, symbols: Sequence[str], make_engine: EngineMaker) -> None:
        """`symbols` are the reader's."""
        self.judge, self._is_whole = Judge(model, make_engine), model.lines is None
        self._is_own = np.array([self._is_whole or label not in symbols for label in model.labels])
        self.labels = [label for label, is_own in zip(model.labels, self._is_own, strict=True) if is_own]
        self._is_foreign = self._is_whole and not set(model.labels) <= set(string.digits)
        self._other = symbols.index(OTHER)
        if self._is_foreign:
            stand_ins = [each for each in symbols if each not in KEPT or each in model.labels]
        else:
            stand_ins = [*string.digits, *([] if self._is_whole else [OTHER])]
        self._stands_in = np.isin(symbols, stand_ins)

    def mixed(
        self, scores: Array, firmness: Array, places: Array, chances: Array, odds: Array
    ) -> tuple[Array, Array]:
        """The reader's `scores` with the model's labels before them, and the `firmness` that goes with those.

        `chances` and `odds` are those of `Judge.glance`.
        """
        scores, widths = scores.copy(), places[:, PLACE_COLUMN.mark_width] / 100
        if self._is_foreign:
            scores[:, :-1] -= np.logaddexp.reduce(scores[:, :-1], axis=1, initial=0, keepdims=True)
        mark: Array = np.logaddexp.reduce(scores[:, self._stands_in], axis=1)
        if self._is_foreign:
            is_tall = places[:, PLACE_COLUMN.mark_height] >= LOWEST_GLYPH
            is_cut = places[:, [PLACE_COLUMN.cut_before, PLACE_COLUMN.cut_after]].any(axis=1)
            mark = np.where(is_tall, np.maximum(mark, -STRANGE), mark) - CUTTING * is_cut
            firmness = np.where(is_tall & (100 * widths <= WIDEST_GLYPH), -odds, -np.inf)
        rest = np.logaddexp.reduce(chances[:, ~self._is_own], axis=1, initial=-np.inf)
        scores[:, self._stands_in] += rest[:, None]
        refused = mark - np.logaddexp(0, -odds) - REFUSING * np.maximum(1, widths)
        scores[:, self._other] = np.logaddexp(scores[:, self._other], refused)
        own = chances[:, self._is_own] + (mark - np.logaddexp(0, odds))[:, None]
        return np.hstack([own, scores]), firmness
