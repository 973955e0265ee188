"""A form's template: its TOML file, and the checks that name each mistake in it."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from pathlib import Path
from typing import Any

import re2

from kb.forms.blank import BlankFile
from kb.forms.fields import Field, compiled
from kb.forms.kinds import KINDS, TICK
from kb.image.crops import Box
from kb.runtime.decoding import decoded
from kb.runtime.errors import KbError
from kb.runtime.nearest import nearest

MOST_FIELDS, MOST_CELLS, MOST_CHOICES, LONGEST_TEXT = 2000, 64, 1000, 200
"""The last is of a name or a pattern."""
LARGEST_FILE = 2_000_000
"""Bytes."""
SMALLEST_SIDE = 4
RESERVED = ("file", "page", "to_check", "checked_by_a_person")
"""Columns of the output."""
KEYS = tuple(each.name for each in fields(Field) if each.name != "name")
ORDERED = tuple(name for name in KINDS if name not in ("text", TICK))


@dataclass(frozen=True)
class Form:
    """It holds its blank, so it can be sent to another machine.

    >>> Form.load("form.toml").fields[0].name
    """

    blank: BlankFile
    fields: tuple[Field, ...]
    files: tuple[Path, ...] = field(default=(), compare=False)
    """That it was read from."""
    text: str = field(default="", compare=False, repr=False)
    """Of its template."""

    @staticmethod
    def load(path: "str | Path | Form") -> "Form":
        if isinstance(path, Form):
            return path
        path = Path(path)
        template = parsed_text(text := _text_of(path), str(path))
        blank = blank_path(path, template)
        found = BlankFile.load(blank, template.get("page", 1))
        return Form(found, fields_of(template, found.size, str(path)), (path, blank), text or "")

    def named(self, name: str) -> Field:
        if found := [each for each in self.fields if each.name == name]:
            return found[0]
        raise KbError(f"the form has no field {name!r}; {nearest(name, (each.name for each in self.fields))}")


def _text_of(path: Path) -> str | None:
    if not path.is_file():
        raise KbError(f"there is no template {path}; `kb form BLANK --out FORM.toml` drafts one")
    if path.stat().st_size > LARGEST_FILE:
        raise KbError(f"{path} is past the limit of {LARGEST_FILE // 10**6} MB for a template")
    return decoded(path.read_bytes())


def parsed_text(text: str | None, name: str) -> dict[str, Any]:
    if text is None:
        raise KbError(f"{name} is not a template in TOML; `kb form BLANK --out FORM.toml` drafts one")
    try:
        template = _lowered(tomllib.loads(text), name)
    except tomllib.TOMLDecodeError as error:
        raise KbError(f"{name}{_field_at(text, str(error))} is not valid TOML: {error}") from error
    for key in template.keys() - {"blank", "page", "fields"}:
        raise KbError(f"{name} has the unknown key {key!r}; a field starts with [fields.NAME]")
    if not (type(template.get("page", 1)) is int and template.get("page", 1) >= 1):
        raise KbError(f"{name}: page counts from 1")
    return template


def _field_at(text: str, message: str) -> str:
    """Names the field in which the parser stopped."""
    line = message.rpartition("at line ")[2].partition(",")[0]
    above = text.splitlines()[: int(line) if line.isdecimal() else None]
    names = [each.strip()[8:].partition("]")[0] for each in above if each.strip().startswith("[fields.")]
    return f", field {names[-1]!r}," if names else ""


def _lowered(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise KbError(f"{where} has a key twice, in different cases")
    return lowered


def blank_path(path: Path, template: Mapping[str, Any]) -> Path:
    if not isinstance(name := template.get("blank"), str) or not name:
        raise KbError(f'{path} needs a line such as blank = "blank.png", above its fields')
    if not (blank := path.parent / name.replace("\\", "/")).is_file():
        raise KbError(f"{path} names the blank {name!r}, but there is no file {blank}")
    return blank


def fields_of(template: Mapping[str, Any], size: tuple[int, int], name: str) -> tuple[Field, ...]:
    tables = template.get("fields")
    if not isinstance(tables, dict) or not tables:
        raise KbError(f"{name} has no fields; each starts with [fields.NAME]")
    if len(tables) > MOST_FIELDS:
        raise KbError(f"{name} has {len(tables):,} fields, past the limit of {MOST_FIELDS:,}")
    found: list[Field] = []
    for key, table in tables.items():
        try:
            found.append(own := _field(key, table, size))
            for other in found[:-1]:
                if overlap(own.box, other.box) > 0.5:
                    raise ValueError(f"its box lies over that of {other.name!r}")
        except ValueError as error:
            raise KbError(f"{name}, field {key!r}: {error}") from error
    return tuple(found)


def overlap(one: Box, other: Box) -> float:
    """As a share of the smaller."""
    if (width := min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])) <= 0:
        return 0.0
    height = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    return width * height / min(one[2] * one[3], other[2] * other[3])


def _field(name: str, table: Any, size: tuple[int, int]) -> Field:
    if name.lower() in RESERVED or not 0 < len(name.strip()) <= LONGEST_TEXT:
        raise ValueError(f"a name has 1 to {LONGEST_TEXT} characters, and is none of {', '.join(RESERVED)}")
    if not isinstance(table, dict):
        raise ValueError("it needs a table, [fields.NAME], with a box and a type")
    table = _lowered(table, f"the field {name!r}")
    for key in table.keys() - set(KEYS):
        raise ValueError(f"there is no key {key!r}; {nearest(key, KEYS)}")
    kind, cells, required = (
        str(table.get("type", "text")).strip().lower(),
        table.get("cells"),
        table.get("required", False),
    )
    if kind not in KINDS:
        raise ValueError(f"there is no type {kind!r}; {nearest(kind, KINDS)}")
    if kind == TICK and (others := table.keys() - {"box", "type", "required"}):
        raise ValueError(f"a tick takes no {others.pop()}")
    if cells is not None and not (type(cells) is int and 1 <= cells <= MOST_CELLS):
        raise ValueError(f"cells is a whole number from 1 to {MOST_CELLS}; got {cells!r}")
    if not isinstance(required, bool):
        raise ValueError(f"required is true or false; got {required!r}")
    low, high = (_bound(key, table.get(key), kind) for key in ("min", "max"))
    if low is not None and high is not None and low > high:
        raise ValueError("its min is above its max")
    box, pattern = _box(table.get("box"), size), _pattern(table.get("pattern"))
    return Field(name, box, kind, cells, low, high, pattern, _choices(table.get("choices"), kind), required)


def _box(box: Any, size: tuple[int, int]) -> Box:
    is_four = isinstance(box, list) and len(box) == 4
    if not (is_four and all(type(each) in (int, float) and abs(each) < 1e9 for each in box)):
        raise ValueError(f"its box is [x, y, width, height]; got {box!r}")
    x, y, width, height = map(round, box)
    if min(width, height) < SMALLEST_SIDE:
        raise ValueError(f"its box {box} is under {SMALLEST_SIDE} pixels wide or high")
    if min(x, y) < 0 or x + width > size[0] or y + height > size[1]:
        raise ValueError(f"its box {box} leaves the blank, which is {size[0]} x {size[1]} pixels")
    return x, y, width, height


def _bound(key: str, value: Any, kind: str) -> Any:
    if value is None:
        return None
    if kind not in ORDERED:
        raise ValueError(f"{key} needs one of the types {', '.join(ORDERED)}")
    if type(value) in (int, float) and math.isfinite(value) and kind not in ("date", "time"):
        return Decimal(str(value))
    meanings = KINDS[kind].meanings(str(value))
    if len(set(meanings)) != 1:
        example = {"date": "2030-12-31", "time": '"17:30"'}.get(kind, "100")
        raise ValueError(
            f"{key} must be {KINDS[kind].noun} with one meaning, such as {example}; got {value!r}"
        )
    return meanings[0]


def _pattern(pattern: Any) -> str | None:
    if pattern is None:
        return None
    if not (isinstance(pattern, str) and 0 < len(pattern) <= LONGEST_TEXT):
        raise ValueError(f"a pattern is text of 1 to {LONGEST_TEXT} characters")
    try:
        compiled(pattern)
    except re2.error as error:
        raise ValueError(
            f"its pattern is not valid in RE2: {error.args[0].decode(errors='replace')}"
        ) from error
    return pattern


def _choices(choices: Any, kind: str) -> tuple[str, ...]:
    if choices is None:
        return ()
    if not (isinstance(choices, list) and 0 < len(choices) <= MOST_CHOICES):
        raise ValueError(f"choices is a list of 1 to {MOST_CHOICES:,} values")
    for choice in choices:
        if isinstance(choice, list | dict | bool) or not (
            0 < len(str(choice)) <= MOST_CELLS and KINDS[kind].meanings(str(choice))
        ):
            raise ValueError(
                f"the choice {choice!r} is not {KINDS[kind].noun} of up to {MOST_CELLS} characters"
            )
    return tuple(map(str, choices))
