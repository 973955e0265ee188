"""Whether a mark is a glyph at all (§4.2), by the model's classes and its refusal classes."""

from collections.abc import Sequence

import numpy as np

from kb.classify.scores import view_scores
from kb.classify.views import PLAIN
from kb.features.matches import EngineMaker, Tally
from kb.features.model import NO_GLYPH, SEVERAL, VOTES_A_LOG_ODD, Model, Rule
from kb.runtime.compiled import Array

CERTAIN = 20.0
"""Log odds that stand for certainty."""
SEVERAL_SHIFT = -1.0
"""Several glyphs are no glyph either, but those odds were learned with more merged pieces than a page has."""
MOST_SEVERAL = 1.5
"""A wide, fat glyph looks like several, so those odds alone raise doubt and never refuse."""


def support(scores: Array, temperature: float) -> Array:
    """How strongly one view's scores speak for any label at all, in log odds."""
    return np.logaddexp.reduce(scores / temperature, axis=1)


class Judge:
    def __init__(self, model: Model, make_engine: EngineMaker) -> None:
        self.model, classes = model, list(model.classes)
        if refusal := model.refusal:
            shared, others = refusal.split(model.classes)
            classes += others
            self._tally = Tally(np.array([*shared, *others.values()]))
            self._is_known = np.array([label in refusal.labels for label in model.labels])
        self.engine = make_engine(classes)

    def glance(self, crops: Sequence[Array]) -> tuple[Array, Array]:
        """In one view: the log of each label's chance [crop, label], and the log odds that it is no glyph."""
        model = self.model
        matches, scores = view_scores(model, self.engine, PLAIN.graphs(crops, model.shape))
        supports = support(scores, model.temperature)
        chances = scores / model.temperature - supports[:, None]
        if not model.refusal:
            nothing_matched = (scores.max(axis=1) == 0) & (model.rule is Rule.COVERAGE)
            return chances, np.where(nothing_matched, CERTAIN, -CERTAIN)
        votes = (self._tally(matches) + model.refusal.biases) / VOTES_A_LOG_ODD
        several = np.minimum(votes[:, SEVERAL] + SEVERAL_SHIFT, MOST_SEVERAL)
        odds = np.logaddexp(votes[:, NO_GLYPH] - supports, several)
        return chances, np.where(self._is_known[scores.argmax(axis=1)], odds, -CERTAIN)
