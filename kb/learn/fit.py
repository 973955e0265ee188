"""The steps of training that need no database: splitting, proposing and weighing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kb.classify.scores import coverage_scores
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.matches import EngineMaker, Matches
from kb.features.model import Model, Rule, Seed, Validation
from kb.image.crops import digest
from kb.learn.examples import COPIES_A_LABEL, Pool, distinct, encode_labels, hold_out, pool
from kb.learn.occasion import Occasion
from kb.learn.perturb import perturbed
from kb.learn.portraits import portraits
from kb.learn.presets import Preset
from kb.learn.propose import Proposal
from kb.learn.weigh import STEP, calibrate, gentle_step, refit
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.shape.describe import canvases, describe
from kb.shape.graphs import Graphs


class Lesson:
    """One run's examples and its random numbers. The same examples, in any order, give the same model."""

    def __init__(
        self,
        crops: Sequence[Array],
        labels: Sequence[str],
        preset: Preset,
        seed: int,
        make_engine: EngineMaker,
    ) -> None:
        self._make_engine = make_engine
        digests = [digest(crop) for crop in crops]
        self.used = distinct(digests, labels)
        """The positions, among those given, of the examples."""
        self.crops, self._digests = [crops[i] for i in self.used], [digests[i] for i in self.used]
        self.names, self.labels = encode_labels([labels[index] for index in self.used])
        self.preset, self._seed, self._random = preset, seed, np.random.default_rng(seed)
        self.held = hold_out(self.labels, self._random, preset.most_validation, 5 if preset.holds_out else 1)
        self._scarce = np.isin(self.labels, self.labels[self.held], invert=True)

    def _pool(self, chosen: Array) -> Pool:
        copies = int(self.preset.copies(len(self.crops)) * chosen.mean())
        return pool(self.crops, self.labels, np.flatnonzero(chosen), copies, self.preset.shape, self._random)

    def propose(self) -> list[Proposal]:
        self._growing = self._pool(~(self.held & self.preset.holds_out))
        proposals = self.preset.propose(
            Occasion(self._growing, len(self.names), self._random, self._make_engine, self.preset.vocabulary)
        )
        if not proposals:
            raise KbError("no feature class tells these labels apart; do their images differ?")
        return proposals

    def validation_copies(self) -> tuple[Graphs, Array]:
        """Fresh perturbed copies, and their labels, for each label that has no held-out glyphs."""
        members = [np.flatnonzero(self.labels == label) for label in np.unique(self.labels[self._scarce])]
        copied = np.array([np.resize(each, COPIES_A_LABEL) for each in members], int).ravel()
        drawn, _ = canvases([self.crops[index] for index in copied.tolist()], self.preset.shape)
        return perturbed(drawn, np.arange(len(copied)), self.preset.shape, self._random)[0], self.labels[
            copied
        ]

    def model(
        self, proposals: Sequence[Proposal], matches: Matches, labels: Array, provenance: Mapping[str, Any]
    ) -> Model:
        """Weigh the chosen classes, given their matches on the validation glyphs and those glyphs' labels."""
        classes, count, growing = tuple(each.feature for each in proposals), len(self.names), self._growing
        validation = Validation.counted(
            matches, labels, count, bool(self._scarce.any()) or not self.preset.holds_out
        )
        make_engine = self._make_engine if self.preset.rule is Rule.COVERAGE else MemoryEngine
        if self.preset.rule is Rule.COVERAGE:
            own_label = np.eye(count, dtype=np.int64)[[each.label for each in proposals]]
            votes = own_label * np.clip(np.rint(100 * validation.hit_rates), 1, 99).astype(np.int64)
            biases, labels = np.zeros(count, np.int64), growing.labels
            _, scores = coverage_scores(votes, make_engine(classes), growing.graphs)
        else:
            votes, biases, scores = self._refit(classes, matches)
        return Model(
            name="unnamed",
            shape=self.preset.shape,
            labels=self.names,
            classes=classes,
            votes=votes,
            biases=biases,
            temperature=calibrate(scores, labels),
            validation=validation,
            rule=self.preset.rule,
            seeds=tuple(
                Seed(self.names[label], self._digests[growing.sources[seed]], seed >= growing.originals)
                for label, seed in ((each.label, each.seed) for each in proposals)
            ),
            portraits=portraits(classes, growing, dict(enumerate(self.names)), self._random, make_engine),
            provenance={
                **provenance,
                "preset": self.preset.name,
                "seed": self._seed,
                "glyphs": len(self.crops),
                "validation_accuracy": round(float(np.mean(scores.argmax(axis=1) == labels)), 4),
            },
        )

    def _refit(self, classes: Sequence[FeatureClass], validation: Matches) -> tuple[Array, Array, Array]:
        """Votes and biases from every example, and the validation glyphs' scores under a fit without them."""

        def weights(matches: Matches, labels: Array) -> tuple[Array, Array]:
            step = gentle_step(len(labels)) if self.preset.is_worded else STEP
            return refit(matches, labels, len(self.names), self._random, self.preset.hiding, step=step)

        engine, growing, held = MemoryEngine(classes), self._growing, self._pool(self.held)
        grown = engine.match(growing.graphs)
        votes, biases = weights(grown, growing.labels)
        everything = Matches(np.concatenate([grown.bits, engine.match(held.graphs).bits]), len(classes))
        final = weights(everything, np.concatenate([growing.labels, held.labels]))
        return *final, validation.summed(votes) + biases


def fit(crops: Sequence[Array], labels: Sequence[str], preset: Preset, seed: int = 0) -> Model:
    """A model of every proposed class. Selection is Cypher, so without a database there is none."""
    lesson = Lesson(crops, labels, preset, seed, MemoryEngine)
    proposals = lesson.propose()
    copies, copy_labels = lesson.validation_copies()
    held = describe([lesson.crops[index] for index in np.flatnonzero(lesson.held).tolist()], preset.shape)
    matches = MemoryEngine([each.feature for each in proposals]).match(Graphs.joined([held, copies]))
    model = lesson.model(proposals, matches, np.concatenate([lesson.labels[lesson.held], copy_labels]), {})
    return replace(model, name="unselected")
