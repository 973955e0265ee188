"""A model: feature classes, their votes for each label, and the record of how they were chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kb.features.feature_class import FeatureClass, Part, part_types
from kb.features.matches import Matches, Tally
from kb.features.names import LINES, SIGNS
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.shape.settings import ShapeSettings

VOTES_A_LOG_ODD = 100
"""Votes are integers, so that every engine and every explanation adds up to exactly the same score."""


class Rule(StrEnum):
    """How the classes that match a glyph become a score for each label."""

    VOTES = "votes"
    """The label's bias plus their votes."""
    COVERAGE = "coverage"
    """§4.1: the label's class with most coverage. Its vote, which is its hit rate, only breaks ties."""


class Seed(NamedTuple):
    """The example that a class was grown from."""

    label: str
    digest: str
    """A hash of the glyph's crop."""
    perturbed: bool


class Overlap(NamedTuple):
    """Two classes, by position, that match nearly the same validation glyphs."""

    first: int
    second: int
    jaccard: float


class SelectionStep(NamedTuple):
    name: str
    query: str
    dropped: int


@dataclass(frozen=True, eq=False)
class Validation:
    """What each class matched among the validation glyphs."""

    glyphs: Array
    """How many there were of each label."""
    hits: Array
    """[class, label]: how many of them the class matched."""
    on_training_data: bool
    """True if some are training glyphs or perturbed copies of them, which flatters the rates."""

    @staticmethod
    def counted(matches: Matches, labels: Array, label_count: int, on_training_data: bool) -> "Validation":
        """`labels` are the positions of the validation glyphs' labels."""
        hits = [matches[labels == label].dense().sum(axis=0) for label in range(label_count)]
        return Validation(np.bincount(labels, minlength=label_count), np.array(hits).T, on_training_data)

    @property
    def hit_rates(self) -> Array:
        return self.hits / np.maximum(self.glyphs, 1)

    @property
    def false_alarm_rates(self) -> Array:
        """[class, label]: the share of all other labels' glyphs that the class matched."""
        others = self.hits.sum(axis=1, keepdims=True) - self.hits
        return others / np.maximum(self.glyphs.sum() - self.glyphs, 1)


@dataclass(frozen=True, eq=False)
class Refusal:
    """Classes that vote on two questions about a mark: whether it is no glyph, and whether it is several.

    It is refused where the first sum outweighs the labels' scores. The second says whether to cut it.
    """

    classes: tuple[FeatureClass, ...]
    votes: Array
    """Integers, [class, question]."""
    biases: Array
    labels: tuple[str, ...]
    """Those that it was taught to keep. It has no say on a label that was added later."""

    def __post_init__(self) -> None:
        shapes, kinds = (self.votes.shape, self.biases.shape), self.votes.dtype.kind + self.biases.dtype.kind
        if shapes != ((len(self.classes), 2), (2,)) or kinds != "ii":
            raise ValueError("a refusal needs two integer biases, and two integer votes for each class")

    def split(self, shared: Sequence[FeatureClass]) -> tuple[list[list[int]], dict[FeatureClass, list[int]]]:
        """Its votes for each of these classes, and its other classes with theirs."""
        votes = dict(zip(self.classes, self.votes.tolist(), strict=True))
        return [votes.pop(feature, [0, 0]) for feature in shared], votes


NO_GLYPH, SEVERAL = 0, 1
"""A refusal's questions."""

OTHER, DIRT, SPACE, FRAGMENT = "?", "dirt", "space", "no glyph"
"""A line reader's last labels: a letter, scribble or strike; ink to skip; a mark that starts a new number;
and a part of a glyph or several glyphs. That has no votes, so the others' scores are log odds against it."""
KINDS_OF_SYMBOL = ("glyph", *SIGNS, OTHER, SPACE, "end")
LONGEST_RUN = 4
"""A *context* is the last symbol that was no glyph, and how many glyphs have followed it, up to this."""
CONTEXTS = (len(KINDS_OF_SYMBOL) - 2) * (LONGEST_RUN + 1)


@dataclass(frozen=True, eq=False)
class LineReader:
    """What reads lines: a model of candidates, whose classes may use their places, and a prior on order."""

    model: "Model"
    follows: Array
    """Integer votes [context, kind of symbol] for what comes next. No digit is favoured over another."""

    def __post_init__(self) -> None:
        if self.follows.shape != (CONTEXTS, len(KINDS_OF_SYMBOL)) or self.follows.dtype.kind != "i":
            raise ValueError(f"a line reader needs {CONTEXTS} rows of integer votes for what follows")
        if self.model.labels[-4:] != (OTHER, DIRT, SPACE, FRAGMENT):
            raise ValueError(f"a line reader's last labels are {OTHER}, {DIRT}, {SPACE} and {FRAGMENT}")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A glyph's score for each label comes from the classes that match it, by the model's rule."""

    name: str
    """What messages and the knowledge base call it. It is not part of the content or the file."""
    shape: ShapeSettings
    labels: tuple[str, ...]
    classes: tuple[FeatureClass, ...]
    votes: Array
    """Integers, [class, label]."""
    biases: Array
    temperature: float
    """The lead in score, for one view, that makes a label e times as likely as another."""
    validation: Validation
    seeds: tuple[Seed | None, ...]
    overlaps: tuple[Overlap, ...] = ()
    selection: tuple[SelectionStep, ...] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """What it was trained on, and how."""
    rule: Rule = Rule.VOTES
    refusal: Refusal | None = None
    """Used on pages only, where a mark need not be a glyph."""
    portraits: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For a label, the positions of the few classes that between them describe it, the commonest first."""
    lines: LineReader | None = None
    """With none, the shipped model's finds a page's glyphs and signs, and this model names the glyphs."""

    def __post_init__(self) -> None:
        classes, labels = len(self.classes), len(self.labels)
        if (
            labels < 2
            or len(set(self.labels)) < labels
            or not all(type(label) is str for label in self.labels)
        ):
            raise ValueError("a model needs two or more distinct labels, each a string")
        if len(set(self.classes)) < classes:
            raise ValueError("a class appears twice")
        by_class, by_label = (self.votes, self.validation.hits), (self.biases, self.validation.glyphs)
        if (
            any(table.shape != (classes, labels) or table.dtype.kind != "i" for table in by_class)
            or any(row.shape != (labels,) or row.dtype.kind != "i" for row in by_label)
            or len(self.seeds) != classes
        ):
            raise ValueError(
                f"votes, biases and hits must be integers for {classes} classes and {labels} labels"
            )
        if not 0 < self.temperature < np.inf:
            raise ValueError(f"the temperature must be positive; got {self.temperature}")
        if not all(0 <= overlap.first < overlap.second < classes for overlap in self.overlaps):
            raise ValueError("an overlap names a class that the model does not have")
        if not all(
            label in self.labels and all(type(each) is int and 0 <= each < classes for each in positions)
            for label, positions in self.portraits.items()
        ):
            raise ValueError("a portrait names a label or a class that the model does not have")

    @property
    def characters(self) -> str:
        """The labels that can stand in a line's text."""
        return "".join(label for label in self.labels if len(label) == 1)

    @cached_property
    def vocabulary(self) -> tuple[Part, ...]:
        """The part types of its classes and its refusal's. A model of free ranges has none."""
        return part_types([*self.classes, *(self.refusal.classes if self.refusal else ())])

    @cached_property
    def whole_vocabulary(self) -> tuple[Part, ...]:
        """With those that only its line reader has."""
        return tuple(dict.fromkeys([*self.vocabulary, *(self.lines.model.vocabulary if self.lines else ())]))

    @cached_property
    def is_worded(self) -> bool:
        """Whether most of its classes are. People may have added classes of the other sort."""
        return 2 * sum(feature.is_worded for feature in self.classes) > len(self.classes)

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.votes)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.classes):,} classes, {len(self.labels)} labels>"


def line_model(model: Model) -> Model:
    """The classes that read its lines, as a model to query or correct."""
    if not model.lines:
        raise KbError(f"{model.name} has no training on lines; `kb adapt` gives it some")
    return replace(model.lines.model, name=model.name + LINES)
