"""Searching a stroke graph for the glyphs that the feature classes support best (§6.1).

A reading takes glyphs from the left until no ink is left. Its cost is the sum of its glyphs' costs,
of its cuts, and of the ink that it leaves unread.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from kb.classify.judge import Judge
from kb.page.candidates import Candidates
from kb.page.stroke_graph import HEIGHT, StrokeGraph

UNREAD = 3.5
"""The cost of a glyph-sized mark that is no glyph."""
UNREAD_WIDTH = 5.0
"""For each height of width beyond that. The wider a mark, the likelier it is several glyphs."""
LEFT_OVER, UNREAD_STROKE = 6.0, 3.0
"""For each height of stroke that is not read: cut off a piece, and in a small piece of its own."""
DASH = 0.3
"""For a level stroke at mid-height, which is more often a sign than part of a glyph."""
BOLDNESS = 1.0
"""Added to the log odds that a piece is several glyphs. A doubtful piece is so more often than most."""
MOST_SURPRISE = 7.0
"""The cap on the cost of going against those odds."""
WORST_SHAPE = 5.0
"""A candidate whose shape alone costs more is not worth matching."""
HASTE = 0.15
"""The cost that each height of stroke still to read is expected to add."""
TRIES = 3
"""Readings that are carried on from about the same place."""
EAGERNESS = 0.3
"""Candidates within this cost of the lead are judged with it, since a call costs as much as several."""
EXCHANGES = 5
GOOD_ENOUGH = 0.4
"""Two glyphs that together cost less are not improved on."""


class _Step(NamedTuple):
    """A reading so far. Its last mark is judged only if it could still lead, which spares most of them."""

    outlook: float
    order: int
    cost: float
    """Without the last mark's own, if that is `unjudged`."""
    rest: int
    marks: tuple[int, ...]
    unjudged: bool = False


def _surprise(odds: float) -> float:
    """The cost of going against these log odds."""
    return min(MOST_SURPRISE, math.log1p(math.exp(min(odds, 50))))


class Search:
    def __init__(
        self, graph: StrokeGraph, judge: Judge, known: dict[int, float], several: dict[int, float]
    ) -> None:
        """By whole piece: `known` has the judge's costs, and `several` its odds of several glyphs."""
        self._several = several
        self._graph, self._judge, self._candidates = graph, judge, Candidates(graph)
        self._costs = {chosen: cost + self._candidates.shape_cost(chosen) for chosen, cost in known.items()}
        self._shapes: dict[int, float] = {}

    @property
    def judged(self) -> int:
        """How many candidates have been weighed, by their shape at least."""
        return len(self._costs.keys() | self._shapes.keys())

    def cost(self, chosen: int) -> float:
        return self._costs.get(chosen, math.inf)

    def _least_cost(self, chosen: int) -> float:
        """Its cost if it has been judged, or else that of its shape alone."""
        if chosen not in self._costs and chosen not in self._shapes:
            cost = self._shapes[chosen] = self._candidates.shape_cost(chosen)
            if cost >= WORST_SHAPE:
                self._costs[chosen] = math.inf
        return self._costs[chosen] if chosen in self._costs else self._shapes[chosen]

    def _judge_all(self, sets: Iterable[int]) -> None:
        new = [
            each
            for each in dict.fromkeys(sets)
            if self._least_cost(each) < math.inf and each not in self._costs
        ]
        costs = self._judge.costs([self._graph.drawn(chosen) for chosen in new])
        for chosen, cost in zip(new, costs.tolist(), strict=True):
            self._costs[chosen] = self._shapes[chosen] + cost

    def best(self) -> list[int]:
        """The marks of the cheapest reading, glyphs or not, from left to right."""
        graph, candidates, turn = self._graph, self._candidates, count()
        waiting = [_Step(0.0, 0, 0.0, graph.everything, ())]
        done, tried = set(), Counter[int]()

        def wait(cost: float, rest: int, marks: tuple[int, ...], order: int, unjudged: bool = False) -> None:
            outlook = cost + self._least_cost(marks[-1]) if unjudged else cost
            heapq.heappush(
                waiting,
                _Step(outlook + HASTE * graph.length(rest) / HEIGHT, order, cost, rest, marks, unjudged),
            )

        while True:
            outlook, order, cost, rest, marks, unjudged = heapq.heappop(waiting)
            if rest in done:
                continue
            if unjudged:
                if marks[-1] not in self._costs:
                    soon = (each for each in waiting if each.unjudged and each.outlook < outlook + EAGERNESS)
                    self._judge_all([marks[-1], *(each.marks[-1] for each in soon if each.rest not in done)])
                wait(cost + self._costs[marks[-1]], rest, marks, order)
                continue
            if not rest:
                return self._exchanged(list(marks))
            done.add(rest)
            place = int(graph.length(rest) / HEIGHT)
            tried[place] += 1
            for chosen in candidates.leading(rest) if tried[place] <= TRIES else []:
                wait(cost + self._cut_cost(chosen, rest), rest & ~chosen, (*marks, chosen), next(turn), True)
            unread = candidates.first_piece(rest)
            wait(cost + self._unread_cost(unread), rest & ~unread, (*marks, unread), next(turn))

    def _cut_cost(self, chosen: int, rest: int) -> float:
        """The first cut in a piece also pays for the chance that it is one mark."""
        opened = [
            odds
            for piece, odds in self._several.items()
            if piece & rest == piece and 0 < piece & chosen < piece
        ]
        return self._candidates.cut_cost(chosen, rest) + sum(_surprise(-odds - BOLDNESS) for odds in opened)

    def _unread_cost(self, chosen: int) -> float:
        graph = self._graph
        x, y, width, height = graph.box(chosen)
        as_a_whole = UNREAD + UNREAD_WIDTH * max(0.0, width / HEIGHT - 1)
        if chosen not in graph.of_piece.values():
            return min(as_a_whole, LEFT_OVER * graph.length(chosen) / HEIGHT)
        if height > 0.55 * HEIGHT:
            return as_a_whole + _surprise(self._several.get(chosen, -math.inf) + BOLDNESS)
        beside = [
            (top + own_height / 2, own_height)
            for left, top, own_width, own_height in map(graph.box, graph.of_piece.values())
            if own_height > 0.6 * HEIGHT and left - HEIGHT < x + width / 2 < left + own_width + HEIGHT
        ]
        is_level = width > 1.3 * height
        if is_level and beside and all(y + height / 2 > middle - 0.22 * size for middle, size in beside):
            return DASH
        return min(as_a_whole, UNREAD_STROKE * graph.length(chosen) / HEIGHT)

    def _exchanged(self, marks: list[int]) -> list[int]:
        """Glyphs that cross are not parted by any one cut, so let neighbours trade and share strokes."""

        def cost(pair: tuple[int, int]) -> float:
            first, second = pair
            return self._costs[first] + self._costs[second] + self._candidates.cut_cost(first, first ^ second)

        for index in range(len(marks) - 1):
            pair = marks[index], marks[index + 1]
            for _ in range(EXCHANGES if self._graph.touching(pair[0]) & pair[1] else 0):
                self._judge_all(pair)
                if self._costs[pair[0]] + self._costs[pair[1]] < GOOD_ENOUGH:
                    break
                options = list(self._candidates.exchanges(*pair))
                self._judge_all(chosen for option in options for chosen in option)
                better = min([pair, *options], key=cost)
                if better == pair:
                    break
                pair = better
            marks[index : index + 2] = pair
        return marks
