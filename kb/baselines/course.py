"""The tests that every system takes: clean digits, the paper's scenes, and digits from USPS."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kb.baselines.digits import Digits
from kb.baselines.scanning import Place, places
from kb.datasets.scenes import Scene, multi_glyph_scenes, single_glyph_scenes, with_frames
from kb.runtime.compiled import Array

CLEAN, SCALED, FRAMED, SEVERAL, USPS = TESTS = ("clean", "shifted, scaled", "framed", "multi-digit", "USPS")
GLYPHS_A_SCENE = 4


class Found(NamedTuple):
    """A glyph that a system reports, and its centre."""

    label: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Course:
    """`scene_digits` of the clean digits, drawn by the seed, go into each kind of scene."""

    clean: Digits
    usps: Digits | None = None
    scene_digits: int = 500
    seed: int = 0

    @cached_property
    def _in_scenes(self) -> Digits:
        return self.clean[np.random.default_rng(self.seed).permutation(len(self.clean))[: self.scene_digits]]

    @cached_property
    def single(self) -> dict[str, Digits]:
        """The tests with one glyph in each image."""
        tests, drawn = {CLEAN: self.clean}, self._in_scenes
        if len(drawn):
            scenes = single_glyph_scenes(drawn.images, drawn.labels.tolist(), self.seed)
            tests[SCALED] = Digits(np.array([scene.image for scene in scenes]), drawn.labels)
            tests[FRAMED] = Digits(with_frames(drawn.images), drawn.labels)
        return tests | ({USPS: self.usps} if self.usps else {})

    @cached_property
    def scenes(self) -> list[Scene]:
        drawn = self._in_scenes
        return list(multi_glyph_scenes(drawn.images, drawn.labels.tolist(), GLYPHS_A_SCENE, self.seed))

    @cached_property
    def scanned(self) -> list[list[Place]]:
        """Scanning asks nothing of a classifier until the vote, so all baselines share it."""
        return [places(scene.image) for scene in self.scenes]

    @property
    def windows(self) -> Iterator[Array]:
        return (window for found in self.scanned for place in found for window in place.windows)

    @cached_property
    def identity(self) -> str:
        """The same for two courses only if they hold the same tests."""
        return repr((self.clean.digest(), self.usps and self.usps.digest(), self.scene_digits, self.seed))


def scene_accuracy(scenes: Sequence[Scene], readings: Sequence[Sequence[Found]]) -> float:
    """Glyphs found in their place with their label, over the true glyphs plus those that were made up."""
    right = total = 0
    for scene, found in zip(scenes, readings, strict=True):
        total += len(found)
        for label, (x, y, width, height) in zip(scene.labels, scene.boxes, strict=True):
            inside = [each.label for each in found if 0 <= each.x - x <= width and 0 <= each.y - y <= height]
            right += label in inside
            total += not inside
    return right / total
