"""A CSV of pixels: one square image a row, with its label and perhaps an id at either end."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from kb.datasets.tables import (
    FILE_HEADINGS,
    LABEL_HEADINGS,
    OPENING_ROWS,
    SEPARATORS,
    Row,
    find_column,
    table_rows,
    table_text,
    whole_label,
)
from kb.image.stacks import Stack, at_full_scale, is_one_hot
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

FEWEST_PIXELS = 16
LABELS = (*LABEL_HEADINGS, "labels", "target", "y", "label_id", "class_id")
ID_HEADING = re.compile(
    r"(?i:|#|unnamed: ?\d+|row|(.*[ _.-]|image|img|row|sample)?(ids?|idx|index|key|uuid))|.*[a-z](Id|ID)"
)
"""pandas gives its row numbers an empty heading, which becomes `Unnamed: 0` when it saves them again."""
STEADY = 0.9
"""A column is a corner pixel, and no label, if this share of its cells are the same."""
TRUTHS = {"true": "1", "false": "0"}

Column = Sequence[str]


def read_pixel_table(path: Path) -> Stack:
    """The label is in a column named `label`, or else first or last, as it is or one-hot."""
    header, width, rows = _header_and_rows(path)
    named = find_column(header, LABELS)
    ids = [column for column, heading in enumerate(header) if column != named and _names_ids(heading)]
    rest = [column for column in range(width) if column != named and column not in ids]
    side = math.isqrt(len(rest))
    # Until it is clear at which end the spare columns lie, that many at each end are kept as text.
    spare = len(rest) - side * side
    head, inner, tail = rest[:spare], rest[spare : len(rest) - spare], rest[len(rest) - spare :]
    lines, cells, middles = _read_columns(path, rows, width, [*head, *tail, named or 0], inner)

    leading = int(spare > 0 and _holds_ids(cells[head[0]]))
    trailing = int(spare > 0 and not leading and _holds_ids(cells[tail[-1]]))
    count = spare - leading - trailing
    first, last = head[leading:][:count], tail[leading:][:count]
    if named is not None and not count:
        labels, is_first = list(cells[named]), False
    elif not count:
        raise _no_labels(path, [header[column] for column in ids], leading, trailing)
    else:
        at_first, at_last = (
            _labels_in(header, end, cells) if named is None else None for end in (first, last)
        )
        if count > 1 or named is not None:
            if not (at_first or at_last):
                raise KbError(f"{path}: {width} columns are not a label and a square of pixels")
        elif bool(at_first) == bool(at_last):
            raise KbError(
                f"{path}: cannot tell if the label is first or last; add a header that names it 'label'"
            )
        labels, is_first = at_first or at_last or [], bool(at_first)

    start = leading + count * is_first
    ends = np.array(
        [
            _numbers(path, line, [cells[column][row] for column in (*head[start:], *tail[:start])])
            for row, line in enumerate(lines)
        ]
    )
    pixels = np.hstack([ends[:, : spare - start], middles, ends[:, spare - start :]])
    return Stack(at_full_scale(pixels.reshape(-1, side, side)), list(map(whole_label, labels)))


def _header_and_rows(path: Path) -> tuple[list[str], int, Iterator[Row]]:
    """The header, which may be empty, the number of columns, and the rows of pixels."""
    text = table_text(path)
    rows = table_rows(path, text, max(SEPARATORS, key=text[:1_000_000].count))
    first = next((row for row in islice(rows, OPENING_ROWS) if len(row[1]) >= FEWEST_PIXELS), None)
    if first is None:
        raise KbError(
            f"{path} has no rows of pixels; for a table of file names, give its folder as the source"
        )
    cells, width = first[1], len(first[1])
    # pandas heads the columns of an array 0, 1, 2 and so on.
    if (
        not re.fullmatch(r"[-+\d.,eE]+", cells[width // 2])
        or find_column(cells, LABEL_HEADINGS) is not None
        or _counts_up(cells[width // 4 : -width // 4])
    ):
        return cells, width, (row for row in rows if row[1] != cells)
    return [], width, chain([first], rows)


def _read_columns(
    path: Path, rows: Iterator[Row], width: int, as_text: Sequence[int], as_numbers: Sequence[int]
) -> tuple[list[int], dict[int, Column], Array]:
    """Each row's line number, some columns' cells, and the others' numbers as [row, column]."""
    lines, texts, numbers = [], [], []
    for line, cells in rows:
        if len(cells) != width:
            raise KbError(f"{path}, line {line}: has {len(cells)} cells, not {width}; is the file truncated?")
        lines.append(line)
        texts.append([cells[column] for column in as_text])
        numbers.append(_numbers(path, line, [cells[column] for column in as_numbers]))
    if not lines:
        raise KbError(f"{path} has a header but no rows")
    return lines, dict(zip(as_text, zip(*texts, strict=True), strict=True)), np.array(numbers)


def _numbers(path: Path, line: int, cells: Sequence[str]) -> Array:
    try:
        return np.array([cell.replace(",", ".") for cell in cells], np.float32)
    except ValueError as error:
        raise KbError(f"{path}, line {line}: a pixel is not a number ({error})") from error


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = list(map(whole_label, cells))
    return all(map(str.isdecimal, numbers)) and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def _names_ids(heading: str) -> bool:
    return heading.lower() in FILE_HEADINGS or ID_HEADING.fullmatch(heading) is not None


def _holds_ids(column: Column) -> bool:
    """Ids are all different. So may a few labels be, but those are single characters and do not count up."""
    if len(column) < 2 or len(set(column)) < len(column):
        return False
    return _counts_up(column) or any(len(whole_label(cell)) > 1 for cell in column)


def _labels_in(header: Sequence[str], columns: Sequence[int], cells: dict[int, Column]) -> list[str] | None:
    """The labels that these columns give, unless they look like pixels."""
    if len(columns) == 1:
        column = cells[columns[0]]
        return None if max(Counter(column).values()) >= STEADY * len(column) else list(column)
    flags = np.array(
        [[TRUTHS.get(cell.lower(), whole_label(cell)) for cell in cells[each]] for each in columns]
    ).T
    if not (np.isin(flags, ("0", "1")).all() and is_one_hot(flags == "1")):
        return None
    # pandas heads them label_a, label_b and so on, or with the labels alone, or just goes on counting.
    names = [header[column].rpartition("_")[2] for column in columns] if header else []
    if not names or _counts_up(header[1:]):
        names = [str(position) for position in range(len(columns))]
    return [names[position] for position in (flags == "1").argmax(axis=1)]


def _no_labels(path: Path, id_headings: Sequence[str], leading: int, trailing: int) -> KbError:
    if leading or trailing:
        return KbError(
            f"{path} has no labels: its {'first' if leading else 'last'} column differs in every row, "
            "as ids do; if it does hold labels, head it 'label'"
        )
    ids = ", ".join(map(repr, filter(None, id_headings)))
    return KbError(
        f"{path} has no labels: it holds only pixels"
        + f" and the ids in {ids}" * bool(ids)
        + "; add a column 'label'"
    )
