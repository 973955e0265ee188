"""The decision: pick the views, sum their scores, and say how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.classify.scores import probabilities, view_scores
from kb.classify.views import PLAIN, REPAIRS, STRETCHES, THRESHOLDS, View, seen_in
from kb.features.matches import Engine, Matches
from kb.features.model import Model, Rule
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs

SURE, SURE_IN_WORDS = 0.999, 0.97
"""Confidence in the first view above which the others hardly ever change the answer: with classes of free
ranges, and with worded ones."""
SURE_DESPITE_GAPS = 0.99
"""Confidence below which a glyph in several pieces is repaired."""
SURE_ENOUGH = 0.95
"""Confidence below which a glyph in one piece is read in other proportions."""


class Look(NamedTuple):
    """Some of a batch's glyphs, seen in one view."""

    view: View
    glyphs: Array
    """Their positions in the batch. `graphs` and `matches` are in the same order."""
    graphs: Graphs
    matches: Matches
    scores: Array


@dataclass(frozen=True)
class Decisions:
    """How a model read a batch of glyphs."""

    model: Model
    scores: Array
    """[glyph, label]: the scores, summed over the glyph's views."""
    views: Array
    """How many views each glyph was read in."""
    looks: list[Look]
    """The first holds every glyph."""
    engine: Engine
    crops: Sequence[Array]
    places: Array | None

    @property
    def answers(self) -> Array:
        return self.scores.argmax(axis=1)

    @property
    def runners_up(self) -> Array:
        return np.argsort(-self.scores, axis=1, kind="stable")[:, 1]

    @property
    def labels(self) -> list[str]:
        return [self.model.labels[answer] for answer in self.answers]

    @property
    def probabilities(self) -> Array:
        return probabilities(self.scores / self.views[:, None], self.model.temperature)

    @property
    def confidences(self) -> Array:
        return self.probabilities.max(axis=1)

    def match_counts(self, glyphs: Array | None = None) -> Array:
        """[glyph, class], for all or for some: the number of views in which the class matched."""
        glyphs = np.arange(len(self.scores)) if glyphs is None else glyphs
        counts = np.zeros((len(glyphs), len(self.model.classes)), np.int8)
        for look in self.looks:
            _, own, seen = np.intersect1d(glyphs, look.glyphs, True, return_indices=True)
            counts[own] += look.matches[seen].dense()[:, : counts.shape[1]]
        return counts

    @staticmethod
    def begun(
        model: Model, engine: Engine, crops: Sequence[Array], places: Array | None = None
    ) -> "Decisions":
        """Each crop read in the plain view."""
        scores, views = np.zeros((len(crops), len(model.labels)), np.int64), np.zeros(len(crops), np.int64)
        made = Decisions(model, scores, views, [], engine, crops, places)
        made.look([PLAIN], np.ones(len(crops), bool))
        return made

    def look(self, views: Sequence[View], wanted: Array) -> None:
        """Add the scores of these views, for the glyphs in a mask."""
        glyphs = np.flatnonzero(wanted)
        if self.looks and not len(glyphs):
            return
        places = None if self.places is None else self.places[glyphs]
        graphs = seen_in(views, [self.crops[glyph] for glyph in glyphs.tolist()], self.model.shape, places)
        matches, scores = view_scores(self.model, self.engine, graphs)
        for turn, view in enumerate(views):
            start, stop = turn * len(glyphs), (turn + 1) * len(glyphs)
            self.scores[glyphs] += scores[start:stop]
            self.looks.append(
                Look(view, glyphs, graphs.part(start, stop), matches[start:stop], scores[start:stop])
            )
        self.views[glyphs] += len(views)


def decide(model: Model, engine: Engine, crops: Sequence[Array], most_unsure: float = np.inf) -> Decisions:
    """Read each crop in the plain view, and doubtful ones in more, if they are few enough."""
    made = Decisions.begun(model, engine, crops)
    if np.count_nonzero(made.confidences < SURE_ENOUGH) > most_unsure:
        return made
    if model.rule is Rule.COVERAGE:
        for repair in REPAIRS:
            made.look([repair], made.scores.max(axis=1) == 0)
    else:
        sure = SURE_IN_WORDS if model.is_worded else SURE
        made.look(THRESHOLDS, made.confidences < sure)
        is_broken = made.looks[0].graphs.are_broken(made.confidences < min(sure, SURE_DESPITE_GAPS))
        made.look(REPAIRS, is_broken)
        made.look(STRETCHES, ~is_broken & (made.confidences < SURE_ENOUGH))
    return made
