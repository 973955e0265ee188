"""From a page's pieces of ink to its marks: glyphs joined up or parted, and whatever is left."""

from collections.abc import Sequence

import numpy as np

from kb.classify.judge import Judge
from kb.image.crops import enclosing
from kb.line.search import UNREAD, Search
from kb.page.groups import grouped, writing_height
from kb.page.pieces import RIM, SMALLEST_GLYPH, Piece, gap_between, merged
from kb.page.strikes import is_struck
from kb.page.stroke_graph import StrokeGraph, members

READS_WELL = 0.25
"""The cost below which a piece is taken as one glyph, and never cut."""
WIDEST_UNCUT = 1.25
"""In heights. A wider piece is searched however well it reads."""
LONGEST_CUT = 45
"""Heights of stroke. A piece with more is a drawing or hatching, and is not searched."""
MOST_DASHES = 20
LARGEST_GROUP, LONGEST_RUN, MOST_STRUCK = 400, 60, 300
"""Pieces: in a line, in one search, and tried for strikes. Only noise and patterns have more."""
PATIENCE, PATIENCE_A_GLYPH = 5000, 60
"""Candidates that a page may have judged, and more for each glyph found. It bounds the time on noise."""


def find_marks(pieces: Sequence[Piece], judge: Judge) -> tuple[list[Piece], set[Piece]]:
    """The marks, and those of them that are struck through."""
    tall = [piece for piece in pieces if piece.is_tall]
    costs = dict(zip(tall, judge.costs([piece.pixels for piece in tall]).tolist(), strict=True))
    doubtful = sorted((piece for piece in tall if costs[piece] > READS_WELL), key=lambda piece: -piece.length)
    struck = set(filter(is_struck, doubtful[:MOST_STRUCK]))
    good = {
        piece for piece in tall if costs[piece] <= READS_WELL and piece.width <= WIDEST_UNCUT * piece.height
    }
    if not struck and (whole := _one_dashed_glyph(pieces, good, judge)):
        return [whole], struck
    marks, patience = (
        [piece for piece in pieces if piece in struck],
        PATIENCE,
    )
    others = [piece for piece in pieces if piece not in struck]
    for group in grouped(others, np.array([piece in good for piece in others])):
        if len(group) > LARGEST_GROUP or (height := writing_height(group)) < SMALLEST_GLYPH:
            marks += group
            continue
        points = _points(group, height)
        marks += points
        firm = {piece for piece in group if piece in good and piece.height > 0.6 * height}
        patience += PATIENCE_A_GLYPH * sum(not piece.is_simple for piece in firm)
        for run in _runs([piece for piece in group if piece not in points], firm):
            if (
                (len(run) == 1 and (run[0] in firm or not run[0].is_tall))
                or len(run) > LONGEST_RUN
                or patience < 0
            ):
                marks += run
                continue
            to_cut = [
                piece not in good and 0.8 * height < piece.length < LONGEST_CUT * height for piece in run
            ]
            graph = StrokeGraph(run, to_cut, height)
            known = {graph.of_piece[index]: costs[piece] for index, piece in enumerate(run) if piece in costs}
            cut = {graph.of_piece[index]: piece.pixels for index, piece in enumerate(run) if to_cut[index]}
            search = Search(
                graph, judge, known, dict(zip(cut, judge.several(list(cut.values())).tolist(), strict=True))
            )
            found = search.best()
            patience += PATIENCE_A_GLYPH * sum(search.cost(chosen) < 1 for chosen in found) - search.judged
            marks += [_mark(graph, chosen, run) for chosen in found]
    return marks, struck


def _runs(pieces: Sequence[Piece], firm: set[Piece]) -> list[list[Piece]]:
    """Part a group wherever two firm glyphs stand side by side, since no reading would join them."""
    runs: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.box[0] + piece.right):
        if not runs or (piece in firm and runs[-1][-1] in firm):
            runs.append([])
        runs[-1].append(piece)
    return runs


def _one_dashed_glyph(pieces: Sequence[Piece], good: set[Piece], judge: Judge) -> Piece | None:
    """All the ink as one mark, where it is nothing but short dashes that read well together."""
    if not 3 <= len(pieces) <= MOST_DASHES or any(
        piece.height > 7 * piece.pen or not piece.is_simple for piece in good
    ):
        return None
    _, _, width, height = enclosing([piece.box for piece in pieces])
    gaps = [
        min(gap_between(piece.box, other.box) for other in pieces if other is not piece) for piece in pieces
    ]
    is_one_shape = width <= WIDEST_UNCUT * height and max(gaps) < 0.2 * height
    if not (is_one_shape and max(piece.height for piece in pieces) < 0.6 * height):
        return None
    whole = merged(pieces)
    return whole if whole.length > 1.5 * height and judge.verdicts([whole.pixels])[1][0] < UNREAD else None


def _points(group: Sequence[Piece], height: float) -> list[Piece]:
    """Dots and commas, which no glyph may swallow. In a glyph made of dashes there are none."""
    large = [piece for piece in group if max(piece.width, piece.height) > 0.5 * height]

    def is_point(piece: Piece) -> bool:
        x, y, width, own_height = piece.box
        if max(width, own_height) <= 0.22 * height:
            return True
        near = [other.box for other in large if abs(other.box[0] + other.width / 2 - x) < 1.2 * height]
        is_tail = any(
            u <= x + width / 2 <= u + w and v + h < y + own_height / 3 and h < 0.8 * height
            for u, v, w, h in near
        )
        is_low = all(y > v + 0.55 * h for _, v, _, h in near)
        return width <= 0.38 * height and own_height <= 0.5 * height and bool(near) and is_low and not is_tail

    points = list(filter(is_point, group))
    is_dashed = sum(piece.length for piece in points) > 0.3 * sum(piece.length for piece in group)
    return [] if is_dashed else points


def _mark(graph: StrokeGraph, chosen: int, pieces: Sequence[Piece]) -> Piece:
    own = pieces[graph.segments[members(chosen)[0]].piece]
    if chosen in graph.of_piece.values():
        return own
    x, y, width, height = (round(value / graph.scale) for value in graph.box(chosen))
    box = (x + RIM // 2, y + RIM // 2, max(1, width - RIM), max(1, height - RIM))
    return Piece(box, graph.drawn(chosen), own.pen, graph.length(chosen) / graph.scale)
