"""The `truth.csv` of a folder of filled forms: a row for each sheet, and a column for each field."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kb.datasets.tables import (
    FILE_HEADINGS,
    OPENING_ROWS,
    SEPARATORS,
    Row,
    find_column,
    table_rows,
    table_text,
)
from kb.datasets.wrappings import visible
from kb.forms.fields import Field
from kb.forms.kinds import NO, TICK, YES
from kb.forms.template import RESERVED, Form
from kb.image.images import image_files_in
from kb.runtime.errors import KbError
from kb.runtime.nearest import nearest

TICKS = dict.fromkeys((YES, "y", "x", "true", "1"), YES) | dict.fromkeys((NO, "n", "", "false", "0"), NO)
Truths = dict[tuple[Path, int], dict[str, str]]
"""By file and page, the text of each field that has a column."""


def truth_table(folder: Path) -> Path | None:
    return (
        next((path for path in visible(folder) if path.name.lower() == "truth.csv"), None)
        if folder.is_dir()
        else None
    )


def template_beside(source: str | Path) -> Path | None:
    """The template of a folder that holds a truth.csv and no labels.csv."""
    folder = Path(source)
    if not truth_table(folder) or any(path.name.lower() == "labels.csv" for path in visible(folder)):
        return None
    templates = [path for path in visible(folder) if path.suffix.lower() == ".toml"]
    if len(templates) != 1:
        raise KbError(f"{folder} holds a truth.csv, so name its template with --form")
    return templates[0]


def read_truths(folder: Path, form: Form) -> Truths:
    """A file is named by its path in the folder, or by as much of that path's end as tells it apart."""
    if not (table := truth_table(folder)):
        raise KbError(f"{folder} is not a folder with a truth.csv")
    header, rows = _opened(table)
    files, pages, fields = (
        find_column(header, FILE_HEADINGS),
        find_column(header, ("page",)),
        _columns(table, header, form),
    )
    present: dict[str, list[Path]] = {}
    for path in image_files_in(folder):
        parts = path.relative_to(folder).parts
        for start in range(len(parts)):
            present.setdefault("/".join(parts[start:]).lower(), []).append(path)
    truths: Truths = {}
    for line, cells in rows:
        where = f"{table}, line {line}"
        if cells == header:
            continue
        if len(cells) > len(header):
            raise KbError(f"{where}: has too many cells; quote a value that holds the separator")
        cells += [""] * (len(header) - len(cells))
        page = "1" if pages is None else cells[pages] or "1"
        if not page.isdecimal():
            raise KbError(f"{where}: the page is a number; got {page!r}")
        own = {field.name: _text(field, cells[column], where) for column, field in fields.items()}
        if truths.setdefault((_file(cells[files or 0], folder, present, where), int(page)), own) != own:
            raise KbError(f"{where}: this sheet has another row, with other values")
    if not truths:
        raise KbError(f"{table} has no rows")
    return truths


def _opened(table: Path) -> tuple[list[str], Iterator[Row]]:
    text = table_text(table)
    for separator in SEPARATORS:
        rows = table_rows(table, text, separator)
        for _, header in islice(rows, OPENING_ROWS):
            if len(header) > 1 and find_column(header, FILE_HEADINGS) is not None:
                return header, rows
    raise KbError(f"{table} needs a header row with the column 'file', and one for each field")


def _columns(table: Path, header: list[str], form: Form) -> dict[int, Field]:
    def plain(name: str) -> str:
        return name.lower().replace(" ", "_")

    named = {plain(field.name): field for field in form.fields} | {field.name: field for field in form.fields}
    found, others = {}, []
    for column, heading in enumerate(header):
        if field := named.get(heading) or named.get(plain(heading)):
            found[column] = field
        elif heading and heading.lower() not in (*RESERVED, *FILE_HEADINGS):
            others.append(heading)
    # While a field has no column, another heading may be its name, misspelt.
    if others and (left := [field.name for field in form.fields if field not in found.values()]):
        raise KbError(f"{table} has the column {others[0]!r}, which is no field; {nearest(others[0], left)}")
    for field, count in Counter(found.values()).most_common(1):
        if count == 1:
            return found
        raise KbError(f"{table} has two columns for {field.name!r}")
    raise KbError(f"{table} has no column for any field")


def _file(written: str, folder: Path, present: dict[str, list[Path]], where: str) -> Path:
    parts = written.replace("\\", "/").removeprefix("./").split("/")
    for start in range(len(parts)):
        found = present.get((name := "/".join(parts[start:])).lower(), [])
        if len(found := [each for each in found if each == folder / name] or found) == 1:
            return found[0]
        if found:
            raise KbError(f"{where}: {written!r} could be {found[0]} or {found[1]}")
    raise KbError(f"{where}: there is no sheet {written!r} in {folder}")


def _text(field: Field, cell: str, where: str) -> str:
    if field.type != TICK:
        return cell.removeprefix("'")
    if cell.lower() not in TICKS:
        raise KbError(f"{where}: {field.name} is a tick, so yes or no; got {cell!r}")
    return TICKS[cell.lower()]
