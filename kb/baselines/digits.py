"""Labelled images before any cropping, and draws from them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kb.datasets.sources import draw, located
from kb.image.images import as_bytes
from kb.image.ink import ink_of_stack
from kb.image.stacks import is_stack_file, read_stack
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError


@dataclass(frozen=True, eq=False)
class Digits:
    images: Array
    """uint8 [image, y, x], bright ink on black."""
    labels: Array

    @staticmethod
    def load(source: str | Path) -> "Digits":
        """From an IDX images file, an `.npz`, or a name such as `mnist`."""
        path = located(source)
        stack = read_stack(path) if is_stack_file(path) else None
        if stack is None or stack.labels is None or stack.images.ndim != 3:
            raise KbError(f"{source} must be an IDX file or an .npz of grey images, with their labels")
        return Digits(np.concatenate([*ink_of_stack(as_bytes(stack.images))]), np.array(stack.labels))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: slice | Array | list[int]) -> "Digits":
        return Digits(self.images[chosen], self.labels[chosen])

    def per_class(self, count: int, seed: int = 0) -> "Digits":
        """The draw that `kb ingest --per-class` makes."""
        return self[draw(self.labels.tolist(), count, seed)]

    def draws(self, per_class: Sequence[int], first: Sequence[int], seed: int = 0) -> list["Digits"]:
        """So many of each label, and the first so many, smallest draw first. With neither, everything."""
        draws = [*(self.per_class(count, seed) for count in per_class), *(self[:count] for count in first)]
        return sorted(draws, key=len) or [self]

    def digest(self) -> str:
        return hashlib.sha256(self.images.tobytes() + self.labels.tobytes()).hexdigest()
