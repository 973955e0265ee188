"""From a weighed lattice to its words, each with its chance."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kb.image.crops import Box
from kb.line.automata import Alphabet
from kb.line.lattice import Lattice, Span
from kb.line.scoring import Scored, Scorer
from kb.line.search import HOPELESS, NEGLIGIBLE, Step, Weighed, best_paths, weigh
from kb.line.strip import AREA, STROKES
from kb.runtime.compiled import Array

TEXTS, MOST_CUTS = (2, 10), 150
"""Texts that are weighed: at first, and if none has half the weight in a line of no more cuts than this."""
FAR_FETCHED = 1e-5
"""A step with less of all paths' weight is on none of the best."""


class Solved(NamedTuple):
    """A line whose candidates have been scored, and all its paths weighed."""

    scored: Scored
    line: int
    """Among those that were scored together."""
    paths: Weighed

    @property
    def lattice(self) -> Lattice:
        return self.scored.lattices[self.line]


class Mark(NamedTuple):
    """A step of the best path."""

    scored: Scored
    row: int
    """Among its candidates."""
    box: Box
    symbol: int
    shares: Array
    """Of all paths' weight, by the symbol that they have at its middle."""
    ink: float
    """Pixels of the page."""
    is_simple: bool
    """Whether it is one short stroke, as a 1, a comma and a speck are."""


class Word(NamedTuple):
    """A number, or whatever is written in its place. A line that is all skipped has one with no marks."""

    marks: list[Mark]
    chance: float
    """The share of all paths' weight that has just this text in this place."""
    second: tuple[str, float] | None
    """The best other text, and its share."""


def symbols_of(path: Sequence[Step], alphabet: Alphabet) -> list[int]:
    return [symbol for step in path for symbol in [alphabet.space] * step.is_spaced + [step.symbol]]


def likeliest(
    span: Span, scores: Array, alphabet: Alphabet, follows: Array
) -> list[tuple[list[Step], float]]:
    """A path for each of the likeliest few texts, with the share of all paths' weight that spells it.

    The best path may not spell the likeliest text: touching glyphs spread their weight over many cuts.
    """
    total, shares, _ = weigh(span, scores, alphabet.anything, follows, NEGLIGIBLE)
    near = np.where(shares > FAR_FETCHED, scores, -np.inf)

    def share(path: list[Step]) -> float:
        spelt = weigh(span, scores, alphabet.spelling(symbols_of(path, alphabet)), follows, HOPELESS)
        return math.exp(min(0.0, spelt.total - total))

    for most in TEXTS:
        paths = best_paths(span, near, alphabet.anything, follows, most)
        found = sorted(((path, share(path)) for path in paths), key=lambda each: -each[1])
        if found and (found[0][1] > 0.5 or span.stops[-1] > MOST_CUTS):
            break
    return found or [([], 0.0)]


def _uncut(steps: list[Step], span: Span, other: int) -> list[Step]:
    """Where other marks part means nothing, so a word of them alone is one mark if one candidate holds it."""
    if any(step.symbol != other for step in steps):
        return steps
    start, stop = span.starts[steps[0].candidate], span.stops[steps[-1].candidate]
    whole = np.flatnonzero((span.starts == start) & (span.stops == stop))
    return [steps[0]._replace(candidate=int(whole[0]))] if len(whole) else steps


def words_of(solved: Solved, scorer: Scorer) -> Iterator[Word]:
    lattice, scores, alphabet = solved.lattice, solved.scored.scores(solved.line), scorer.alphabet
    (starts, stops), paths = lattice.span, solved.paths
    texts = likeliest(lattice.span, scores, alphabet, scorer.follows)
    best = texts[0][0]
    if not best:
        yield Word([], texts[0][1], None)
        return
    breaks = [0, *(at for at, step in enumerate(best) if step.is_spaced), len(best)]
    cuts = [0, *(starts[best[at].candidate] for at in breaks[1:-1]), stops[-1]]
    spaces = [1, *(paths.shares[starts == cut, alphabet.space].sum() for cut in cuts[1:-1]), 1]
    for number, (first, stop) in enumerate(pairwise(breaks)):
        chances = {tuple(symbols_of(path, alphabet)): share for path, share in texts}
        text = tuple(step.symbol for step in best[first:stop])
        if len(breaks) > 2:
            is_inside = (starts >= cuts[number]) & (stops <= cuts[number + 1])
            span = Span(starts[is_inside] - cuts[number], stops[is_inside] - cuts[number])
            own = likeliest(span, scores[is_inside], alphabet, scorer.follows)
            apart = min(1.0, float(spaces[number] * spaces[number + 1]))
            chances = {tuple(symbols_of(path, alphabet)): apart * share for path, share in own}
        chance = chances.pop(text, 0.0)
        second = next(((alphabet.text(each), share) for each, share in chances.items()), None)
        yield Word(marks_of(best[first:stop], solved, alphabet), chance, second)


def marks_of(steps: list[Step], solved: Solved, alphabet: Alphabet) -> list[Mark]:
    scored, lattice, marks = solved.scored, solved.lattice, []
    (starts, stops), extents, scale = lattice.span, lattice.extents, lattice.strip.scale
    for candidate, symbol, _ in _uncut(steps, lattice.span, alphabet.other):
        # Every path has one candidate that spans any given place among the cuts.
        inside = np.arange(starts[candidate], stops[candidate])[:, None]
        shares = ((starts <= inside) & (inside < stops)) @ solved.paths.shares[:, :-1]
        row, box = scored.starts[solved.line] + candidate, lattice.box(candidate)
        is_simple = extents[candidate, STROKES] / scale < 1.5 * math.hypot(*box[2:])
        shares = shares[shares[:, symbol].argmax()]
        marks.append(Mark(scored, row, box, symbol, shares, extents[candidate, AREA] / scale**2, is_simple))
    return marks
