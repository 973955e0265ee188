"""Pages through the command line: formats, pictures, storing, scoring and teaching."""

import csv
import json
import re

import numpy as np
import pytest
from PIL import Image
from support import ODD_LABEL, contents, curve, drawn
from writing import on_paper, written

from kb import Recognizer
from kb.store.glyphs import read_glyphs

SYMBOLS = {
    "+": ([(15, 50), (85, 50)], [(50, 15), (50, 85)]),
    "=": ([(15, 35), (85, 35)], [(15, 62), (85, 62)]),
    "o": (curve(50, 50, 32),),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in (("a.png", "3.14 -27\n08"), ("b.jpg", "56")):
        Image.fromarray(on_paper(written(text))).save(tmp_path / "in" / name)
    return tmp_path / "in"


def sheet(path, text):
    rows = [np.hstack([drawn(*SYMBOLS[symbol], pen=5) for symbol in line]) for line in text.split("|")]
    Image.fromarray(on_paper(np.pad(np.vstack([np.pad(row, 20) for row in rows]), 30))).save(path)
    return path


def test_text_names_the_file_on_each_line_and_ends_with_a_tally(kb, folder):
    outcome = kb("recognize", folder)
    assert outcome.out.replace(f"{folder}/", "") == "a.png\t3.14 -27\na.png\t08\nb.jpg\t56\n"
    assert outcome.err.endswith("2 files, 4 numbers, 0 to check\n")
    assert kb("recognize", folder / "a.png", "--region", "0,0.4,1,0.6").out == "08\n"
    assert kb("recognize", folder, "--region", "0,1").failed_with("four fractions", code=2)


def test_csv_and_tsv_have_a_row_for_each_number(kb, folder):
    rows = list(csv.DictReader(kb("recognize", folder, "--format", "csv").out.splitlines()))
    assert [(row["line"], row["column"], row["text"]) for row in rows] == [
        ("1", "1", "3.14"),
        ("1", "2", "-27"),
        ("2", "1", "08"),
        ("1", "1", "56"),
    ]
    levels = list(csv.DictReader(kb("recognize", folder, "--format", "tsv").out.splitlines(), delimiter="\t"))
    assert "".join(row["level"] for row in levels) == "1234554512345"
    words = [row for row in levels if row["level"] == "5"]
    assert [(row["text"], row["left"]) for row in words] == [(row["text"], row["x"]) for row in rows]
    assert (levels[0]["width"], levels[-1]["page_num"]) == ("700", "2")


def test_overlays_never_replace_each_other_and_are_not_read_again(kb, folder):
    (folder / "more").mkdir()
    (folder / "more" / "a.png").write_bytes((folder / "a.png").read_bytes())
    first, second = (kb("recognize", folder, "--overlay", folder) for _ in range(2))
    assert first.out == second.out
    overlays = sorted(folder.glob("*.overlay.png"))
    assert [path.name for path in overlays] == [
        "a.png.2.overlay.png",
        "a.png.overlay.png",
        "b.jpg.overlay.png",
    ]
    assert (np.asarray(Image.open(overlays[0])) == (0x00, 0x80, 0x3C)).all(axis=2).sum() > 1000


def test_the_review_page_shows_doubts_and_keeps_names_as_text(kb, folder, tmp_path):
    page = written("27")
    page[35:105, 150:220] = drawn(*SYMBOLS["+"], [(15, 15), (85, 85)], size=70)
    Image.fromarray(page).save(folder / f"{ODD_LABEL}.png")
    outcome = kb("recognize", folder, "--review", tmp_path / "review.html")
    html = (tmp_path / "review.html").read_text()
    assert outcome.err.endswith("3 files, 5 numbers, 1 to check\n")
    assert (html.count("<img"), "<strong>27?</strong>" in html, "<b>" in html, "&lt;b&gt;" in html) == (
        1,
        True,
        False,
        True,
    )
    assert kb("recognize", "--review", folder / "a.png", folder / "b.jpg").failed_with(".html", code=2)


def test_both_engines_read_a_page_alike(kb, knowledge, model_file, tmp_path):
    Image.fromarray(written("2035", gap=-9)).save(tmp_path / "touching.png")
    before = contents(knowledge)
    memory, cypher = (
        kb(
            "recognize",
            tmp_path / "touching.png",
            "--model",
            model_file,
            "--format",
            "jsonl",
            "--engine",
            engine,
        ).out
        for engine in ("memory", "cypher")
    )
    assert memory == cypher
    assert len(json.loads(memory)["glyphs"]) > 2
    assert contents(knowledge) == before


def test_what_is_stored_is_a_reading_and_never_a_label(kb, knowledge, model_file, folder):
    for _ in range(2):
        outcome = kb("recognize", folder / "b.jpg", "--model", model_file, "--store", "inbox")
    rows = knowledge.query(
        """MATCH (:Dataset {name: 'inbox'})-[:CONTAINS]->(g)<-[r:READ]-(:Model) WHERE (g)-[:HAS_PRIMITIVE]->()
           RETURN g.label AS given, r.label AS read, r.number AS number ORDER BY g.source"""
    ).rows
    assert rows == [{"given": None, "read": digit, "number": outcome.out.strip()} for digit in "56"]


def test_explain_takes_every_glyph_of_a_page_or_one(kb, folder):
    assert re.findall(r"Glyph \d of 9.*Read as \"?(.)", kb("explain", folder / "a.png").out) == list(
        "3.14-2708"
    )
    outcome = kb("explain", folder / "a.png", "--at", "7")
    assert "Read as 7" in outcome.out
    assert "glyph 7 of 9" in outcome.err
    assert kb("explain", folder / "a.png", "--at", "10").failed_with("holds 9", code=2)


def test_evaluate_scores_pages(kb, folder):
    (folder / "labels.csv").write_text("file,text\na.png,3.14 -27|08\nb.jpg,566\n")
    out = kb("evaluate", folder).out
    assert "Exact: 50.00% (1 of 2 files)\nDigit error: 10.00%" in out
    assert "With signs: 1 of 2 right, 0 flagged, 1 wrong and not flagged" in out
    assert out.split()[-5:] == ["b.jpg", "566", "56", "1", "no"]


def test_a_sheet_of_numbers_is_ingested_by_its_text(kb, knowledge, folder):
    assert kb("ingest", folder / "a.png", "--name", "mine", "--text", "314 27|8").failed_with(
        "does not line up"
    )
    (folder / "labels.csv").write_text("file,text\na.png,3.14 -27|08\nb.jpg,56\n")
    assert kb("ingest", folder, "--name", "mine").out.startswith("mine: 9 added")
    glyphs = read_glyphs(knowledge.database, ["mine"])
    assert Recognizer.load().classify([glyph.crop for glyph in glyphs]) == [glyph.label for glyph in glyphs]


def test_symbols_taught_from_a_sheet_are_read_on_another(kb, knowledge, tmp_path):
    text = "+=o+|o==+"
    assert kb("ingest", sheet(tmp_path / "lesson.jpg", text), "--name", "signs", "--text", text).code == 0
    model = knowledge.train("signs")
    assert Recognizer(model).read(sheet(tmp_path / "test.png", "o+o|+o+")).text == "o+o\n+o+"
