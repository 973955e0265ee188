"""Portraits: for each label, the few classes that between them describe it, each a way of writing it.

A class is worth the share of the label that it newly finds, less `PRICE` times its new false alarms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kb.features.feature_class import PART_NAMES, FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.words import MOST_WORDS
from kb.learn.examples import Pool
from kb.learn.propose import Attempt, Grown, Growth, Sample
from kb.learn.sketch import LINK_MEASUREMENTS, Menu, Sketch
from kb.runtime.compiled import Array
from kb.runtime.parallel import on_all_cores
from kb.runtime.progress import progress
from kb.shape.measure import LENGTH
from kb.shape.measurements import Kind

MOST_CLASSES = 4
PRICE = 4.0
"""What 1% of false alarms costs, in % of hits."""
FIRST_PRICES = (0.5, 2.0)
"""The same while each part gets its first words, which must stay loose."""
PRICES = (PRICE, 2 * PRICE, 5 * PRICE)
"""The same while its words are chosen again, until its false alarms are few enough."""
FALSE_ALARMS_A_CLASS = 0.008
PLAIN = (
    "length",
    "coverage",
    "height",
    "width",
    "turn",
    "straightness",
    "direction",
    "normal",
    "y",
    "x",
    "top",
    "bottom",
    "left",
    "right",
    "least_degree",
)
"""The measurements whose words a person pictures at once."""
PLAIN_RELATIONS = ("bearing", "joint", "end_gap")
LINK_FACTORS = np.isin(LINK_MEASUREMENTS, PLAIN_RELATIONS) + 0.95 * (LINK_MEASUREMENTS == "")
"""Parts that are related are easier to picture than parts that are not."""
A_WORD, A_PART = 1.03, 1.15
"""The factors on the gain that each word, and a third part, must bring."""
MOST_FALSE_ALARMS = 0.016
"""Of a whole portrait. It leaves room below 2% on other writers."""
LEAST_WORTH, OBSCURITY = 0.005, 0.04
"""What a class must be worth, and how much more if its words are not plain."""
POSITIVES, NEGATIVES = 500, 3500
"""Sample sizes. Such rare false alarms need many negatives to show."""
MOST_GLYPHS = 20_000
"""That a portrait is chosen on."""


@dataclass(frozen=True)
class _Likeness(Growth):
    """A class in plain words that identifies a label alone."""

    menu: Menu

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        own, rows = sample.graphs.primitives, np.array(sample.graphs.rows(seed), np.int64)
        # Long primitives first, by chance: they are what a person sees.
        order = np.argsort(random.exponential(size=len(rows)) / own.exact[rows, LENGTH] ** 2)
        order = order[own.kinds[rows[order]] != Kind.CONVEX][: len(PART_NAMES)]
        if not len(order):
            return None
        plain = np.isin(self.menu.measurements, PLAIN)
        allowed = self.menu.of_glyph(seed)[order] & plain
        kinds = [(int(kind),) for kind in own.kinds[rows[order]]]

        # A rare way of writing must be given the same room to start in as a common one.
        share = np.maximum(sample.weights, 0).sum()

        def priced(price: float) -> Sample:
            return sample._replace(weights=sample.weights * np.where(sample.weights < 0, price / PRICE, 1))

        sketch = Sketch(self.menu, sample, kinds[:1], LINK_FACTORS)
        for part, price in enumerate(FIRST_PRICES[: len(kinds)]):
            if part:
                sketch.add_part(kinds[part])
            sketch.reweigh(priced(price * share))
            sketch.add_word(part, allowed[part], least=0)
            sketch.add_word(part, allowed[part])
        for price in PRICES:
            sketch.reweigh(priced(price))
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


def likenesses(pool: Pool, label_count: int, tries: int, random: np.random.Generator) -> list[Grown]:
    """Classes for portraits. Each of a label's is grown on the glyphs that its earlier ones missed."""
    glyphs = pool.typical(MOST_GLYPHS, random)
    graphs, labels = pool.graphs.taken(glyphs), pool.labels[glyphs]
    growth = _Likeness(Menu.of_words(graphs), tries=tries)

    def of_label(job: tuple[int, np.random.Generator]) -> list[Grown]:
        label, own_random = job
        found: list[Attempt] = []
        is_own, is_missed = labels == label, np.ones(len(glyphs), bool)
        for _ in range(MOST_CLASSES):
            wanted = own_random.permutation(np.flatnonzero(is_own & is_missed))[:POSITIVES]
            unwanted = own_random.permutation(np.flatnonzero(~is_own & is_missed))[:NEGATIVES]
            if not (len(wanted) and len(unwanted)):
                break
            each = [is_missed[is_own].mean() / len(wanted), -PRICE / len(unwanted)]
            weights = np.repeat(each, [len(wanted), len(unwanted)])
            # With this much damping, the gain rises with the worth alone.
            sample = Sample(graphs, np.concatenate([wanted, unwanted]), weights, damping=10.0)
            if attempt := growth.best(sample, own_random):
                found.append(attempt)
                is_missed &= ~MemoryEngine([attempt.feature]).match(graphs).dense()[:, 0]
        advance(1)
        return [Grown(attempt.feature, label, int(glyphs[attempt.seed])) for attempt in found]

    with progress("Growing portraits", label_count) as advance:
        return [
            each for some in on_all_cores(of_label, enumerate(random.spawn(label_count))) for each in some
        ]


def portraits(
    classes: Sequence[FeatureClass], pool: Pool, names: Mapping[int, str], random: np.random.Generator
) -> dict[str, tuple[int, ...]]:
    """The positions of the classes that portray each of the named labels."""
    glyphs = pool.typical(MOST_GLYPHS, random)
    matrix, labels = MemoryEngine(classes).match(pool.graphs.taken(glyphs)).dense(), pool.labels[glyphs]
    totals, found = matrix.sum(axis=0), {}
    for label, name in names.items():
        is_own = labels == label
        hits = matrix[is_own].sum(axis=0)
        rare = np.flatnonzero((hits > 0) & (totals - hits <= MOST_FALSE_ALARMS * np.sum(~is_own)))
        if len(rare) and not is_own.all():
            costs = np.array(
                [LEAST_WORTH + OBSCURITY * (not _is_plain(classes[each])) for each in rare.tolist()]
            )
            _, chosen = max(_covering(matrix[:, rare], is_own, costs, price) for price in PRICES)
            found[name] = tuple(rare[chosen].tolist())
    return {name: positions for name, positions in found.items() if positions}


def _is_plain(feature: FeatureClass) -> bool:
    names = {bounds.name for ranges in feature.ranges.values() for bounds in ranges}
    return Kind.CONVEX not in feature.kinds and names <= {*PLAIN, *PLAIN_RELATIONS}


def _covering(matrix: Array, is_own: Array, costs: Array, price: float) -> tuple[float, list[int]]:
    """Take the columns worth most, then choose each again. With them, their worth at the usual price."""
    table, chosen = matrix.astype(np.float32), list[int]()
    for turn in range(3 * MOST_CLASSES):
        chosen = chosen[1:] if turn >= MOST_CLASSES else chosen
        is_missed = ~matrix[:, chosen].any(axis=1)
        hits, alarms = np.array([is_missed & is_own, is_missed & ~is_own], np.float32) @ table
        worth = hits / is_own.sum() - price * alarms / np.sum(~is_own) - costs
        worth[alarms + np.sum(~is_missed & ~is_own) > MOST_FALSE_ALARMS * np.sum(~is_own)] = 0
        chosen += [int(worth.argmax())] if worth.max() > 0 else []
    is_found = np.asarray(matrix[:, chosen].any(axis=1))
    total = is_found[is_own].mean() - PRICE * is_found[~is_own].mean() - costs[chosen].sum()
    return float(total), sorted(chosen, key=lambda column: -int(matrix[is_own, column].sum()))
