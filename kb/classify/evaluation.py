"""Scoring readings against given labels."""

import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from kb.features.model import OTHER
from kb.features.names import SIGNS


class LabelScore(NamedTuple):
    glyphs: int
    right: int

    @property
    def accuracy(self) -> float:
        return self.right / self.glyphs


@dataclass(frozen=True)
class Evaluation:
    given: Sequence[str]
    read: Sequence[str | None]
    """None for an image with no ink, which counts as wrong."""

    @property
    def correct(self) -> int:
        return sum(given == read for given, read in zip(self.given, self.read, strict=True))

    @property
    def accuracy(self) -> float:
        return self.correct / len(self.given)

    @cached_property
    def confusion(self) -> dict[str, Counter[str | None]]:
        """For each given label, how often it was read as each label."""
        rows: dict[str, Counter[str | None]] = {label: Counter() for label in sorted(set(self.given))}
        for given, read in zip(self.given, self.read, strict=True):
            rows[given][read] += 1
        return rows

    @property
    def by_label(self) -> dict[str, LabelScore]:
        return {label: LabelScore(row.total(), row[label]) for label, row in self.confusion.items()}


@dataclass(frozen=True)
class PageEvaluation:
    """Whole pages' texts. Only the glyphs in `alphabet` are compared, in reading order."""

    given: Sequence[str]
    read: Sequence[str]
    alphabet: str = string.digits
    names: Sequence[str] = ()
    flagged: Sequence[bool] = ()
    """For each page, whether it is to be checked."""

    @cached_property
    def errors(self) -> list[int]:
        """For each page, the edit distance between the two texts."""
        pairs = zip(self.given, self.read, strict=True)
        return [Levenshtein.distance(self._glyphs(given), self._glyphs(read)) for given, read in pairs]

    @property
    def right(self) -> int:
        return self.errors.count(0)

    @property
    def exact(self) -> float:
        """The share of pages with every glyph right."""
        return self.right / len(self.given)

    @property
    def silent(self) -> int:
        """How many pages are wrong and not flagged."""
        return sum(bool(errors) and not flag for errors, flag in zip(self.errors, self.flagged, strict=True))

    @property
    def digit_error(self) -> float:
        """The summed edit distance over the number of given glyphs."""
        return sum(self.errors) / max(1, sum(len(self._glyphs(text)) for text in self.given))

    def with_signs(self) -> "PageEvaluation | None":
        """Comparing signs and `?` too. None if no given text has any, as they may then have been left out."""
        more = "".join(sign for sign in (*SIGNS, OTHER) if sign not in self.alphabet)
        return replace(self, alphabet=self.alphabet + more) if set(more) & set("".join(self.given)) else None

    def __str__(self) -> str:
        return (
            f"{self.right:,} of {len(self.given):,} right, {sum(self.flagged):,} flagged, "
            f"{self.silent:,} wrong and not flagged"
        )

    def _glyphs(self, text: str) -> str:
        return "".join(char for char in text if char in self.alphabet)
