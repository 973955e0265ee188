"""Reading lines of writing: from pieces to lattices, and from lattices to weighed paths."""

from collections.abc import Sequence

import numpy as np

from kb.line.lattice import Lattice, lattice_of
from kb.line.scoring import Scored, Scorer
from kb.line.search import NEGLIGIBLE, Weighed, weigh
from kb.line.strip import Setting, Strip
from kb.line.words import Solved
from kb.page.writing import WrittenLine

FIRM = 4.5
"""Log odds above which a piece is taken as one mark or as dirt, and is neither cut nor joined."""
PATIENCE, PATIENCE_A_MARK = 4000, 60
"""Candidates that a page may have cut out, and more for each firm mark. It bounds the time on noise."""
CLOSE = 0.03
"""A candidate gets more views if it is on more than this share of the paths, and this much is in doubt."""
MOST_CLOSE = 500
"""A page with more is noise or print, on which further views only cost time."""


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


def solve_lines(
    lines: Sequence[WrittenLine], setting: Setting, scorer: Scorer, quick: bool = False
) -> list[Solved | None]:
    """None for a line that is all dirt. A `quick` reading takes each piece whole, in one view."""
    if not lines:
        return []
    wholes = whole_pieces(lines, setting, scorer)
    replaced = {} if quick else opened(wholes)
    solved = _solved(wholes, [line for line in range(len(lines)) if line not in replaced], scorer, quick)
    if cut := {line: lattice for line, lattice in replaced.items() if lattice}:
        found = _solved(Scored(scorer, list(cut.values())), range(len(cut)), scorer, quick)
        solved |= dict(zip(cut, found.values(), strict=True))
    return [solved.get(line) for line in range(len(lines))]


def _solved(scored: Scored, lines: Sequence[int], scorer: Scorer, quick: bool) -> dict[int, Solved]:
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
    return {line: Solved(scored, line, paths[line]) for line in lines}
