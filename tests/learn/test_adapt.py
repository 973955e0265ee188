"""Adapting a model to a user's lines."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image
from support import contents, drawn
from writing import on_paper, read, write, written

from kb import Recognizer
from kb.features.model_file import load_model, shipped_model, to_bytes
from kb.learn.lines.adapt import _with_own_labels

ODD_SEVEN = [(15, 10), (85, 90)], [(85, 10), (15, 90)], [(15, 10), (85, 10)]
"""No other writer's."""


def line(text, seed):
    random, ink, x = np.random.default_rng(seed), np.zeros((120, 340), np.uint8), 20
    for digit in text:
        if digit == "7":
            strokes = [np.array(stroke) + random.normal(0, 3, (2, 2)) for stroke in ODD_SEVEN]
            ink[28:92, x : x + 64] = drawn(*strokes, size=64)
            x += 70
        else:
            x = write(ink, digit, x, 90, gap=int(random.integers(4, 14)))
    return on_paper(cv2.warpAffine(ink, np.array([[1, random.normal(0, 0.1), 0], [0, 1, 0]]), (340, 120)))


def lines(folder, count, mistyped=()):
    folder.mkdir()
    random, rows = np.random.default_rng(0), ["file,text"]
    for number in range(count):
        text = "".join(random.permutation([*random.choice(list("0234568"), 2), "7"]))
        Image.fromarray(line(text, number)).save(folder / f"{number}.png")
        rows.append(f"{number}.png,{'919191' if number in mistyped else text}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def test_it_learns_a_hand_from_text_alone_and_forgets_no_sign(kb, knowledge, tmp_path):
    before, folder = to_bytes(shipped_model()), lines(tmp_path / "mine", 44, mistyped=(3, 4))
    outcome = kb("adapt", folder, "--out", tmp_path / "mine.json.gz")
    assert outcome.code == 0, outcome.err
    model = load_model(tmp_path / "mine.json.gz")
    assert to_bytes(model) == to_bytes(knowledge.model("mine-adapted"))
    assert "before: 0 of 4 right" in outcome.out and "after:  4 of 4 right" in outcome.out
    assert [row.split()[0] for row in outcome.out.splitlines() if "919191" in row] == ["3.png", "4.png"]
    assert read(line("272", 99)).text != Recognizer(model).read(line("272", 99)).text == "272"
    assert Recognizer(model).read(written("-3.14")).text == "-3.14"
    steps = model.lines.model.selection[len(shipped_model().lines.model.selection) :]
    assert {step.name for step in steps} == {"1-uninformative", "2-redundant"}
    assert to_bytes(shipped_model()) == before and "Candidate" not in contents(knowledge)


def test_bad_lessons_get_a_message_and_store_nothing(kb, knowledge, tmp_path):
    assert kb("adapt", tmp_path).failed_with("labels.csv")
    assert kb("adapt", lines(tmp_path / "few", 5)).failed_with(
        "20 or more different lines with their text; got 5"
    )
    table = lines(tmp_path / "odd", 20) / "labels.csv"
    assert kb("adapt", table.parent, "--out", table).failed_with("is an input", code=2)
    table.write_text(table.read_text() + "€", encoding="utf-8")
    assert kb("adapt", table.parent).failed_with("lacks €, as in 19.png")
    unrelated = np.random.default_rng(0).integers(10**5, 10**6, 20)
    table.write_text("file,text\n" + "".join(f"{at}.png,{text}\n" for at, text in enumerate(unrelated)))
    assert kb("adapt", table.parent).failed_with("texts fit their images")
    assert not knowledge.models().rows


def test_a_query_can_drop_every_candidate(kb, knowledge, tmp_path):
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries" / "all.cypher").write_text(
        "MATCH (:Run {kb_id: $run})-[:STAGES]->(c:Candidate) RETURN c"
    )
    outcome = kb("adapt", lines(tmp_path / "mine", 20), "--queries", tmp_path / "queries")
    assert outcome.failed_with("the selection query all dropped every candidate")


def test_a_model_with_no_training_on_lines_starts_from_the_shipped_reader(small_model):
    reader = _with_own_labels(small_model)
    assert set(reader.model.classes) >= set(small_model.classes)
    assert Recognizer(replace(small_model, lines=reader)).read(written("-20.35")).text == "-20.35"
