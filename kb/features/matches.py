"""Which classes match which glyphs, and the contract of the engines that find out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.features.bindings import Binding
from kb.features.feature_class import FeatureClass
from kb.runtime.compiled import Array, kernel
from kb.runtime.lanes import in_lanes, load, store
from kb.shape.graphs import Graphs

WORD = 64


@dataclass(frozen=True)
class Matches:
    """A matrix of bits, a row for each glyph and a column for each class, packed in uint64 words."""

    bits: Array
    class_count: int

    @staticmethod
    def from_dense(matrix: Array) -> "Matches":
        padded = np.pad(matrix.astype(bool), ((0, 0), (0, -matrix.shape[1] % WORD)))
        packed = np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little"))
        return Matches(packed.view(np.uint64), matrix.shape[1])

    def dense(self) -> Array:
        return np.unpackbits(
            self.bits.view(np.uint8), axis=1, count=self.class_count, bitorder="little"
        ).view(bool)

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, glyphs: Array | slice) -> "Matches":
        return Matches(self.bits[glyphs], self.class_count)

    def summed(self, votes: Array) -> Array:
        """For each glyph, the sum of the rows of `votes` whose classes match."""
        return Tally(votes)(self)


class Tally:
    """Sums one table of votes [class, label] over matches, again and again. Later classes have none."""

    def __init__(self, votes: Array) -> None:
        self._votes, self._columns = in_lanes(votes, np.int32), votes.shape[1]

    def __call__(self, matches: Matches) -> Array:
        sums = _summed(matches.bits, self._votes)
        return sums.reshape(len(sums), sums.shape[1] * sums.shape[2])[:, : self._columns]


class Engine(Protocol):
    """Answers only "which classes match these graphs, and where"."""

    class_count: int

    def match(self, graphs: Graphs) -> Matches: ...

    def bind(self, graphs: Graphs) -> list[dict[int, list[Binding]]]:
        """For each glyph, every binding of each class that matches it. Slower than `match`."""


EngineMaker = Callable[[Sequence[FeatureClass]], Engine]


@kernel
def _summed(bits: Array, votes: Array) -> Array:
    sums = np.zeros((len(bits), len(votes), votes.shape[2]), np.int32)
    for glyph in range(len(bits)):
        for lane in range(len(votes)):
            total = load(sums[glyph], lane)
            for word in range(bits.shape[1]):
                rest, left = bits[glyph, word], max(0, votes.shape[1] - word * WORD)
                if left < WORD:
                    rest &= (np.uint64(1) << np.uint64(left)) - np.uint64(1)
                while rest:
                    total = total + load(votes[lane], word * WORD + np.int64(trailing_zeros(rest)))
                    rest &= rest - np.uint64(1)
            store(sums[glyph], lane, total)
    return sums
