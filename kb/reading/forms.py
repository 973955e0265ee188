"""Reading the fields of a filled form."""

from dataclasses import replace
from itertools import islice

from kb.features.model import OTHER
from kb.forms.fields import Field
from kb.forms.filled import Filled, filled
from kb.forms.kinds import NO, TICK, YES
from kb.forms.template import Form
from kb.forms.ticks import tick_in
from kb.image.crops import enclosing, grown, window
from kb.image.paper import bordered
from kb.image.ranks import median
from kb.line.expected import Value, value_of
from kb.line.reader import solve_lines
from kb.line.scoring import Scorer
from kb.line.strip import Setting
from kb.page.cells import CONTESTED, line_in
from kb.page.pieces import merged
from kb.reading.marks import glyphs_of, number_of
from kb.reading.reading import FieldReading, Number, Reading
from kb.runtime.compiled import Array

MARGIN = 12
"""Pixels round a field and its writing, in its picture."""


def read_form(grey: Array, scorer: Scorer, form: Form, min_confidence: float) -> Reading:
    sheet = filled(grey, form)
    values = _values(sheet, scorer)
    glyphs = iter(glyphs_of([mark for value in values.values() for mark in value.word.marks], scorer))
    fields, numbers, turned = {}, list[Number](), sheet.turned
    for at, field in enumerate(form.fields):
        value, number = values.get(at), None
        if value and value.word.marks:
            own = islice(glyphs, len(value.word.marks))
            placed = [replace(glyph, box=sheet.in_photo(glyph.box), turns=turned // 90) for glyph in own]
            numbers.append(number := number_of(value.word, placed, min_confidence, len(numbers) + 1, 1))
        fields[field.name] = _field_reading(sheet, at, value, number)
    read = tuple(glyph for number in numbers for glyph in number.glyphs)
    return Reading(glyphs=read, numbers=tuple(numbers), turned=turned, fields=fields, aligned=sheet.grey)


def _field_reading(sheet: Filled, at: int, value: Value | None, number: Number | None) -> FieldReading:
    field, box, pieces = sheet.layout.form.fields[at], sheet.layout.boxes[at], sheet.pieces.get(at, [])
    second: str | None
    if field.type == TICK:
        text, chance = tick_in(box, pieces)
        second, writing = NO if text == YES else YES, None
    else:
        text, chance, second = _written(field, value, number)
        writing = 255 - bordered(merged(pieces).pixels, MARGIN) if pieces else None
    chance = round(chance * (CONTESTED if at in sheet.contested else 1), 4)
    problem = field.objection(text) or ("is not written in a usual way" if value and not value.fits else None)
    picture = sheet.grey[window(grown(enclosing([box, *(piece.box for piece in pieces)]), MARGIN))].copy()
    return FieldReading(
        text, chance, sheet.in_photo(box), field.type, problem, second, number, box, picture, writing
    )


def _values(sheet: Filled, scorer: Scorer) -> dict[int, Value]:
    """By the position of their field. One that holds only dirt has none."""
    fields, boxes = sheet.layout.form.fields, sheet.layout.boxes
    lines = {
        at: line_in(sheet.pieces[at], min(boxes[at][2:]))
        for at, field in enumerate(fields)
        if at in sheet.pieces and field.type != TICK
    }
    setting = Setting(sheet.grey.shape, (), median([line.height for line in lines.values()] or [1]))
    solved = solve_lines(list(lines.values()), setting, scorer)
    return {
        at: value_of(each, scorer, fields[at].expectation)
        for at, each in zip(lines, solved, strict=True)
        if each
    }


def _written(field: Field, value: Value | None, number: Number | None) -> tuple[str, float, str | None]:
    if not value:
        return "", 1.0, None
    second = value.word.second[0] if value.word.second else None
    if not number:
        return "", value.word.chance, second
    if OTHER in number.text:
        return OTHER, 0.0, second if OTHER in value.text else value.text
    # A label that the reader has not learned is the model's to give.
    text = value.text if value.text.replace(" ", "") == number.text else number.text
    return field.tidied(text), number.confidence, second
