"""A store and a model file that release 0.2.0 wrote open whole, and give what they gave then."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from processes import paused

from kb import Enable, KnowledgeBase, Recognizer
from kb.features.model_file import to_bytes
from kb.shape.measurements import STORED_ON_PAIR
from kb.store.backup import restore
from kb.store.database import Database
from kb.store.glyphs import read_glyphs
from kb.store.local_server import LocalServer

FILES = Path(__file__).parent / "0.2.0"
MODEL_FILE = FILES / "corrected.json.gz"
THEN = json.loads((FILES / "answers.json").read_text())


NAMES = [each.name for each in STORED_ON_PAIR]
PAIRS_THEN = """
MATCH (g:Glyph)-[:HAS_PRIMITIVE]->(a)-[r:RELATES]->(b)
RETURN [name IN $names | r[name]] AS values, a:Line|Arc|Loop AND b:Line|Arc|Loop AS is_linked
ORDER BY g.kb_id, a.index, b.index
"""
PAIRS_NOW = """
MATCH (a)<-[:HAS_PRIMITIVE]-(g:Glyph)-[:HAS_PRIMITIVE]->(b)
RETURN [name IN $names | nullIf(a[name][b.index], 511)] AS values, EXISTS { (a)-[:RELATES]->(b) } AS is_linked
ORDER BY g.kb_id, a.index, b.index
"""


@pytest.fixture(scope="module")
def pairs_then(tmp_path_factory):
    """On a server of its own, since a backup replaces the whole database."""
    server = LocalServer(tmp_path_factory.mktemp("released"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_HOME", str(server.home))
        patch.delenv("NEO4J_URI", raising=False)
        try:
            restore(server, FILES / "store.dump")
            with closing(Database.open()) as database:
                yield database.read(PAIRS_THEN, names=NAMES)
        finally:
            server.stop()


@pytest.fixture(scope="module")
def restored(pairs_then):
    """Its migration was killed among the glyphs, and again among the classes."""
    for step in ("_move_pairs", "read_model"):
        process = paused(f"kb.store.migration.{step}", 2, "dataset", "list")
        process.kill()
        process.communicate()
    with KnowledgeBase.open() as knowledge:
        yield knowledge


def as_then(now, then):
    """The records, less any fields that have been added since."""
    return [{name: new[name] for name in old} for new, old in zip(now, then, strict=True)]


def assert_reads_as_then(recognizer, name):
    now = [page.glyphs[0].to_json() for page in recognizer.read_all([FILES / "glyphs.npz"], single=True)]
    assert as_then(now, THEN["glyphs"][name]) == THEN["glyphs"][name]
    assert recognizer.read(FILES / "page.png").text == THEN["page"] == "407\n174"


def test_the_model_file_reads_as_it_did():
    assert_reads_as_then(Recognizer.load(MODEL_FILE), "corrected")


def test_the_store_holds_and_answers_what_it_did(restored, pairs_then):
    assert as_then(restored.datasets(), THEN["datasets"]) == THEN["datasets"]
    links = {"name": "RELATES", "count": sum(pair["is_linked"] for pair in pairs_then)}
    for each in THEN["queries"]:
        rows = [links if row == links | {"count": len(pairs_then)} else row for row in each["rows"]]
        assert as_then(restored.query(*each["asked"]), rows) == rows, each["asked"]


def test_every_measurement_of_every_pair_is_kept(restored, pairs_then):
    assert restored.database.read(PAIRS_NOW, names=NAMES) == pairs_then != []


def test_a_stored_class_finds_its_members_by_its_own_cypher(restored):
    classes = restored.query(
        "MATCH (:Model {name: 'trained'})-[:DEFINES]->(c) WHERE c.size > 1 RETURN c.cypher AS cypher, "
        "COLLECT { MATCH (c)<-[:MATCHES]-(g)<--(:Dataset {name: 'unseen'}) RETURN g.kb_id } AS members "
        "ORDER BY size(members) DESC, c.key LIMIT 10"
    )
    unseen = {glyph.key for glyph in read_glyphs(restored.database, ["unseen"])}
    assert len(classes.rows) == 10
    for each in classes:
        found = {row["g"]["kb_id"] for row in restored.database.read(each["cypher"])}
        assert found & unseen == set(each["members"]) != set()


@pytest.mark.parametrize("name", ["trained", "corrected"])
def test_a_stored_model_reads_as_it_did_in_both_engines(restored, name):
    assert_reads_as_then(Recognizer(restored.model(name)), name)
    assert_reads_as_then(restored.recognizer(name), name)


def test_the_file_is_the_stored_model_with_its_refusal_and_its_disabled_class(restored):
    model, trained = restored.model(MODEL_FILE), restored.model("trained")
    assert to_bytes(model) == to_bytes(restored.model("corrected"))
    assert model.refusal.classes == trained.refusal.classes != ()
    assert restored.stored_model(MODEL_FILE).name == "corrected"
    enabled = restored.correct(Enable(THEN["disabled"]), model=MODEL_FILE).model
    assert set(enabled.classes) == set(trained.classes) != set(model.classes)
