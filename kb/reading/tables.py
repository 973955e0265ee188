"""Readings as rows: one for each number, or Tesseract's."""

from collections.abc import Iterator
from itertools import groupby

from kb.image.crops import Box, enclosing
from kb.reading.reading import Reading

CSV_COLUMNS = ("file", "page", "line", "column", "text", "confidence", "x", "y", "width", "height")
TSV_COLUMNS = (
    *("level", "page_num", "block_num", "par_num", "line_num", "word_num"),
    *("left", "top", "width", "height", "conf", "text"),
)
NO_CONFIDENCE = -1

Row = tuple[object, ...]


def csv_rows(reading: Reading) -> Iterator[Row]:
    """A page with no number has one row, with no text and a confidence of 0. If it failed, it has no box."""
    # A name that is not valid Unicode could not be printed.
    page = (reading.file or "").encode(errors="backslashreplace").decode(), reading.page
    for number in reading.numbers:
        yield *page, number.line, number.column, number.text, number.confidence, *number.box
    if not reading.numbers:
        box = (0, 0, *reading.size) if reading.size and not reading.error else (None,) * 4
        yield *page, None, None, "", 0.0, *box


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
