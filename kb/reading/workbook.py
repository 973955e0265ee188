"""Entries as an Excel workbook. Rows are written as they come, so memory stays small."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter
from PIL import Image

from kb.forms.kinds import number_in
from kb.reading.entries import Entry, PageEntries
from kb.reading.rows import columns_of, rows_of
from kb.runtime.errors import KbError

MOST_ROWS, MOST_CROPS = 1_048_576, 2000
"""The first is Excel's own."""
TO_CHECK, FAILED = "#ffe08a", "#f6b8b8"
CROP = 420, 64
"""Pixels."""


class Workbook:
    def __init__(self, path: Path, names: Sequence[str] | None, with_checks: bool = False) -> None:
        """`names` are a form's fields. `with_checks` adds the column that says what a person checked."""
        self._book = xlsxwriter.Workbook(path, {"constant_memory": True})
        self._style = cache(lambda **keys: self._book.add_format({"valign": "vcenter", **keys}))
        self._names, self._with_checks, self._rows = names, with_checks, dict[str, int]()
        self._main = self._sheet("Sheets" if names else "Numbers", columns_of(names, with_checks))
        self._doubts = self._sheet("To check", ["file", "page", "place", "read", "why", "writing"])
        self._doubts.set_column_pixels(2, 4, 170)
        self._doubts.set_column_pixels(5, 5, CROP[0] + 10)
        self._tables: Any = None

    def _sheet(self, name: str, headings: Sequence[str]) -> Any:
        sheet = self._book.add_worksheet(name)
        for column, heading in enumerate(headings):
            sheet.write_string(0, column, heading, self._style(bold=True))
            sheet.set_column(column, column, 28 if heading == "file" else max(11, len(heading) + 2))
        sheet.freeze_panes(1, 0)
        self._rows[name] = 1
        return sheet

    def add(self, page: PageEntries) -> None:
        for row in rows_of(page, self._names, self._with_checks):
            self._append(self._main, row, FAILED if page.error else None)
        if page.tables:
            self._add_tables(page)
        if reason := page.error or page.doubt:
            self._add_doubt(page, ["the page", "", reason], page.picture)
        for entry in page.entries:
            if entry.needs_review:
                why = entry.problem or f"{entry.confidence:.0%} sure"
                self._add_doubt(page, [entry.place, entry.text, why], entry.picture)

    def _add_tables(self, page: PageEntries) -> None:
        if self._tables is None:
            self._tables = self._sheet("Tables", ["file", "page", "table", "row"])
            self._tables.activate()
        for table, grid in enumerate(page.grids(), 1):
            for row, cells in enumerate(grid, 1):
                self._append(self._tables, [page.file, page.page, table, row, *cells])

    def _add_doubt(self, page: PageEntries, cells: Sequence[str], picture: bytes | None) -> None:
        row = self._rows[self._doubts.name]
        if picture and row <= MOST_CROPS:
            width, height = Image.open(io.BytesIO(picture)).size
            scale = min(CROP[0] / width, CROP[1] / height)
            self._doubts.set_row_pixels(row, CROP[1] + 6)
            placing = {
                "x_scale": scale,
                "y_scale": scale,
                "x_offset": 3,
                "y_offset": 3,
                "description": "The writing",
            }
            self._doubts.insert_image(row, 5, "crop.jpg", {"image_data": io.BytesIO(picture), **placing})
        self._append(self._doubts, [page.file, page.page, *cells])

    def _append(self, sheet: Any, cells: Sequence[object], colour: str | None = None) -> None:
        if (row := self._rows[sheet.name]) >= MOST_ROWS:
            raise KbError(f"a workbook's sheet holds {MOST_ROWS:,} rows; use CSV for this batch")
        self._rows[sheet.name] += 1
        for column, cell in enumerate(cells):
            own = TO_CHECK if isinstance(cell, Entry) and cell.needs_review else colour
            keys = {"bg_color": own} if own else {}
            if isinstance(cell, Entry) and (number := number_in(cell.text, cell.type)) is not None:
                places = len(f"{number:f}".partition(".")[2])
                sheet.write_number(
                    row, column, float(number), self._style(num_format=f"{0:.{places}f}", **keys)
                )
            elif isinstance(cell, int | float):
                sheet.write_number(row, column, cell, self._style(**keys))
            elif text := cell.text if isinstance(cell, Entry) else cell:
                sheet.write_string(row, column, str(text), self._style(num_format="@", **keys))
            elif own:
                sheet.write_blank(row, column, None, self._style(**keys))

    def close(self) -> None:
        try:
            self._book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
