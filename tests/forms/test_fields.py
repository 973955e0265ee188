"""Types, checks and templates."""

from datetime import date
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from writing import recognizer

from kb import Form, KbError
from kb.forms.fields import Field
from kb.forms.kinds import KINDS, number_in
from kb.forms.saving import template_text
from kb.forms.template import MOST_FIELDS
from kb.line.expected import accepts, automaton_of

BOX = (10, 10, 100, 40)


@pytest.fixture
def load(tmp_path):
    Image.new("L", (400, 300), 255).save(tmp_path / "blank.png")

    def loaded(text, encoding="utf-8"):
        (tmp_path / "form.toml").write_text(text, encoding=encoding)
        return Form.load(tmp_path / "form.toml")

    return loaded


def is_expected(kind, text):
    alphabet = recognizer().scorer.alphabet
    return accepts(automaton_of(KINDS[kind].shapes, alphabet), tuple(map(alphabet.symbols.index, text)))


@given(
    st.dates(date(1969, 1, 1), date(2068, 12, 31)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%Y-%m-%d"]),
)
def test_the_usual_spellings_of_a_date(day, spelling):
    assert day in KINDS["date"].meanings(day.strftime(spelling))
    assert is_expected("date", day.strftime(spelling))


@given(st.decimals(-(10**6), 10**6, places=2), st.sampled_from(".,"))
def test_both_decimal_marks(value, mark):
    text = str(value).replace(".", mark)
    assert number_in(text, "decimal") == value
    assert is_expected("decimal", text)


@given(st.text("0123456789.,-+/:() ?", max_size=12), st.sampled_from(list(KINDS)))
def test_any_text_passes_or_gets_a_reason(text, kind):
    objection = Field("any", BOX, kind).objection(text)
    assert (objection is None) == (text != "?" and (not text or bool(KINDS[kind].meanings(text))))


@pytest.mark.parametrize(
    ("keys", "good", "bad", "reason"),
    [
        ({"type": "date"}, "29/02/24", "31/02/24", "is not a date"),
        ({"type": "date", "min": date(2024, 6, 1)}, "1/7/24", "1/5/24", "is below 2024-06-01"),
        ({"type": "time"}, "23:59", "25:10", "is not a time"),
        ({"type": "integer", "max": Decimal(99)}, "99", "100", "is above 99"),
        ({"type": "integer"}, "1,200", "12.5", "is not a whole number"),
        ({"type": "digits", "cells": 4}, "0042", "042", "does not fit its 4 cells"),
        ({"pattern": r"\d{3}-\d+"}, "555-12", "55-512", "does not match its pattern"),
        ({"type": "decimal", "choices": ("0.5", "1")}, "0,50", "2", "is not one of its choices"),
        ({"required": True}, "1", "", "is required"),
        ({"type": "tick", "required": True}, "yes", "no", "is required"),
    ],
)
def test_checks(keys, good, bad, reason):
    field = Field("any", BOX, **keys)
    assert (field.objection(good), field.objection(bad)) == (None, reason)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert Field("any", BOX, pattern=r"(\d+)+(\d*)*-").objection("1" * 150)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("007", None), ("007", "digits"), ("1,200", "decimal"), ("1" * 16, None), ("3/4", None)],
)
def test_what_a_number_would_spoil_stays_text(text, kind):
    assert number_in(text, kind) is None


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('type = "intger"', "no type 'intger'"),
        ("cels = 4", "no key 'cels'"),
        ("cells = 0", "cells is a whole number"),
        ("min = 3", "min needs one of the types"),
        ('type = "integer"\nmin = 5\nmax = 2', "min is above its max"),
        ('type = "date"\nmin = "1/2/24"', "one meaning"),
        ('pattern = "(a"', "pattern is not valid"),
        ("pattern = '(a)\\1'", "pattern is not valid"),
        ('type = "time"\nchoices = ["noon"]', "choice 'noon' is not a time"),
        ('required = "yes"', "true or false"),
        ('type = "tick"\ncells = 2', "a tick takes no cells"),
        ("type = date", "not valid TOML"),
        ("[fields.age]", "not valid TOML"),
    ],
)
def test_a_mistake_names_its_field(load, lines, message):
    with pytest.raises(KbError, match=f"field 'age'.*{message}"):
        load(f'blank = "blank.png"\n[fields.age]\nbox = [1, 1, 50, 20]\n{lines}')


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"a": {"box": [390, 1, 50, 20]}}, "'a'.*leaves the blank, which is 400 x 300"),
        ({"a": {"box": [1, 1, 50]}}, r"'a'.*\[x, y, width, height\]"),
        ({"a": {"box": list(BOX)}, "b": {"box": list(BOX)}}, "'b'.*lies over that of 'a'"),
        ({"file": {"box": list(BOX)}}, "'file'.*is none of"),
        ({f"a{at}": {} for at in range(MOST_FIELDS + 1)}, "past the limit of 2,000"),
        ({}, "has no fields"),
    ],
)
def test_fields_that_cannot_be(load, fields, message):
    with pytest.raises(KbError, match=message):
        load(template_text("blank.png", fields))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_template_as_people_save_it(load, encoding):
    form = load(
        'Blank = "blank.png"\r\n[fields."Größe"]\r\nBox = [10, 10, 100.0, 40]\r\nType = "Integer"', encoding
    )
    assert form.fields == (Field("Größe", BOX, "integer"),)


@given(
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=9).filter(
        lambda name: name.strip() and name.lower() not in ("file", "page")
    )
)
def test_any_name_survives_saving(name):
    from kb.forms.template import fields_of, parsed_text

    template = parsed_text(template_text("blank.png", {name: {"box": list(BOX)}}), "form")
    assert np.equal(fields_of(template, (400, 300), "form")[0].box, BOX).all()
    assert list(template["fields"]) == [name]
