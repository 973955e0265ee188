"""Printing tables. Users' text is never read as markup or as terminal codes."""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from textwrap import fill
from typing import Any

from kb.commands.options import TableFormat
from kb.runtime.spreadsheet import write_rows
from kb.runtime.text import cell_text
from kb.runtime.text import printable as printable

LONGEST_SHORT = 24
"""Characters. A column with a longer cell is prose, which goes under its row if the terminal is narrow."""


def print_grid(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """In a pipe, a row stays on one line."""
    headings, cells = list(map(printable, columns)), [list(map(cell_text, row)) for row in rows]
    numeric = [all(isinstance(row[i], int | float | None) for row in rows) for i in range(len(columns))]
    width = shutil.get_terminal_size().columns
    lines = _aligned([headings], [[cell.replace("\n", " ") for cell in row] for row in cells], numeric)
    if not sys.stdout.isatty() or len(lines[1]) <= width:
        print("\n".join(lines))
        return
    prose = [i for i in range(len(columns)) if any(len(row[i]) > LONGEST_SHORT for row in cells)]

    def short(row: Sequence[Any]) -> list[Any]:
        return [value for index, value in enumerate(row) if index not in prose]

    # Headings break at their underscores, and stand on the rule.
    stacked = list(zip_longest(*(each.split("_")[::-1] for each in short(headings)), fillvalue=""))[::-1]
    lines = _aligned(stacked, list(map(short, cells)), short(numeric))
    print("\n".join(lines[: len(stacked) + 1]))
    for line, row in zip(lines[len(stacked) + 1 :], cells, strict=True):
        print(line)
        for index in prose:
            for text in (f"{headings[index]}: " * (len(prose) > 1) + row[index]).splitlines():
                print(fill(text, width, initial_indent="    ", subsequent_indent="    "))


def _aligned(
    headings: Sequence[Sequence[str]], cells: Sequence[Sequence[str]], numeric: Sequence[bool]
) -> list[str]:
    """The lines of the headings, a rule, and a line for each row."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*headings, *cells, strict=True)]

    def line(row: Sequence[str]) -> str:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = zip(row, gaps, numeric, strict=True)
        return "  ".join(gap + cell if right else cell + gap for cell, gap, right in padded).rstrip()

    return [*map(line, headings), "─" * (sum(widths) + 2 * len(widths) - 2), *map(line, cells)]


def print_table(
    columns: Sequence[str], rows: Iterable[Mapping[str, Any]], form: TableFormat = TableFormat.TABLE
) -> None:
    """CSV and JSON Lines are printed as the rows are drawn. A grid needs them all, for its widths."""
    cells = ([row[column] for column in columns] for row in rows)
    if form is TableFormat.JSONL:
        for row in rows:
            print(json.dumps(row))
    elif form is TableFormat.CSV:
        write_rows(sys.stdout, chain([columns], cells))
    elif columns:
        print_grid(columns, list(cells))
