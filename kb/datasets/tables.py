"""Tables as people save them, and the `labels.csv` of a folder."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kb.image.stacks import DAMAGE
from kb.runtime.decoding import decoded
from kb.runtime.errors import KbError

SEPARATORS = ",;\t|"
FILE_HEADINGS = ("file", "filename", "file name", "file_name", "image", "path")
LABEL_HEADINGS = ("label", "text", "digit", "class")
OPENING_ROWS = 20
"""How far down a header may be, below titles and notes."""

Row = tuple[int, list[str]]
"""A line number and its cells."""


def table_text(path: Path) -> str:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except DAMAGE as error:
        raise KbError(f"{path} is truncated, damaged or unreadable: {error}") from error
    if (text := decoded(content)) is None:
        raise KbError(f"{path} is not text; save it as CSV in UTF-8")
    return text


def table_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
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


def whole_label(label: str) -> str:
    """A spreadsheet or pandas may save the label 7 as 7.0, and `numpy.savetxt` as 7.000e+00."""
    if re.fullmatch(r"\d\.\d+[eE]\+0\d", label) and float(label).is_integer():
        return str(int(float(label)))
    return re.sub(r"^(\d+)[.,]0+$", r"\1", label)


def find_column(cells: list[str], headings: tuple[str, ...]) -> int | None:
    lowered = [cell.lower() for cell in cells]
    return next((lowered.index(heading) for heading in headings if heading in lowered), None)


def read_labels_table(path: Path) -> tuple[str, list[tuple[int, str, str]]]:
    """The heading of the labels' column, and each row's line number, file and label."""
    text = table_text(path)
    for separator in SEPARATORS:
        rows = table_rows(path, text, separator)
        for _, header in islice(rows, OPENING_ROWS):
            files, labels = find_column(header, FILE_HEADINGS), find_column(header, LABEL_HEADINGS)
            if files is None or labels is None:
                continue
            entries, is_text = [], header[labels].lower() == "text"
            for line, cells in rows:
                if cells == header:
                    continue
                if len(cells) > len(header):
                    raise KbError(
                        f"{path}, line {line}: has too many cells; quote a label that holds {separator!r}"
                    )
                file, label = (cells[column] if column < len(cells) else "" for column in (files, labels))
                # An empty text says that the page is blank.
                if not file or not (label or is_text):
                    raise KbError(f"{path}, line {line}: needs both a {header[files]} and a {header[labels]}")
                entries.append((line, file, label if is_text else whole_label(label)))
            return header[labels].lower(), entries
    raise KbError(f"{path} needs a header row with the columns 'file' and 'label' (or 'text')")
