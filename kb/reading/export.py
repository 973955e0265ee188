"""Writing readings in each format, to a file or to a stream."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import TextIO

from kb.reading.entries import PageEntries, entries_of
from kb.reading.reading import Reading
from kb.reading.rows import TSV_COLUMNS, columns_of, plain, rows_of, tsv_rows
from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs
from kb.runtime.spreadsheet import write_rows
from kb.runtime.text import printable

SUFFIXES = {".txt": "text", ".jsonl": "jsonl", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx"}
EXPORTS = ("csv", "xlsx", "jsonl")
"""The formats of a stored batch."""
Take = Callable[[Reading], None]


def format_of(path: Path, given: str | None = None) -> str:
    """A file's name says what it holds, so the two may not disagree."""
    named = SUFFIXES.get(path.suffix.lower())
    if not (found := given or named):
        raise UsageError(f"the name {path} does not say the format; end it in {', '.join(SUFFIXES)}")
    if named != found and "xlsx" in (named, found):
        raise UsageError(
            f"a workbook's name ends in .xlsx, and no other format's does; got {path} for {found}"
        )
    return found


def printer(file: TextIO, form: str, names: Sequence[str] | None, name_files: bool = True) -> Take:
    """For any format but xlsx. `names` are a form's fields."""
    pages, separator = count(1), "\t" if form == "tsv" else ","

    def show(reading: Reading) -> None:
        page = next(pages)
        if form == "jsonl":
            print(json.dumps(reading.to_json()), file=file)
        elif form == "tsv" and names is None:
            write_rows(file, [*[TSV_COLUMNS] * (page == 1), *tsv_rows(reading, page)], separator)
        elif form != "text":
            rows = map(plain, rows_of(entries_of(reading), names))
            write_rows(file, [*[columns_of(names)] * (page == 1), *rows], separator)
        elif name_files or not reading.error:
            for line in printable(reading.text).split("\n"):
                print(f"{printable(str(reading.file))}\t" * name_files + line, file=file)
        if name_files:
            file.flush()

    return show


@contextmanager
def saving(path: Path, form: str, names: Sequence[str] | None, outputs: Outputs) -> Iterator[Take]:
    """The file appears when the block ends well."""
    with outputs.writing(path) as scratch:
        if form == "xlsx":
            from kb.reading.workbook import Workbook

            with closing(Workbook(scratch, names)) as book:
                yield lambda reading: book.add(entries_of(reading))
        else:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                yield printer(file, form, names)


def write_checked(pages: Iterable[PageEntries], path: Path, form: str, names: Sequence[str] | None) -> None:
    """The pages of a stored batch, with what a person checked."""
    if form not in EXPORTS:
        raise UsageError(f"a batch is exported as csv, xlsx or jsonl; got {form}")
    if form == "xlsx":
        from kb.reading.workbook import Workbook

        with closing(Workbook(path, names, with_checks=True)) as book:
            for page in pages:
                book.add(page)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if form == "csv":
            rows = (plain(row) for page in pages for row in rows_of(page, names, with_checks=True))
            write_rows(file, chain([columns_of(names, with_checks=True)], rows))
        else:
            file.writelines(json.dumps(page.to_json(names is not None)) + "\n" for page in pages)
