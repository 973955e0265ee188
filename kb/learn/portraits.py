"""Portraits: for each label, the few classes that between them describe it, each a way of writing it.

A class is worth the share of the label that it newly finds, less `PRICE` times its new false alarms.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.matches import EngineMaker
from kb.features.words import PLAIN_MEASUREMENTS
from kb.learn.examples import Pool
from kb.runtime.compiled import Array
from kb.shape.measurements import Kind

MOST_CLASSES = 4
PRICE = 4.0
"""What 1% of false alarms costs, in % of hits."""
PRICES = (PRICE, 2 * PRICE, 5 * PRICE)
"""Higher prices spread the false alarms over more classes."""
MOST_FALSE_ALARMS = 0.016
"""Of a whole portrait. It leaves room below 2% on other writers."""
LEAST_WORTH, OBSCURITY = 0.005, 0.04
"""What a class must be worth, and how much more if its words are not plain."""
FAIR_SHARE, SHORTFALL = 0.9, 4.0
"""Below this share of its label, a portrait loses this many times what it lacks: plain words give way."""
MOST_GLYPHS = 20_000
"""That a portrait is chosen on."""


def portraits(
    classes: Sequence[FeatureClass],
    pool: Pool,
    names: Mapping[int, str],
    random: np.random.Generator,
    make_engine: EngineMaker = MemoryEngine,
) -> dict[str, tuple[int, ...]]:
    """The positions of the classes that portray each of the named labels."""
    glyphs = pool.typical(MOST_GLYPHS, random)
    matrix, labels = make_engine(classes).match(pool.graphs.taken(glyphs)).dense(), pool.labels[glyphs]
    totals, found = matrix.sum(axis=0), {}
    for label, name in names.items():
        is_own = labels == label
        hits = matrix[is_own].sum(axis=0)
        rare = np.flatnonzero((hits > 0) & (totals - hits <= MOST_FALSE_ALARMS * np.sum(~is_own)))
        if len(rare) and not is_own.all():
            is_obscure = np.array([not _is_plain(classes[each]) for each in rare.tolist()])
            found[name] = tuple(rare[_best_covering(matrix[:, rare], is_own, is_obscure)].tolist())
    return {name: positions for name, positions in found.items() if positions}


def _is_plain(feature: FeatureClass) -> bool:
    names = {bounds.name for ranges in feature.ranges.values() for bounds in ranges}
    return Kind.CONVEX not in feature.kinds and names <= set(PLAIN_MEASUREMENTS)


def _best_covering(matrix: Array, is_own: Array, is_obscure: Array) -> list[int]:
    costs = LEAST_WORTH + OBSCURITY * is_obscure

    def worth(chosen: list[int]) -> float:
        is_found = np.asarray(matrix[:, chosen].any(axis=1))
        hits, false_alarms = is_found[is_own].mean(), is_found[~is_own].mean()
        return float(
            hits - SHORTFALL * max(0, FAIR_SHARE - hits) - PRICE * false_alarms - costs[chosen].sum()
        )

    both = costs, np.minimum(costs, LEAST_WORTH)
    return max((_covering(matrix, is_own, own, price) for own in both for price in PRICES), key=worth)


def _covering(matrix: Array, is_own: Array, costs: Array, price: float) -> list[int]:
    """Take the columns that are worth most, and then choose each again, given the others."""
    table, chosen = matrix.astype(np.float32), list[int]()
    for turn in range(3 * MOST_CLASSES):
        chosen = chosen[1:] if turn >= MOST_CLASSES else chosen
        is_missed = ~matrix[:, chosen].any(axis=1)
        hits, alarms = np.array([is_missed & is_own, is_missed & ~is_own], np.float32) @ table
        worth = hits / is_own.sum() - price * alarms / np.sum(~is_own) - costs
        worth[alarms + np.sum(~is_missed & ~is_own) > MOST_FALSE_ALARMS * np.sum(~is_own)] = 0
        chosen += [int(worth.argmax())] if worth.max() > 0 else []
    return sorted(chosen, key=lambda column: -int(matrix[is_own, column].sum()))
