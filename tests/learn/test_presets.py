"""The paper's preset, the compact one, and the options that change the shape settings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bundled, contents, digit_graphs, some_digits

from kb import KbError, Recognizer
from kb.classify.scores import COVERAGE_POINTS
from kb.datasets.scenes import single_glyph_scenes, turned, with_gaps
from kb.features.bindings import Measured
from kb.features.matcher import MemoryEngine
from kb.features.model import Rule
from kb.features.model_file import from_bytes, to_bytes
from kb.image.crops import single_crops
from kb.learn import compact, paper
from kb.learn.fit import fit
from kb.learn.presets import find_preset
from kb.shape.measurements import Kind

LABELS = "2357"


def accuracy(model, images, labels):
    return np.mean(np.equal(Recognizer(model).classify(images), labels))


def test_the_papers_preset_trains_by_cypher_alone_and_decides_by_coverage(knowledge, tmp_path, monkeypatch):
    knowledge.ingest(bundled(tmp_path / "some.npz", 50, labels=LABELS), "some")
    monkeypatch.setattr(paper, "FEATURES_A_LABEL", 10)
    with monkeypatch.context() as patch:
        patch.delattr(MemoryEngine, "match")
        model = knowledge.train("some", preset="paper")
    assert model.rule is Rule.COVERAGE
    assert all(step.dropped for step in model.selection)
    assert model.validation.false_alarm_rates[model.votes > 0].max() <= 0.005
    assert {kind for feature in model.classes for kind in feature.kinds} <= {Kind.LINE, Kind.ARC, Kind.LOOP}

    images, labels = some_digits(10, "test", LABELS)
    crops = single_crops([scene.image for scene in single_glyph_scenes(images, labels)])
    decisions = Recognizer(model).decide(crops)
    assert np.mean(np.equal(decisions.labels, labels)) > 0.7
    assert np.array_equal(decisions.scores, knowledge.recognizer(model).decide(crops).scores)
    plain = decisions.looks[0]
    for glyph in np.flatnonzero(plain.scores.any(axis=1)):
        measured = Measured(plain.graphs, glyph)
        most = max(measured.coverage(measured.best_binding(feature) or ()) for feature in model.classes)
        assert decisions.scores[glyph].max() // COVERAGE_POINTS == round(100 * most)


@given(st.sets(st.integers(0, 19), min_size=1, max_size=6), st.sampled_from([0, 0.15]))
def test_a_min_max_class_holds_its_members(glyphs, widening):
    measured = [Measured(digit_graphs(), glyph) for glyph in glyphs]
    members = [(each, (each.kinds.index(Kind.LINE), each.kinds.index(Kind.CONVEX))) for each in measured]
    feature = paper.min_max_class((Kind.LINE, Kind.CONVEX), members, widening)
    assert all(binding in each.bindings(feature) for each, binding in members)


def test_the_compact_preset_keeps_to_its_size(knowledge, tmp_path, monkeypatch):
    knowledge.ingest(bundled(tmp_path / "some.npz", 10, labels=LABELS), "some")
    monkeypatch.setattr(compact, "MOST_CLASSES", 16)
    monkeypatch.setattr(compact, "MOST_TYPES", 12)
    monkeypatch.setattr(compact, "ROUNDS", 3)
    model = knowledge.train("some", preset="compact")
    assert 8 < len(model.classes) <= 16 and len(model.vocabulary) <= 12
    assert accuracy(model, *some_digits(30, "test", LABELS)) > 0.85


def test_the_precise_preset_learns_free_ranges_and_lends_no_vocabulary():
    images, labels = some_digits(3, labels=LABELS)
    model = fit([crop.pixels for crop in single_crops(images)], labels.tolist(), find_preset("precise"))
    assert not model.vocabulary and accuracy(model, *some_digits(30, "test", LABELS)) > 0.85
    with pytest.raises(KbError, match="no vocabulary"):
        find_preset("default", lender=model)


def test_any_rotation_reads_turned_glyphs():
    images, labels = some_digits(5, labels="1358")
    crops, (unseen, given) = [crop.pixels for crop in single_crops(images)], some_digits(25, "test", "1358")
    upright, any_way = (fit(crops, labels.tolist(), find_preset("default", flag)) for flag in (False, True))
    assert accuracy(any_way, turned(unseen), given) > accuracy(upright, turned(unseen), given) + 0.05


def test_repair_views_recover_damaged_glyphs():
    images, labels = some_digits(30, "test")
    decisions = Recognizer.load().decide(single_crops(with_gaps(images)))
    plain = np.mean(decisions.looks[0].scores.argmax(axis=1) == labels.astype(int))
    assert np.mean(np.equal(decisions.labels, labels)) > max(0.93, plain + 0.02)


def test_a_refusal_is_learned_from_a_named_dataset_and_is_kept(knowledge, tmp_path):
    knowledge.ingest(bundled(tmp_path / "some.npz", 10, labels="147"), "some")
    knowledge.ingest(bundled(tmp_path / "rings.npz", 20, labels="08"), "rings")
    model = knowledge.train("some", refuse=["rings"])
    assert contents(knowledge)["RefusalClass"] == len(model.refusal.classes) - len(model.classes) > 0
    recognizer = Recognizer(from_bytes(to_bytes(model), "copy", "copy"))
    for labels, least, most in (("08", 0, 0.2), ("147", 0.85, 1)):
        kept = np.mean([bool(recognizer.read(image).text) for image in some_digits(15, "test", labels)[0]])
        assert least <= kept <= most
    knowledge.delete_model(model.name)
    assert "RefusalClass" not in contents(knowledge)


def test_an_unknown_preset_is_named(kb):
    assert kb("train", "any", "--preset", "fancy").failed_with(
        "default, quick, compact, precise, paper", code=2
    )


def test_the_quick_preset_makes_fewer_classes_that_still_read(knowledge, digits_file, small_model):
    knowledge.ingest(digits_file, "digits")
    quick = knowledge.train("digits", preset="quick")
    assert len(quick.classes) < len(small_model.classes) / 2
    assert Recognizer(quick).evaluate("bundled-test").accuracy > 0.9
