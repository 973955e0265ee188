"""Classes and part types, drawn on the glyphs of a sample that have them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from kb.features.bindings import Measured
from kb.features.feature_class import PART_NAMES, FeatureClass
from kb.features.matches import Matches
from kb.insight.pictures import BLUE, SKY, Backdrop, Mark, Picture, marked
from kb.insight.reasons import Stroke
from kb.insight.reuse import Reuse
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs
from kb.shape.measurements import COLUMNS

RIVALS, COMPANIONS = 40, 7
"""The members among which a type's typical one is sought, and how many of the next are drawn beside it."""
OUTLINE = [COLUMNS[name] for name in ("left", "right", "top", "bottom", "x", "y", "length")]
"""The measurements by which members look alike."""
BOLD, THIN = 5.5, 1.2
LABELS_A_TYPE = 8
"""A part type is shown on a glyph of each of the labels that have it most often."""


def class_picture(
    feature: FeatureClass, graphs: Graphs, glyph: int, measured: Measured, backdrop: Backdrop
) -> Picture:
    """On a glyph that it matches."""
    binding = measured.best_binding(feature)
    assert binding
    points = (graphs.in_crop(glyph, graphs.points(graphs.rows(glyph)[index])) for index in binding)
    return marked(backdrop, map(Stroke, PART_NAMES, feature.kinds, points))


class Gallery:
    def __init__(self, reuse: Reuse) -> None:
        self._reuse, self._graphs, self._labels = reuse, reuse.graphs, np.array(reuse.sample.labels)
        self._owners = np.repeat(np.arange(len(self._labels)), np.diff(self._graphs.primitives.starts))
        self._backdrop = cache(lambda glyph: Backdrop.of_pixels(reuse.sample.crops[glyph]))
        self._measured = cache(lambda glyph: Measured(reuse.graphs, glyph))
        # Glyphs with the highest score for their own label are the plainest examples of it.
        scores = Matches.from_dense(reuse.matrix).summed(reuse.model.votes)
        is_own = self._labels[:, None] == np.array(reuse.model.labels)
        self._plainness = (scores * is_own).sum(axis=1)

    def _points(self, row: int) -> Array:
        return self._graphs.in_crop(self._owners[row], self._graphs.points(row))

    def _on_glyph(self, position: int, glyph: int) -> Picture:
        feature = self._reuse.model.classes[position]
        return class_picture(feature, self._graphs, glyph, self._measured(glyph), self._backdrop(glyph))

    def _members(self, position: int, label: str) -> Array:
        glyphs = np.flatnonzero(self._reuse.matrix[:, position] & (self._labels == label))
        return glyphs[np.argsort(-self._plainness[glyphs], kind="stable")]

    def of_class(self, position: int, label: str, count: int) -> list[Picture]:
        return [self._on_glyph(position, glyph) for glyph in self._members(position, label)[:count].tolist()]

    def of_portrait(self, positions: Sequence[int], label: str, count: int) -> list[list[Picture]]:
        """Each class first on glyphs that the earlier ones miss, which show its own way of writing."""
        is_found, pictures = np.zeros(len(self._labels), bool), []
        for position in positions:
            glyphs = sorted(self._members(position, label).tolist(), key=is_found.__getitem__)
            is_found |= self._reuse.matrix[:, position]
            pictures.append([self._on_glyph(position, glyph) for glyph in glyphs[:count]])
        return pictures

    def _typical_first(self, rows: Array) -> list[int]:
        values = self._graphs.primitives.values[rows[:RIVALS]][:, OUTLINE].astype(int)
        return rows[np.argsort(np.abs(values[:, None] - values).sum(axis=(1, 2)), kind="stable")].tolist()

    def _drawn(self, typical: int, *others: int) -> Picture:
        def mark(row: int, colour: str, width: float) -> Mark:
            return Mark(self._backdrop(self._owners[row]).placed(self._points(row)), colour, "#", width)

        marks = *(mark(row, SKY, THIN) for row in others), mark(typical, BLUE, BOLD)
        return Picture(self._backdrop(self._owners[typical]), marks)

    def of_type(self, column: int) -> list[Picture]:
        """Its typical member on its glyph, with some others. There is none if the sample lacks the type."""
        rows = np.flatnonzero(self._reuse.hierarchy.members[:, column])
        return [self._drawn(*self._typical_first(rows)[: 1 + COMPANIONS])] if len(rows) else []

    def members_of_type(self, column: int) -> dict[int, Picture]:
        """By the position of a label: a typical member on one of its glyphs."""
        hierarchy, pictures = self._reuse.hierarchy, {}
        rows = np.flatnonzero(hierarchy.members[:, column])
        rows = rows[np.argsort(-self._plainness[self._owners[rows]], kind="stable")]
        for label in np.argsort(-hierarchy.rates[column], kind="stable")[:LABELS_A_TYPE].tolist():
            if len(own := rows[self._labels[self._owners[rows]] == self._reuse.model.labels[label]]):
                pictures[label] = self._drawn(self._typical_first(own[:COMPANIONS])[0])
        return pictures
