import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import BAR, EXAMPLES, KEYS, RING, known_model, stock
from support import ODD_LABEL, bundled, contents, drawn

from kb import AddClass, Disable, Enable, KbError, Recognizer, SetRange
from kb.features.model import Rule
from kb.features.model_file import content_hash, from_bytes, load_model, to_bytes
from kb.learn.correct import corrected
from kb.learn.teach import taught

GLYPHS = [each.crop.pixels for each in EXAMPLES], [each.label for each in EXAMPLES]
FLAT_LINE = (
    'label = 1\nvote = 7\n\n[a]\nkind = "Line"  # lying down °\ndirection = [350, 10]\ncoverage = [90, 100]\n'
)


@pytest.fixture(scope="module")
def known(small_model, emptied):
    with emptied() as knowledge:
        yield stock(knowledge)


def votes_by_key(model):
    return dict(zip((each.key for each in model.classes), model.votes.tolist(), strict=True))


@settings(max_examples=15)
@given(st.lists(st.sampled_from(sorted(KEYS.values())), min_size=1, max_size=4, unique=True))
def test_enabling_undoes_disabling_even_through_a_file(keys):
    without = corrected(known_model(), [*map(Disable, keys)], *GLYPHS)
    assert set(votes_by_key(without)) == set(KEYS.values()) - set(keys)
    again = corrected(from_bytes(to_bytes(without), "saved", "saved"), [*map(Enable, keys)], *GLYPHS)
    assert votes_by_key(again) == votes_by_key(known_model())


def test_a_change_is_shown_first_and_kept_only_when_asked(kb, known):
    before, change = contents(known), ("correct", "--model", "known", "--disable", KEYS["loop"])
    tried = kb(*change).out
    assert "83.33% before, 66.67% after (1 put right, 2 put wrong)" in tried and RING in tried
    assert contents(known) == before

    assert kb(*change, "--name", "known").failed_with("exists")
    assert "Stored as loopless" in kb(*change, "--name", "loopless").out
    assert {row["model"]: row["derived_from"] for row in known.models()}["loopless"] == "known"
    assert content_hash(known.model("known")) == content_hash(known_model())
    assert known.query("uncovered", model="loopless")[0]["uncovered"] == 4
    assert "66.67% before, 83.33% after" in kb("correct", "--model", "loopless", "--enable", KEYS["loop"]).out


def test_changed_ranges_are_measured_again(known):
    changes = [
        SetRange.parse(f"{KEYS['upright']}:a.direction={ends}") for ends in ("0..5", "1..6", "350..10")
    ]
    model = known.correct(*changes, model="known").model
    assert model.classes[-1].to_json() == {
        "a": {"kind": "line", "direction": [350, 10], "coverage": [90, 100]}
    }
    assert (model.votes[-1].tolist(), model.validation.hits[-1].tolist()) == ([30, -30], [1, 0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_class_file_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "flat.toml").write_text(FLAT_LINE, encoding, newline="\r\n")
    added = AddClass.read(tmp_path / "flat.toml")
    (tmp_path / "flat.json").write_text(
        json.dumps({"label": BAR, "vote": 7} | added.feature.to_json()), encoding
    )
    assert AddClass.read(tmp_path / "flat.json") == added
    assert (added.label, added.vote, added.feature.to_json()["a"]["direction"]) == (BAR, 7, [350, 10])


def test_an_added_class_reaches_the_file_and_never_replaces_the_old_model(kb, known, tmp_path):
    (tmp_path / "flat.toml").write_text(FLAT_LINE, "utf-8")
    change = "correct", "--model", "known", "--add", tmp_path / "flat.toml", "--out", tmp_path / "new.json"
    assert kb(*change).code == 0
    assert load_model(tmp_path / "new.json").votes[-1].tolist() == [7, 0]
    assert kb(*change, "--model", tmp_path / "new.json", "--force").failed_with("is an input", 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("label = 1", "", "the label to vote for"),
        ("label = 1", "label = 9", "no label '9'"),
        ("vote = 7", "vote = 0.5", "whole number"),
        ("[350, 10]", "350", "two whole numbers"),
        ("[350, 10]", '["350", "10"]', "two whole numbers"),
        ("[90, 100]", "[90, 10]", "is empty"),
        ("coverage", "cover", "not a measurement"),
        ('"Line"', '"squiggle"', "needs a kind"),
        ('"Line"', "line", "line 5"),
    ],
)
def test_a_bad_class_file(kb, known, tmp_path, old, new, cause):
    (tmp_path / "bad.toml").write_text(FLAT_LINE.replace(old, new), "utf-8")
    assert kb("correct", "--model", "known", "--add", tmp_path / "bad.toml").failed_with(cause)


@pytest.mark.parametrize(
    ("change", "cause", "code"),
    [
        ([], "at least one change", 2),
        (["--range", "turn=5"], "a range looks like", 2),
        (["--range", f"{KEYS['loop']}:b.turn=1..5"], "has no b", 1),
        (["--range", f"{KEYS['loop']}:a.turn=any"], "has no range", 1),
        (["--disable", "abc"], "no class 'abc'", 1),
        (["--enable", KEYS["loop"]], "no disabled class", 1),
    ],
)
def test_a_bad_change(kb, known, change, cause, code):
    assert kb("correct", "--model", "known", *change).failed_with(cause, code)


def test_a_coverage_model_refuses_what_would_mislead():
    model = replace(known_model(), rule=Rule.COVERAGE)
    with pytest.raises(KbError, match="decides by coverage"):
        taught(model, [replace(EXAMPLES[0], label="new")], *GLYPHS)
    with pytest.raises(KbError, match="a vote is 1 to 99"):
        corrected(model, [AddClass(model.classes[0], BAR, 500)], *GLYPHS)


def test_five_examples_teach_a_label_and_leave_the_old_votes(kb, known, small_model, model_file, tmp_path):
    shifts = np.random.default_rng(0).integers(-8, 9, (25, 2, 2, 2))
    crosses = np.array(
        [drawn(*(np.array([[(15, 15), (85, 85)], [(85, 15), (15, 85)]]) + each)) for each in shifts]
    )
    np.savez(tmp_path / "five.npz", images=crosses[:5], labels=[ODD_LABEL] * 5)
    digits = bundled(tmp_path / "digits.npz", 20, "test")
    lesson = "--model", model_file, "--on", digits, "--out", tmp_path / "taught.json"
    assert kb("teach", digits, *lesson).failed_with("knows every label")
    assert f"Taught {ODD_LABEL} from 5 examples" in kb("teach", tmp_path / "five.npz", *lesson).out

    new = Recognizer.load(tmp_path / "taught.json")
    assert new.classify(crosses[5:]).count(ODD_LABEL) >= 18
    assert (
        new.evaluate("bundled-test").accuracy
        > Recognizer(small_model).evaluate("bundled-test").accuracy - 0.01
    )
    assert (new.model.votes[: len(small_model.classes), :-1] == small_model.votes).all()
