"""What the classes say of each candidate: log odds for each symbol, against its being no glyph at all."""

from collections.abc import Sequence

import numpy as np

from kb.classify.decide import Decisions
from kb.classify.views import STRETCHES
from kb.features.matcher import MemoryEngine, prepare
from kb.features.matches import Engine, EngineMaker
from kb.features.model import Model, line_model
from kb.features.model_file import shipped_model
from kb.features.names import shipped_name
from kb.line.automata import Alphabet
from kb.line.borrowing import Borrower
from kb.line.lattice import Lattice
from kb.runtime.compiled import Array
from kb.runtime.kept import kept

SECOND_LOOKS = STRETCHES
"""The views in which a close candidate is read again."""


class Scorer:
    def __init__(self, model: Model, make_engine: EngineMaker) -> None:
        owner = model if model.lines else shipped_model()
        self.model = line_model(owner)
        assert owner.lines
        classes, symbols = self.model.classes, self.model.labels[:-1]
        self.engine: Engine
        if make_engine is MemoryEngine and owner.name == shipped_name() and owner is shipped_model():
            self.engine = MemoryEngine(classes, kept("reader", lambda: prepare(classes)))
        else:
            self.engine = make_engine(classes)
        is_enough = model.lines and set(model.labels) <= set(symbols)
        self.borrower = None if is_enough else Borrower(model, symbols, make_engine)
        self.borrowed = len(self.borrower.labels) if self.borrower else 0
        """How many of the first symbols the reader has not learned."""
        self.alphabet = Alphabet([*(self.borrower.labels if self.borrower else ()), *symbols])
        self.follows = owner.lines.follows / self.model.temperature


class Scored:
    """The candidates of some lattices, one after another."""

    def __init__(self, scorer: Scorer, lattices: Sequence[Lattice]) -> None:
        self._scorer, self.lattices = scorer, lattices
        crops = [crop for lattice in lattices for crop in lattice.crops]
        self._places = np.concatenate([lattice.places for lattice in lattices])
        self.decisions = Decisions.begun(scorer.model, scorer.engine, crops, self._places)
        self._glance = scorer.borrower.judge.glance(crops) if scorer.borrower else ()
        self.starts = np.cumsum([0, *map(len, lattices)]).tolist()
        self._tally()

    def look_again(self, wanted: Array) -> None:
        self.decisions.look(SECOND_LOOKS, wanted)
        self._tally()

    def _tally(self) -> None:
        made, borrower = self.decisions, self._scorer.borrower
        self._scores = scores = made.scores[:, :-1] / (made.views * made.model.temperature)[:, None]
        self._firmness = np.logaddexp.reduce(scores[:, :-2], axis=1) - np.logaddexp(0, scores[:, -2])
        if borrower:
            self._scores, self._firmness = borrower.mixed(scores, self._firmness, self._places, *self._glance)

    def rows(self, line: int) -> slice:
        return slice(self.starts[line], self.starts[line + 1])

    def scores(self, line: int) -> Array:
        """[candidate, symbol] of one lattice, as a search takes them."""
        lattice = self.lattices[line]
        return allowed(self._scores[self.rows(line)], lattice.can_skip, lattice.can_start)

    def firmness(self, line: int) -> tuple[Array, Array]:
        """The log odds that each candidate, taken alone, is a whole mark, and that it is dirt."""
        scores = self._scores[self.rows(line)]
        is_dirt = scores[:, -2] - np.logaddexp(0, np.logaddexp.reduce(scores[:, :-2], axis=1))
        return self._firmness[self.rows(line)], is_dirt


def allowed(scores: Array, can_skip: Array, can_start: Array) -> Array:
    scores = scores.astype(np.float64)
    scores[~can_skip, -2] = scores[~can_start, -1] = -np.inf
    return scores
