import numpy as np
import pytest
from PIL import Image
from support import ODD_LABEL, bundled, contents, some_digits

from kb import KbError
from kb.datasets.sources import read_source
from kb.shape.describe import describe
from kb.shape.measurements import MISSING, STORED_ON_PRIMITIVE, Kind
from kb.shape.settings import ShapeSettings
from kb.store.glyphs import ensure_graphs, read_glyphs


def test_a_glyph_is_stored_whole(knowledge, tmp_path):
    source = bundled(tmp_path / "nine.npz", 1, labels="9")
    knowledge.ingest(source, "nines")
    crop = read_source(source)[0].crop.pixels
    graphs = describe([crop], ShapeSettings())
    (stored,) = read_glyphs(knowledge.database, ["nines"])
    assert np.array_equal(stored.crop, crop)
    assert (stored.label, stored.shapes) == ("9", ["default-1"])

    count, counts = sum(graphs.primitives.kinds <= Kind.LOOP), contents(knowledge)
    assert (counts["Vertex"], counts["EDGE"]) == (len(graphs.vertices(0)), len(graphs.edges(0)))
    assert counts["RELATES"] == count * (count - 1)
    rows = knowledge.query("MATCH (p:Primitive) RETURN p, labels(p) AS labels ORDER BY p.index")
    assert [
        [row["p"].get(m.name, MISSING) for m in STORED_ON_PRIMITIVE] for row in rows
    ] == graphs.primitives.values[:, : len(STORED_ON_PRIMITIVE)].tolist()
    assert [set(row["labels"]) for row in rows] == [
        {"Primitive", Kind(k).node_label} for k in graphs.primitives.kinds
    ]
    assert knowledge.query("MATCH (g:Glyph) RETURN g.source AS source").rows == [{"source": "nine.npz#1"}]


def test_ingesting_again_adds_nothing_and_more_appends(knowledge):
    assert knowledge.ingest("bundled", "digits", per_class=2).added == 20
    before = contents(knowledge)
    again = knowledge.ingest("bundled", "digits", per_class=2)
    assert (again.added, again.unchanged, contents(knowledge)) == (0, 20, before)
    assert knowledge.ingest("bundled", "digits", per_class=3).added == 10


def test_a_file_moved_to_another_folder_is_relabelled(kb, knowledge, tmp_path):
    for label in ("3", "5"):
        (tmp_path / label).mkdir()
    Image.fromarray(some_digits(1, labels="5")[0][0]).save(tmp_path / "3" / "a.png")
    Image.new("L", (28, 28)).save(tmp_path / "3" / "blank.png")
    assert "blank.png: it holds no ink" in kb("ingest", tmp_path, "--name", "mine").err
    (tmp_path / "3" / "a.png").rename(tmp_path / "5" / "a.png")
    assert "Relabelled 5/a.png: 3 is now 5" in kb("ingest", tmp_path, "--name", "mine").err
    assert knowledge.datasets().rows == [{"dataset": "mine", "glyphs": 1, "labels": ["5"]}]


def test_missing_shapes_are_built_from_the_crops_once(knowledge):
    knowledge.ingest("bundled", "digits", per_class=1)
    glyphs, other = read_glyphs(knowledge.database, None), ShapeSettings(threshold=30)
    ensure_graphs(knowledge.database, glyphs, other)
    built = contents(knowledge)
    ensure_graphs(knowledge.database, glyphs, other)
    assert contents(knowledge) == built
    assert {tuple(glyph.shapes) for glyph in read_glyphs(knowledge.database, None)} == {
        ("default-1", other.name)
    }


def test_deleting_touches_only_what_is_ours(knowledge, tmp_path):
    knowledge.query(
        "CREATE (:Dataset {name: $label})-[:CONTAINS]->(:Glyph {label: '1'}), (:Label {name: '1'})",
        {"label": ODD_LABEL},
        write=True,
    )
    knowledge.ingest(bundled(tmp_path / "kept.npz", 1, labels="0"), "kept")
    before = contents(knowledge)
    knowledge.ingest("bundled", ODD_LABEL, per_class=1)
    assert knowledge.delete_dataset(ODD_LABEL) == 10
    assert contents(knowledge) == before
    with pytest.raises(KbError, match="no dataset named"):
        knowledge.delete_dataset(ODD_LABEL)


def test_no_command_changes_what_others_keep_under_our_labels(kb, knowledge, tmp_path):
    knowledge.query(
        """
        CREATE (root:KnowledgeBase {format: 99, theirs: 1})-[:HOLDS {theirs: 1}]->
               (:Dataset {name: 'few', theirs: 2})-[:CONTAINS {theirs: 2}]->
               (g:Glyph {label: '1', shapes: [], theirs: 3}),
               (root)-[:HOLDS {theirs: 3}]->(:Model {name: 'first', theirs: 4})-[:DEFINES {theirs: 4}]->
               (:FeatureClass {theirs: 5})-[:VOTES {theirs: 5}]->(:Label {name: '1', theirs: 6}),
               (root)-[:HOLDS {theirs: 6}]->(:Run {started: datetime('2001-01-01'), theirs: 7})
               -[:STAGES {theirs: 7}]->(:Candidate {theirs: 8})<-[:MATCHES {theirs: 8}]-(g)
        """,
        write=True,
    )
    theirs = """
        MATCH (n) WHERE n.theirs IS NOT NULL
        RETURN n, labels(n), COLLECT { MATCH (n)-[r]-() RETURN [type(r), r] ORDER BY r.theirs }
        ORDER BY n.theirs
    """
    before, counts = knowledge.query(theirs).rows, contents(knowledge)
    few = bundled(tmp_path / "few.npz", 2, labels="01")
    for command in (
        ("ingest", few, "--name", "few"),
        ("train", "few", "--name", "first", "--no-refusal"),
        ("match", "few", "--model", "first"),
        ("recognize", few, "--single", "--model", "first", "--engine", "cypher", "--store", "few"),
        ("model", "delete", "first"),
        ("dataset", "delete", "few"),
        ("batch", "delete", "few"),
    ):
        assert kb(*command).code == 0
        assert knowledge.query(theirs).rows == before
    assert contents(knowledge) == counts | {"KnowledgeBase": 2}


def test_a_failed_ingest_leaves_no_dataset(knowledge, monkeypatch):
    def refused(*_):
        raise KbError("no room")

    monkeypatch.setattr("kb.store.ingest.write_rows", refused)
    with pytest.raises(KbError, match="no room"):
        knowledge.ingest("bundled", "digits", per_class=1)
    assert contents(knowledge) == {"KnowledgeBase": 1}
