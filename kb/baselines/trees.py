"""Amit, Geman and Wilder's randomized trees over arrangements of local tags."""

import numpy as np

from kb.baselines.arrangements import grow_tree, leaves
from kb.baselines.classifier import ScoringClassifier
from kb.baselines.pixels import squares
from kb.baselines.tags import learn_questions, patches, relation_regions, tag_places
from kb.runtime.compiled import Array
from kb.runtime.progress import progress


class RandomizedTrees(ScoringClassifier):
    """Averages the label shares at the leaves that an image reaches.

    Each node draws `tries` pairs of an anchor and a relation. Few tries make the trees differ, which
    a forest needs; a lone tree does better with many.
    """

    def __init__(self, trees: int = 200, tries: int = 4, random_state: int = 0) -> None:
        self.trees, self.tries, self.random_state = trees, tries, random_state

    def _fit(self, rows: Array, labels: Array) -> None:
        codes = patches(squares(rows))
        self.questions_, self.regions_ = learn_questions(codes), relation_regions()
        places = tag_places(codes, self.questions_)
        self.trees_ = []
        with progress("Growing trees", self.trees) as advance:
            for random in np.random.default_rng(self.random_state).spawn(self.trees):
                self.trees_.append(
                    grow_tree(places, labels, len(self.classes_), self.regions_, self.tries, random)
                )
                advance(1)

    def _scores(self, rows: Array) -> Array:
        places = tag_places(patches(squares(rows)), self.questions_)
        reached = [counts[leaves(nodes, places, self.regions_)] for nodes, counts in self.trees_]
        return np.mean([counts / counts.sum(axis=1, keepdims=True) for counts in reached], axis=0)
