"""Writing CSV in which text stays text."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"-?[.,]?\d+([.,]\d+)*")


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def write_rows(file: TextIO, rows: Iterable[Iterable[Any]], separator: str = ",") -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(map(_cell, row) for row in rows)
