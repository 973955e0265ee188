"""Growing one feature class round a seed, a bound at a time.

A *draft* holds every binding that still passes, in a sample of weighted glyphs. Positive weights
are glyphs that the class should match, negative ones glyphs that it should not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kb.features.feature_class import PART_NAMES, FeatureClass
from kb.learn.bindings import COLUMNS, LARGEST, Bindings, extended, restricted
from kb.learn.propose import Attempt, Growth, Sample
from kb.runtime.compiled import Array, kernel
from kb.shape.graphs import Primitives
from kb.shape.measurements import (
    MEASUREMENTS,
    MISSING,
    Kind,
)

SEED_MARGIN = 0.05
"""Share of a measurement's scale that a bound keeps from the seed, which should be a typical member."""
LEAST_IMPROVEMENT = 1.02
"""Factor on the gain. A bound that adds less fits noise, and makes the class harder to read."""
VALUE_COUNT = max(measurement.largest for measurement in MEASUREMENTS.values()) + 1
MARGINS = np.round(
    SEED_MARGIN * np.array([360 if m.unit == "°" else min(m.largest, 100) for _, m in COLUMNS])
).astype(np.int64)


class Draft:
    """A class in the making. Its *gain* is (sum of weights)^2 / (sum of their magnitudes + damping),
    over the glyphs that it matches.

    `glyphs[0]` is the seed, and the first row of the table is always the seed's own binding.
    """

    def __init__(
        self, primitives: Primitives, glyphs: Array, weights: Array, damping: float, allowed: Array
    ) -> None:
        self._primitives, self._glyphs, self._damping, self._allowed = primitives, glyphs, damping, allowed
        self.weights, count = weights, len(glyphs)
        self._bindings = Bindings(
            np.arange(count), np.empty((count, 0), np.int64), np.empty((count, 0), np.int16)
        )
        self._starts = [self._bindings]
        """The bindings with no part, and with the first and no bounds. A rebuild starts from these."""
        self._shifts = np.zeros(len(COLUMNS), np.int16)
        self._seed_rows: list[int] = []
        self._bounds: list[tuple[int, int, int]] = []

    @property
    def members(self) -> Array:
        """The positions in `glyphs` of those that match."""
        is_member = np.zeros(len(self._glyphs), bool)
        is_member[self._bindings.owners] = True
        return is_member.nonzero()[0]

    @property
    def gain(self) -> float:
        weights = self.weights[self.members]
        return max(0.0, float(weights.sum())) ** 2 / (float(np.abs(weights).sum()) + self._damping)

    def grow(self, plan: Sequence[tuple[int, int]]) -> bool:
        """For each seed row in the plan, add a part and up to that many bounds. False if no bound gains."""
        for seed_row, most_bounds in plan:
            self.add_part(seed_row)
            added = 0
            while added < most_bounds and self.add_bound():
                added += 1
            if not added:
                self._rebuild(self._seed_rows[:-1], self._bounds)
                break
        return bool(self._bounds)

    def add_part(self, seed_row: int) -> None:
        """Add a part of the kind of the seed's primitive in that row."""
        self._seed_rows.append(seed_row)
        self._bindings = extended(
            self._primitives, self._glyphs, self._bindings, seed_row, self._shifts, self._bound_rows()
        )
        if len(self._seed_rows) == 1:
            self._starts[1:] = [self._bindings]

    def _bound_rows(self) -> Array:
        return np.array(self._bounds, np.int64).reshape(-1, 3)

    def add_bound(self) -> bool:
        """Add the bound on an allowed column that gains most. False if none gains."""
        owners, _, table = self._bindings
        columns = (self._allowed[: table.shape[1]] & (table[0] != MISSING)).nonzero()[0].astype(np.int64)
        gain, column, low, high = _best_bound(table, owners, self.weights, columns, self._damping)
        if gain <= self.gain * LEAST_IMPROVEMENT:
            return False
        self._bounds.append((column, low, high))
        self._bindings = restricted(self._bindings, np.array(self._bounds[-1:]))
        return True

    def refine(self) -> None:
        """Choose each bound again, given the others. Early ones were set without knowing the later."""
        for _ in range(len(self._bounds)):
            self._rebuild(self._seed_rows, self._bounds[1:])
            self.add_bound()

    def _rebuild(self, seed_rows: Sequence[int], bounds: Sequence[tuple[int, int, int]]) -> None:
        self._seed_rows, self._bounds = list(seed_rows[:1]), list(bounds)
        self._bindings = restricted(self._starts[len(self._seed_rows)], self._bound_rows())
        for seed_row in seed_rows[1:]:
            self.add_part(seed_row)

    def feature_class(self) -> FeatureClass:
        kinds = [Kind(self._primitives.kinds[row]) for row in self._seed_rows]
        document: dict[str, dict[str, Any]] = {
            name: {"kind": kind.word} for name, kind in zip(PART_NAMES, kinds, strict=False)
        }
        for column in {bound[0] for bound in self._bounds}:
            _, lows, highs = zip(*(bound for bound in self._bounds if bound[0] == column), strict=True)
            limits = max(lows), min(highs)
            owner, measurement = COLUMNS[column]
            ends = [(end - int(self._shifts[column])) % (measurement.largest + 1) for end in limits]
            document.setdefault(owner, {})[measurement.name] = ends
        return FeatureClass.from_json(document)


@dataclass(frozen=True)
class FreeGrowth(Growth):
    """Classes with ranges of their own."""

    bounds: tuple[int, ...] = (3, 4)
    """The most bounds added after each part."""

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        allowed = random.random(len(COLUMNS)) < self.share
        glyphs, weights = np.append(seed, sample.glyphs), np.append(0.0, sample.weights)
        draft = Draft(sample.graphs.primitives, glyphs, weights, sample.damping, allowed)
        rows = random.permutation(sample.graphs.rows(seed)).tolist()
        if not draft.grow(list(zip(rows, self.bounds, strict=False))):
            return None
        return Attempt(draft.feature_class(), draft.gain, seed)


@kernel
def _histograms(table: Array, owners: Array, weights: Array, columns: Array) -> Array:
    """Weight by [index in `columns`, which extreme, sign, value] of each glyph's largest and smallest value.

    A glyph matches if any binding does, so its extremes decide every lower and every upper bound.
    """
    width, bins = table.shape[1], np.uint16(VALUE_COUNT)
    histograms = np.zeros((len(columns), 2, 2, VALUE_COUNT + 1), np.float32)
    # Read as unsigned, MISSING is above every value, and so is never the smallest.
    largest, smallest = np.full(width, MISSING, np.int16), np.full(width, bins, np.uint16)
    for binding in range(len(owners)):
        owner, values = owners[binding], table[binding]
        for column in range(width):
            largest[column] = max(largest[column], values[column])
            smallest[column] = min(smallest[column], np.uint16(values[column]))
        if binding + 1 == len(owners) or owners[binding + 1] != owner:
            sign, weight = np.uint8(weights[owner] < 0), np.float32(abs(weights[owner]))
            for index in range(len(columns)):
                # Both kinds of missing extreme land in the last bin, which no bound reaches.
                histograms[index, 0, sign, min(np.uint16(largest[np.uint64(columns[index])]), bins)] += weight
                histograms[index, 1, sign, smallest[np.uint64(columns[index])]] += weight
            for column in range(width):
                largest[column], smallest[column] = MISSING, bins
    return histograms


@kernel
def _best_bound(
    table: Array, owners: Array, weights: Array, columns: Array, damping: float
) -> tuple[float, int, int, int]:
    histograms = _histograms(table, owners, weights, columns)
    best = (0.0, 0, 0, 0)
    for index in range(len(columns)):
        column = int(columns[index])
        seed, top = np.int64(table[0, column]), LARGEST[column]
        for is_upper in range(2):
            positive = negative = 0.0
            tied_from = -1
            for step in range(top + 1):
                bound = step if is_upper else top - step
                more, fewer = histograms[index, is_upper, 0, bound], histograms[index, is_upper, 1, bound]
                positive, negative = positive + more, negative + fewer
                if (bound - seed if is_upper else seed - bound) < MARGINS[column] or positive <= negative:
                    tied_from = -1
                    continue
                gain = (positive - negative) ** 2 / (positive + negative + damping)
                if gain > best[0]:
                    tied_from = bound
                elif more or fewer:
                    tied_from = -1
                if tied_from >= 0:
                    # Across a stretch with no glyphs every bound gains the same; its middle is safest.
                    middle = (tied_from + bound) // 2
                    best = (gain, column, 0, middle) if is_upper else (gain, column, middle, top)
    return best
