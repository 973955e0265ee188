"""The classes that read lines: in both engines, in queries, in corrections and in explanations."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from writing import printed, read, recognizer, written

import kb as library
from kb import AddClass, Disable, Recognizer
from kb.features.cypher import own_query
from kb.features.matcher import MemoryEngine
from kb.features.model import line_model
from kb.features.model_file import from_bytes, shipped_model, to_bytes
from kb.learn.correct import corrected
from kb.learn.derive import derived, entries
from kb.line.reader import whole_pieces
from kb.line.strip import Setting
from kb.page.sheet import Approach, Sheet
from kb.shape.describe import describe
from kb.store.engine import CypherEngine
from kb.store.runs import staging


def test_places_match_alike_in_memory_in_bulk_and_by_each_class_s_own_query(knowledge):
    sheet, model = Sheet(printed("$12.5/7"), Approach()), line_model(shipped_model())
    graphs = (
        whole_pieces(sheet.lines, Setting(sheet.shape, (), 20), recognizer().scorer).decisions.looks[0].graphs
    )
    classes = [each for each in model.classes if each.place][::25]
    memory = MemoryEngine(classes)
    expected = memory.match(graphs).dense()
    assert 0.02 < expected.mean() < 0.5 and {bool(each.parts) for each in classes} == {False, True}
    assert CypherEngine(knowledge.database, classes).bind(graphs) == memory.bind(graphs)
    with staging(knowledge.database, ["1"]) as run:
        keys = run.stage_copies(graphs, ["1"] * len(graphs))
        assert (
            CypherEngine(knowledge.database, classes).match_stored(keys, model.shape).dense() == expected
        ).all()
        for feature, members in list(zip(classes, expected.T, strict=True))[::4]:
            rows = knowledge.query(
                own_query(feature, model.shape).replace("DISTINCT g", "DISTINCT g.kb_id AS key")
            )
            assert {row["key"] for row in rows} == set(np.array(keys)[members])


def test_a_glyph_that_is_read_alone_has_no_place():
    model = line_model(shipped_model())
    matched = MemoryEngine(model.classes).match(describe([printed("7")], model.shape)).dense()[0]
    assert {bool(model.classes[position].place) for position in np.flatnonzero(matched)} == {False}


def test_the_file_keeps_the_reader():
    model = shipped_model()
    again = from_bytes(to_bytes(model), "again", "the test")
    assert again.lines.model.classes == model.lines.model.classes
    assert (again.lines.follows == model.lines.follows).all() and model.lines.follows.any()


def test_corrections_reach_pages():
    model, page = shipped_model(), written("303")
    forced = corrected(model, [AddClass("a loop", "8", 100_000)], [written("8")], ["8"])
    assert (read(page).text, Recognizer(forced).read(page).text) == ("303", "383")
    shared, own = model.classes[0], model.lines.model.classes[-1]
    without = corrected(model, [Disable(shared.key), Disable(own.key)], [], [])
    assert set(model.lines.model.classes) - set(without.lines.model.classes) == {shared, own}


def test_a_sign_has_a_portrait_like_any_label(knowledge):
    shipped, reader = shipped_model(), line_model(shipped_model())
    few = derived(reader, [entry for entry in entries(reader) if entry.portrays])
    small = replace(derived(shipped, entries(shipped)[:9]), lines=replace(shipped.lines, model=few))
    knowledge.import_model(small, "small")
    rows = knowledge.query("portrait", {"label": "$"}, "small").rows
    assert [row["class"] for row in rows] == [reader.classes[at].key for at in reader.portraits["$"]] != []
    assert [row["model"] for row in knowledge.models()] == ["small", "small:lines"]
    knowledge.delete_model("small")
    assert not knowledge.models().rows


@pytest.mark.parametrize(
    "page", [printed("18/2.5"), written("2035", gap=-9), np.rot90(written("3472\n7534"))]
)
def test_an_explanation_is_the_reading_with_its_cuts_and_its_second(page):
    reading = read(page)
    whys = list(library.explain(page))
    assert [(why.label, why.confidence) for why in whys] == [(g.label, g.confidence) for g in reading.glyphs]
    for why in whys:
        record = json.loads(json.dumps(why.to_json()))
        assert record["prior"] + sum(piece["share"] for piece in record["ink"]) == record["margin"] > 0
        assert sum(row.share for row in why.rows[:-1]) == why.margin
    first, shown = reading.numbers[0], whys[0].to_json()["number"]
    assert (shown["text"], shown["second"], len(shown["cuts"])) == (
        first.text,
        first.second,
        len(first.text) - 1,
    )


def test_the_terminal_and_the_page_show_where_ink_was_cut(kb, tmp_path):
    Image.fromarray(written("2035", gap=-9)).save(tmp_path / "joined.png")
    out = kb("explain", tmp_path / "joined.png").out
    assert out.count("through ink") == 1 and "#" in out and "ooo" in out
    kb("explain", tmp_path / "joined.png", "--out", tmp_path / "why.html")
    assert (tmp_path / "why.html").read_text().count('<figure class="line">') == 1
