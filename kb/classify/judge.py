"""Whether a mark is a glyph at all (§4.2), by the model's classes and its refusal classes."""

from collections.abc import Sequence

import numpy as np

from kb.classify.decide import Decisions, decide
from kb.classify.scores import view_scores
from kb.classify.views import PLAIN, STRETCHES, THRESHOLDS, View, seen_in
from kb.features.matches import EngineMaker, Matches, Tally
from kb.features.model import NO_GLYPH, SEVERAL, VOTES_A_LOG_ODD, Model, Refusal, Rule
from kb.runtime.compiled import Array

CERTAIN = 20.0
"""Log odds that stand for certainty."""
SEVERAL_SHIFT = -1.0
"""Several glyphs are no glyph either, but those odds were learned with more merged pieces than a page has."""
CLOSE = (0.02, 4.0)
"""Costs between which a candidate is worth further views."""
SECOND_LOOKS = (STRETCHES[0], STRETCHES[3])
MOST_UNSURE = 500
"""A page with more doubtful marks is noise or print, on which further views only cost time."""
MOST_SEVERAL = 1.5
"""A wide, fat glyph looks like several, so those odds alone raise doubt and never refuse."""
ODDS_A_WIDTH = 6.0
"""That a mark is several glyphs, for each height of its width."""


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
        self._engine = make_engine(classes)

    def _votes(self, refusal: Refusal, matches: Matches) -> Array:
        """In log odds, [glyph, question]."""
        return (self._tally(matches) + refusal.biases) / VOTES_A_LOG_ODD

    def _against(self, matches: Matches, scores: Array) -> Array:
        """Log odds that each is no glyph."""
        if not (refusal := self.model.refusal):
            nothing_matched = (scores.max(axis=1) == 0) & (self.model.rule is Rule.COVERAGE)
            return np.where(nothing_matched, CERTAIN, -CERTAIN)
        votes = self._votes(refusal, matches)
        several = np.minimum(votes[:, SEVERAL] + SEVERAL_SHIFT, MOST_SEVERAL)
        odds = np.logaddexp(votes[:, NO_GLYPH] - support(scores, self.model.temperature), several)
        return np.where(self._is_known[scores.argmax(axis=1)], odds, -CERTAIN)

    def several(self, crops: Sequence[Array]) -> Array:
        """Log odds that each crop is several glyphs. With no refusal, only its width can tell."""
        if not (crops and (refusal := self.model.refusal)):
            return np.array([ODDS_A_WIDTH * (crop.shape[1] / len(crop) - 1.25) for crop in crops])
        matches = self._engine.match(seen_in((PLAIN, *THRESHOLDS), crops, self.model.shape))
        return self._votes(refusal, matches)[:, SEVERAL].reshape(-1, len(crops)).mean(axis=0)

    def costs(self, crops: Sequence[Array]) -> Array:
        """Minus the log of the chance that each crop is a glyph, and has its best label."""
        if not crops:
            return np.zeros(0)
        scores, odds = self._glances([PLAIN], crops)
        costs = self._cost(scores[0], odds[0])
        # A search picks the best of many candidates, and so would pick whatever one view flatters.
        close = ((costs > CLOSE[0]) & (costs < CLOSE[1])).nonzero()[0][:MOST_UNSURE]
        if len(close):
            more_scores, more_odds = self._glances(SECOND_LOOKS, [crops[index] for index in close.tolist()])
            views = 1 + len(SECOND_LOOKS)
            costs[close] = self._cost(
                sum(more_scores, scores[0, close]) / views, sum(more_odds, odds[0, close]) / views
            )
        return costs

    def _glances(self, views: Sequence[View], crops: Sequence[Array]) -> tuple[Array, Array]:
        """The scores [view, crop, label], and the odds [view, crop] that it is no glyph."""
        matches, scores = view_scores(self.model, self._engine, seen_in(views, crops, self.model.shape))
        return scores.reshape(len(views), len(crops), -1), self._against(matches, scores).reshape(
            len(views), -1
        )

    def _cost(self, scores: Array, odds: Array) -> Array:
        doubt = support(scores, self.model.temperature) - scores.max(axis=1) / self.model.temperature
        return doubt + np.logaddexp(0, odds)

    def verdicts(self, crops: Sequence[Array]) -> tuple[Decisions, Array]:
        """The full decision on each crop, and the log odds that it is no glyph."""
        decisions = decide(self.model, self._engine, crops, MOST_UNSURE)
        odds = np.zeros(len(crops))
        for look in decisions.looks:
            odds[look.glyphs] += self._against(look.matches, look.scores)
        return decisions, odds / decisions.views
