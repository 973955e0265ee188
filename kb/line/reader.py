"""Reading lines of writing: from pieces to lattices, and from lattices to numbers with their chances."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kb.image.crops import Box
from kb.line.automata import Alphabet
from kb.line.lattice import Lattice, Span, lattice_of
from kb.line.scoring import Scored, Scorer
from kb.line.search import HOPELESS, NEGLIGIBLE, Step, Weighed, best_paths, weigh
from kb.line.strip import AREA, STROKES, Setting, Strip
from kb.page.writing import WrittenLine
from kb.runtime.compiled import Array

FIRM = 4.5
"""Log odds above which a piece is taken as one mark or as dirt, and is neither cut nor joined."""
PATIENCE, PATIENCE_A_MARK = 4000, 60
"""Candidates that a page may have cut out, and more for each firm mark. It bounds the time on noise."""
CLOSE = 0.003
"""A candidate gets more views if it is on more than this share of the paths, and this much is in doubt."""
TEXTS, MOST_CUTS = (2, 10), 150
"""Texts that are weighed: at first, and if none has half the weight in a line of no more cuts than this."""
FAR_FETCHED = 1e-5
"""A step with less of all paths' weight is on none of the best."""
MOST_CLOSE = 500
"""A page with more is noise or print, on which further views only cost time."""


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


def opened(wholes: Scored, firm: float = FIRM) -> dict[int, Lattice | None]:
    """By line, the lattice that replaces one of whole pieces which are not all firm. None if all is dirt."""
    verdicts = [[odds > firm for odds in wholes.firmness(line)] for line in range(len(wholes.lattices))]
    patience = PATIENCE + PATIENCE_A_MARK * sum(int(is_firm.sum()) for is_firm, _ in verdicts)
    found: dict[int, Lattice | None] = {}
    for line, (is_firm, is_dirt) in sorted(enumerate(verdicts), key=lambda each: -each[1][0].mean()):
        strip = wholes.lattices[line].strip
        if is_dirt.all():
            found[line] = None
        elif not is_firm.all() and patience > 0:
            if is_dirt.any():
                firm_pieces = {piece for piece, flag in zip(strip.pieces, is_firm, strict=True) if flag}
                kept = [piece for piece, flag in zip(strip.pieces, is_dirt, strict=True) if not flag]
                strip = Strip(WrittenLine(kept, strip.line.height), strip.setting)
                is_firm = np.array([piece in firm_pieces for piece in strip.pieces])
            found[line] = lattice = lattice_of(strip, is_firm, patience)
            patience -= len(lattice)
    return found


def whole_pieces(lines: Sequence[WrittenLine], setting: Setting, scorer: Scorer) -> Scored:
    return Scored(scorer, [lattice_of(Strip(line, setting)) for line in lines])


def read_lines(
    lines: Sequence[WrittenLine], setting: Setting, scorer: Scorer, quick: bool = False
) -> list[list[Word]]:
    """The words of each line. A `quick` reading takes each piece whole, in one view."""
    if not lines:
        return []
    wholes = whole_pieces(lines, setting, scorer)
    replaced = {} if quick else opened(wholes)
    words = _read(wholes, [line for line in range(len(lines)) if line not in replaced], scorer, quick)
    if cut := {line: lattice for line, lattice in replaced.items() if lattice}:
        found = _read(Scored(scorer, list(cut.values())), range(len(cut)), scorer, quick)
        words |= dict(zip(cut, found.values(), strict=True))
    return [words.get(line, []) for line in range(len(lines))]


def _read(scored: Scored, lines: Sequence[int], scorer: Scorer, quick: bool) -> dict[int, list[Word]]:
    def weighed(line: int) -> Weighed:
        span = scored.lattices[line].span
        return weigh(span, scored.scores(line), scorer.alphabet.anything, scorer.follows, NEGLIGIBLE)

    paths, is_close = {line: weighed(line) for line in lines}, np.zeros(scored.starts[-1], bool)
    for line, each in paths.items():
        shares = each.shares[:, :-1]
        is_close[scored.rows(line)] = (shares.sum(axis=1) > CLOSE) & (shares.max(axis=1) < 1 - CLOSE)
    if not quick and 0 < is_close.sum() <= MOST_CLOSE:
        scored.look_again(is_close)
        paths |= {line: weighed(line) for line in lines if is_close[scored.rows(line)].any()}
    return {line: list(_words(scored, line, scorer, paths[line])) for line in lines}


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


def _words(scored: Scored, line: int, scorer: Scorer, paths: Weighed) -> Iterator[Word]:
    lattice, scores, alphabet = scored.lattices[line], scored.scores(line), scorer.alphabet
    (starts, stops), extents = lattice.span, lattice.extents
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
        marks = []
        for candidate, symbol, _ in _uncut(best[first:stop], lattice.span, alphabet.other):
            # Every path has one candidate that spans any given place among the cuts.
            inside = np.arange(starts[candidate], stops[candidate])[:, None]
            shares = ((starts <= inside) & (inside < stops)) @ paths.shares[:, :-1]
            row, box, scale = scored.starts[line] + candidate, lattice.box(candidate), lattice.strip.scale
            is_simple = extents[candidate, STROKES] / scale < 1.5 * math.hypot(*box[2:])
            shares = shares[shares[:, symbol].argmax()]
            marks.append(
                Mark(scored, row, box, symbol, shares, extents[candidate, AREA] / scale**2, is_simple)
            )
        yield Word(marks, chance, second)
