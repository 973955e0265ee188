"""Tables as people save them: a CSV of pixels, and the `labels.csv` of a folder."""

import csv
import gzip
import io
import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from kb.image.stacks import DAMAGE, Stack
from kb.runtime.errors import KbError

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FILE_HEADINGS = ("file", "filename", "file name", "file_name", "image", "path")
LABEL_HEADINGS = ("label", "text", "digit", "class")
OPENING_ROWS = 20
"""How far down a header may be, below titles and notes."""
FEWEST_PIXELS = 16

Row = tuple[int, list[str]]
"""A line number and its cells."""


def _text(path: Path) -> str:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except DAMAGE as error:
        raise KbError(f"{path} is truncated, damaged or unreadable: {error}") from error
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if decoded is None:
        raise KbError(f"{path} is not text; save it as CSV in UTF-8")
    return str(decoded)


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that hold something, without spaces round cells or empty cells at the end."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise KbError(f"{path}, line {reader.line_num}: {error}") from error


def _whole(label: str) -> str:
    """A spreadsheet or pandas may save the label 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", label)


def _column(cells: list[str], headings: tuple[str, ...]) -> int | None:
    lowered = [cell.lower() for cell in cells]
    return next((lowered.index(heading) for heading in headings if heading in lowered), None)


def read_labels_table(path: Path) -> tuple[str, list[tuple[int, str, str]]]:
    """The heading of the labels' column, and each row's line number, file and label."""
    text = _text(path)
    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        for _, header in islice(rows, OPENING_ROWS):
            files, labels = _column(header, FILE_HEADINGS), _column(header, LABEL_HEADINGS)
            if files is None or labels is None:
                continue
            entries = []
            for line, cells in rows:
                if cells == header:
                    continue
                if len(cells) <= max(files, labels) or not (cells[files] and cells[labels]):
                    raise KbError(f"{path}, line {line}: needs both a {header[files]} and a {header[labels]}")
                if len(cells) > len(header):
                    raise KbError(
                        f"{path}, line {line}: has too many cells; quote a label that holds {separator!r}"
                    )
                is_text = header[labels].lower() == "text"
                entries.append((line, cells[files], cells[labels] if is_text else _whole(cells[labels])))
            return header[labels].lower(), entries
    raise KbError(f"{path} needs a header row with the columns 'file' and 'label' (or 'text')")


def read_pixel_table(path: Path) -> Stack:
    """One square image a row, with its label in a column named `label`, or else first or last."""
    text = _text(path)
    rows = _rows(path, text, max(SEPARATORS, key=text[:1_000_000].count))
    first = next((row for row in islice(rows, OPENING_ROWS) if len(row[1]) >= FEWEST_PIXELS), None)
    if first is None:
        raise KbError(
            f"{path} has no rows of pixels; for a table of file names, give its folder as the source"
        )
    has_header = (
        not re.fullmatch(r"[-+\d.,eE]+", first[1][len(first[1]) // 2])
        or _column(first[1], LABEL_HEADINGS) is not None
    )
    header, width = first[1] if has_header else [], len(first[1])
    # A leading column with no heading, or named id, is the row number that pandas and Kaggle add.
    skipped = int(has_header and header[0].lower() in ("", "id", "index"))
    side = math.isqrt(width - skipped)
    if width - skipped - side * side > 1:
        raise KbError(f"{path}, line {first[0]}: {width} columns are not a label and a square of pixels")
    if width - skipped == side * side:
        raise KbError(f"{path} has pixels but no column of labels")

    named = _column(header, LABEL_HEADINGS)
    outer = [skipped, width - 1] if named is None else [named]
    inner = [column for column in range(skipped, width) if column not in outer]
    outer_cells, inner_pixels = [], []
    for line, cells in rows if has_header else chain([first], rows):
        if cells == header:
            continue
        if len(cells) != width:
            raise KbError(f"{path}, line {line}: has {len(cells)} cells, not {width}; is the file truncated?")
        outer_cells.append([cells[column] for column in outer])
        inner_pixels.append(_numbers(path, line, [cells[column] for column in inner]))
    if not inner_pixels:
        raise KbError(f"{path} has a header but no rows")
    labels, pixels = [cells[0] for cells in outer_cells], np.array(inner_pixels)
    if named is None:
        labels, pixels = _label_at_either_end(path, outer_cells, pixels)
    return Stack(pixels.reshape(-1, side, side), list(map(_whole, labels)))


def _numbers(path: Path, line: int, cells: list[str]) -> np.ndarray:
    try:
        return np.array([cell.replace(",", ".") for cell in cells], np.float32)
    except ValueError as error:
        raise KbError(f"{path}, line {line}: a pixel is not a number ({error})") from error


def _label_at_either_end(
    path: Path, ends: list[list[str]], inner: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The other end is a corner pixel, and so nearly always the same."""
    firsts, lasts = (list(column) for column in zip(*ends, strict=True))
    steady = [max(map(column.count, set(column))) >= 0.9 * len(column) for column in (firsts, lasts)]
    if steady[0] == steady[1]:
        raise KbError(
            f"{path}: cannot tell if the label is first or last; add a header that names it 'label'"
        )
    if steady[1]:
        return firsts, np.column_stack([inner, _numbers(path, 1, lasts)])
    return lasts, np.column_stack([_numbers(path, 1, firsts), inner])
