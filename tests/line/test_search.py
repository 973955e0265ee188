"""The search, against going through every path."""

import math
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.features.model import CONTEXTS, DIRT, KINDS_OF_SYMBOL, OTHER, SPACE
from kb.line.automata import END, Alphabet
from kb.line.lattice import Span
from kb.line.search import NEGLIGIBLE, best_paths, weigh
from kb.line.words import symbols_of

ALPHABET = Alphabet(["0", "1", ".", OTHER, DIRT, SPACE])
SPAN = Span(np.array([0, 0, 1, 1, 2]), np.array([1, 2, 2, 3, 3]))
ROUTES = [(0, 2, 4), (0, 3), (1, 4)]
STEPS = [*product(range(ALPHABET.dirt), (False, True)), (ALPHABET.dirt, False)]


def problem(seed):
    random = np.random.default_rng(seed)
    return random.normal(0, 2, (5, 6)), random.normal(0, 0.5, (CONTEXTS, len(KINDS_OF_SYMBOL)))


def every_path(scores, follows):
    """Its score, its text as symbols, and its candidates with their symbols."""
    moves, contexts, _, kinds = ALPHABET.anything
    for route in ROUTES:
        for steps in product(STEPS, repeat=len(route)):
            state, total, text = 0, 0.0, []
            for candidate, (symbol, is_spaced) in zip(route, steps, strict=True):
                for each in [ALPHABET.space] * is_spaced + [symbol]:
                    total += scores[candidate, each]
                    if each != ALPHABET.dirt:
                        total += follows[contexts[state], kinds[each]]
                        state, text = moves[state, each], [*text, each]
            if text[:1] != [ALPHABET.space]:
                uses = [(candidate, symbol) for candidate, (symbol, _) in zip(route, steps, strict=True)]
                yield total + follows[contexts[state], END], tuple(text), uses


@given(st.integers(0, 10**6))
def test_weights_and_shares_are_those_of_all_paths(seed):
    scores, follows = problem(seed)
    shares, by_text = np.zeros((5, 5)), defaultdict(float)
    for total, text, uses in every_path(scores, follows):
        by_text[text] += math.exp(total)
        shares[tuple(np.transpose(uses))] += math.exp(total)
    found = weigh(SPAN, scores, ALPHABET.anything, follows)
    assert found.total == pytest.approx(math.log(sum(by_text.values())))
    assert found.shares[:, :-1] == pytest.approx(shares / sum(by_text.values()))
    for text in [(0,), (1, 2, 0), (0, ALPHABET.space, 1), ()]:
        assert weigh(SPAN, scores, ALPHABET.spelling(text), follows).total == pytest.approx(
            math.log(by_text[text])
        )
    with_points = sum(weight for text, weight in by_text.items() if [s for s in text if s != 2] == [1])
    assert weigh(SPAN, scores, ALPHABET.spelling([1], [2]), follows).total == pytest.approx(
        math.log(with_points)
    )


@given(st.integers(0, 10**6))
def test_the_best_paths_have_the_best_texts(seed):
    scores, follows = problem(seed)
    ranked = dict.fromkeys(text for _, text, _ in sorted(every_path(scores, follows), reverse=True))
    found = best_paths(SPAN, scores, ALPHABET.anything, follows, 5)
    assert [tuple(symbols_of(path, ALPHABET)) for path in found] == list(ranked)[:5]


def test_a_text_that_no_path_spells_has_no_weight():
    found = weigh(SPAN, problem(0)[0], ALPHABET.spelling([0, 1, 0, 1]), problem(0)[1])
    assert (found.total, found.shares.any()) == (-np.inf, False)


def test_a_long_sure_line_does_not_overflow():
    span, scores = Span(np.arange(900), np.arange(1, 901)), np.tile([40.0, 0, 0, 0, 0, 20], (900, 1))
    follows = problem(0)[1]
    found = weigh(span, scores, ALPHABET.anything, follows, NEGLIGIBLE)
    assert found.shares[1:, [0, -1]] == pytest.approx(1)
