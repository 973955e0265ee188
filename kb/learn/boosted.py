"""Proposing thousands of classes that vote: a few that identify a label alone, and the rest by boosting."""

from dataclasses import replace

import numpy as np

from kb.features.feature_class import FeatureClass, part_types
from kb.learn.likenesses import Likenesses
from kb.learn.narrow import FreeGrowth
from kb.learn.occasion import Occasion
from kb.learn.propose import Booster, Proposal, Task
from kb.learn.signatures import signatures
from kb.learn.sketch import Menu
from kb.learn.worded import TypeGrowth
from kb.runtime.progress import log

MOST_TYPES = 340
"""With those that a refusal adds, a model has under 400."""
CLASSES_A_TYPE = 5
"""At least. A part type that is not shared is no use to a reader."""
PLENTY = 10_000
"""Examples."""
COMMITTEES = 4
"""Runs of boosting that start afresh. One long run would spend its later classes on a few spoilt copies."""
GLYPHS_A_COMMITTEE = 130_000


def worded_proposals(effort: float, occasion: Occasion) -> list[Proposal]:
    pool, label_count, random, _, frozen = occasion
    count = _class_count(occasion, effort)
    likenesses = Likenesses(pool, label_count, _tries(occasion, effort), random)
    first = [] if frozen else likenesses.in_plain_words()
    types = occasion.vocabulary(
        min(MOST_TYPES, count // CLASSES_A_TYPE), part_types(each.feature for each in first)
    )
    if not types:
        return []
    first += likenesses.of_types(types)
    proposals: dict[FeatureClass, Proposal] = {}
    if first:
        booster = Booster(occasion.task)
        booster.add(first, TypeGrowth.learning_rate)
        proposals = {each.feature: each for each in booster.proposals}
    log.info("Growing about %s classes over %s part types", f"{count:,}", len(types))
    # With few examples, the best of many choices fits their quirks, so a class is given fewer.
    plenty = min(1.0, pool.originals / PLENTY) ** 0.25
    share, sample = 0.4 * plenty, int(TypeGrowth.sample * max(plenty, 0.3))
    for _ in range(COMMITTEES):
        glyphs = np.sort(random.permutation(len(pool.labels))[:GLYPHS_A_COMMITTEE])
        task = Task.fresh(pool.graphs.taken(glyphs), pool.labels[glyphs], label_count)
        growth = TypeGrowth(
            Menu.of_types(task.graphs, types), share=share, sample=sample, at_once=_at_once(count)
        )
        booster = Booster(task)
        booster.grow((np.arange(count // COMMITTEES) % label_count).tolist(), growth, random)
        for each in booster.proposals:
            proposals.setdefault(each.feature, replace(each, seed=int(glyphs[each.seed])))
    return list(proposals.values())


def free_proposals(occasion: Occasion) -> list[Proposal]:
    pool, label_count, random, _, _ = occasion
    count, booster = _class_count(occasion, 1), Booster(occasion.task)
    growth = FreeGrowth(at_once=_at_once(count))
    booster.add(signatures(pool, label_count, _tries(occasion, 1), random), growth.learning_rate)
    booster.grow((np.arange(count) % label_count).tolist(), growth, random)
    return booster.proposals


def _class_count(occasion: Occasion, effort: float) -> int:
    # At full effort, 2,000 at 1,000 examples and 6,800 at 60,000. Beyond that, more classes stop helping.
    return max(int(effort * 270 * occasion.pool.originals**0.3), 30 * occasion.label_count)


def _at_once(count: int) -> int:
    # A pass over a large pool costs much the same for any number of classes up to about this many.
    return min(60, max(20, count // 1000 * 10))


def _tries(occasion: Occasion, effort: float) -> int:
    """For each class that is to identify a label alone."""
    return 2 + int(effort**2 * occasion.pool.originals**0.5 / 5)
