"""Reading a line that is expected to hold one value of some shape, such as a date.

What is expected is a prior and never a rule: any other text can still win, if the ink is clear enough.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kb.line.automata import GLYPH, Alphabet, Automaton
from kb.line.scoring import Scorer
from kb.line.search import HOPELESS, NEGLIGIBLE, Step, best_paths, weigh
from kb.line.strip import HEIGHT, STROKES
from kb.line.words import Solved, Word, marks_of, symbols_of
from kb.runtime.compiled import Array

ANY_GLYPH = "d"
UNLIMITED = -1
MISSHAPEN, OBJECTED, STRUCK = 0.003, 0.15, 0.1
"""Prior odds against a fitting value: of another shape, of one that fails a check, and of a strike."""
SKIPPING, SKIPPING_A_HEIGHT = 0.5, 0.4
"""In log odds: ink where a value is expected is less often dirt than ink anywhere on a page is."""
FAVOUR = 2.0
"""In log odds."""
PLAIN = 0.9
"""The share of all paths at which a text is clearly written, and comes out whatever was expected."""
TEXTS = 6
"""Fitting texts that are weighed."""
FAINT = 16.0
"""In log odds, below the best symbol of a candidate. A text that needs a worse one has no chance."""


class Run(NamedTuple):
    """So many of these symbols in a row."""

    symbols: str
    least: int = 1
    most: int = 1


Shape = tuple[Run, ...]


class Expectation(NamedTuple):
    shapes: tuple[Shape, ...]
    objection: Callable[[str], str | None] = lambda _: None
    """What is wrong with a text of the right shape, if anything."""
    favoured: str = ""
    """Signs that are likelier here than in writing at large."""


class Value(NamedTuple):
    word: Word
    text: str
    """With the spaces that are clearly there."""
    fits: bool
    """Whether it has an expected shape."""


@lru_cache(256)
def automaton_of(shapes: tuple[Shape, ...], alphabet: Alphabet) -> Automaton:
    """A state is the set of places that a text may have reached: a shape, a run, and a count in that run."""
    Place = tuple[int, int, int]

    def onward(shape: int, run: int, count: int) -> Iterator[Place]:
        yield shape, run, count
        if run < len(shapes[shape]) and count >= shapes[shape][run].least:
            yield from onward(shape, run + 1, 0)

    @lru_cache(None)
    def steps(places: frozenset[Place]) -> list[tuple[int, frozenset[Place]]]:
        found = []
        for symbol, name in enumerate(alphabet.symbols[: alphabet.other]):
            names, reached = {name, ANY_GLYPH if alphabet.kinds[symbol] == GLYPH else name}, set[Place]()
            for shape, run, count in places:
                for symbols, least, most in shapes[shape][run : run + 1]:
                    if count != most and not names.isdisjoint(symbols):
                        reached.update(onward(shape, run, min(count + 1, max(least, most))))
            found += [(symbol, frozenset(reached))] if reached else []
        return found

    return alphabet.explored(
        frozenset(place for shape in range(len(shapes)) for place in onward(shape, 0, 0)),
        lambda places, _: steps(places),
        lambda places: any(run == len(shapes[shape]) for shape, run, _ in places),
    )


def accepts(automaton: Automaton, symbols: tuple[int, ...]) -> bool:
    state = 0
    for symbol in symbols:
        if (state := automaton.moves[state, symbol]) < 0:
            return False
    return bool(automaton.is_final[state])


def value_of(solved: Solved, scorer: Scorer, expectation: Expectation) -> Value:
    """All that is on the line, as one word. The gaps in it do not count towards its chance."""
    alphabet, follows, span = scorer.alphabet, scorer.follows, solved.lattice.span
    spaced = solved.scored.scores(solved.line)
    spaced[:, alphabet.dirt] -= SKIPPING + SKIPPING_A_HEIGHT * solved.lattice.extents[:, STROKES] / HEIGHT
    spaced[:, np.isin(alphabet.symbols, list(expectation.favoured))] += FAVOUR
    scores, fitting = spaced.copy(), automaton_of(expectation.shapes, alphabet)
    scores[:, alphabet.space] = -np.inf
    free = weigh(span, scores, alphabet.anything, follows, NEGLIGIBLE)
    shaped = weigh(span, scores, fitting, follows, HOPELESS)

    def share_of(own: Array, automaton: Automaton) -> float:
        return math.exp(min(0.0, weigh(span, own, automaton, follows, HOPELESS).total - free.total))

    near = np.where(scores > scores.max(axis=1, keepdims=True) - FAINT, scores, -np.inf)
    in_shape = math.exp(min(0.0, shaped.total - free.total))
    paths = best_paths(span, near, fitting, follows, TEXTS)
    if in_shape < 1 - MISSHAPEN or not paths:
        paths += best_paths(span, near, alphabet.anything, follows, 2)
    found = {tuple(symbols_of(path, alphabet)): path for path in reversed(paths)}
    # Every text with some other mark in it means the same: that there is no value to read.
    for text in [text for text in reversed(found) if alphabet.other in text][1:]:
        del found[text]
    shares, weights, total = {}, {}, in_shape + MISSHAPEN * (1 - in_shape)
    for text in found:
        counted = prior = 1.0 if accepts(fitting, text) else MISSHAPEN
        if alphabet.other in text:
            legible = np.where(np.arange(scores.shape[1]) == alphabet.other, -np.inf, scores)
            share, prior = 1 - share_of(legible, alphabet.anything), STRUCK
        else:
            shares[text] = share = share_of(scores, alphabet.spelling(text))
            prior = OBJECTED if counted == 1 and expectation.objection(alphabet.text(text)) else prior
        weights[text], total = prior * share, total + (prior - counted) * share
    ranked = sorted(found, key=lambda text: (shares.get(text, 0) < PLAIN, -weights[text]))
    if not ranked:
        return Value(Word([], 0.0, None), "", False)
    best, *others = ranked
    chances = {text: min(1.0, weight / max(total, weight, 1e-300)) for text, weight in weights.items()}
    fits = accepts(fitting, best)
    marks = marks_of(found[best], solved._replace(paths=shaped if fits else free), alphabet) if best else []
    second = next(((alphabet.text(text), chances[text]) for text in others), None)
    gapped: list[list[Step]] = []
    if len(best) > 1 and solved.paths.shares[:, alphabet.space].sum() > PLAIN:
        gapped = best_paths(span, spaced, alphabet.spelling(best, [alphabet.space]), follows, 1)
    written = alphabet.text(symbols_of(gapped[0], alphabet) if gapped else best)
    return Value(Word(marks, chances[best], second), written, fits)
