"""Trying a class on a sample, to see at once what it hits."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kb.features.bindings import Measured
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.insight.gallery import class_picture
from kb.insight.pictures import Backdrop, Picture
from kb.insight.sample import Sample
from kb.shape.describe import describe

MOST_GLYPHS, LABELS_DRAWN, DRAWN_A_LABEL = 2000, 12, 4


class Hits(NamedTuple):
    label: str
    hits: int
    of: int
    pictures: list[Picture]


class Trial:
    def __init__(self, model: Model, sample: Sample) -> None:
        self.sample, self.shape = sample.head(MOST_GLYPHS), model.shape
        self._graphs, self._labels = describe(self.sample.crops, model.shape), np.array(self.sample.labels)
        self._backdrop = cache(lambda glyph: Backdrop.of_pixels(self.sample.crops[glyph]))

    def hits(self, feature: FeatureClass) -> list[Hits]:
        """For each label, the one that it hits most first."""
        is_hit = MemoryEngine([feature]).match(self._graphs).dense()[:, 0]
        members = {
            label: np.flatnonzero(is_hit & (self._labels == label))
            for label in sorted(set(self.sample.labels))
        }
        counts = {label: self.sample.labels.count(label) for label in members}
        found = []
        for rank, label in enumerate(sorted(members, key=lambda each: -len(members[each]) / counts[each])):
            pictures = [
                class_picture(
                    feature, self._graphs, glyph, Measured(self._graphs, glyph), self._backdrop(glyph)
                )
                for glyph in members[label][: DRAWN_A_LABEL * (rank < LABELS_DRAWN)].tolist()
            ]
            found.append(Hits(label, len(members[label]), counts[label], pictures))
        return found
