"""The two rules that turn one view's matches into a score for each label."""

import numpy as np

from kb.features.bindings import Measured
from kb.features.matches import Engine, Matches
from kb.features.model import Model, Rule
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs

COVERAGE_POINTS = 100
"""For each percent of coverage. It is more than any vote under that rule, so votes only break ties."""


def view_scores(model: Model, engine: Engine, graphs: Graphs) -> tuple[Matches, Array]:
    """The matches, and the scores [glyph, label]. The engine may have more classes, after the model's."""
    if model.rule is Rule.COVERAGE:
        return coverage_scores(model.votes, engine, graphs)
    matches = engine.match(graphs)
    return matches, model.tally(matches) + model.biases


def coverage_scores(votes: Array, engine: Engine, graphs: Graphs) -> tuple[Matches, Array]:
    """§4.1: a label's score is that of the best matching class that votes for it, or 0 if there is none."""
    matrix = np.zeros((len(graphs), engine.class_count), bool)
    scores = np.zeros((len(graphs), votes.shape[1]), np.int64)
    for glyph, found in enumerate(engine.bind(graphs)):
        measured = Measured(graphs, glyph)
        for position, bindings in found.items():
            matrix[glyph, position] = True
            if position < len(votes):
                points = COVERAGE_POINTS * round(100 * max(map(measured.coverage, bindings)))
                scores[glyph] = np.maximum(scores[glyph], (votes[position] > 0) * (points + votes[position]))
    return Matches.from_dense(matrix), scores


def probabilities(scores: Array, temperature: float) -> Array:
    """Softmax over labels of the scores for one view."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)
