"""Proposing few classes, each worth reading: grow some, refit all, drop the least needed, and repeat."""

from collections import Counter

import numpy as np

from kb.classify.scores import probabilities
from kb.features.matcher import MemoryEngine
from kb.features.model import VOTES_A_LOG_ODD
from kb.learn.occasion import Occasion
from kb.learn.propose import Booster, Proposal, Task
from kb.learn.sketch import Menu
from kb.learn.weigh import refit
from kb.learn.worded import TypeGrowth
from kb.runtime.compiled import Array
from kb.runtime.progress import progress

MOST_CLASSES, MOST_TYPES = 128, 64
FIRST_TYPES = 192
"""Those that the classes use least are dropped, round by round, in the first half of the rounds."""
A_ROUND = 20
ROUNDS = 24


def compact_proposals(occasion: Occasion) -> list[Proposal]:
    pool, label_count, random, _, _ = occasion
    types, scores = list(occasion.vocabulary(FIRST_TYPES)), occasion.task.scores
    sizes = np.geomspace(max(len(types), MOST_TYPES), MOST_TYPES, ROUNDS // 2 + 1)[1:].round().astype(int)
    proposals: list[Proposal] = []
    with progress("Growing and pruning", ROUNDS) as advance:
        for turn in range(ROUNDS if types else 0):
            menu, booster = Menu.of_types(pool.graphs, types), Booster(Task(pool.graphs, pool.labels, scores))
            growth = TypeGrowth(menu, 1.1, sample=3000, share=1.0, tries=3, at_once=10, learning_rate=0.7)
            booster.grow(_neediest(scores, pool.labels, random), growth, random)
            proposals = list({each.feature: each for each in [*proposals, *booster.proposals]}.values())
            uses = Counter(part for each in proposals for part in each.feature.parts)
            types = sorted(types, key=lambda part: -uses[part])[: sizes[min(turn, len(sizes) - 1)]]
            proposals = [each for each in proposals if set(each.feature.parts) <= set(types)]
            if not proposals:
                break
            matches = MemoryEngine([each.feature for each in proposals]).match(pool.graphs)
            votes, biases = refit(matches, pool.labels, label_count, random, hiding=False)
            if len(proposals) > MOST_CLASSES:
                matrix = matches.dense()
                kept = _most_needed(matrix, votes / VOTES_A_LOG_ODD, biases / VOTES_A_LOG_ODD)
                proposals, matches = [proposals[index] for index in kept], matches.from_dense(matrix[:, kept])
                votes, biases = refit(matches, pool.labels, label_count, random, hiding=False)
            scores = (matches.summed(votes) + biases) / VOTES_A_LOG_ODD
            advance(1)
    return proposals


def _neediest(scores: Array, labels: Array, random: np.random.Generator) -> list[int]:
    """Labels to grow classes for, in proportion to how badly each is read."""
    doubts = np.bincount(labels, 1.001 - probabilities(scores, 1.0)[np.arange(len(labels)), labels])
    return random.choice(len(doubts), A_ROUND, p=doubts / doubts.sum()).tolist()


def _most_needed(matrix: Array, votes: Array, biases: Array) -> list[int]:
    """Drop, one by one, the class whose loss the others can best make up for (optimal brain surgery).

    Each label has its own curvature, which is nearly all in the glyphs that are unsure of it.
    """
    inputs = np.column_stack([matrix, np.ones(len(matrix), bool)])
    weights = np.vstack([votes, biases]).T
    chances = probabilities(inputs.astype(np.float32) @ weights.T.astype(np.float32), 1.0)
    inverses = []
    for doubts in (chances * (1 - chances)).T:
        unsure = inputs[doubts > 1e-3] * np.sqrt(doubts[doubts > 1e-3, None])
        inverses.append(np.linalg.inv(unsure.T @ unsure + np.eye(inputs.shape[1])))
    inverse, kept = np.array(inverses), list(range(len(votes)))
    while len(kept) > MOST_CLASSES:
        dropped = kept.pop(int((weights[:, kept] ** 2 / inverse[:, kept, kept]).sum(axis=0).argmin()))
        shares = inverse[:, dropped] / inverse[:, dropped, dropped, None]
        weights = weights - weights[:, dropped, None] * shares
        inverse = inverse - shares[:, :, None] * inverse[:, None, dropped]
    return kept
