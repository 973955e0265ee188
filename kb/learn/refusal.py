"""Learning "not a glyph" (§4.2) for a model that has learned its labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kb.classify.judge import support
from kb.classify.scores import view_scores
from kb.features.feature_class import FeatureClass, Part
from kb.features.matcher import MemoryEngine
from kb.features.model import NO_GLYPH, Model, Refusal
from kb.learn.examples import pool
from kb.learn.neighbours import Cuttings, cut_rows
from kb.learn.propose import Booster, Task
from kb.learn.vocabulary import Allowance, growth_beside
from kb.learn.weigh import refit
from kb.runtime.compiled import Array
from kb.shape.describe import describe
from kb.shape.graphs import Graphs

NO, YES = 0, 1
OWN_TYPES = 12
"""Each question may add one part type for this many of the model's."""
LOOK_ALIKE = 0.2
"""A fragment that is supported better than this share of a label's glyphs is as good as one, as the
stem of a 4 is a 1. Training against it would refuse real glyphs."""


def cut_up(crops: Sequence[Array], random: np.random.Generator) -> Cuttings:
    """The fragments and merged pairs that a refusal learns from. They need no model."""
    return cut_rows(crops, min(2 * len(crops), int(40 * len(crops) ** 0.5)), random)


def with_refusal(
    model: Model,
    crops: Sequence[Array],
    cuttings: Cuttings,
    others: Sequence[Array],
    random: np.random.Generator,
    frozen: tuple[Part, ...] = (),
) -> Model:
    """`crops` are the model's examples, and `others` any marks that it should refuse besides fragments.

    Its classes use the model's part types and a few more, or else only the `frozen` ones.
    """
    size, engine = len(crops) ** 0.5, MemoryEngine(model.classes)

    def supported(graphs: Graphs) -> tuple[Array, Array]:
        _, scores = view_scores(model, engine, graphs)
        return support(scores, model.temperature), scores.argmax(axis=1)

    whole, spoilt, merged = cuttings
    kept = [crops[index] for index in random.permutation(len(crops))[: int(100 * size)]]
    glyphs = _with_copies([*kept, *(pixels for _, pixels in whole)], int(200 * size), model, random)
    supports, answers = supported(glyphs.part(0, len(kept)))
    usual = np.full(len(model.labels), np.inf)
    for label in np.unique(answers):
        usual[label] = np.quantile(supports[answers == label], LOOK_ALIKE)

    def unlike_glyphs(marks: Sequence[Array], copies: float) -> Graphs:
        supports, answers = supported(describe(marks, model.shape))
        unlike = [marks[index] for index in np.flatnonzero(supports < usual[answers]).tolist()]
        return _with_copies(unlike, int(copies * len(unlike)), model, random)

    fragments, foreign = unlike_glyphs(spoilt, 0.5), unlike_glyphs(others, 2.5)
    several = _with_copies(merged, 6 * len(merged), model, random)
    questions = [
        _Question([glyphs], [fragments, foreign, describe(merged, model.shape)]),
        _Question([glyphs, foreign], [several]),
    ]
    questions[NO_GLYPH].offsets[:, NO] = supported(questions[NO_GLYPH].graphs)[0]
    allowance = (
        Allowance(0, frozen) if frozen else Allowance(len(model.vocabulary) // OWN_TYPES, model.vocabulary)
    )
    rounds = int(2.5 * size + 15)
    grown = [feature for question in questions for feature in question.grow(model, allowance, rounds, random)]
    classes = tuple(dict.fromkeys([*model.classes, *grown]))
    votes, biases = zip(*(question.weigh(classes, random) for question in questions), strict=True)
    return replace(model, refusal=Refusal(classes, np.column_stack(votes), np.array(biases), model.labels))


class _Question:
    def __init__(self, no: Sequence[Graphs], yes: Sequence[Graphs]) -> None:
        self.graphs = Graphs.joined([*no, *yes])
        self._answers = np.repeat([NO, YES], [sum(map(len, no)), sum(map(len, yes))])
        self.offsets = np.zeros((len(self.graphs), 2))
        """Log odds that the votes add to."""

    def grow(
        self, model: Model, allowance: Allowance, rounds: int, random: np.random.Generator
    ) -> list[FeatureClass]:
        task = Task(self.graphs, self._answers, self.offsets - np.median(self.offsets, axis=0))
        growth, booster = growth_beside(model, task, [YES, NO], allowance, random), Booster(task)
        booster.grow([YES, NO] * rounds, replace(growth, learning_rate=0.15), random)
        return [each.feature for each in booster.proposals]

    def weigh(self, classes: Sequence[FeatureClass], random: np.random.Generator) -> tuple[Array, int]:
        matches = MemoryEngine(classes).match(self.graphs)
        votes, biases = refit(matches, self._answers, 2, random, offsets=self.offsets)
        return votes[:, YES] - votes[:, NO], int(biases[YES] - biases[NO])


def _with_copies(crops: Sequence[Array], copies: int, model: Model, random: np.random.Generator) -> Graphs:
    if not crops:
        return describe([], model.shape)
    return pool(crops, np.zeros(len(crops), int), np.arange(len(crops)), copies, model.shape, random).graphs
