"""A model's vocabulary against its classes, its labels and a sample of glyphs."""

from functools import cached_property

import numpy as np

from kb.features.english import type_name
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.matches import Matches
from kb.features.model import Model
from kb.insight.sample import Sample
from kb.learn.sketch import Menu
from kb.learn.weigh import refit
from kb.runtime.compiled import Array
from kb.shape.describe import describe
from kb.shape.graphs import Graphs
from kb.store.classes import spoken_for
from kb.store.results import Table

SIZES = (8, 16, 32, 64, 128, 256)
FEWEST_TO_FIT = 4000
"""Glyphs. A refit makes a fixed number of passes, so a smaller sample is repeated until it is this long."""
SPARE_FROM = 200
"""Classes, from which a refit can afford to hide half of the matches."""


class Hierarchy:
    """Every table here has the part types in the order of `types`: the most used first."""

    def __init__(self, model: Model, sample: Sample, graphs: Graphs) -> None:
        self._model, self._sample, self._graphs = model, sample, graphs
        columns = {part: column for column, part in enumerate(model.vocabulary)}
        uses = np.zeros((len(model.classes), len(columns)), bool)
        for position, feature in enumerate(model.classes):
            uses[position, [columns[part] for part in feature.parts if feature.is_worded]] = True
        order = np.argsort(-uses.sum(axis=0), kind="stable")
        self.types = [model.vocabulary[column] for column in order]
        self.uses = uses[:, order]
        """[class, type]."""

    @cached_property
    def served(self) -> Array:
        """[type, label]: the classes that use the type and speak for the label."""
        speaks = np.array(spoken_for(self._model), object)
        return np.array([self.uses[speaks == label].sum(axis=0) for label in self._model.labels]).T

    @cached_property
    def members(self) -> Array:
        """[primitive, type], for the primitives of all the sample's glyphs in turn."""
        if not self.types:
            return np.zeros((len(self._graphs.primitives.kinds), 0), bool)
        menu = Menu.of_types(self._graphs, self.types)
        return np.vstack([menu.of_glyph(glyph) for glyph in range(len(self._graphs))]).astype(bool)

    @cached_property
    def present(self) -> Array:
        """[glyph, type]: whether some primitive of the glyph is of the type."""
        return np.array(
            [own.any(axis=0) for own in np.split(self.members, self._graphs.primitives.starts[1:-1])]
        )

    @cached_property
    def rates(self) -> Array:
        """[type, label]: the share of the label's glyphs that have the type."""
        labels = np.array(self._sample.labels)
        groups = [self.present[labels == label] for label in self._model.labels]
        return np.array([group.sum(axis=0) / max(1, len(group)) for group in groups]).T

    def serves(self, limit: int | None) -> Table:
        # No label is empty, so none can take the first column's name.
        rows = zip(self.types[:limit], self.served.tolist(), strict=False)
        return Table.of(["", *self._model.labels], ([type_name(part), *counts] for part, counts in rows))

    def sizes(self, matrix: Array) -> Table:
        """Accuracy with the classes that the first part types can make. `matrix` is [glyph, class]."""
        model, rows, held = self._model, [], self._sample.half(1)
        truth, total = np.array(self._sample.labels)[held], len(self.types)
        for size in [*(size for size in SIZES if size < total), total] if model.is_worded and held else []:
            kept = ~self.uses[:, size:].any(axis=1) & (self.uses.any(axis=1) | (size == total))
            own = matrix[:, kept]
            scores = Matches.from_dense(own[held]).summed(model.votes[kept]) + model.biases * kept.mean()
            readings = np.array(model.labels)[scores.argmax(axis=1)], _read_anew(own, self._sample)
            rows.append(
                [size, int(kept.sum()), *(float(np.mean(each == truth)) for each in readings), len(held)]
            )
        return Table.of(["part_types", "classes", "as_trained", "refitted", "rests_on"], rows)


def _read_anew(matrix: Array, sample: Sample) -> Array:
    """The readings of a sample's second half, by votes on `matrix` that are fitted on its first."""
    names, labels = np.unique(sample.labels, return_inverse=True)
    matches, shown = Matches.from_dense(matrix), sample.half(0)
    repeated = np.resize(shown, max(FEWEST_TO_FIT, len(shown)))
    hiding, random = matches.class_count >= SPARE_FROM, np.random.default_rng(0)
    votes, biases = refit(matches[repeated], labels[repeated], len(names), random, hiding)
    return names[(matches[np.array(sample.half(1), int)].summed(votes) + biases).argmax(axis=1)]


def transfer(model: Model, sample: Sample) -> Table:
    """For each label of another alphabet, how well the model's own parts and classes describe and read it."""
    columns = [
        "label",
        "primitives_typed",
        "accuracy",
        "rests_on",
        "hit_rate",
        "false_alarm_rate",
        "best_part_type",
    ]
    if not model.is_worded:
        return Table(columns, [])
    graphs, labels = describe(sample.crops, model.shape), np.array(sample.labels)
    hierarchy = Hierarchy(model, sample, graphs)
    classes = list(dict.fromkeys([*model.classes, *(FeatureClass((part,)) for part in hierarchy.types)]))
    truth = labels[sample.half(1)]
    is_right = _read_anew(MemoryEngine(classes).match(graphs).dense(), sample) == truth
    # A type with no words holds every primitive of its kind, and so would describe anything.
    is_typed = hierarchy.members[:, [bool(part.ranges) for part in hierarchy.types]].sum(axis=1) > 0
    owners, rows = np.repeat(labels, np.diff(graphs.primitives.starts)), []
    for label in sorted(set(truth.tolist())):
        is_own = labels == label
        hits = hierarchy.present[is_own].mean(axis=0)
        alarms = hierarchy.present[~is_own].sum(axis=0) / max(1, np.sum(~is_own))
        best, right = int((hits - alarms).argmax()), is_right[truth == label]
        typed = is_typed[owners == label].sum() / max(1, np.sum(owners == label))
        rates = float(hits[best]), float(alarms[best])
        rows.append(
            [label, float(typed), float(right.mean()), len(right), *rates, type_name(hierarchy.types[best])]
        )
    return Table.of(columns, rows)
