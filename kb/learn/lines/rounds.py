"""A *round* of learning lines: grow classes, select among them, and refit all the votes on whole paths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from kb.features.feature_class import FeatureClass
from kb.features.model import (
    CONTEXTS,
    DIRT,
    FRAGMENT,
    KINDS_OF_SYMBOL,
    OTHER,
    SPACE,
    VOTES_A_LOG_ODD,
    LineReader,
    Model,
    SelectionStep,
    Validation,
)
from kb.learn.derive import remeasured
from kb.learn.examples import Pool
from kb.learn.lines.exercises import Exercise, exercises
from kb.learn.lines.growing import WORDS, Aligned, aligned, proposals
from kb.learn.lines.paths import Course
from kb.learn.portraits import portraits
from kb.learn.propose import Proposal
from kb.learn.vocabulary import Allowance
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs
from kb.synthetic.lines import Transcript

GROWING_LINES = 7000
"""That classes are grown on."""
COUNTED_A_LABEL = 300
"""Candidates that rates are counted on. No glyph at all, whose kinds are many, has ten times as many."""
FIRST_BIAS = -8 * VOTES_A_LOG_ODD
"""Against the support that a model of glyphs gives even to fragments."""

Selector = Callable[[Sequence[Proposal], Sequence[str], Graphs, Array], tuple[list[int], list[SelectionStep]]]
"""From proposals, the labels, and validation glyphs with theirs, to the positions that stay and the steps."""


class Round(NamedTuple):
    sources: Sequence[int]
    """The numbers of its transcripts."""
    classes: int
    """To grow."""
    epochs: int
    step: float
    types: int = 0
    """New part types that it may add."""


def first_reader(model: Model, signs: Sequence[str]) -> LineReader:
    """It knows the model's glyphs, and has a class for each word of a place."""
    labels = (*model.labels, *signs, OTHER, DIRT, SPACE, FRAGMENT)
    more, scale = len(labels) - len(model.labels), VOTES_A_LOG_ODD / model.temperature
    classes = (*model.classes, *(FeatureClass((), (), (word,)) for word in WORDS))
    votes = np.pad(np.rint(scale * model.votes).astype(np.int64), ((0, len(WORDS)), (0, more)))
    biases = np.pad(np.rint(scale * model.biases).astype(np.int64) + FIRST_BIAS, (0, more))
    unmeasured = Validation(0 * biases, 0 * votes, False)
    own = Model(
        "lines",
        model.shape,
        labels,
        classes,
        votes,
        biases,
        VOTES_A_LOG_ODD,
        unmeasured,
        (None,) * len(classes),
    )
    return LineReader(own, np.zeros((CONTEXTS, len(KINDS_OF_SYMBOL)), np.int64))


@dataclass(frozen=True)
class School:
    """Where the rounds of one run get their lines, and how they select."""

    transcript: Callable[[int], Transcript]
    held: Sequence[int]
    """The numbers of the transcripts that validate and calibrate."""
    select: Selector
    random: np.random.Generator
    optional: Sequence[str] = ()
    staged: int = 60
    """Candidates of each label that selection sees."""

    def exercises(self, model: Model, sources: Sequence[int]) -> list[Exercise]:
        return list(exercises(model, self.transcript, sources))

    def after(self, model: Model, turn: Round, is_open: bool = False) -> Model:
        """The model with a better reader. With `is_open`, no piece counts as firm."""
        reader = model.lines
        assert reader
        first = self.exercises(model, turn.sources[:GROWING_LINES]) if turn.classes else []
        if first:
            course = Course(reader, self.optional)
            lesson = aligned(reader, course, list(course.drills(first, keeps_crops=True)))
            grown = proposals(
                reader, lesson, turn.classes, Allowance(turn.types, model.whole_vocabulary), self.random
            )
            graphs, labels = self._validation(self._held_out(model), reader, self.staged)
            kept, steps = self.select(grown, reader.model.labels, graphs, labels)
            reader = _extended(reader, [grown[position].feature for position in kept], steps)
        course = Course(reader, self.optional)
        rest = exercises(model, self.transcript, turn.sources[GROWING_LINES if first else 0 :], is_open)
        drills = list(course.drills(chain(first, rest)))
        return replace(model, lines=course.refit(reader, drills, turn.epochs, turn.step, self.random))

    def _held_out(self, model: Model) -> Aligned:
        assert model.lines
        course = Course(model.lines, self.optional)
        return aligned(
            model.lines, course, list(course.drills(self.exercises(model, self.held), keeps_crops=True))
        )

    def _validation(self, held: Aligned, reader: LineReader, each: int) -> tuple[Graphs, Array]:
        """A mark that follows a space stands for the space."""
        count = len(reader.model.labels)
        labels = np.where(held.spaces[:, 0] > 0.5, count - 2, held.task.labels)
        most = [each] * (count - 1) + [10 * each]
        rows = np.concatenate(
            [self.random.permutation(np.flatnonzero(labels == at))[: most[at]] for at in range(count)]
        )
        return held.task.graphs.taken(rows), labels[rows]

    def calibrated(self, model: Model) -> Model:
        """With its reader's confidence calibrated, and its rates counted for the labels that occur."""
        assert model.lines
        course = Course(model.lines, self.optional)
        drills = list(course.drills(self.exercises(model, self.held), keeps_crops=True))
        reader = course.calibrated(model.lines, drills)
        graphs, labels = self._validation(aligned(reader, course, drills), reader, COUNTED_A_LABEL)
        own = remeasured(reader.model, graphs, [reader.model.labels[label] for label in labels])
        return replace(model, lines=replace(reader, model=own))

    def portrayed(self, model: Model) -> Model:
        assert model.lines
        own, (graphs, labels) = (
            model.lines.model,
            self._validation(self._held_out(model), model.lines, COUNTED_A_LABEL),
        )
        pool = Pool(graphs, labels, np.arange(len(labels)), len(labels), np.zeros(len(labels), bool))
        drawn = portraits(own.classes, pool, dict(enumerate(own.labels)), self.random)
        return replace(model, lines=replace(model.lines, model=replace(own, portraits=drawn)))


def _extended(
    reader: LineReader, classes: Sequence[FeatureClass], steps: Sequence[SelectionStep]
) -> LineReader:
    own, rows = reader.model, ((0, len(classes)), (0, 0))
    model = replace(
        own,
        classes=(*own.classes, *classes),
        votes=np.pad(own.votes, rows),
        validation=replace(own.validation, hits=np.pad(own.validation.hits, rows)),
        seeds=own.seeds + (None,) * len(classes),
        selection=(*own.selection, *steps),
    )
    return replace(reader, model=model)
