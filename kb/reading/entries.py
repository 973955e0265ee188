"""An *entry*: one value that a person can check, be it a number, a cell's or a field's.

Spreadsheets, the review page and the workbench all work from entries, so each treats pages and forms alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from kb.image.crops import Box, window
from kb.image.paper import resized
from kb.reading.reading import GlyphReading, Number, Reading, cell_text
from kb.runtime.compiled import Array

BESIDE, ABOVE = 2.5, 0.7
"""In heights of a number: what its picture shows round it. A digit that was missed may stand there."""
OWN_BESIDE, OWN_ABOVE = 1.2, 0.3
"""The part of that which is taken to be its own, unless a neighbour is nearer."""
FADED = 0.45
"""The contrast of the rest."""
MOST_GAIN = 3.0
LARGEST_PICTURE = 900, 220


@dataclass(frozen=True)
class Entry:
    text: str
    confidence: float
    needs_review: bool
    box: Box
    line: int = 0
    column: int = 0
    name: str | None = None
    """Its field's."""
    type: str | None = None
    cell: tuple[int, int, int] | None = None
    """Its table, row and column, from 0."""
    second: str | None = None
    second_confidence: float = 0.0
    problem: str | None = None
    is_listed: bool = True
    """False for a word in a row of headings, which only its table shows."""
    checked: bool = False
    """Whether a person confirmed or typed its text."""
    read: str | None = None
    """In a stored batch, its text before any check."""
    picture: bytes | None = field(default=None, repr=False)
    """A JPEG for a person to look at."""
    lesson: bytes | None = field(default=None, repr=False)
    """A JPEG of its own writing alone, to learn from."""
    glyphs: tuple[GlyphReading, ...] = field(default=(), repr=False)

    @property
    def place(self) -> str:
        if self.cell:
            return "table {}, row {}, column {}".format(*(each + 1 for each in self.cell))
        return self.name or (f"line {self.line}, column {self.column}" if self.line else "added")

    def to_json(self) -> dict[str, Any]:
        names = "text", "read", "checked", "confidence", "needs_review", "box"
        return {name: getattr(self, name) for name in (*names, *(() if self.name else ("line", "column")))}


@dataclass(frozen=True)
class PageEntries:
    file: str
    page: int
    entries: tuple[Entry, ...] = ()
    tables: tuple[tuple[int, int], ...] = ()
    """The rows and columns of each."""
    size: tuple[int, int] | None = None
    error: str | None = None
    doubt: str | None = None
    picture: bytes | None = field(default=None, repr=False)
    """Of the whole page, if that is in doubt."""

    def grids(self) -> list[list[list[Entry | None]]]:
        """[table][row][column]: all that is in a cell, as one entry."""
        cells: dict[object, list[Entry]] = {}
        for entry in self.entries:
            cells.setdefault(entry.cell, []).append(entry)
        return [
            [
                [_joined(cells.get((table, row, column), [])) for column in range(columns)]
                for row in range(rows)
            ]
            for table, (rows, columns) in enumerate(self.tables)
        ]

    def to_json(self, is_form: bool) -> dict[str, Any]:
        record: dict[str, Any] = {"file": self.file, "page": self.page}
        if is_form:
            record["fields"] = {entry.name: entry.to_json() for entry in self.entries}
        else:
            record["numbers"] = [entry.to_json() for entry in self.entries if entry.is_listed]
            record["tables"] = [
                {"rows": [[cell.text if cell else "" for cell in row] for row in grid]}
                for grid in self.grids()
            ]
        record["needs_review"] = bool(self.doubt or self.error) or any(
            each.needs_review for each in self.entries
        )
        return record | ({"error": self.error} if self.error else {})


def _joined(entries: Sequence[Entry]) -> Entry | None:
    if len(entries) < 2:
        return entries[0] if entries else None
    text = cell_text(entry.text for entry in entries)
    return Entry(text, 0.0, any(entry.needs_review for entry in entries), entries[0].box)


def jpeg(grey: Array, largest: tuple[int, int] = LARGEST_PICTURE, quality: int = 85) -> bytes:
    small = resized(np.ascontiguousarray(grey), min(1.0, largest[0] / grey.shape[1], largest[1] / len(grey)))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _clearer(grey: Array) -> Array:
    """With more contrast, though not so much that bare paper looks written on."""
    darkest, brightest = int(grey.min()), int(grey.max())
    gain = min(MOST_GAIN, 255 / max(1, brightest - darkest))
    return cv2.convertScaleAbs(np.ascontiguousarray(grey), alpha=gain, beta=255 - gain * brightest)


def entries_of(reading: Reading, all_pictures: bool = False) -> PageEntries:
    """If the reading has its image, entries that are to be checked get pictures, or else all do."""
    entries = (
        _fields(reading, all_pictures) if reading.fields is not None else _numbers(reading, all_pictures)
    )
    doubt, picture = None if reading.error else reading.doubt, None
    if doubt and reading.image is not None:
        picture = jpeg(np.rot90(reading.image, reading.turned // 90))
    # A name that is not valid Unicode could not be written.
    file, error = (
        (text or "").encode(errors="backslashreplace").decode() for text in (reading.file, reading.error)
    )
    tables = tuple((len(table.cells), len(table.cells[0])) for table in reading.tables)
    return PageEntries(
        file, reading.page, tuple(entries), tables, reading.size, error or None, doubt, picture
    )


def _fields(reading: Reading, all_pictures: bool) -> Iterator[Entry]:
    for name, each in (reading.fields or {}).items():
        picture = lesson = None
        if each.picture is not None and (all_pictures or each.needs_review):
            picture = jpeg(_clearer(each.picture))
            lesson = None if each.writing is None else jpeg(each.writing, quality=95)
        yield Entry(
            *(each.text, each.confidence, each.needs_review, each.box),
            name=name,
            type=each.type,
            second=each.second,
            second_confidence=each.number.second_confidence if each.number else 0.0,
            problem=each.problem,
            picture=picture,
            lesson=lesson,
            glyphs=each.number.glyphs if each.number else (),
        )


def _numbers(reading: Reading, all_pictures: bool) -> Iterator[Entry]:
    cells = {
        number: (at, row, column)
        for at, table in enumerate(reading.tables)
        for row, own in enumerate(table.cells)
        for column, cell in enumerate(own)
        for number in cell
    }
    listed = set(reading.numbers)
    numbers = [*reading.numbers, *(number for number in cells if number not in listed)]
    lines: dict[int, list[Number]] = {}
    for number in numbers:
        lines.setdefault(number.line, []).append(number)
    for number in numbers:
        picture = lesson = None
        if reading.image is not None and number in listed and (all_pictures or number.needs_review):
            others = [each.box for each in lines[number.line] if each is not number]
            picture, lesson = pictures_of(reading.image, number.box, reading.turned, others)
        yield Entry(
            *(
                number.text,
                number.confidence,
                number.needs_review and number in listed,
                number.box,
                number.line,
                number.column,
            ),
            cell=cells.get(number),
            is_listed=number in listed,
            second=number.second,
            second_confidence=number.second_confidence,
            picture=picture,
            lesson=lesson,
            glyphs=number.glyphs,
        )


def pictures_of(
    image: Array, box: Box, turned: int = 0, others: list[Box] | None = None
) -> tuple[bytes, bytes]:
    """An entry's `picture` and `lesson`. The `others` are the boxes of its neighbours in the line."""
    axis = turned // 90 % 2
    start, length, height = box[axis], box[axis + 2], box[3 - axis]
    rooms = [OWN_BESIDE * height] * 2
    for other in others or ():
        is_after = other[axis] > start
        gap = other[axis] - start - length if is_after else start - other[axis] - other[axis + 2]
        rooms[is_after] = min(rooms[is_after], max(2, gap / 2))

    def around(before: float, after: float, above: float) -> tuple[slice, slice]:
        along = round(start - before), round(length + before + after)
        across = round(box[1 - axis] - above * height), round((1 + 2 * above) * height)
        (x, width), (y, depth) = (across, along) if axis else (along, across)
        return window((x, y, width, depth))

    shown, own = around(BESIDE * height, BESIDE * height, ABOVE), around(rooms[0], rooms[1], OWN_ABOVE)
    picture = cv2.convertScaleAbs(
        image[shown], alpha=FADED, beta=(1 - FADED) * np.median(image[shown][::4, ::4])
    )
    (top, left), (rows, columns) = (
        (a.start - b.start for a, b in zip(own, shown, strict=True)),
        image[own].shape,
    )
    picture[top : top + rows, left : left + columns] = image[own][
        : len(picture) - top, : picture.shape[1] - left
    ]
    return jpeg(_clearer(np.rot90(picture, turned // 90))), jpeg(
        np.rot90(image[own], turned // 90), quality=95
    )
