"""The account of one reading. It is the decision itself: its lines add up to the score."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kb.classify.decide import decide
from kb.classify.scores import coverage_scores
from kb.features.matcher import MemoryEngine
from kb.features.matches import Engine
from kb.features.model import Model, Rule
from kb.image.crops import Crop
from kb.insight.key_stroke import KeyStroke, key_stroke
from kb.insight.reasons import Reason, Seen
from kb.runtime.compiled import Array

SHOWN, SHOWN_FOR_RUNNER_UP = 10, 2
MISSES_TRIED = 50
"""The nearest miss is sought among this many of the classes that would favour the runner-up most."""


class Line(NamedTuple):
    """A line of the sum."""

    name: str
    answer: int
    runner_up: int

    @property
    def lead(self) -> int:
        return self.answer - self.runner_up


class Account:
    """The numbers of an explanation. `engine` must hold the model's classes."""

    def __init__(self, model: Model, engine: Engine, crop: Crop) -> None:
        self.model, self.crop, self._engine = model, crop, engine
        self.decisions = decide(model, engine, [crop.pixels])

    @cached_property
    def _contenders(self) -> list[int]:
        return [int(self.decisions.answers[0]), int(self.decisions.runners_up[0])]

    @property
    def label(self) -> str:
        return self.model.labels[self._contenders[0]]

    @property
    def runner_up(self) -> str:
        return self.model.labels[self._contenders[1]]

    @property
    def confidence(self) -> float:
        return float(self.decisions.confidences[0])

    @property
    def views(self) -> int:
        return int(self.decisions.views[0])

    @cached_property
    def seen(self) -> list[Seen]:
        """The glyph in each view, the plain one first."""
        return [Seen(look.graphs, 0, look.view.name) for look in self.decisions.looks]

    @cached_property
    def _matched(self) -> Array:
        """[view, class]"""
        return np.array([look.matches.dense()[0] for look in self.decisions.looks])

    @cached_property
    def _counted(self) -> Array:
        """[class, 2]: what each class adds to the scores of the answer and the runner-up."""
        votes = self.model.votes[:, self._contenders]
        if self.model.rule is Rule.VOTES:
            return votes * self._matched.sum(axis=0)[:, None]
        # Only the last view matched anything, and only a label's best class counts.
        counted, matched = np.zeros_like(votes), np.flatnonzero(self._matched[-1])
        for side in range(2 if len(matched) else 0):
            engine = MemoryEngine([self.model.classes[position] for position in matched])
            _, scores = coverage_scores(np.diag(votes[matched, side]), engine, self.seen[-1].graphs)
            counted[matched[scores.argmax()], side] = scores.max()
        return counted

    @cached_property
    def reasons(self) -> list[Reason]:
        """The classes shown, by their vote for the answer less their vote for the runner-up."""
        leads = self._counted[:, 0] - self._counted[:, 1]
        order = np.argsort(-leads, kind="stable")
        against = order[leads[order] < 0][-SHOWN_FOR_RUNNER_UP:]
        return [self._reason(each) for each in [*order[leads[order] > 0][: SHOWN - len(against)], *against]]

    def _reason(self, position: int) -> Reason:
        views, feature = np.flatnonzero(self._matched[:, position]), self.model.classes[position]
        seen = self.seen[views[0]]
        binding = seen.measured.best_binding(feature)
        assert binding
        return seen.reason(feature, binding, self._counted[position], len(views))

    @cached_property
    def key_stroke(self) -> KeyStroke | None:
        return key_stroke(self.decisions, self._engine, self.seen[0], self.crop.pixels)

    @cached_property
    def nearest_miss(self) -> Reason | None:
        """Of the classes that would favour the runner-up most, the one that came closest to matching."""
        votes, plain = self.model.votes[:, self._contenders], self.seen[0]
        leads = np.where(self._matched.any(axis=0), 0, votes[:, 0] - votes[:, 1])
        misses = [
            (*closest, position)
            for position in np.argsort(leads, kind="stable")[:MISSES_TRIED]
            if leads[position] < 0 and (closest := plain.closest(self.model.classes[position]))
        ]
        if not misses:
            return None
        _, binding, position = min(misses, key=lambda miss: miss[0])
        return plain.reason(self.model.classes[position], binding, votes[position], 0)

    @property
    def lines(self) -> list[Line]:
        """Each class shown, the rest and the bias. They add up to `score`."""
        shown = [Line(reason.key, reason.vote, reason.runner_up_vote) for reason in self.reasons]
        rest = self._counted.sum(axis=0) - np.sum([line[1:] for line in shown], axis=0, dtype=int)
        others = int(self._matched.any(axis=0).sum()) - len(shown)
        biases = self.model.biases[self._contenders] * self.views * (self.model.rule is Rule.VOTES)
        return [*shown, Line(f"{others:,} other classes", *rest.tolist()), Line("bias", *biases.tolist())]

    @property
    def score(self) -> Line:
        """As the recognizer found it. Its `lead` is the margin."""
        return Line("score", *self.decisions.scores[0, self._contenders].tolist())

    @property
    def share_shown(self) -> float | None:
        """The share of the margin that the classes shown carry. None in a tie."""
        return sum(reason.lead for reason in self.reasons) / self.score.lead if self.score.lead else None

    def to_json(self) -> dict[str, Any]:
        offset, key, (*_, rest, bias) = self.crop.box[:2], self.key_stroke, self.lines
        return {
            "label": self.label,
            "runner_up": self.runner_up,
            "confidence": round(self.confidence, 4),
            "box": list(self.crop.box),
            "views": self.views,
            "key_stroke": key and key.stroke.to_json(offset) | {"read_without": key.read_without},
            "classes": [reason.to_json(offset) for reason in self.reasons],
            "rest": rest[1:],
            "bias": bias[1:],
            "score": self.score[1:],
            "share_shown": self.share_shown,
            "nearest_miss": self.nearest_miss and self.nearest_miss.to_json(offset),
        }
