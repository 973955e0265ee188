"""Readings as rows: one for each number or each sheet, or Tesseract's."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kb.image.crops import Box, enclosing
from kb.reading.entries import Entry, PageEntries
from kb.reading.reading import Reading

CSV_COLUMNS = ("file", "page", "line", "column", "text", "confidence", "x", "y", "width", "height")
TSV_COLUMNS = (
    *("level", "page_num", "block_num", "par_num", "line_num", "word_num"),
    *("left", "top", "width", "height", "conf", "text"),
)
NO_CONFIDENCE = -1

Row = tuple[object, ...]


def columns_of(names: Sequence[str] | None, with_checks: bool = False) -> tuple[str, ...]:
    """`names` are a form's fields."""
    own = CSV_COLUMNS if names is None else ("file", "page", *names, "to_check")
    return (*own, "checked_by_a_person") if with_checks else own


def rows_of(page: PageEntries, names: Sequence[str] | None, with_checks: bool = False) -> Iterator[Row]:
    """A value is still its `Entry`. A page with no number has one row, and no box if it failed."""
    start, last = (page.file, page.page), None if with_checks else -1
    if names is not None:
        own = {entry.name: entry for entry in page.entries}
        to_check = page.error or "; ".join(str(name) for name in own if own[name].needs_review)
        checked = "; ".join(str(name) for name in own if own[name].checked)
        yield (*start, *map(own.get, names), to_check, checked)[:last]
        return
    numbers = [entry for entry in page.entries if entry.is_listed]
    for each in numbers:
        place = each.line or None, each.column or None
        yield (*start, *place, each, each.confidence, *each.box, "yes" if each.checked else "no")[:last]
    if not numbers:
        box = (0, 0, *page.size) if page.size and not page.error else (None,) * 4
        yield (*start, None, None, "", 0.0, *box, "no")[:last]


def plain(row: Row) -> Row:
    return tuple(cell.text if isinstance(cell, Entry) else cell for cell in row)


def tsv_rows(reading: Reading, page: int) -> Iterator[Row]:
    """The page, its one block and paragraph, its lines and their numbers. `page` counts through a batch."""

    def row(place: tuple[int, ...], box: Box, confidence: float = NO_CONFIDENCE, text: str = "") -> Row:
        return len(place) + 1, page, *place, *(0,) * (4 - len(place)), *box, confidence, text

    yield row((), (0, 0, *(reading.size or (0, 0))))
    for place in ((1,), (1, 1)) if reading.numbers else ():
        yield row(place, enclosing([number.box for number in reading.numbers]))
    for line, found in groupby(reading.numbers, lambda number: number.line):
        numbers = list(found)
        yield row((1, 1, line), enclosing([number.box for number in numbers]))
        for word, number in enumerate(numbers, 1):
            yield row((1, 1, line, word), number.box, round(100 * number.confidence, 2), number.text)
