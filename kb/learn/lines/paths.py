"""Fitting votes on whole paths: raising the weight of those that spell the text against that of all paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.features.matcher import MemoryEngine
from kb.features.matches import WORD, Matches
from kb.features.model import VOTES_A_LOG_ODD, LineReader
from kb.learn.lines.exercises import Exercise, graphs_of
from kb.line.automata import Alphabet, Automaton
from kb.line.scoring import allowed
from kb.line.search import HOPELESS, NEGLIGIBLE, Weighed, weigh
from kb.line.words import likeliest, symbols_of
from kb.runtime.compiled import Array, kernel
from kb.runtime.lanes import LANE_BYTES, in_lanes, load, store
from kb.runtime.progress import progress

ALONE = 0.5
"""The weight of reading each whole piece by itself, which is how firm ones are known. A path's is 1."""
PLACE_PACE = 7.0
"""Times the step, for a class with a place. Few of them match, where hundreds of others do."""
FOLLOWS_STEP = 6.0
"""Times the votes' step. A path has few steps, where it has hundreds of classes."""
LEAST_RESIDUAL = 2e-3
"""A candidate whose residuals are all smaller is skipped."""
WIDTH = LANE_BYTES // 4
AT_ONCE = 400
"""Exercises whose graphs are held together."""


class Drill(NamedTuple):
    """An exercise with its matches, and the automaton of its text."""

    exercise: Exercise
    matches: Matches
    spelling: Automaton


class Course:
    """Drills for one set of classes. The `optional` signs may be written where a text does not show them."""

    def __init__(self, reader: LineReader, optional: Sequence[str] = ()) -> None:
        self.alphabet, self._shape = Alphabet(reader.model.labels[:-1]), reader.model.shape
        self._engine = MemoryEngine(reader.model.classes)
        self._numbers = {symbol: number for number, symbol in enumerate(self.alphabet.symbols)} | {
            " ": self.alphabet.space
        }
        self._optional = [self._numbers[sign] for sign in optional]
        self._paces = np.array(
            [*(PLACE_PACE if each.place else 1 for each in reader.model.classes), 1], np.float32
        )
        self._spellings: dict[str, Automaton] = {}

    def drills(self, exercises: Iterable[Exercise], keeps_crops: bool = False) -> Iterator[Drill]:
        rest = iter(exercises)
        while some := list(islice(rest, AT_ONCE)):
            matches, start = self._engine.match(graphs_of(some, self._shape)), 0
            for each in some:
                if each.text not in self._spellings:
                    self._spellings[each.text] = self._spelling(
                        [self._numbers[symbol] for symbol in each.text]
                    )
                own = matches[start : (start := start + len(each.places))]
                yield Drill(each if keeps_crops else each._replace(crops=[]), own, self._spellings[each.text])

    def _spelling(self, symbols: Sequence[int]) -> Automaton:
        return self.alphabet.spelling(
            [each for each in symbols if each not in self._optional], self._optional
        )

    def both(self, drill: Drill, scores: Array, follows: Array) -> tuple[Weighed, Weighed]:
        """The paths that spell its text, and all paths."""
        # Optional signs multiply the states. Without any, even an untrained reader must find the text.
        own, least = drill.exercise, HOPELESS * bool(self._optional)
        spelt = weigh(own.span, allowed(scores, own.may_skip, own.can_start), drill.spelling, follows, least)
        free = allowed(scores, own.can_skip, own.can_start)
        return spelt, weigh(own.span, free, self.alphabet.anything, follows, NEGLIGIBLE)

    def surprises(self, reader: LineReader, drills: Iterable[Drill]) -> list[float]:
        """Minus the log of the chance that the reader gives each text. Infinite if no path spells it."""
        follows = reader.follows / reader.model.temperature
        return [
            free.total - spelt.total
            for spelt, free in (self.both(each, log_odds(reader, each), follows) for each in drills)
        ]

    def refit(
        self,
        reader: LineReader,
        drills: Sequence[Drill],
        epochs: int,
        step: float,
        random: np.random.Generator,
    ) -> LineReader:
        """From the reader's own votes. As in `kb.learn.weigh`, a random half of the matches is hidden."""
        model, count = reader.model, len(self.alphabet.symbols)
        weights = in_lanes(np.vstack([2 * model.votes, model.biases]) / VOTES_A_LOG_ODD, np.float32)
        follows, turns = reader.follows / VOTES_A_LOG_ODD, epochs * len(drills)
        shown = random.integers(0, 2**64, (4099, -(-len(model.classes) // WORD)), np.uint64)
        order = np.concatenate([random.permutation(len(drills)) for _ in range(epochs)]).tolist()
        with progress("Weighing paths", turns) as advance:
            for turn, index in enumerate(order):
                drill, size = drills[index], step * (1 - turn / turns)
                scores, active, ends = _scores(
                    drill.matches.bits, shown, int(random.integers(len(shown))), weights
                )
                spelt, free = self.both(drill, scores[:, :count], follows)
                if spelt.total > -np.inf:
                    _descend(
                        weights,
                        active,
                        ends,
                        scores,
                        spelt.shares,
                        free.shares,
                        drill.exercise.is_whole,
                        size,
                        self._paces,
                    )
                    follows += FOLLOWS_STEP * size * (spelt.uses - free.uses)
                advance(1)
        table = VOTES_A_LOG_ODD * np.hstack(list(weights))[:, : count + 1]
        votes, biases, prior = (
            np.rint(each).astype(np.int64) for each in (table[:-1] / 2, table[-1], VOTES_A_LOG_ODD * follows)
        )
        return LineReader(replace(model, votes=votes, biases=biases), prior)

    def calibrated(self, reader: LineReader, drills: Sequence[Drill]) -> LineReader:
        """With the temperature at which its chances best foretell which held-out lines it reads right."""
        trials, model = [], reader.model
        for drill in drills:
            own, scores = drill.exercise, drill.matches.summed(model.votes)[:, :-1] + model.biases[:-1]
            scores = allowed(scores, own.can_skip, own.can_start)
            follows = reader.follows / model.temperature
            best = likeliest(own.span, scores / model.temperature, self.alphabet, follows)[0][0]
            symbols = [each for each in symbols_of(best, self.alphabet) if each not in self._optional]
            if best and self.alphabet.other not in symbols:
                trials.append(
                    (own.span, scores, self._spelling(symbols), self.alphabet.text(symbols) == own.text)
                )
        doubt = 1 / (len(trials) + 2)

        def loss(temperature: float) -> float:
            follows, total = reader.follows / temperature, 0.0
            for span, scores, spelling, is_right in trials:
                spelt, free = (
                    weigh(span, scores / temperature, each, follows, least).total
                    for each, least in ((spelling, HOPELESS), (self.alphabet.anything, NEGLIGIBLE))
                )
                chance, wanted = np.clip(np.exp(spelt - free), 1e-4, 1 - 1e-4), abs(is_right - doubt)
                total -= wanted * np.log(chance) + (1 - wanted) * np.log1p(-chance)
            return total

        temperature = round(float(min(VOTES_A_LOG_ODD * np.geomspace(0.5, 3, 19), key=loss)), 1)
        return replace(reader, model=replace(model, temperature=temperature))


def log_odds(reader: LineReader, drill: Drill) -> Array:
    """[candidate, symbol]"""
    return (reader.model.tally(drill.matches) + reader.model.biases)[:, :-1] / reader.model.temperature


@kernel
def _scores(bits: Array, shown: Array, turn: int, weights: Array) -> tuple[Array, Array, Array]:
    """Each candidate's scores, and the rows of `weights` that it used, which end at its entry in the last."""
    lanes, rows, width = weights.shape
    scores, ends = np.zeros((len(bits), lanes * width), np.float32), np.zeros(len(bits) + 1, np.int64)
    active, count = np.empty(len(bits) * rows, np.int32), 0
    for edge in range(len(bits)):
        active[count], count = rows - 1, count + 1
        for word in range(bits.shape[1]):
            rest = bits[edge, word] & shown[(turn + edge) % len(shown), word]
            while rest:
                active[count] = word * WORD + np.int64(trailing_zeros(rest))
                count += 1
                rest &= rest - np.uint64(1)
        ends[edge + 1] = count
        for lane in range(lanes):
            summed = load(scores[edge], lane)
            for row in active[ends[edge] : count]:
                summed = summed + load(weights[lane], row)
            store(scores[edge], lane, summed)
    return scores, active, ends


@kernel
def _descend(
    weights: Array,
    active: Array,
    ends: Array,
    scores: Array,
    spelt: Array,
    free: Array,
    is_whole: Array,
    step: float,
    paces: Array,
) -> None:
    symbols, change = spelt.shape[1], np.zeros(scores.shape[1], np.float32)
    for edge in range(len(spelt)):
        total, largest = 1.0, 0.0
        for symbol in range((symbols - 1) * is_whole[edge]):
            total += np.exp(np.float64(scores[edge, symbol]))
        for symbol in range(symbols):
            residual = spelt[edge, symbol] - free[edge, symbol]
            if is_whole[edge] and symbol < symbols - 1:
                residual += ALONE * (spelt[edge, symbol] - np.exp(np.float64(scores[edge, symbol])) / total)
            change[symbol], largest = step * residual * (abs(residual) > 1e-6), max(largest, abs(residual))
        for lane in range(len(weights) * (largest > LEAST_RESIDUAL)):
            for row in active[ends[edge] : ends[edge + 1]]:
                for column in range(WIDTH):
                    weights[lane, row, column] += paces[row] * change[WIDTH * lane + column]
