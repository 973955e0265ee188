"""Each output replaces our own freely, an input never, and any other file only with --force."""

from pathlib import Path

import numpy as np
import pytest
from known import EXAMPLES, KEYS, known_model, stock
from PIL import Image
from support import bundled, write_idx

from kb import Disable, KbError, KnowledgeBase, explain
from kb.features.model_file import save_model

MODEL = ("--model", "known.json")
COMPARE = ("compare", "--system", "nearest-neighbour", "--scenes", 0, "--train", "a.npz", "--test", "a.npz")
COMMANDS = [
    ("why.html", ("explain", "glyph.png", *MODEL, "--out", "why.html")),
    ("why.svg", ("explain", "glyph.png", *MODEL, "--out", "why.svg")),
    ("site.html", ("report", *MODEL, "--out", "site.html")),
    ("shared.csv", ("reuse", *MODEL, "--out", ".")),
    ("network.graphml", ("reuse", *MODEL, "--out", ".")),
    ("new.json", ("correct", *MODEL, "--disable", KEYS["loop"], "--out", "new.json")),
    ("new.json", ("model", "export", "known", "new.json")),
    ("plot.svg", (*COMPARE, "--plot", "plot.svg")),
]
SLOW_COMMANDS = [
    ("new.json", ("train", "drawn", "--out", "new.json")),
    ("new.json", ("teach", "a.npz", *MODEL, "--out", "new.json")),
]


@pytest.fixture(scope="module")
def known(emptied):
    with emptied() as knowledge:
        yield stock(knowledge)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(255 - np.pad(EXAMPLES[0].crop.pixels, 40)).save("glyph.png")
    save_model(known_model(), Path("known.json"))
    bundled(Path("a.npz"), 2, labels="01")


@pytest.mark.parametrize(("name", "command"), COMMANDS + SLOW_COMMANDS)
def test_a_users_file_stops_a_command_before_its_work(kb, monkeypatch, name, command):
    monkeypatch.setattr(KnowledgeBase, "open", None)
    Path(name).write_text("mine")
    before = sorted(Path().iterdir())
    outcome = kb(*command)
    assert outcome.failed_with("--force")
    assert (outcome.out, len(outcome.err.splitlines())) == ("", 1)
    assert (Path(name).read_text(), sorted(Path().iterdir())) == ("mine", before)


@pytest.mark.parametrize(("name", "command"), COMMANDS)
def test_force_replaces_it_and_then_it_is_ours(kb, known, name, command):
    Path(name).write_text("mine")
    assert kb(*command, "--force").code == 0
    assert Path(name).read_text("utf-8") != "mine"
    assert kb(*command).code == 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("glyph.png", ("explain", "glyph.png", "--out")),
        ("known.json", ("explain", "glyph.png", *MODEL, "--out")),
        ("known.json", ("model", "export", "known.json")),
        ("a.npz", ("report", "--on", "a.npz", "--out")),
        ("glyph.png", ("report", "--on", "labels.csv", "--out")),
        ("labels-idx1", ("teach", "images-idx3", "--out")),
        ("mine.toml", ("correct", "--add", "mine.toml", "--out")),
        ("mine.toml", ("train", "drawn", "--queries", ".", "--out")),
        ("a.npz", (*COMPARE, "--plot")),
        ("a.npz", (*COMPARE, "--results")),
    ],
)
def test_force_never_replaces_an_input(kb, name, command):
    write_idx(Path("images-idx3"), np.zeros((2, 8, 8)))
    write_idx(Path("labels-idx1"), np.arange(2))
    Path("mine.toml").write_text("label = 1")
    Path("labels.csv").write_text("file,label\nglyph.png,1\n")
    Path("link.png").symlink_to(name)
    before = Path(name).read_bytes()
    assert kb(*command, "link.png", "--force").failed_with("is an input", 2)
    assert Path(name).read_bytes() == before


def test_python_results_remember_their_inputs(known):
    why = explain("glyph.png", "known.json")
    correction = known.correct(Disable(KEYS["loop"]), model="known.json")
    for result, name in [
        (why, "glyph.png"),
        (why.page(), "glyph.png"),
        (correction, "known.json"),
        (known.report("known.json"), "known.json"),
    ]:
        with pytest.raises(KbError, match="is an input"):
            result.save(name, force=True)
        Path("notes.html").write_text("mine")
        with pytest.raises(KbError, match="force=True"):
            result.save("notes.html")
        assert Path("notes.html").read_text() == "mine"
