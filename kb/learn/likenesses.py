"""Growing *likenesses*: classes that each identify a label alone, from which its portrait is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.features.feature_class import PART_NAMES, Part
from kb.features.matcher import MemoryEngine
from kb.features.words import MOST_WORDS, PLAIN_MEASUREMENTS
from kb.learn.examples import Pool
from kb.learn.portraits import MOST_CLASSES, MOST_GLYPHS, PRICE, PRICES
from kb.learn.propose import Attempt, Grown, Growth, Sample
from kb.learn.sketch import LINK_MEASUREMENTS, Menu, Sketch
from kb.learn.worded import TypeGrowth
from kb.runtime.parallel import streamed
from kb.runtime.progress import progress
from kb.shape.measure import LENGTH
from kb.shape.measurements import Kind

FIRST_PRICES = (0.5, 2.0)
"""Of false alarms, while each part gets its first words, which must stay loose."""
FALSE_ALARMS_A_CLASS = 0.008
"""The price rises until a class has no more."""
LINK_FACTORS = np.isin(LINK_MEASUREMENTS, PLAIN_MEASUREMENTS) + 0.95 * (LINK_MEASUREMENTS == "")
"""Parts that are related are easier to picture than parts that are not."""
A_WORD, A_PART = 1.03, 1.15
"""The factors on the gain that each word, and a third part, must bring."""
POSITIVES, NEGATIVES = 500, 3500
"""Sample sizes. Such rare false alarms need many negatives to show."""
ENOUGH = 0.94
"""The share of a label after which it needs no more likenesses."""


def _priced(sample: Sample, price: float) -> Sample:
    return sample._replace(weights=sample.weights * np.where(sample.weights < 0, price / PRICE, 1))


@dataclass(frozen=True)
class _InPlainWords(Growth):
    """A class in plain words that identifies a label alone."""

    menu: Menu

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        own, rows = sample.graphs.primitives, np.array(sample.graphs.rows(seed), np.int64)
        # Long primitives first, by chance: they are what a person sees.
        order = np.argsort(random.exponential(size=len(rows)) / own.exact[rows, LENGTH] ** 2)
        order = order[own.kinds[rows[order]] != Kind.CONVEX][: len(PART_NAMES)]
        if not len(order):
            return None
        plain = np.isin(self.menu.measurements, PLAIN_MEASUREMENTS)
        allowed = self.menu.of_glyph(seed)[order] & plain
        kinds = [(int(kind),) for kind in own.kinds[rows[order]]]

        # A rare way of writing must be given the same room to start in as a common one.
        share = float(np.maximum(sample.weights, 0).sum())

        sketch = Sketch(self.menu, sample, kinds[:1], LINK_FACTORS)
        for part, price in enumerate(FIRST_PRICES[: len(kinds)]):
            if part:
                sketch.add_part(kinds[part])
            sketch.reweigh(_priced(sample, price * share))
            sketch.add_word(part, allowed[part], least=0)
            sketch.add_word(part, allowed[part])
        for price in PRICES:
            sketch.reweigh(_priced(sample, price))
            if price > PRICE and len(sketch.parts) < len(kinds):
                sketch.add_word(len(sketch.parts), allowed[-1], kinds[-1], A_PART)
            for part in range(len(sketch.parts)):
                for word in sketch.parts[part][1:]:
                    sketch.add_word(part, plain, tuple(each for each in sketch.parts[part] if each != word))
                if len(sketch.parts[part]) <= MOST_WORDS:
                    sketch.add_word(part, plain, least=A_WORD)
            if sketch.false_alarms <= FALSE_ALARMS_A_CLASS:
                sketch.simplify(A_WORD)
                sketch.reweigh(sample)
                return sketch.attempt()
        return None


@dataclass(frozen=True)
class _OfTypes(TypeGrowth):
    """The same out of any part types, which is harder to picture and finds more."""

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        if not (sketch := self.sketched(_priced(sample, FIRST_PRICES[-1]), seed, random)):
            return None
        for price in PRICES[1:]:
            sketch.reweigh(_priced(sample, price))
            self.polish(sketch, np.ones(len(self.menu), bool))
            if sketch.false_alarms <= FALSE_ALARMS_A_CLASS:
                sketch.reweigh(_priced(sample, PRICES[1]))
                return sketch.attempt()
        return None


class Likenesses:
    """Each likeness of a series is grown on the glyphs that the earlier ones missed."""

    def __init__(self, pool: Pool, label_count: int, tries: int, random: np.random.Generator) -> None:
        self._glyphs, self._tries, self._random = pool.typical(MOST_GLYPHS, random), tries, random
        self._graphs, self._labels = pool.graphs.taken(self._glyphs), pool.labels[self._glyphs]
        self._wanting = list(range(label_count))

    def in_plain_words(self) -> list[Grown]:
        return self._grown(_InPlainWords(Menu.of_words(self._graphs), tries=self._tries))

    def of_types(self, types: Sequence[Part]) -> list[Grown]:
        """A new series for each label that is not yet found often enough."""
        return self._grown(
            _OfTypes(Menu.of_types(self._graphs, types), 1.1, share=0.8, tries=self._tries // 3 + 1)
        )

    def _grown(self, growth: Growth) -> list[Grown]:
        jobs, grown = (
            list(zip(self._wanting, self._random.spawn(len(self._wanting)), strict=True)),
            list[Grown](),
        )
        with progress("Growing portraits", len(jobs)) as advance:
            for (label, _), (series, share) in zip(
                jobs, streamed(lambda job: self._series(growth, *job), jobs), strict=True
            ):
                grown += [Grown(each.feature, label, int(self._glyphs[each.seed])) for each in series]
                if share >= ENOUGH:
                    self._wanting.remove(label)
                advance(1)
        return grown

    def _series(self, growth: Growth, label: int, random: np.random.Generator) -> tuple[list[Attempt], float]:
        """With the share of the label that they find."""
        series: list[Attempt] = []
        is_own, is_missed, share = self._labels == label, np.ones(len(self._labels), bool), 0.0
        for _ in range(MOST_CLASSES):
            wanted = random.permutation(np.flatnonzero(is_own & is_missed))[:POSITIVES]
            unwanted = random.permutation(np.flatnonzero(~is_own & is_missed))[:NEGATIVES]
            if share >= ENOUGH or not (len(wanted) and len(unwanted)):
                break
            each = [(1 - share) / len(wanted), -PRICE / len(unwanted)]
            weights = np.repeat(each, [len(wanted), len(unwanted)])
            # With this much damping, the gain rises with the worth alone.
            sample = Sample(self._graphs, np.concatenate([wanted, unwanted]), weights, damping=10.0)
            if attempt := growth.best(sample, random):
                series.append(attempt)
                is_missed &= ~MemoryEngine([attempt.feature]).match(self._graphs).dense()[:, 0]
                share = 1 - float(is_missed[is_own].mean())
        return series, share
