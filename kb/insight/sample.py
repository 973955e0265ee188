"""The labelled glyphs that an analysis rests on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.classify.decide import Decisions, decide
from kb.classify.evaluation import Evaluation
from kb.datasets.sources import Example
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.image.crops import digest
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.store.glyphs import StoredGlyph

MOST_GLYPHS = 10_000
"""More would change no figure by much, and the matrix of matches grows with them."""


@dataclass(frozen=True)
class Sample:
    """Distinct images in the order of their hashes, so that any part of it is a fair draw."""

    origin: str
    names: Sequence[str]
    """Each glyph's key, or its source if it is not stored. `kb explain --glyph` takes a key."""
    crops: Sequence[Array]
    labels: Sequence[str]

    @staticmethod
    def _drawn(origin: str, glyphs: Sequence[tuple[str, Array, str]]) -> "Sample":
        by_digest = {digest(glyph[1]): glyph for glyph in glyphs}
        if not by_digest:
            raise KbError(f"{origin} has no labelled glyphs to measure on")
        names, crops, labels = zip(*(by_digest[key] for key in sorted(by_digest)[:MOST_GLYPHS]), strict=True)
        return Sample(origin, names, crops, labels)

    @staticmethod
    def of(origin: str, glyphs: Sequence[StoredGlyph]) -> "Sample":
        return Sample._drawn(origin, [(g.key, g.crop, g.label) for g in glyphs if g.label is not None])

    @staticmethod
    def of_examples(origin: str, examples: Sequence[Example]) -> "Sample":
        return Sample._drawn(
            origin, [(e.source, e.crop.pixels, e.label) for e in examples if e.label and not e.crop.is_blank]
        )

    def __len__(self) -> int:
        return len(self.crops)

    def __str__(self) -> str:
        return f"{len(self):,} glyphs of {self.origin}"

    def _chosen(self, indices: Sequence[int]) -> "Sample":
        return Sample._drawn(self.origin, [(self.names[i], self.crops[i], self.labels[i]) for i in indices])

    def without(self, examples: Sequence[Example]) -> "Sample":
        unwanted = {digest(example.crop.pixels) for example in examples}
        return self._chosen([i for i, crop in enumerate(self.crops) if digest(crop) not in unwanted])

    def head(self, count: int) -> "Sample":
        return Sample(self.origin, self.names[:count], self.crops[:count], self.labels[:count])

    def half(self, which: int) -> list[int]:
        """The positions of the first (0) or the second (1) half. Each label is split evenly."""
        return np.argsort(self.labels, kind="stable")[which::2].tolist()

    def halves(self) -> tuple["Sample", "Sample"]:
        return self._chosen(self.half(0)), self._chosen(self.half(1))

    def decisions(self, model: Model) -> Decisions:
        return decide(model, MemoryEngine(model.classes), self.crops)

    def evaluation(self, model: Model) -> Evaluation:
        return Evaluation(self.labels, self.decisions(model).labels)
