"""What every preset's way of proposing classes is given."""

from typing import NamedTuple

import numpy as np

from kb.features.feature_class import Part
from kb.features.matches import EngineMaker
from kb.learn.examples import Pool
from kb.learn.propose import Task
from kb.learn.vocabulary import Allowance, grown_vocabulary


class Occasion(NamedTuple):
    pool: Pool
    label_count: int
    random: np.random.Generator
    make_engine: EngineMaker
    """Makes the run's own engine."""
    frozen: tuple[Part, ...] = ()
    """If there are any, the only part types that may be used."""

    @property
    def task(self) -> Task:
        return Task.fresh(self.pool.graphs, self.pool.labels, self.label_count)

    def vocabulary(self, most_types: int, known: tuple[Part, ...] = ()) -> tuple[Part, ...]:
        """The frozen part types, or else new ones with the `known` among them."""
        allowance = Allowance(max(most_types - len(known), most_types // 2), known)
        return self.frozen or grown_vocabulary(self.task, range(self.label_count), allowance, self.random)
