"""Two ways to grow a worded class: out of single words, and out of a vocabulary's part types."""

from dataclasses import dataclass

import numpy as np

from kb.features.feature_class import PART_NAMES
from kb.learn.choices import HUB
from kb.learn.propose import Attempt, Growth, Sample
from kb.learn.sketch import Menu, Sketch
from kb.runtime.compiled import Array


@dataclass(frozen=True)
class WordGrowth(Growth):
    """Classes whose parts are described afresh, in words that the seed's primitives satisfy."""

    menu: Menu
    turns: tuple[int, ...]
    """The part that may take a word, at each step."""

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        described = random.permutation(self.menu.of_glyph(seed))[: max(self.turns) + 1]
        kinds = [(int(own.argmax()),) for own in described]
        allowed = described & (random.random(len(self.menu)) < self.share)
        sketch = Sketch(self.menu, sample, kinds[:1])
        for part in self.turns:
            if part == len(sketch.parts) < len(kinds):
                sketch.add_part(kinds[part])
            if part < len(sketch.parts):
                sketch.add_word(part, allowed[part])
        return sketch.attempt()


@dataclass(frozen=True)
class TypeGrowth(Growth):
    """Classes of part types. One of the seed's is given its best partner, and is then chosen again."""

    menu: Menu
    least_for_more: float | None = None
    """If given, a third part or a second relation is added where it raises the gain by this factor."""

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        sketch = self.sketched(sample, seed, random)
        return sketch.attempt() if sketch else None

    def sketched(self, sample: Sample, seed: int, random: np.random.Generator) -> Sketch | None:
        own = np.flatnonzero(self.menu.of_glyph(seed).any(axis=0))
        if not len(own):
            return None
        allowed = random.random(len(self.menu)) < self.share
        sketch = Sketch(self.menu, sample, [(int(random.choice(own)),)])
        sketch.reweigh(sample)
        if sketch.choose(1, allowed):
            sketch.choose(HUB, allowed, least=1.0)
            self.polish(sketch, allowed)
        return sketch

    def polish(self, sketch: Sketch, allowed: Array) -> None:
        """Add a third part and second relations where they pay, and choose each part again."""
        if self.least_for_more is None:
            return
        if len(sketch.parts) < len(PART_NAMES):
            sketch.choose(len(sketch.parts), allowed, least=self.least_for_more)
        for part in reversed(range(len(sketch.parts))):
            sketch.choose(part, allowed)
        for part in range(1, len(sketch.parts)):
            sketch.add_relation(part, self.least_for_more)
