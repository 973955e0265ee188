"""Proposing feature classes where the current ones err. Pure: seeded, and with no database.

This is gradient boosting. A glyph's *residual* for a label is 1 or 0, by whether it has that label,
less the probability that the classes so far give it.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.classify.scores import probabilities
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.matches import WORD
from kb.runtime.compiled import Array, kernel
from kb.runtime.parallel import on_all_cores, spans
from kb.runtime.progress import progress
from kb.shape.graphs import Graphs

DAMPING = 0.02
"""Share of the sample. It stops a class from being fitted to a handful of glyphs."""
LARGEST_STEP = 4.0
"""In log odds. A Newton step overshoots where every probability is near 0 or 1."""


class Task(NamedTuple):
    """Labelled glyphs, and the log odds [glyph, label] that classes are to add to."""

    graphs: Graphs
    labels: Array
    scores: Array

    @staticmethod
    def fresh(graphs: Graphs, labels: Array, label_count: int) -> "Task":
        return Task(graphs, labels, np.zeros((len(labels), label_count)))


class Sample(NamedTuple):
    """Glyphs that a class should match, with positive weights, and glyphs that it should not.

    A class's *gain* is (sum of weights)^2 / (sum of their magnitudes + damping), over those that it matches.
    """

    graphs: Graphs
    glyphs: Array
    weights: Array
    damping: float


class Attempt(NamedTuple):
    feature: FeatureClass
    gain: float
    seed: int
    """A glyph of the label that it matches."""


@dataclass(frozen=True, kw_only=True)
class Growth(ABC):
    """A way to grow classes. The defaults grow many quick, varied ones, which together read best."""

    sample: int = 1500
    """Glyphs that a class is grown on."""
    share: float = 0.5
    """Of the measurements, words or part types, that one class may choose from. It makes classes differ."""
    tries: int = 1
    """Seeds tried for each class, of which the best is kept."""
    at_once: int = 20
    """Classes grown from the same residuals, and matched in one pass."""
    learning_rate: float = 0.25

    @abstractmethod
    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        """A class that starts from the seed, or None if none gains."""

    def best(self, sample: Sample, random: np.random.Generator) -> Attempt | None:
        wanted = np.maximum(sample.weights, 0)
        if not wanted.any():
            return None
        seeds = random.choice(sample.glyphs, self.tries, p=wanted / wanted.sum()).tolist()
        attempts = filter(None, (self.grown(sample, seed, random) for seed in seeds))
        return max(attempts, key=lambda attempt: attempt.gain, default=None)


class Grown(NamedTuple):
    feature: FeatureClass
    label: int
    seed: int
    """The glyph that it was grown from."""


@dataclass(frozen=True)
class Proposal:
    feature: FeatureClass
    label: int
    seed: int
    votes: Array
    """In log odds, for each label."""


class Booster:
    """Holds the classes so far, and each glyph's probabilities under them."""

    def __init__(self, task: Task) -> None:
        self._graphs, self._labels, scores = task
        self._probabilities = probabilities(scores, 1.0).astype(np.float32)
        self._proposals: dict[FeatureClass, Proposal] = {}

    @property
    def proposals(self) -> list[Proposal]:
        return list(self._proposals.values())

    def add(self, grown: Sequence[Grown], learning_rate: float) -> None:
        """Give each class its votes. One that is added twice is proposed once, with both."""
        matches = MemoryEngine([each.feature for each in grown]).match(self._graphs)
        for column, each in enumerate(grown):
            votes = _newton_step(matches.bits, column, self._labels, self._probabilities, learning_rate)
            self._proposals.setdefault(each.feature, Proposal(*each, np.zeros(len(votes)))).votes[:] += votes

    def grow(self, turns: Sequence[int], growth: Growth, random: np.random.Generator) -> None:
        """Try to grow a class for each label in `turns`."""

        def grow_for(job: tuple[int, int, np.random.Generator]) -> list[Grown]:
            label, times, own_random = job
            cumulative = _cumulative_residuals(self._probabilities, self._labels, label)
            return list(
                filter(None, (self._grow_one(label, cumulative, growth, own_random) for _ in range(times)))
            )

        with progress("Growing classes", len(turns)) as advance:
            for start, stop in spans(len(turns), growth.at_once):
                wanted, times = np.unique(turns[start:stop], return_counts=True)
                jobs = zip(wanted.tolist(), times.tolist(), random.spawn(len(wanted)), strict=True)
                self.add(
                    [each for some in on_all_cores(grow_for, jobs) for each in some], growth.learning_rate
                )
                advance(stop - start)

    def _grow_one(
        self, label: int, cumulative: Array, growth: Growth, random: np.random.Generator
    ) -> Grown | None:
        """Sample glyphs in proportion to their residuals, and grow a class from one of this label."""
        marks = (np.arange(growth.sample) + random.random()) * (cumulative[-1] / growth.sample)
        glyphs, counts = np.unique(np.searchsorted(cumulative[:-1], marks), return_counts=True)
        weights = np.where(self._labels[glyphs] == label, counts, -counts).astype(np.float64)
        best = growth.best(Sample(self._graphs, glyphs, weights, DAMPING * growth.sample), random)
        return best and Grown(best.feature, label, best.seed)


@kernel
def _cumulative_residuals(probabilities: Array, labels: Array, label: int) -> Array:
    cumulative, total = np.empty(len(labels)), 0.0
    for glyph in range(len(labels)):
        total += abs((labels[glyph] == label) - probabilities[glyph, label])
        cumulative[glyph] = total
    return cumulative


@kernel
def _newton_step(bits: Array, column: int, labels: Array, probabilities: Array, rate: float) -> Array:
    """The votes of the class in that column. The probabilities of the glyphs that it matches are updated."""
    label_count = probabilities.shape[1]
    members, count = np.empty(len(labels) + 1, np.int64), 0
    for glyph in range(len(labels)):
        members[count] = glyph
        count += bits[glyph, column // WORD] >> np.uint64(column % WORD) & np.uint64(1) != 0
    gradient, curvature = np.zeros(label_count), np.ones(label_count)
    for glyph in members[:count]:
        gradient[labels[glyph]] += 1
        for label in range(label_count):
            gradient[label] -= probabilities[glyph, label]
            curvature[label] += probabilities[glyph, label] * (1 - probabilities[glyph, label])
    votes, factors = np.empty(label_count), np.empty(label_count)
    for label in range(label_count):
        votes[label] = rate * max(-LARGEST_STEP, min(LARGEST_STEP, gradient[label] / curvature[label]))
        factors[label] = np.exp(votes[label])
    for glyph in members[:count]:
        total = 0.0
        for label in range(label_count):
            total += probabilities[glyph, label] * factors[label]
        for label in range(label_count):
            # The floor keeps float32 out of the denormal range, where it is slow.
            probabilities[glyph, label] = max(1e-30, probabilities[glyph, label] * factors[label] / total)
    return votes
