"""Stored batches and their corrections."""

import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import contents
from writing import on_paper, read, recognizer, written

from kb import KbError
from kb.api.adapting import checked_lessons
from kb.reading.entries import entries_of
from kb.runtime.errors import Conflict
from kb.runtime.folders import EXAMPLE
from kb.store.batches import create_batch, page_writer
from kb.store.glyphs import decode_crop
from kb.store.pages import box_at, glyphs_from, page_row, spot_of
from kb.store.queries import Query


def store(knowledge, reading, model="first", form=None):
    create_batch(knowledge.database, "inbox", form)
    with page_writer(knowledge.database, "inbox") as take:
        take([page_row(reading, "inbox", model)], [])
    return knowledge.batch("inbox")


@pytest.fixture(scope="module")
def reading():
    return read(on_paper(written("274 6\n58")))


@given(st.lists(st.integers(1, 200), min_size=4, max_size=4), st.sampled_from([0, 90, 180, 270]))
def test_a_spot_is_where_its_box_is_on_the_upright_page(box, turned):
    page = np.zeros((400, 500), bool)
    page[box[1] :, box[0] :][: box[3], : box[2]] = True
    upright, spot = np.rot90(page, turned // 90), spot_of(box, (500, 400), turned)
    assert box_at(spot, upright.shape[::-1], 0)[:2] == tuple(np.argwhere(upright)[0][::-1])
    assert box_at(spot, (500, 400), turned) == tuple(box)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_crop_shows_a_digit_that_the_reading_missed(turns):
    whole = read(np.rot90(on_paper(written("27435\n5867\n3345")), turns))
    first, *rest = whole.numbers
    short = replace(first, box=np.array([each.box for each in first.glyphs])[1].tolist(), confidence=0.1)
    (entry, *_) = entries_of(replace(whole, numbers=(replace(short, box=tuple(short.box)), *rest))).entries
    assert "274" in read(decode_crop(entry.picture)).text


def test_another_model_never_replaces_a_checked_value(knowledge, reading):
    batch = store(knowledge, reading)
    first = batch.entries()[0]
    batch.correct(first["key"], 0, "0274")
    other = replace(reading, numbers=tuple(replace(each, text="9") for each in reading.numbers))
    assert [each["text"] for each in store(knowledge, other).entries()] == ["0274", "6", "58"]
    assert [each["text"] for each in store(knowledge, other, "second").entries()] == ["0274", "9", "9"]
    with pytest.raises(Conflict):
        batch.correct(first["key"], 0, "1")


def test_only_what_a_person_gave_is_learned_and_exports_say_so(knowledge, reading, kb, tmp_path):
    batch = store(knowledge, reading)
    first, second, third = batch.entries()
    batch.correct(first["key"], 0, "274")
    batch.correct(second["key"], 0, "6", is_number=False)
    batch.correct(third["key"], 0, "=cmd()")
    (lesson,) = checked_lessons(knowledge.database, "inbox", recognizer().model)
    assert lesson.line.text == read(lesson.line.image).text == "274"
    batch.correct(first["key"], 1, "", checked=False)
    for suffix in ("jsonl", "xlsx"):
        assert kb("batch", "export", "inbox", "--out", tmp_path / f"out.{suffix}").code == 0
    numbers = json.loads((tmp_path / "out.jsonl").read_text())["numbers"]
    assert [(each["text"], each["read"], each["checked"]) for each in numbers] == [
        ("274", "274", False),
        ("=cmd()", "58", True),
    ]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Numbers"]
    assert (sheet["E2"].value, sheet["E3"].data_type, sheet["K3"].value) == (274, "s", "yes")


def test_a_stored_glyph_has_all_that_explains_it(knowledge, reading):
    batch = store(knowledge, reading)
    stored = glyphs_from(batch.stored_bytes(batch.entries()[0]["key"], "glyphs"))
    for one, other in zip(stored, reading.numbers[0].glyphs, strict=True):
        assert one == replace(other, evidence=())
        assert np.array_equal(one.crop, other.crop) and np.array_equal(one.place, other.place)


def test_a_batch_keeps_its_form_and_goes_whole(knowledge, reading, kb):
    from kb import Form

    form = Form.load(EXAMPLE / "form.toml")
    batch = store(knowledge, read(EXAMPLE / "sheets/01.jpg", form=form), form=form)
    assert batch.form == form
    with pytest.raises(KbError, match="a tick is yes or no"):
        batch.correct(batch.entries()[-1]["key"], 0, "7")
    with pytest.raises(KbError, match="another form"):
        store(knowledge, reading)
    assert kb("batch", "delete", "inbox").code == 0
    assert contents(knowledge) == {"KnowledgeBase": 1}
    assert kb("adapt", "inbox").failed_with("as a folder or as a stored batch")


def test_a_glance_has_a_time_limit_and_a_row_limit(knowledge):
    assert len(knowledge.glance(Query("many", "UNWIND range(1, 9999) AS n RETURN n"), {}, None, 60, 5)) == 5
    endless = Query(
        "endless", "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"
    )
    with pytest.raises(KbError, match="time limit"):
        knowledge.glance(endless, {}, None, 0.2, 5)
