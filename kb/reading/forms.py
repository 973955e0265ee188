"""Reading the fields of a filled form."""

from dataclasses import replace

import numpy as np

from kb.features.model import OTHER
from kb.forms.fields import Field
from kb.forms.filled import Filled, filled
from kb.forms.kinds import NO, TICK, YES
from kb.forms.template import Form
from kb.forms.ticks import tick_in
from kb.image.crops import enclosing, grown, window
from kb.image.ranks import median
from kb.line.expected import Value, value_of
from kb.line.reader import solve_lines
from kb.line.scoring import Scorer
from kb.line.strip import Setting
from kb.page.cells import CONTESTED, line_in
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
    for at, (field, box) in enumerate(zip(form.fields, sheet.layout.boxes, strict=True)):
        pieces, value, number = sheet.pieces.get(at, []), values.get(at), None
        if value and value.word.marks:
            own = [
                replace(glyph, box=sheet.in_photo(glyph.box), turns=turned // 90)
                for _, glyph in zip(value.word.marks, glyphs, strict=False)
            ]
            number = number_of(value.word, own, min_confidence, len(numbers) + 1, 1)
            numbers.append(number)
        if field.type == TICK:
            text, chance = tick_in(box, pieces)
            second: str | None = NO if text == YES else YES
        else:
            text, chance, second = _written(field, value, number)
        chance *= CONTESTED if at in sheet.contested else 1
        around = grown(enclosing([box, *(piece.box for piece in pieces)]), MARGIN)
        problem = field.objection(text) or (
            "is not written as expected" if value and not value.fits else None
        )
        picture = np.array(sheet.grey[window(around)])
        fields[field.name] = FieldReading(
            text, round(chance, 4), sheet.in_photo(box), field.type, problem, second, number, box, picture
        )
    glyphs_read = tuple(glyph for number in numbers for glyph in number.glyphs)
    return Reading(
        glyphs=glyphs_read, numbers=tuple(numbers), turned=turned, fields=fields, aligned=sheet.grey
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
