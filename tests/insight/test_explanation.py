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
from scipy.spatial import KDTree
from support import curve, digits, drawn
from writing import on_paper, recognizer, written

from kb import KbError, Recognizer, explain
from kb.features.feature_class import Range
from kb.features.model import Rule
from kb.features.model_file import save_model
from kb.features.phrases import class_from_english
from kb.image.crops import single_crop
from kb.insight.cutting import cut, evenly
from kb.insight.explanation import Explanation, Explanations
from kb.insight.reasons import Check

RING_IMAGE = PICTURES["ring"][1]


@pytest.fixture
def files(tmp_path):
    """A ring of dark ink, away from the corner of its sheet, and the model that knows rings."""
    Image.fromarray(255 - np.pad(RING_IMAGE, ((30, 5), (200, 5)))).save(tmp_path / "ring.png")
    save_model(known_model(), tmp_path / "known.json")
    return tmp_path / "ring.png", "--model", tmp_path / "known.json"


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(0, 27))
def test_the_shares_and_the_prior_add_up_to_the_recognizers_margin(index, gap):
    image = digits("test")[0][index].copy()
    image[gap : gap + 3] = 0  # damage brings in the further views
    crop = single_crop(image)
    it = Explanation(recognizer().model, recognizer().engine, crop)
    second, first = sorted(recognizer().decide([crop]).scores[0])[-2:]
    shares = [piece.share for piece in it.ink]
    assert sum(shares) + it.prior == it.margin == first - second
    assert shares == sorted(shares, reverse=True)
    assert len({piece.english for piece in it.ink}) == len(shares) <= 8
    assert all(check.holds for reason in it.reasons for check in reason.checks)
    assert it.nearest_miss.lead < 0 and not all(check.holds for check in it.nearest_miss.checks)


@pytest.mark.parametrize("seed", range(5))
def test_any_scribble_is_cut_into_at_most_eight_pieces_of_itself(seed):
    random = np.random.default_rng(seed)
    vertices = random.uniform(0, 100, (30, 2))
    edges = np.array([random.choice(30, 2, replace=False) for _ in range(1 + 12 * seed)])
    pieces = cut(vertices, edges, 100)
    skeleton = np.concatenate([evenly(ends, 0.2) for ends in vertices[edges]])
    assert 1 <= len(pieces) <= 8
    assert KDTree(skeleton).query(np.concatenate(pieces))[0].max() < 0.2


def test_pieces_end_at_corners_and_junctions():
    vertices = np.array([(0, 0), (25, 0), (50, 0), (25, 25), (38, 27), (50, 25)], float)
    pieces = cut(vertices, np.array([(0, 1), (1, 2), (1, 3), (3, 4), (4, 5)]), 100)
    assert sorted(sorted(piece[[0, -1]].round().tolist()) for piece in pieces) == [
        [[0, 0], [25, 0]],
        [[25, 0], [25, 25]],
        [[25, 0], [50, 0]],
        [[25, 25], [50, 25]],
    ]


def test_a_ring_by_eye(kb, files):
    record = json.loads(kb("explain", *files, "--json", "--single").out)
    assert (record["label"], record["runner_up"], record["views"]) == (RING, BAR, 1)
    assert (record["margin"], record["prior"], record["score"], record["bias"]) == (
        73,
        -2,
        [39, -34],
        [-1, 1],
    )
    assert sum(piece["share"] for piece in record["ink"]) == 75
    assert [(each["key"], each["vote"], each["runner_up_vote"]) for each in record["classes"]] == [
        (KEYS["loop"], 40, -40)
    ]
    assert (record["rest"], record["share_shown"]) == ([0, 5], 80 / 73)
    for piece in [*record["ink"], record["key_stroke"], *record["classes"][0]["strokes"]]:
        assert np.abs(np.linalg.norm(np.array(piece["points"]) - (250, 80), axis=1) - 40).max() < 4


def test_pieces_are_named_by_part_types_or_else_by_their_shape():
    image = drawn([(20, 10), (20, 90), (42, 90)], pen=4)
    classes = tuple(
        map(
            class_from_english,
            ["a level line", "an upright line", "a loop", "a deep hollow opening left", "a thick arc"],
        )
    )
    votes = np.array([[500, 0], [0, 90], [0, 0], [0, 0], [0, 0]])
    it = explain(image, replace(known_model(), classes=classes, votes=votes), single=True)
    assert (it.ink[0].english, it.ink[0].points[:, 1].min() > 75) == ("the level line at the bottom", True)
    assert "the short upright line on the left, part of an upright line" in [each.english for each in it.ink]
    assert it.paragraph.startswith("A 1 and not a")
    assert "mostly because of the level line at the bottom (1)." in it.paragraph
    free = replace(known_model(), votes=np.array([[30, -30], [0, 0], [0, 0], [0, 0], [0, 0]]))
    assert {piece.english for piece in explain(PICTURES["bar"][1], free, single=True).ink} == {
        "the upright line at the top",
        "the upright line in the middle",
        "the upright line at the bottom",
    }


@pytest.mark.parametrize(
    ("turns", "gap", "region"),
    [(0, 8, None), (1, 8, None), (2, 8, None), (0, -9, None), (0, 8, (0.1, 0.4, 0.9, 0.6))],
)
def test_it_explains_the_reading_that_recognize_gave(turns, gap, region):
    ink = np.rot90(written("23\n7453", size=(260, 330), gap=gap), turns)
    page = on_paper(ink)
    reading = recognizer().read(page, region=region)
    assert reading.turned == -90 * turns % 360 and len(reading.glyphs) >= 4
    for glyph, it in zip(reading.glyphs, explain(page, recognizer().model, region=region), strict=True):
        record, given = it.to_json(), glyph.to_json()
        assert all(record[key] == given[key] for key in ("label", "best", "confidence", "runner_up", "box"))
        # The score for a space before the mark is no rival of its labels.
        best = it.model.labels[it.decisions.scores[0, : it.model.labels.index("?")].argmax()]
        assert (best, it.decisions.views[0]) == (glyph.best, glyph.views)
        x, y = np.concatenate([piece["points"] for piece in record["ink"]]).round().astype(int).T
        assert (ink[y, x] > 100).mean() > 0.9


def test_a_refused_mark_is_explained_in_the_views_that_it_was_read_in():
    model = replace(known_model(), temperature=1000.0)
    reader = Recognizer(model)
    (glyph,) = reader.read(RING_IMAGE, single=True).glyphs
    it = Explanation(model, reader.engine, replace(glyph, label=None, views=1))
    assert glyph.views > 1
    assert (it.label, it.best, it.margin) == (None, RING, 73)
    assert it.headline.startswith("Refused") and "not taken for a glyph" in it.paragraph


def test_a_page_gives_a_line_of_json_and_a_picture_for_each_glyph(kb, tmp_path):
    Image.fromarray(on_paper(written("56", size=(160, 240)))).save(tmp_path / "page.png")
    lines = kb("explain", tmp_path / "page.png", "--json", "--out", tmp_path / "why.html").out.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["5", "6"]
    assert (tmp_path / "why.html").read_text().count('class="pieces"') == 2
    with pytest.raises(KbError, match="at most 60 glyphs"):
        Explanations([explain(RING_IMAGE, known_model(), single=True)] * 61).save(tmp_path / "why.png")


def test_the_nearest_miss_names_the_range_that_failed():
    model = replace(known_model(), biases=np.array([0, 500]))
    miss = explain(DASH, model, single=True).nearest_miss
    assert miss.key == KEYS["upright"]
    assert [check.name for check in miss.checks if not check.holds] == ["a.direction"]


def test_a_shortfall_is_measured_round_the_circle():
    assert Check("a", Range("normal", 10, 40), 350).shortfall == 20 / 360
    assert Check("a", Range("x", 10, 40), 100).shortfall == 60 / 101


@pytest.mark.parametrize("size", [100, 1000])
def test_the_key_stroke_opens_the_loop_and_spares_the_tail(size):
    image = drawn(curve(50, 25, 18), [(50, 43), (50, 95)], size=size, pen=6)
    key = explain(image, known_model(), single=True).key_stroke
    assert key.read_without == BAR
    assert key.piece.points[:, 1].mean() < 0.45 * size


def test_under_the_coverage_rule_only_the_best_class_counts():
    votes = np.array([[60, 0], [70, 0], [0, 90], [10, 0], [0, 1]])
    model = replace(known_model(), rule=Rule.COVERAGE, votes=votes)
    it = explain(PICTURES["bar"][1], model, single=True)
    assert [reason.key for reason in it.reasons] == [KEYS["long upright"]]
    assert (it.score, it.prior, sum(piece.share for piece in it.ink)) == ((10_070, 0), 0, 10_070)
    assert "coverage" in it.note


@pytest.mark.parametrize("rule", Rule)
def test_a_dot_that_matches_nothing_is_explained(rule, tmp_path):
    it = explain(
        np.pad(np.full((2, 2), 255, np.uint8), 9),
        replace(known_model(), rule=rule, votes=np.zeros((5, 2), int)),
        single=True,
    )
    assert not it.reasons and "margin" in str(it) and it.margin == it.prior
    it.save(tmp_path / "dot.svg")


def test_each_form_shows_everything_and_keeps_the_label_as_text(kb, files, tmp_path):
    files = (*files, "--single")
    wanted = [f"Read as {RING}", "mostly because", "the prior", "+73"]
    folded = ["skeleton", "simplified graph", KEYS["loop"], "(a:Loop)", "nearest miss"]
    for suffix in ("svg", "html", "png"):
        assert kb("explain", *files, "--out", tmp_path / f"why.{suffix}").code == 0
    with chromium_page(390) as page:
        page.goto((tmp_path / "why.html").as_uri())
        shown = page.inner_text("main")
        page.click("summary")
        unfolded = page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.set_content(explain(RING_IMAGE, known_model(), single=True)._repr_html_())
        assert RING in page.frame_locator("iframe").locator("h1").inner_text()
        assert not page.problems
    for text in (
        kb("explain", *files).out,
        "".join(ElementTree.parse(tmp_path / "why.svg").getroot().itertext()),
        shown,
    ):
        assert [words for words in wanted if words not in text] == []
        assert [words for words in folded if words in text] == []
    for text in (unfolded, kb("explain", *files, "--details").out):
        assert [words for words in folded if words not in text] == []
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
    assert kb("explain", *files, "--region", "0,0,2,2").failed_with("within the page", 2)
    assert kb("explain", "--glyph", "any", "--at", 2).failed_with("not a stored glyph", 2)
    assert kb("explain").failed_with("name an IMAGE", 2)
