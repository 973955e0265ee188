import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import chromium_page
from hypothesis import given, settings
from hypothesis import strategies as st
from known import BAR, DASH, KEYS, PICTURES, RING, known_model
from PIL import Image
from support import curve, digits, drawn

from kb import Recognizer, explain
from kb.features.feature_class import Range
from kb.features.model import Rule
from kb.features.model_file import save_model
from kb.insight.reasons import Check

RING_IMAGE = PICTURES["ring"][1]


@pytest.fixture
def files(tmp_path):
    """A ring of dark ink, away from the corner of its sheet, and the model that knows rings."""
    Image.fromarray(255 - np.pad(RING_IMAGE, ((30, 5), (200, 5)))).save(tmp_path / "ring.png")
    save_model(known_model(), tmp_path / "known.json")
    return tmp_path / "ring.png", "--model", tmp_path / "known.json"


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(0, 27))
def test_the_lines_add_up_to_the_recognizers_score(small_model, index, gap):
    image = digits("test")[0][index].copy()
    image[gap : gap + 3] = 0  # damage brings in the further views
    it, (reading,) = explain(image, small_model), Recognizer(small_model).classify([image])
    assert it.label == reading
    assert np.sum([line[1:] for line in it.lines], axis=0).tolist() == sorted(it.decisions.scores[0])[:-3:-1]
    leads = [reason.lead for reason in it.reasons]
    assert leads == sorted(leads, reverse=True) and 0 < len(leads) <= 10
    assert all(check.holds for reason in it.reasons for check in reason.checks)
    assert it.nearest_miss.lead < 0 and not all(check.holds for check in it.nearest_miss.checks)


def test_a_ring_by_eye(kb, files):
    record = json.loads(kb("explain", *files, "--json").out)
    assert (record["label"], record["runner_up"], record["views"]) == (RING, BAR, 1)
    assert [(each["key"], each["vote"], each["runner_up_vote"]) for each in record["classes"]] == [
        (KEYS["loop"], 40, -40),
        (KEYS["any line"], 0, 5),
    ]
    assert (record["rest"], record["bias"], record["score"]) == ([0, 0], [-1, 1], [39, -34])
    assert record["share_shown"] == 75 / 73
    radii = np.linalg.norm(np.array(record["classes"][0]["strokes"][0]["points"]) - (250, 80), axis=1)
    assert np.abs(radii - 40).max() < 4


def test_the_nearest_miss_names_the_range_that_failed():
    model = replace(known_model(), biases=np.array([0, 500]))
    miss = explain(DASH, model).nearest_miss
    assert miss.key == KEYS["upright"]
    assert [check.name for check in miss.checks if not check.holds] == ["a.direction"]


def test_a_shortfall_is_measured_round_the_circle():
    assert Check("a", Range("normal", 10, 40), 350).shortfall == 20 / 360
    assert Check("a", Range("x", 10, 40), 100).shortfall == 60 / 101


@pytest.mark.parametrize("size", [100, 1000])
def test_the_key_stroke_opens_the_loop_and_spares_the_tail(size):
    key = explain(drawn(curve(50, 25, 18), [(50, 43), (50, 95)], size=size, pen=6), known_model()).key_stroke
    assert key.read_without == BAR
    assert key.stroke.points[:, 1].mean() < 0.45 * size


def test_under_the_coverage_rule_only_the_best_class_counts():
    votes = np.array([[60, 0], [70, 0], [0, 90], [10, 0], [0, 1]])
    model = replace(known_model(), rule=Rule.COVERAGE, votes=votes)
    it = explain(PICTURES["bar"][1], model)
    assert it.lines == [(KEYS["long upright"], 10_070, 0), ("2 other classes", 0, 0), ("bias", 0, 0)]
    assert it.score[1:] == (10_070, 0) and "coverage" in it.summary


@pytest.mark.parametrize("rule", Rule)
def test_a_dot_that_matches_nothing_is_explained(rule, tmp_path):
    it = explain(
        np.pad(np.full((2, 2), 255, np.uint8), 9),
        replace(known_model(), rule=rule, votes=np.zeros((5, 2), int)),
    )
    assert not it.reasons and "score" in str(it)
    it.save(tmp_path / "dot.svg")


def test_each_form_shows_everything_and_keeps_the_label_as_text(kb, files, tmp_path):
    wanted = [
        f"Read as {RING}",
        "skeleton",
        "simplified graph",
        KEYS["loop"],
        "(a:Loop)",
        "nearest miss",
        "+73",
    ]
    for suffix in ("svg", "html", "png"):
        assert kb("explain", *files, "--out", tmp_path / f"why.{suffix}").code == 0
    with chromium_page(390) as page:
        page.goto((tmp_path / "why.html").as_uri())
        shown = page.text_content("main")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.set_content(explain(RING_IMAGE, known_model())._repr_html_())
        assert RING in page.frame_locator("iframe").locator("h1").inner_text()
        assert not page.problems
    for text in (
        kb("explain", *files).out,
        "".join(ElementTree.parse(tmp_path / "why.svg").getroot().itertext()),
        shown,
    ):
        assert [words for words in wanted if words not in text] == []
    assert (np.asarray(Image.open(tmp_path / "why.png").convert("RGB")) == (0xD5, 0x5E, 0)).all(
        axis=2
    ).sum() > 500


def test_a_stored_glyph_is_explained_by_its_source(kb, stocked):
    assert "Read as 0" in kb("explain", "--glyph", "digits.npz#1", "--model", "small").out
    assert kb("explain", "--glyph", "nobody").failed_with("no stored glyph")


def test_bad_input(kb, files, tmp_path, digits_file):
    Image.new("L", (20, 20), 255).save(tmp_path / "blank.png")
    assert kb("explain", tmp_path / "blank.png").failed_with("holds no ink")
    assert kb("explain", tmp_path / "none.png").failed_with("none.png")
    assert kb("explain", digits_file, "--page", 151).failed_with("no page or image 151")
    assert kb("explain", *files, "--out", tmp_path / "why.jpg").failed_with(".png, .svg or .html", 2)
    assert kb("explain", *files, "--out", files[0]).failed_with("is an input", 2)
    assert kb("explain").failed_with("name an IMAGE", 2)
