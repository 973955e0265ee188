"""Paths through a lattice. A *path* gives a symbol to each of some candidates that follow one another.

Its score, in log odds, is the sum of theirs and of the prior on what follows what. Its weight is e to that.
`scores` are [candidate, symbol], with minus infinity where a symbol is not allowed.
"""

from typing import NamedTuple

import numpy as np

from kb.line.automata import Automaton
from kb.line.lattice import Span
from kb.runtime.compiled import Array, kernel, leaf_kernel

NEGLIGIBLE, HOPELESS = 1e-9, 1e-16
"""What a search may drop if it can spell anything, and if it must spell a text that may be unlikely."""
BEAM = 25.0
"""What is dropped, in log odds, in the search for the best paths."""


class Weighed(NamedTuple):
    """All the paths that an automaton allows."""

    total: float
    """The logarithm of their weight: minus infinity if there are none."""
    shares: Array
    """[candidate, symbol]: of that weight."""
    uses: Array
    """[context, kind]: how often a path has that step, on average."""


class Step(NamedTuple):
    candidate: int
    symbol: int
    is_spaced: bool


def weigh(span: Span, scores: Array, automaton: Automaton, follows: Array, least: float = 0.0) -> Weighed:
    """It drops what has less than `least` of the greatest weight at the same cut."""
    return Weighed(*_weigh(span, scores, automaton, np.exp(follows), least))


def best_paths(
    span: Span, scores: Array, automaton: Automaton, follows: Array, most: int
) -> list[list[Step]]:
    """The best path of each of the best few texts, if they come near. They leave out what they skip."""
    return [
        [Step(candidate, symbol, bool(spaced)) for candidate, symbol, spaced in path[:length][::-1].tolist()]
        for path, length in zip(*_best(span, scores, automaton, follows, most), strict=True)
        if length >= 0
    ]


@kernel
def _weigh(
    span: Span, scores: Array, automaton: Automaton, factors: Array, least: float
) -> tuple[float, Array, Array]:
    """Forward-backward. Each cut's weights are scaled so that the greatest is 1."""
    starts, stops = span
    moves, contexts, is_final, kinds = automaton
    count, symbols = scores.shape
    dirt, space, cuts = symbols - 2, symbols - 1, stops[-1] + 1
    weights, highest = np.zeros((count, symbols)), np.empty(count)
    listed, lengths = np.empty((count, symbols), np.int64), np.zeros(count, np.int64)
    for edge in range(count):
        highest[edge] = scores[edge, :space].max()
        weights[edge, space] = np.exp(min(scores[edge, space], BEAM))
        for symbol in range(space if highest[edge] > -np.inf else 0):
            weights[edge, symbol] = np.exp(scores[edge, symbol] - highest[edge])
            listed[edge, lengths[edge]] = symbol
            lengths[edge] += symbol != dirt and weights[edge, symbol] > least
    ahead, behind = np.zeros((cuts, len(moves))), np.zeros((cuts, len(moves)))
    shares, uses, scales = np.zeros((count, symbols)), np.zeros(factors.shape), np.full(cuts, -np.inf)
    ahead[0, 0], scales[0], first = 1.0, 0.0, 0
    while first < count:
        stop, last = stops[first], first
        while last < count and stops[last] == stop:
            scales[stop], last = max(scales[stop], scales[starts[last]] + highest[last]), last + 1
        target = ahead[stop]
        for edge in range(first, last):
            gain = np.exp(scales[starts[edge]] + highest[edge] - scales[stop])
            for state in range(len(moves) if gain > least else 0):
                weight = gain * ahead[starts[edge], state]
                if weight > least:
                    target[state] += weight * weights[edge, dirt]
                    for spaced in range(1 + (moves[state, space] >= 0 and weights[edge, space] > least)):
                        now = moves[state, space] if spaced else state
                        if spaced:
                            weight *= factors[contexts[state], kinds[space]] * weights[edge, space]
                        for symbol in listed[edge, : lengths[edge]]:
                            if moves[now, symbol] >= 0:
                                step = factors[contexts[now], kinds[symbol]] * weights[edge, symbol]
                                target[moves[now, symbol]] += weight * step
        greatest, first = target.max(), last
        scales[stop] += np.log(greatest) if greatest > 1e-250 else -np.inf
        for state in range(len(moves)):
            target[state] /= max(greatest, 1e-250)
    total = 0.0
    for state in range(len(moves)):
        behind[-1, state] = is_final[state] * factors[contexts[state], -1]
        total += ahead[-1, state] * behind[-1, state]
    if total < 1e-250 or scales[-1] == -np.inf:
        return -np.inf, shares, uses
    for state in range(len(moves)):
        behind[-1, state] /= total
        uses[contexts[state], -1] += ahead[-1, state] * behind[-1, state]
    for edge in range(count - 1, -1, -1):
        start, onward = starts[edge], behind[stops[edge]]
        gain = np.exp(scales[start] + highest[edge] - scales[stops[edge]])
        for state in range(len(moves) if 0 < gain < np.inf else 0):
            weight = ahead[start, state]
            if weight > least:
                summed = gain * weights[edge, dirt] * onward[state]
                shares[edge, dirt] += weight * summed
                for spaced in range(1 + (moves[state, space] >= 0 and weights[edge, space] > least)):
                    now, own = moves[state, space] if spaced else state, 0.0
                    factor = gain * (
                        factors[contexts[state], kinds[space]] * weights[edge, space] if spaced else 1
                    )
                    for symbol in listed[edge, : lengths[edge]]:
                        if moves[now, symbol] >= 0:
                            step = factor * factors[contexts[now], kinds[symbol]] * weights[edge, symbol]
                            step *= onward[moves[now, symbol]]
                            own += step
                            shares[edge, symbol] += weight * step
                            uses[contexts[now], kinds[symbol]] += weight * step
                    summed += own
                    shares[edge, space] += spaced * weight * own
                    uses[contexts[state], kinds[space]] += spaced * weight * own
                behind[start, state] += summed
    return scales[-1] + np.log(total), shares, uses


TEXT, EDGE, STATE, RANK, SYMBOL, SPACED = range(6)
"""What is kept of a path so far: a hash of its text, and its last step."""


@leaf_kernel
def _offer(totals: Array, kept: Array, total: float, step: tuple[int, ...]) -> None:
    """Keep the best few that have different texts, in order."""
    rank = 0
    while rank < len(totals) - 1 and not (kept[rank, TEXT] == step[TEXT] and totals[rank] > -np.inf):
        rank += 1
    if total <= totals[rank]:
        return
    while rank and totals[rank - 1] < total:
        totals[rank] = totals[rank - 1]
        for column in range(SPACED + 1):
            kept[rank, column] = kept[rank - 1, column]
        rank -= 1
    totals[rank] = total
    for column in range(SPACED + 1):
        kept[rank, column] = step[column]


@kernel
def _best(span: Span, scores: Array, automaton: Automaton, follows: Array, most: int) -> tuple[Array, Array]:
    starts, stops = span
    moves, contexts, is_final, kinds = automaton
    dirt, space, cuts = scores.shape[1] - 2, scores.shape[1] - 1, stops[-1] + 1
    totals, kept = (
        np.full((cuts + 1, len(moves), most), -np.inf),
        np.zeros((cuts + 1, len(moves), most, SPACED + 1), np.int64),
    )
    leads = np.full(cuts, -np.inf)
    totals[0, 0, 0] = leads[0] = 0.0
    for edge in range(len(starts)):
        start, stop, highest = starts[edge], stops[edge], scores[edge, :space].max()
        for state in range(len(moves) if highest > -np.inf else 0):
            for rank in range(most):
                total, text = totals[start, state, rank], kept[start, state, rank, TEXT]
                if total + highest <= leads[stop] - BEAM or total <= leads[start] - BEAM:
                    break
                skipped = total + scores[edge, dirt]
                _offer(totals[stop, state], kept[stop, state], skipped, (text, edge, state, rank, dirt, 0))
                leads[stop], now = max(leads[stop], skipped), state
                for spaced in range(1 + (moves[state, space] >= 0)):
                    if spaced:
                        total += follows[contexts[state], kinds[space]] + scores[edge, space]
                        now, text = moves[state, space], text * 1_000_003 + space + 1
                    for symbol in range(dirt):
                        reached, own = moves[now, symbol], total + scores[edge, symbol]
                        if reached >= 0 and own > leads[stop] - BEAM:
                            own += follows[contexts[now], kinds[symbol]]
                            step = (text * 1_000_003 + symbol + 1, edge, state, rank, symbol, spaced)
                            _offer(totals[stop, reached], kept[stop, reached], own, step)
                            leads[stop] = max(leads[stop], own)
    for state in range(len(moves)):
        for rank in range(most * is_final[state]):
            total = totals[cuts - 1, state, rank] + follows[contexts[state], -1]
            _offer(
                totals[cuts, 0],
                kept[cuts, 0],
                total,
                (kept[cuts - 1, state, rank, TEXT], 0, state, rank, 0, 0),
            )
    paths, lengths = np.zeros((most, cuts, 3), np.int64), np.full(most, -1)
    for place in range(most):
        if totals[cuts, 0, place] > -np.inf:
            cut, step, lengths[place] = cuts - 1, kept[cuts, 0, place], 0
            while cut:
                step = kept[cut, step[STATE], step[RANK]]
                row = paths[place, lengths[place]]
                row[0], row[1], row[2] = step[EDGE], step[SYMBOL], step[SPACED]
                cut, lengths[place] = starts[step[EDGE]], lengths[place] + (step[SYMBOL] != dirt)
    return paths, lengths
