"""A batch loses no page, and its outputs destroy no file."""

import csv
import json
import os

import cv2
import numpy as np
import pytest
from PIL import Image
from support import drawn
from writing import read, recognizer, written

from kb import KbError
from kb.page import sheet


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "in").mkdir()
    Image.fromarray(written("12\n34")).save(folder / "a.png")
    return folder


def test_every_page_shows_in_every_format(kb, folder):
    Image.fromarray(written("")).save(folder / "blank.png")
    (folder / "broken.png").write_text("no image")
    (folder / "notes.txt").write_text("no image")
    outcome = kb("recognize", "in", "--review", "review.html")
    assert outcome.out == "in/a.png\t12\nin/a.png\t34\nin/blank.png\t\nin/broken.png\t\n"
    assert outcome.err.endswith("3 files, 2 numbers, 1 to check, 1 empty, 1 failed, 1 skipped\n")
    assert "Skipping in/notes.txt" in outcome.err
    assert "blank.png, page 1: the page has no writing" in (folder.parent / "review.html").read_text()
    assert kb("recognize", "in", "--format", "csv").out.splitlines()[3:] == [
        "in/blank.png,1,,,,0.0,0,0,700,300",
        "in/broken.png,1,,,,0.0,,,,",
    ]
    rows = csv.DictReader(kb("recognize", "in", "--format", "tsv").out.splitlines(), delimiter="\t")
    assert [row["page_num"] for row in rows if row["level"] == "1"] == ["1", "2", "3"]


def test_a_page_with_only_refused_marks_is_to_check():
    star = drawn([(15, 50), (85, 50)], [(50, 15), (50, 85)], [(15, 15), (85, 85)], size=70)
    reading = read(np.pad(np.hstack([np.pad(star, 2)] * 3), 40))
    assert (len(reading.glyphs), reading.text, reading.needs_review) == (3, "", True)
    assert reading.doubt == "has no number"


def test_any_exception_from_one_page_is_that_pages_error(folder, monkeypatch):
    Image.fromarray(written("5", (150, 200))).save(folder / "0.png")
    page_ink = sheet.page_ink

    def failing(grey, *others):
        if len(grey) == 150:
            raise cv2.error("no room")
        return page_ink(grey, *others)

    monkeypatch.setattr(sheet, "page_ink", failing)
    bad, good = recognizer().read_all(["in"])
    assert (bad.error, good.text) == ("cannot read in/0.png: no room", "12\n34")


def test_odd_names_end_no_batch(kb, folder):
    for name in (os.fsdecode(b"caf\xe9.png"), "x" * 250 + ".png"):
        (folder / name).write_bytes((folder / "a.png").read_bytes())
    outcome = kb("recognize", "in", "--format", "csv", "--overlay", "seen")
    assert (outcome.code, len(outcome.out.splitlines())) == (0, 7)
    assert len(list((folder.parent / "seen").iterdir())) == 3


def test_several_regions_are_read_in_their_order(kb, folder):
    regions = "--region", "0,0.4,1,0.6", "--region", "0,0,1,0.4"
    record = json.loads(kb("recognize", "in", *regions, "--format", "jsonl").out)
    assert (record["text"], record["needs_review"]) == ("34\n12", False)
    whole = read(folder / "a.png")
    assert [number["box"] for number in record["numbers"]] == [list(each.box) for each in whole.numbers[::-1]]
    reading = read(folder / "a.png", region=[(0.5, 0, 0.5, 1), (0, 0, 1, 0.4)])
    assert (reading.text, reading.doubt) == ("12", "has a region with no number")
    assert read(written("7\n3"), single=True, region=[(0, 0.4, 1, 0.6), (0, 0, 1, 0.4)]).text == "3\n7"
    for wrong in ((0, 0, 1), [(0, 0, 1, 1), (0, 1)], "all"):
        with pytest.raises(KbError, match="four fractions"):
            read(folder / "a.png", region=wrong)


@pytest.mark.parametrize(
    ("option", "name"),
    [
        (("--review", "notes.html"), "notes.html"),
        (("--overlay", "."), "a.png.overlay.png"),
    ],
)
def test_another_file_is_replaced_only_by_force(kb, folder, option, name):
    (theirs := folder.parent / name).write_text("mine")
    outcome = kb("recognize", "in", *option)
    assert outcome.failed_with("--force")
    assert (outcome.out, theirs.read_text()) == ("", "mine")
    assert kb("recognize", "in", *option, "--force").code == 0
    assert theirs.read_bytes() != b"mine"
    assert kb("recognize", "in", *option).code == 0


def test_an_input_is_never_replaced(kb, folder):
    (other := folder / "a.png.overlay.png").write_bytes(content := (folder / "a.png").read_bytes())
    assert kb("recognize", "in/a.png", other, "--overlay", "in", "--force").failed_with("is an input", code=2)
    assert other.read_bytes() == content


def test_a_notebook_shows_the_overlay():
    reading = read(written("12"))
    assert reading._repr_png_() == reading.overlay()._repr_png_()
    assert (np.asarray(reading.overlay()) == (0x00, 0x80, 0x3C)).all(axis=2).sum() > 500
