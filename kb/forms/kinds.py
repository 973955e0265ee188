"""The types of field: the shapes that each one's text has, and what that text means."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Any, NamedTuple

from kb.features.names import SIGNS
from kb.line.expected import ANY_GLYPH, UNLIMITED, Expectation, Run, Shape

TICK, YES, NO = "tick", "yes", "no"
CENTURY_TURNS = 69
"""A year of two digits from here on is in the 1900s, as in POSIX."""
EXACT_DIGITS = 15
"""That a spreadsheet keeps of a number."""
LEAP_YEAR = 2000
"""For a date with no year."""


def digits(least: int = 1, most: int = UNLIMITED) -> Run:
    return Run(ANY_GLYPH, least, most)


MINUS, ONE_OR_TWO, TWO, FOUR = Run("-", 0), digits(1, 2), digits(2, 2), digits(4, 4)


class Kind(NamedTuple):
    noun: str
    shapes: tuple[Shape, ...]
    meanings: Callable[[str], list[Any]]
    """What a text may stand for, in values that can be ordered. Nothing if it is not of this type."""


def _numbers(text: str, marks: str = "") -> list[Decimal]:
    """With a decimal mark among `marks`. Either mark may part thousands, so 1,200 has two meanings."""
    found = []
    for group, mark in ((",", "."), (".", ",")):
        fraction = f"(?:[{mark}](\\d*|-))?" if mark in marks else "()"
        whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*"
        if (parts := re.fullmatch(f"([-+]?)({whole}){fraction}", text, re.ASCII)) and re.search(r"\d", text):
            sign, before, after = parts.groups("")
            found.append(Decimal(f"{sign}0{before.replace(group, '')}.{after.strip('-')}"))
    return list(dict.fromkeys(found))


def number_in(text: str, kind: str | None) -> Decimal | None:
    """For a spreadsheet. None if a number would lose something of the text, or could be the wrong one."""
    if kind not in (None, "integer", "decimal") or sum(map(str.isdigit, text)) > EXACT_DIGITS:
        return None
    if kind is None and re.match(r"\+|-?0\d", text):
        return None
    found = _numbers(text, "" if kind == "integer" else ".,")
    return found[0] if len(found) == 1 or (found and "," not in text) else None


def _orders(text: str) -> Iterator[tuple[str, str, str]]:
    """Year, month and day."""
    if parts := re.fullmatch(r"(\d+)([-./])(\d+)(?:\2(\d+))?\.?", text, re.ASCII):
        splits = [(parts[1], parts[3], parts[4] or "")]
    elif re.fullmatch(r"\d{6}|\d{8}", text, re.ASCII):
        splits = [(text[:2], text[2:4], text[4:]), (text[:-4], text[-4:-2], text[-2:])]
    else:
        return
    for first, second, third in splits:
        yield from ((third, second, first), (third, first, second))
        if third and (len(first) == 4 or "/" not in text):
            yield first, second, third


def _dates(text: str) -> list[date]:
    found = []
    for year, month, day in _orders(text):
        if len(year) in (0, 2, 4) and len(month) <= 2 >= len(day):
            century = 0 if len(year) != 2 else 1900 if int(year) >= CENTURY_TURNS else 2000
            with suppress(ValueError):
                found.append(date(century + int(year or LEAP_YEAR), int(month), int(day)))
    return found


def _times(text: str) -> list[time]:
    if parts := re.fullmatch(r"(\d\d?)[:.]?(\d\d)(?:[:.](\d\d))?", text, re.ASCII):
        hour, minute, second = map(int, parts.groups("0"))
        with suppress(ValueError):
            return [time.max if (hour, minute, second) == (24, 0, 0) else time(hour, minute, second)]
    return []


def _date_shapes() -> Iterator[Shape]:
    for mark in map(Run, "/.-"):
        yield from ((ONE_OR_TWO, mark, ONE_OR_TWO, mark, year) for year in (TWO, FOUR))
        yield FOUR, mark, ONE_OR_TWO, mark, ONE_OR_TWO


_THOUSANDS = digits(1, 3), Run(".,"), digits(3, 3)
KINDS = {
    "digits": Kind("digits", ((digits(),),), lambda text: [Decimal(text)] if text.isdecimal() else []),
    "integer": Kind(
        "a whole number", ((MINUS, digits()), (MINUS, digits(1, 3), Run(","), digits(3, 3))), _numbers
    ),
    "decimal": Kind(
        "a number",
        (
            (MINUS, digits()),
            (MINUS, digits(0), Run(".,"), digits()),
            (MINUS, *_THOUSANDS, Run(".,"), digits()),
        ),
        lambda text: _numbers(text, ".,"),
    ),
    "date": Kind("a date", tuple(_date_shapes()), _dates),
    "time": Kind(
        "a time", ((ONE_OR_TWO, Run(":."), TWO), (ONE_OR_TWO, Run(":"), TWO, Run(":"), TWO)), _times
    ),
    "text": Kind(
        "text",
        ((Run("".join(SIGNS), 0, UNLIMITED), digits(1, 1), Run("".join(SIGNS) + ANY_GLYPH, 0, UNLIMITED)),),
        lambda text: [text],
    ),
    TICK: Kind("yes or no", (), lambda text: [text] if text in (YES, NO) else []),
}
CELL = Expectation((*KINDS["decimal"].shapes, ()))
"""What a cell of a table most likely holds."""
