"""Growing a vocabulary: the few part types that many classes will share.

Classes are first grown out of single words, which suggests many types. Those then compete for places in
further classes, and the ones that are chosen most stay. All of these classes are thrown away.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kb.features.feature_class import Part
from kb.features.model import Model
from kb.learn.narrow import FreeGrowth
from kb.learn.propose import Booster, Growth, Task
from kb.learn.sketch import Menu
from kb.learn.worded import TypeGrowth, WordGrowth

MOST_GLYPHS = 50_000
ALONE, IN_PAIRS = (0, 0, 0), (0, 1, 1, 0)
"""Up to three words for a part that stands alone, and two each for a pair, which keeps its English short."""
SAMPLE = 800
RIVALS = 3
"""Types that compete for each place."""


class Allowance(NamedTuple):
    """The part types that classes may use: those that are `known`, and up to `more` new ones."""

    more: int
    known: tuple[Part, ...] = ()


def grown_vocabulary(
    task: Task,
    turns: Sequence[int],
    allowance: Allowance,
    random: np.random.Generator,
) -> tuple[Part, ...]:
    """For classes that are to add to the scores of the labels in `turns`."""
    count, known = allowance
    if not count:
        return known
    some = np.sort(random.permutation(len(task.labels))[:MOST_GLYPHS])
    graphs = task.graphs.taken(some)
    old = set(known)

    def uses(growth: Growth, classes: int) -> Counter[Part]:
        booster = Booster(Task(graphs, task.labels[some], task.scores[some]))
        booster.grow(np.resize(turns, classes).tolist(), growth, random)
        return Counter(part for each in booster.proposals for part in each.feature.parts if part not in old)

    words = Menu.of_words(graphs)
    found = uses(WordGrowth(words, ALONE, sample=SAMPLE, share=0.8, tries=3), count // 2 + 1)
    found += uses(WordGrowth(words, IN_PAIRS, sample=SAMPLE, share=0.7, at_once=40), 3 * count)
    rivals = [*known, *(part for part, _ in found.most_common(RIVALS * count))]
    if rivals:
        found = uses(TypeGrowth(Menu.of_types(graphs, rivals), sample=SAMPLE, at_once=40), 4 * count)
    return (*known, *(part for part, _ in found.most_common(count)))


def growth_beside(
    model: Model,
    task: Task,
    turns: Sequence[int],
    allowance: Allowance,
    random: np.random.Generator,
) -> Growth:
    """The way to grow more classes like a model's own: worded, or of free ranges."""
    if not model.is_worded:
        return FreeGrowth()
    types = grown_vocabulary(task, turns, allowance, random)
    return TypeGrowth(Menu.of_types(task.graphs, types))
