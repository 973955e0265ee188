"""Automata that say which texts a search may spell, and how likely each symbol is after the ones before."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from kb.features.model import CONTEXTS, DIRT, KINDS_OF_SYMBOL, LONGEST_RUN, OTHER, SPACE
from kb.runtime.compiled import Array

GLYPH, END = 0, len(KINDS_OF_SYMBOL) - 1
START = (KINDS_OF_SYMBOL.index(SPACE) - 1) * (LONGEST_RUN + 1)
"""A line starts in the context that follows a space."""
NOWHERE = -1
State = TypeVar("State", bound=Hashable)


class Automaton(NamedTuple):
    """It starts in state 0. A space is always followed at once by a mark, and dirt changes no state."""

    moves: Array
    """[state, symbol]: the next state."""
    contexts: Array
    is_final: Array
    kinds: Array
    """Of each symbol."""


class Alphabet:
    """The *symbols* of a search: labels, of which the last three are some other mark, dirt and a space."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = tuple(symbols)
        self.other, self.dirt, self.space = range(len(symbols) - 3, len(symbols))
        assert self.symbols[-3:] == (OTHER, DIRT, SPACE)
        named = {name: kind for kind, name in enumerate(KINDS_OF_SYMBOL) if len(name) == 1}
        kinds = [*(named.get(name, GLYPH) for name in symbols[:-1]), KINDS_OF_SYMBOL.index(SPACE)]
        self.kinds = np.array(kinds)
        self._after = [[_following(context, kind) for kind in kinds] for context in range(CONTEXTS)]
        order = np.roll(np.arange(CONTEXTS), -START)
        moves = (np.array(self._after)[order] - START) % CONTEXTS
        moves[0, self.space] = NOWHERE
        self.anything = Automaton(moves, order, np.ones(CONTEXTS, bool), self.kinds)

    def text(self, symbols: Sequence[int]) -> str:
        return "".join(" " if each == self.space else self.symbols[each] for each in symbols)

    def spelling(self, text: Sequence[int], optional: Collection[int] = ()) -> Automaton:
        """Just this text, with the `optional` symbols anywhere. Other marks in a row count as one."""
        text = [each for at, each in enumerate(text) if not (at and each == text[at - 1] == self.other)]

        def steps(done: int, context: int) -> list[tuple[int, int]]:
            found = [(each, done) for each in optional if each != self.space or context != START]
            found += [(self.other, done)] if done and text[done - 1] == self.other else []
            return found + [(each, done + 1) for each in text[done : done + 1]]

        return self.explored(0, steps, len(text).__eq__)

    def explored(
        self,
        start: State,
        steps: Callable[[State, int], Iterable[tuple[int, State]]],
        is_final: Callable[[State], bool],
    ) -> Automaton:
        """`steps` gives the symbols that may follow a state in a context, each with the state it leads to."""
        states, numbers, found = [(start, START)], {(start, START): 0}, []
        for number, (state, context) in enumerate(states):
            for symbol, reached in steps(state, context):
                target = reached, self._after[context][symbol]
                if target not in numbers:
                    numbers[target] = len(states)
                    states.append(target)
                found.append((number, symbol, numbers[target]))
        moves = np.full((len(states), len(self.symbols)), NOWHERE)
        starts, symbols, targets = np.array(found, int).reshape(-1, 3).T
        moves[starts, symbols] = targets
        contexts, finals = zip(*((context, is_final(state)) for state, context in states), strict=True)
        return Automaton(moves, np.array(contexts), np.array(finals), self.kinds)


def _following(context: int, kind: int) -> int:
    if kind != GLYPH:
        return (kind - 1) * (LONGEST_RUN + 1)
    return context + (context % (LONGEST_RUN + 1) < LONGEST_RUN)
