import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support import bundled, some_digits

from kb.baselines import pages
from kb.baselines.pages import Pages, page_trials
from kb.baselines.plot import error_plot
from kb.baselines.results import Results, Trial
from kb.features.model_file import SHIPPED_FILE, shipped_model

NEAREST = ("--system", "nearest-neighbour")


@pytest.fixture
def compare(kb, tmp_path):
    """The rows of a comparison on 50 test digits."""
    test = bundled(tmp_path / "test.npz", 5, "test")

    def run(*arguments):
        outcome = kb("compare", "--test", test, "--scenes", 0, "--format", "jsonl", *arguments)
        assert outcome.code == 0, outcome.err
        return [json.loads(line) for line in outcome.out.splitlines()]

    return run


@pytest.fixture
def folder(tmp_path):
    """One page of print, labelled rightly, and the same labelled with a digit too many."""
    page = Image.new("L", (260, 90), 255)
    ImageDraw.Draw(page).text((30, 15), "2584", 0, ImageFont.load_default(56))
    for name in ("a.png", "-b c.png"):
        page.save(tmp_path / name)
    (tmp_path / "labels.csv").write_text("file,text\na.png,2584\n-b c.png,258 46\n")
    return tmp_path


def test_every_system_takes_every_test(compare, tmp_path):
    images, labels = some_digits(3, "test")
    np.savez(tmp_path / "small.npz", images=255 - images[:, 4:-4, 4:-4], labels=labels)
    whole, cropped, ours = compare(
        *("--system", "histograms-intersection", "--system", "stroke-kb", "--model", SHIPPED_FILE),
        *(
            "--per-class",
            20,
            "--scenes",
            12,
            "--usps",
            tmp_path / "small.npz",
            "--plot",
            tmp_path / "plot.png",
        ),
    )
    assert [row["input"] for row in (whole, cropped)] == ["as given", "cropped"]
    assert whole["shifted, scaled %"] < 50 < cropped["shifted, scaled %"]
    assert min(cropped["framed %"], ours["framed %"]) > 70
    for row in (whole, cropped, ours):
        assert min(row["clean %"], row["multi-digit %"]) > 70
        assert min(row["glyphs/s"], row["size MB"]) > 0
    assert min(cropped["USPS %"], ours["USPS %"], ours["shifted, scaled %"]) > 70
    assert (whole["examples"], ours["examples"]) == (200, shipped_model().provenance["glyphs"])
    assert ours["training s"] is None
    assert Image.open(tmp_path / "plot.png").width > 1000


def test_ours_is_trained_on_the_same_draw(compare, tmp_path):
    pair = bundled(tmp_path / "pair.npz", 10, "test", "07")
    train = bundled(tmp_path / "train.npz", 5, labels="07")
    rows = compare(*NEAREST, "--system", "stroke-kb", "--train", train, "--test", pair, "--per-class", 2)
    assert [row["examples"] for row in rows] == [4, 4, 4]
    assert rows[-1]["clean %"] >= 90
    assert rows[-1]["training s"] > 0


def test_saved_rows_are_reused_only_for_the_same_digits(compare, tmp_path):
    path = tmp_path / "rows.jsonl"
    arguments = (*NEAREST, "--per-class", 3, "--results", path)
    compare(*arguments)
    marked = [json.loads(line) | {"training_seconds": 999} for line in path.read_text().splitlines()]
    path.write_text("\n".join(map(json.dumps, marked)))
    assert [row["training s"] == 999 for row in compare(*arguments, "--per-class", 1)] == [0, 0, 1, 1]
    for change in (("--seed", 1), ("--test", bundled(tmp_path / "other.npz", 4, "test"))):
        assert all(row["training s"] != 999 for row in compare(*arguments, *change))


def test_again_redoes_only_the_named_systems_and_only_once(tmp_path):
    def examples(results, system, count):
        return results.get(system, Trial, lambda: Trial(system, True, count, {}, 0, 0, 0)).examples

    first = Results(tmp_path / "rows.jsonl")
    assert [examples(first, system, 1) for system in "ab"] == [1, 1]
    second = Results(tmp_path / "rows.jsonl", again=["b"])
    assert [examples(second, *each) for each in (("a", 2), ("b", 2), ("b", 3))] == [1, 2, 2]


def test_the_plot_has_error_against_examples_with_ours_in_both_panels():
    measured = [("trees", False, 100, 0.5), ("trees", False, 10, 0.25), ("trees", True, 10, 0.75)]
    trials = [
        Trial(*each[:3], {"clean": each[3]}, 0, 0, 0) for each in [*measured, ("stroke-kb", True, 10, 1)]
    ]
    assert [[line.get_xydata().tolist() for line in panel.lines] for panel in error_plot(trials).axes] == [
        [[[10, 75], [100, 50]], [[10, 0.01]]],
        [[[10, 25]], [[10, 0.01]]],
    ]


@pytest.mark.parametrize("engine", ["tesseract", "rapidocr"])
def test_an_installed_engine_reads_the_pages(folder, engine):
    if engine == "rapidocr":
        pytest.importorskip("rapidocr")
    elif not (shutil.which("tesseract") or os.environ.get("CI")):
        pytest.skip("needs Tesseract")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(*((pages, "find_spec") if engine == "tesseract" else (shutil, "which")), lambda _: None)
        trials = page_trials(Pages.load(folder), Results())
    assert [trial.system for trial in trials] == [engine, f"{engine}-line", "stroke-kb"]
    assert [(trial.exact, trial.digit_error) for trial in trials[:2]] == [(1 / 2, 1 / 9)] * 2


def test_rapidocr_reads_a_glyph_that_its_detector_misses():
    pytest.importorskip("rapidocr")
    glyph = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(glyph).line([(30, 20), (170, 20), (80, 190)], 0, 8)
    assert pages.rapidocr_reader(finds_lines=True)(np.asarray(glyph)) == "7"


def test_a_missing_engine_is_named_and_left_out(kb, folder, monkeypatch):
    monkeypatch.setattr(pages, "find_spec", lambda _: None)
    monkeypatch.setenv("PATH", "")
    outcome = kb("compare", *NEAREST, "--per-class", 1, "--scenes", 0, "--pages", folder)
    assert "Leaving out tesseract, which is not installed" in outcome.err
    assert outcome.out.splitlines()[-1].split()[:3] == ["stroke-kb", folder.name, "2"]
    assert "rapidocr" not in outcome.out


@pytest.mark.parametrize(
    ("arguments", "cause", "code"),
    [
        (("--system", "forest"), "there is no system 'forest'; choose from nearest-neighbour", 2),
        (("--plot", "plot.txt"), "must end in", 2),
        (("--plot", "nowhere/plot.png"), "does not exist", 1),
        (("--train", "."), "must be an IDX file or an .npz", 1),
        (("--usps", "usps.npz"), "usps.npz does not exist", 1),
        (("--train", "ones.npz"), "two or more labels", 1),
        (("--pages", "."), "folder whose labels.csv has", 1),
        (("--pages", ".", "--format", "csv"), "use --format jsonl", 2),
        (("--results", "ones.npz"), "is not a results file", 1),
        (("--model", "absent.json"), "there is no model file", 1),
    ],
)
def test_bad_input_gets_one_line(kb, tmp_path, monkeypatch, arguments, cause, code):
    monkeypatch.chdir(tmp_path)
    bundled(tmp_path / "ones.npz", 3, labels="1")
    assert kb("compare", *NEAREST, *arguments).failed_with(cause, code)
