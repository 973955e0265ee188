"""Work that is cut into many transactions gives what one would, and shows nothing half done."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import known_model, stock
from support import contents

from kb import KbError
from kb.api import matching
from kb.datasets.sources import read_source
from kb.features.matches import Matches
from kb.store import models, scratch
from kb.store.glyphs import read_glyphs
from kb.store.portions import LINKS, portions
from kb.store.runs import staging


@pytest.fixture
def tiny_transactions(monkeypatch):
    monkeypatch.setattr("kb.store.portions.LINKS", 4)
    monkeypatch.setattr("kb.store.scratch.LINKS", 30)


@given(st.lists(st.integers(0, 2 * LINKS)))
def test_portions_hold_everything_once_and_are_light(weights):
    cut = [weights[portion] for portion in portions(weights)]
    assert [weight for portion in cut for weight in portion] == weights
    assert all(len(portion) == 1 or 0 <= sum(portion) <= LINKS for portion in cut) and all(cut)


def test_a_model_is_unseen_until_it_is_whole(knowledge, tiny_transactions, monkeypatch):
    model, publish = known_model(), models._publish

    def checked(*arguments):
        assert contents(knowledge)["Candidate"] == len(model.classes)
        assert not {"Model", "FeatureClass"} & set(contents(knowledge))
        publish(*arguments)

    monkeypatch.setattr(models, "_publish", checked)
    models.store_model(knowledge.database, model)
    stored = knowledge.query(
        "MATCH (:Model)-[:DEFINES]->(c:FeatureClass) RETURN c.key AS key ORDER BY c.position"
    )
    assert [row["key"] for row in stored] == [each.key for each in model.classes]
    assert not {"Run", "Candidate"} & set(contents(knowledge))


def test_losing_the_race_for_a_name_leaves_nothing(knowledge):
    models.store_model(knowledge.database, known_model())
    before = contents(knowledge)
    models.store_model(knowledge.database, known_model(), unless_there=True)
    with pytest.raises(KbError, match="models never change"):
        models.store_model(knowledge.database, replace(known_model(), temperature=3.5), unless_there=True)
    assert contents(knowledge) == before


def test_a_deletion_that_is_cut_short_frees_the_name_and_is_swept(knowledge, tiny_transactions, monkeypatch):
    stock(knowledge).delete_model("worded")
    before = contents(knowledge)
    with monkeypatch.context() as patch:
        patch.setattr(models, "delete_run", lambda *_: None)
        patch.setattr(models, "new_run", lambda: scratch.new_run() | {"process_start": 0})
        knowledge.delete_model("known")
    assert not {"Model", "FeatureClass"} & set(contents(knowledge))
    models.store_model(knowledge.database, replace(known_model(), name="known"))
    knowledge.match("drawn", "known")
    assert contents(knowledge) == before


def test_first_matches_that_are_cut_short_are_finished(knowledge, digits_file, monkeypatch):
    model, record = known_model(), matching.record_matches

    def cut_short(database, model, glyphs, role):
        record(database, model, glyphs[:2], role)
        raise KeyboardInterrupt

    monkeypatch.setattr(matching, "shipped_name", lambda: model.name)
    monkeypatch.setattr(matching, "read_source", lambda _: read_source(digits_file, per_class=1))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(matching, "record_matches", cut_short)
        matching.load(knowledge.database, model)
    assert contents(knowledge)["CHECKED"] == 2
    matching.load(knowledge.database, model)
    assert contents(knowledge)["CHECKED"] == 10


def test_overlaps_are_found_across_transactions(knowledge, tiny_transactions):
    knowledge.ingest("bundled", "digits", per_class=3)
    glyphs, model = read_glyphs(knowledge.database, None), known_model()
    matrix = np.random.default_rng(0).random((len(glyphs), len(model.classes))) > 0.05
    matrix[[glyph.label == "0" for glyph in glyphs]] = True
    with staging(knowledge.database, list("0123456789")) as run:
        run.stage(model.classes, model.shape, [glyph.key for glyph in glyphs], Matches.from_dense(matrix))
        run.measure(np.zeros((len(model.classes), 10), int))
        _, overlaps = run.survivors()
    pairs = combinations(enumerate(matrix.T), 2)
    jaccards = [(i, j, round((a & b).sum() / (a | b).sum(), 4)) for (i, a), (j, b) in pairs]
    assert overlaps == [each for each in jaccards if each[2] >= 0.9] != []
