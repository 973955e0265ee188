"""What recognition returns: a reading of each page, down to the evidence for each glyph."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image

from kb.classify.decide import Decisions
from kb.features.english import english
from kb.features.model import OTHER
from kb.image.crops import Box, Crop
from kb.reading.overlay import drawn_over
from kb.runtime.compiled import Array, kernel
from kb.shape.skeleton import marked

EVIDENCE_SHOWN = 5
REVIEW_BELOW = 0.9
"""Confidence under which a person should look."""


@dataclass(frozen=True)
class Evidence:
    """A class that matched. Its votes are summed over the views in which it did."""

    key: str
    vote: int
    runner_up_vote: int
    english: str


@dataclass(frozen=True)
class GlyphReading:
    label: str | None
    """None if the mark was refused."""
    confidence: float
    """The chance that `best` is right."""
    box: Box
    best: str
    runner_up: str
    evidence: tuple[Evidence, ...]
    crop: Array = field(repr=False, compare=False)
    """The ink that was read, upright."""
    views: int = 1
    """How many it was read in."""
    turns: int = 0
    """Quarter turns anticlockwise from the source to the crop."""
    rim: float = 0.0
    """Pixels of the crop that lie outside the box on each side."""
    place: Array | None = field(default=None, repr=False, compare=False)
    """The measurements of its place, if a line reader's classes gave the label."""
    context: int = 0
    """Votes by which the rest of its line favours `best` over the runner-up."""

    def in_source(self, points: Array) -> Array:
        """From (x, y) in the crop's pixels to the source's."""
        across, down = ((points + 0.5 - self.rim) / (np.array(self.crop.shape[::-1]) - 2 * self.rim)).T
        for _ in range(self.turns):
            across, down = 1 - down, across
        return np.column_stack([across, down]) * self.box[2:] + self.box[:2] - 0.5

    def to_json(self) -> dict[str, Any]:
        record = {name: getattr(self, name) for name in ("label", "confidence", "box", "best", "runner_up")}
        return record | {"box": list(self.box), "evidence": [vars(each) for each in self.evidence]}


@dataclass(frozen=True)
class Number:
    """Glyphs that are written together, signs among them. Lines and columns count from 1."""

    line: int
    column: int
    text: str
    box: Box
    glyphs: tuple[GlyphReading, ...] = field(hash=False)
    confidence: float
    """The chance that its whole text is right. It is 0 with a refused mark."""
    second: str | None = None
    """The reading that came second, if any came near."""
    second_confidence: float = 0.0

    @property
    def needs_review(self) -> bool:
        return self.confidence < REVIEW_BELOW

    def to_json(self) -> dict[str, Any]:
        place = {"line": self.line, "column": self.column, "box": list(self.box)}
        second = {"second": self.second, "second_confidence": self.second_confidence}
        return {"text": self.text, "confidence": self.confidence, **place, **second}


def cell_text(words: Iterable[str]) -> str:
    return re.sub(r"\?[? ]*\?", OTHER, " ".join(words))


@dataclass(frozen=True)
class Table:
    box: Box
    cells: tuple[tuple[tuple[Number, ...], ...], ...]
    """By row and column, what is written there."""

    @property
    def rows(self) -> list[list[str]]:
        """An empty cell is "", and a word is one `?`."""
        return [[cell_text(each.text for each in cell) for cell in row] for row in self.cells]

    def to_json(self) -> dict[str, Any]:
        return {"box": list(self.box), "rows": self.rows}


@dataclass(frozen=True)
class FieldReading:
    text: str
    """Empty for an empty field, `?` for one that is struck out or unreadable, and yes or no for a tick."""
    confidence: float
    box: Box
    type: str
    problem: str | None
    """The check that it fails, in words that follow its name."""
    second: str | None
    number: Number | None
    """Its glyphs and their evidence."""
    aligned_box: Box
    """In the reading's `aligned` sheet."""
    picture: Array | None = field(repr=False, compare=False)
    """The field and all its writing, upright."""
    writing: Array | None = field(repr=False, compare=False)
    """Its strokes alone, dark on white."""

    @property
    def needs_review(self) -> bool:
        return bool(self.problem) or self.confidence < REVIEW_BELOW

    def to_json(self) -> dict[str, Any]:
        names = ("text", "confidence", "needs_review", "problem", "second")
        return {name: getattr(self, name) for name in names} | {"box": list(self.box)}


@dataclass(frozen=True)
class Reading:
    """One page of a file, or one image of a stack. Pages count from 1."""

    file: str | None = None
    page: int = 1
    glyphs: tuple[GlyphReading, ...] = ()
    """In reading order. Refused marks on lines with no number are here and nowhere else."""
    numbers: tuple[Number, ...] = ()
    error: str | None = None
    turned: int = 0
    """Degrees anticlockwise by which the page had to be turned to be read."""
    has_strays: bool = False
    """Whether a line with no number holds a refused mark that is in no word, or may not be dirt."""
    has_empty_region: bool = False
    """Whether one of several regions holds no number."""
    size: tuple[int, int] | None = None
    """The width and height of the source, if it could be opened."""
    image: Array | None = field(default=None, repr=False, compare=False)
    """The grey source that the boxes lie in."""
    tables: tuple[Table, ...] = ()
    fields: Mapping[str, FieldReading] | None = None
    """If it was read as a form. A sheet that failed has none in it."""
    aligned: Array | None = field(default=None, repr=False, compare=False)
    """The sheet of a form, laid over its blank."""

    @property
    def text(self) -> str:
        if self.fields:
            return "\n".join(f"{name}: {each.text}" for name, each in self.fields.items())
        lines = groupby(self.numbers, lambda number: number.line)
        return "\n".join(" ".join(number.text for number in numbers) for _, numbers in lines)

    @property
    def needs_review(self) -> bool:
        if self.fields:
            return any(each.needs_review for each in self.fields.values())
        return bool(self.doubt) or any(number.needs_review for number in self.numbers)

    @property
    def doubt(self) -> str | None:
        """Why the page as a whole is to be checked, if it is."""
        if self.fields:
            return None
        if not self.numbers:
            return "has no number" if self.glyphs else "has no writing"
        if self.turned:
            return "was turned to be read"
        if self.has_empty_region:
            return "has a region with no number"
        return "has marks that were refused or skipped" if self.has_strays else None

    def overlay(self) -> Image.Image:
        """The page with each glyph boxed and labelled: green if sure, orange if to check, red if refused."""
        if self.fields and self.aligned is not None:
            fields = self.fields.items()
            named = (
                (each.aligned_box, f"{name}: {each.text}", not each.needs_review) for name, each in fields
            )
            return drawn_over(self.aligned, named, is_inside=True)
        if self.image is None:
            raise ValueError("this reading has no image to draw on")
        return drawn_over(
            self.image, ((glyph.box, glyph.label, glyph.confidence >= REVIEW_BELOW) for glyph in self.glyphs)
        )

    def _repr_png_(self) -> bytes | None:
        """For a notebook."""
        return None if self.image is None else self.overlay()._repr_png_()

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "file": self.file,
            "page": self.page,
            "text": self.text,
            "glyphs": [glyph.to_json() for glyph in self.glyphs],
            "numbers": [number.to_json() for number in self.numbers],
            "tables": [table.to_json() for table in self.tables],
            "turned": self.turned,
            "needs_review": self.needs_review,
        }
        if self.fields is not None:
            record["fields"] = {name: each.to_json() for name, each in self.fields.items()}
        return record | ({"error": self.error} if self.error else {})


def joined(regions: Sequence[Reading]) -> Reading:
    """The readings of a page's regions as one, in which each region starts a new line."""
    if len(regions) == 1:
        return regions[0]
    numbers: list[Number] = []
    for region in regions:
        above = numbers[-1].line if numbers else 0
        numbers += [replace(number, line=above + number.line) for number in region.numbers]
    return Reading(
        glyphs=tuple(glyph for region in regions for glyph in region.glyphs),
        numbers=tuple(numbers),
        tables=tuple(table for region in regions for table in region.tables),
        turned=next((region.turned for region in regions if region.turned), 0),
        has_strays=any(region.has_strays for region in regions),
        has_empty_region=not all(region.numbers for region in regions),
    )


def rescaled(reading: Reading, across: float, down: float) -> Reading:
    """With its boxes stretched by these factors."""
    if across == down == 1:
        return reading

    def moved(box: Box) -> Box:
        x, y, width, height = box
        left, top = int(x * across), int(y * down)
        return left, top, max(1, round((x + width) * across) - left), max(1, round((y + height) * down) - top)

    glyphs = {id(glyph): replace(glyph, box=moved(glyph.box)) for glyph in reading.glyphs}

    def stretched(number: Number) -> Number:
        return replace(
            number, box=moved(number.box), glyphs=tuple(glyphs[id(glyph)] for glyph in number.glyphs)
        )

    tables = tuple(
        Table(
            moved(table.box), tuple(tuple(tuple(map(stretched, cell)) for cell in row) for row in table.cells)
        )
        for table in reading.tables
    )
    fields = reading.fields and {
        name: replace(each, box=moved(each.box), number=each.number and stretched(each.number))
        for name, each in reading.fields.items()
    }
    numbers = tuple(map(stretched, reading.numbers))
    return replace(reading, glyphs=tuple(glyphs.values()), numbers=numbers, tables=tables, fields=fields)


def glyph_readings(decisions: Decisions, crops: Sequence[Crop]) -> list[GlyphReading]:
    """Of glyphs that were each read alone."""
    labels, answers, runners_up = decisions.model.labels, decisions.answers, decisions.runners_up
    columns = answers, runners_up, decisions.confidences, decisions.views
    return [
        GlyphReading(
            labels[answer],
            round(chance, 4),
            crop.box,
            labels[answer],
            labels[second],
            own,
            crop.pixels,
            views,
        )
        for crop, own, answer, second, chance, views in zip(
            crops,
            evidence(decisions, np.arange(len(crops)), answers, runners_up),
            *(each.tolist() for each in columns),
            strict=True,
        )
    ]


def evidence(
    decisions: Decisions, glyphs: Array, answers: Array, runners_up: Array
) -> list[tuple[Evidence, ...]]:
    """For each of some glyphs, the classes that favour the answer most over the runner-up."""
    model = decisions.model
    return [
        tuple(
            Evidence(feature.key, vote, against, _sentence(feature))
            for position, vote, against in rows
            if position >= 0 and (feature := model.classes[position])
        )
        for rows in _strongest(decisions.match_counts(glyphs), model.votes, answers, runners_up).tolist()
    ]


@kernel
def _strongest(counts: Array, votes: Array, answers: Array, runners_up: Array) -> Array:
    """[glyph, rank]: a class's position, or -1 for none, and its votes for the answer and the runner-up."""
    found = np.full((len(counts), EVIDENCE_SHOWN + 1, 3), -1)
    for glyph in range(len(counts)):
        best = found[glyph]
        for position in marked((counts[glyph] > 0).view(np.uint8)):
            vote = votes[position, answers[glyph]] * counts[glyph, position]
            against = votes[position, runners_up[glyph]] * counts[glyph, position]
            rank = EVIDENCE_SHOWN
            while rank and (best[rank - 1, 0] < 0 or vote - against > best[rank - 1, 1] - best[rank - 1, 2]):
                rank -= 1
                for column in range(3):
                    best[rank + 1, column] = best[rank, column]
            best[rank, 0], best[rank, 1], best[rank, 2] = position, vote, against
    return found[:, :EVIDENCE_SHOWN]


_sentence = lru_cache(20_000)(english)
