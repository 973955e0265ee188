"""A store and a model file that release 0.2.0 wrote open whole, and give what they gave then."""

import json
from pathlib import Path

import pytest

from kb import Enable, KnowledgeBase, Recognizer
from kb.features.model_file import to_bytes
from kb.store.backup import restore
from kb.store.local_server import LocalServer

FILES = Path(__file__).parent / "0.2.0"
MODEL_FILE = FILES / "corrected.json.gz"
THEN = json.loads((FILES / "answers.json").read_text())


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    """On a server of its own, since a backup replaces the whole database."""
    server = LocalServer(tmp_path_factory.mktemp("released"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_HOME", str(server.home))
        patch.delenv("NEO4J_URI", raising=False)
        try:
            restore(server, FILES / "store.dump")
            with KnowledgeBase.open() as knowledge:
                yield knowledge
        finally:
            server.stop()


def as_then(now, then):
    """The records, less any fields that have been added since."""
    return [{name: new[name] for name in old} for new, old in zip(now, then, strict=True)]


def assert_reads_as_then(recognizer, name):
    now = [page.glyphs[0].to_json() for page in recognizer.read_all([FILES / "glyphs.npz"], single=True)]
    assert as_then(now, THEN["glyphs"][name]) == THEN["glyphs"][name]
    assert recognizer.read(FILES / "page.png").text == THEN["page"] == "407\n174"


def test_the_model_file_reads_as_it_did():
    assert_reads_as_then(Recognizer.load(MODEL_FILE), "corrected")


def test_the_store_holds_and_answers_what_it_did(restored):
    assert as_then(restored.datasets(), THEN["datasets"]) == THEN["datasets"]
    for each in THEN["queries"]:
        assert as_then(restored.query(*each["asked"]), each["rows"]) == each["rows"], each["asked"]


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
