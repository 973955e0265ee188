"""From a blank to a spreadsheet."""

import csv
import io
import json
import shutil
from functools import cache

import numpy as np
import openpyxl
import pytest
from PIL import Image
from writing import clear_digits, on_paper, read, recognizer, write

import kb as api
from kb import Form, KbError
from kb.api.adapting import lessons_in
from kb.forms.template import overlap
from kb.runtime.folders import EXAMPLE
from kb.synthetic.blanks import meter_log, score_sheet, stock_count
from kb.synthetic.filling import filled_in, snapped
from kb.synthetic.form_folders import write_form_folder

TEMPLATE = EXAMPLE / "form.toml"
VALUES = {
    "meter": "004271",
    "day": "24/12/25",
    "reading": "38.75",
    "time": "",
    "flat": "206",
    "seal_intact": "yes",
    "leak": "no",
}


@cache
def glyphs():
    return {digit: [crop] for digit, crop in clear_digits().items()}


def photo(angle=4, **changes):
    random = np.random.default_rng(5)
    return snapped(filled_in(meter_log(), VALUES | changes, glyphs(), random), random, angle)


def texts(reading):
    return {name: field.text for name, field in reading.fields.items()}


@pytest.fixture
def pile(tmp_path):
    """A good sheet, one with a struck value, and a page that is no sheet."""
    (folder := tmp_path / "pile").mkdir()
    for name, image in (
        ("=a.png", photo()),
        ("b.png", photo(180, reading="?")),
        ("c.png", stock_count().grey),
    ):
        Image.fromarray(image).save(folder / name)
    return folder


@pytest.mark.parametrize("angle", [0, 37, 90, 184, 268])
def test_a_sheet_at_any_angle(angle):
    image = photo(angle)
    reading = read(image, form=TEMPLATE)
    assert texts(reading) == VALUES
    assert reading.turned == -90 * round(angle / 90) % 360
    field = reading.fields["meter"]
    assert all(overlap(glyph.box, field.box) > 0.7 for glyph in field.number.glyphs)


def test_print_is_never_read():
    reading = read(meter_log().grey, form=TEMPLATE)
    assert set(texts(reading).values()) == {"", "no"}
    assert not reading.needs_review


@pytest.mark.parametrize(("name", "text"), [("day", "31/02/24"), ("time", "27:85"), ("time", "2-7-83")])
def test_a_type_hides_no_disagreement(name, text):
    field = read(photo(**{name: text}), form=TEMPLATE).fields[name]
    assert (field.text, field.needs_review) == (text, True)


def test_a_sheet_that_is_cut_off_gets_no_values():
    with pytest.raises(KbError, match="is cut off at flat"):
        read(photo(0)[:560], form=TEMPLATE)


def test_a_form_with_one_field_moved_is_another_form():
    other = meter_log().grey.copy()
    other[390:500, 60:480] = np.roll(other[390:500, 60:480], 25, axis=0)
    with pytest.raises(KbError, match=r"another form.*reading"):
        read(other, form=TEMPLATE)


def test_every_page_of_a_pdf_is_a_sheet(tmp_path):
    first, second = (Image.fromarray(photo(flat=flat)) for flat in ("206", "735"))
    first.save(tmp_path / "pile.pdf", save_all=True, append_images=[second], resolution=200)
    readings = recognizer().read_all([tmp_path / "pile.pdf"], form=TEMPLATE)
    assert [(each.page, each.fields["flat"].text) for each in readings] == [(1, "206"), (2, "735")]


@pytest.mark.parametrize("suffix", [".png", ".pdf"])
@pytest.mark.parametrize("draw", [meter_log, stock_count, score_sheet])
def test_a_draft_finds_every_field(draw, suffix, tmp_path):
    blank = draw()
    Image.fromarray(blank.grey).save(tmp_path / f"blank{suffix}", resolution=200)
    draft = api.draft_form(tmp_path / f"blank{suffix}", tmp_path / "form.toml")
    found = Form.load(tmp_path / "form.toml").fields
    assert found == draft.form.fields
    assert len(found) == len(blank.fields)
    for given in blank.fields.values():
        (own,) = (each for each in found if overlap(each.box, given["box"]) > 0.8)
        assert (own.cells, own.type == "tick") == (given.get("cells"), given["type"] == "tick")


def test_a_draft_never_replaces_an_edited_template(kb, tmp_path):
    command = "form", EXAMPLE / "blank.png", "--out", tmp_path / "form.toml"
    assert kb(*command).code == 0
    (tmp_path / "form.toml").write_text("# mine")
    assert "--force" in kb(*command).err
    assert (tmp_path / "form.toml").read_text() == "# mine"


def test_a_row_and_a_record_for_each_sheet(kb, pile, tmp_path):
    done = kb(
        "recognize", pile, "--form", TEMPLATE, "--overlay", tmp_path / "seen", "--review", tmp_path / "r.html"
    )
    good, struck, other = rows = list(csv.DictReader(io.StringIO(done.out)))
    assert list(rows[0]) == ["file", "page", *VALUES, "to_check"]
    assert VALUES.items() <= good.items()
    assert (struck["reading"], "reading" in struck["to_check"]) == ("?", True)
    assert {other[name] for name in VALUES} == {""}
    assert (done.code, "c.png is" in done.err, "c.png is" in other["to_check"]) == (1, True, True)
    assert "reading is struck out" in (tmp_path / "r.html").read_text()
    assert Image.open(tmp_path / "seen/b.png.overlay.png").width > 1000
    record = json.loads(kb("recognize", pile / "b.png", "--form", TEMPLATE, "--format", "jsonl").out)
    assert {"text", "confidence", "needs_review", "box"} <= record["fields"]["day"].keys()


def test_a_workbook(kb, pile, tmp_path, monkeypatch):
    monkeypatch.chdir(pile)
    kb("recognize", "=a.png", "b.png", "--form", TEMPLATE, "--format", "xlsx", "--out", tmp_path / "out.xlsx")
    sheets, doubts = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [cell.value for cell in sheets[2]][:6] == ["=a.png", 1, "004271", "24/12/25", 38.75, None]
    assert sheets["A2"].data_type == "s"
    assert (sheets["E3"].value, sheets["E3"].fill.fill_type, sheets["H3"].fill.fill_type) == (
        "?",
        "solid",
        None,
    )
    assert len(doubts._images) == doubts.max_row - 1 > 0


def test_a_workbook_needs_a_file_of_its_own_kind(kb, pile):
    assert kb("recognize", pile, "--format", "xlsx").code == 2
    assert kb("recognize", pile, "--format", "csv", "--out", pile / "out.xlsx").code == 2


def test_evaluating_and_explaining(kb, pile):
    (pile / "truth.csv").write_text("Visits\n\nFile;Meter;leak\n=a.png;004271;No\nB.PNG;999999;\nc.png;1;x\n")
    evaluation = recognizer().evaluate_form(pile, TEMPLATE)
    assert (len(evaluation.scores), evaluation.right, len(evaluation.errors)) == (6, 3, 1)
    assert "3 of 6 fields" in kb("evaluate", pile, "--form", TEMPLATE).out
    why = api.explain(pile / "b.png", form=TEMPLATE, field="flat")
    assert [each.label for each in why] == list("206")
    assert "leak reads 'no'" in kb("explain", pile / "b.png", "--form", TEMPLATE, "--field", "leak").out
    assert "no field 'flt'" in kb("explain", pile / "b.png", "--form", TEMPLATE, "--field", "flt").err


def test_a_folder_of_forms_gives_lines_to_adapt_on(tmp_path):
    folder = write_form_folder(tmp_path, meter_log(), glyphs(), range(3))
    lessons = lessons_in(folder, recognizer().model)
    assert len(lessons) > 8
    assert np.mean([read(each.line.image).text.replace(" ", "") == each.line.text for each in lessons]) > 0.7


def test_the_example(kb, tmp_path):
    assert kb("example", tmp_path / "try").code == 0
    shutil.move(tmp_path / "try", tmp_path / "moved")
    evaluation = recognizer().evaluate_form(tmp_path / "moved", tmp_path / "moved/form.toml")
    assert (evaluation.errors, evaluation.silent) == ([], 0)


def table(rows, width, has_sides=True):
    ink = np.zeros((100 * len(rows) + 120, width * len(rows[0]) + 120), np.uint8)
    ink[60:-58:100, 60:-58] = ink[61:-58:100, 60:-58] = 200
    for column in range(not has_sides, len(rows[0]) + has_sides):
        ink[60:-58, 60 + width * column :][:, :2] = 200
    for row, column in np.ndindex(len(rows), len(rows[0])):
        write(ink, rows[row][column], 80 + width * column, 142 + 100 * row)
    return ink


SUDOKU = [["5", "", "7", "2"], ["", "3", "4", ""], ["", "", "", ""], ["8", "6", "", "9"]]
LEDGER = [["", "27", "350"], ["4.5", "", "86"], ["203", "74", ""]]


@pytest.mark.parametrize("angle", [3, 92, 178])
@pytest.mark.parametrize(
    ("rows", "width", "has_sides"), [(SUDOKU, 100, True), (LEDGER, 260, True), (LEDGER, 260, False)]
)
def test_a_table_keeps_its_cells_in_their_places(rows, width, has_sides, angle):
    reading = read(snapped(table(rows, width, has_sides) / 255, np.random.default_rng(3), angle))
    assert [each["rows"] for each in reading.to_json()["tables"]] == [rows]
    assert reading.text.split() == [cell for row in rows for cell in row if cell]


def test_a_row_of_boxes_alone_is_one_number():
    reading = read(on_paper(table([list("5072")], 90)))
    assert (reading.text, reading.tables) == ("5072", ())


def test_a_workbook_of_tables(tmp_path):
    api.save_readings([read(on_paper(table(LEDGER, 260)))], tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [row[4:] for row in book["Tables"].values][1:] == [
        (None, 27, 350),
        (4.5, None, 86),
        (203, 74, None),
    ]
    assert [row[4] for row in book["Numbers"].values][1:] == [27, 350, 4.5, 86, 203, 74]
