"""Each library query, on a graph whose answers are known."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import BAR, EXAMPLES, KEYS, RING, WORDED_KEYS, known_model, stock
from support import contents

from kb.features.feature_class import FeatureClass, Part, Range
from kb.features.model import Validation
from kb.shape.measurements import Kind

NAMES = {key: name for name, key in (KEYS | WORDED_KEYS).items()}
ANSWERS = [
    ("identifies", {"label": RING}, "class hits of false_alarms", [("loop", 2, 2, 0)]),
    ("identifies", {"label": BAR}, "class hits of", [("upright", 2, 3), ("long upright", 2, 3)]),
    (
        "identifies",
        {"label": RING, "most_false_alarms": 1.0},
        "class false_alarm_rate worst_label",
        [("loop", 0, None), ("any line", 1, BAR)],
    ),
    (
        "separates",
        {"label": RING, "other": BAR, "limit": 1},
        "speaks_for class vote_difference rests_on",
        [(RING, "loop", 80, 5), (BAR, "upright", -60, 5)],
    ),
    ("class", {"class": KEYS["upright"]}, "votes seed_source", [([[BAR, 30], [RING, -30]], "bar")]),
    (
        "members",
        {"class": KEYS["loop"]},
        "label members of rests_on examples",
        [(RING, 2, 2, 6, ["ring", "thick ring"]), (BAR, 1, 4, 6, ["ring as bar"])],
    ),
    ("false-alarms", {"class": KEYS["loop"]}, "source taken_for rests_on", [("ring as bar", RING, 6)]),
    ("matches", {"glyph": "bar"}, "class vote", [("upright", 30), ("long upright", 20), ("any line", 5)]),
    ("uncovered", {}, "source uncovered rests_on", [("dash", 2, 6), ("ring as bar", 2, 6)]),
    ("mislabelled", {}, "source given looks_like rests_on", [("ring as bar", BAR, RING, 6)]),
    (
        "similar",
        {"glyph": "bar", "limit": 3},
        "source jaccard rests_on",
        [("thick bar", 1, 6), ("dash", 1 / 3, 6), ("ring", 1 / 4, 6)],
    ),
    ("decompositions", {"label": BAR}, "decomposition glyphs share", [("line", 3, 0.75), ("loop", 1, 0.25)]),
    ("styles", {"label": BAR}, "loops ends junctions glyphs", [([], 2, 0, 3), (["middle"], 0, 0, 1)]),
    (
        "spread",
        {"kind": "loop", "measurement": "turn"},
        "label measured rests_on median",
        [(BAR, 1, 4, 360), (RING, 2, 2, 360)],
    ),
    (
        "spread",
        {"kind": "loop", "second_kind": "line", "measurement": "joint_coverage"},
        "label least",
        [(BAR, 100), (RING, 100)],
    ),
    ("spread", {"kind": "line", "measurement": "least_degree"}, "label least", [(BAR, 1), (RING, 2)]),
    ("portrait", {"label": BAR}, "class together_hit_rate rests_on", [("upright", 0.5, 6)]),
    ("shared", {}, "class shared_by lowest_rate", [("any line", [BAR, RING], 1)]),
    ("shared", {"labels": [RING]}, "class highest_other_rate", [("loop", 0), ("any line", 1)]),
    ("sharing", {}, "label other classes", [(BAR, BAR, 3), (BAR, RING, 1), (RING, BAR, 1), (RING, RING, 2)]),
    ("parts", {}, "kind examples", [("line", [KEYS["upright"], KEYS["loop and upright"]])]),
    ("redundant", {}, "class other jaccard", [("upright", "long upright", 1)]),
    (
        "subsumed",
        {},
        "class subsumed_by",
        [("upright", "any line"), ("long upright", "upright"), ("long upright", "any line")],
    ),
    (
        "alphabets",
        {"dataset": "drawn", "limit": 1},
        "label class hit_rate false_alarm_rate rests_on",
        [(BAR, "upright", 0.5, 0, 6), (RING, "loop", 1, 0.25, 6)],
    ),
]
IN_WORDS = [
    (
        "vocabulary",
        {"limit": 3},
        "name classes labels classes_for_each",
        [
            ("large loop", 3, [RING], [2]),
            ("very tall line", 2, [BAR], [1]),
            ("very long level line", 1, [BAR], [1]),
        ],
    ),
    (
        "portrait",
        {"label": BAR},
        "english hit_rate together_hit_rate together_false_alarm_rate",
        [("A very tall line.", 2 / 3, 0.75, 0), ("A very long level line.", 1 / 3, 0.75, 0)],
    ),
    ("portrait", {"label": RING}, "false_alarm_rate together_false_alarm_rate", [(0, 0.25)]),
    (
        "uses",
        {"type": "a line, very tall"},
        "class speaks_for",
        [("a very tall line", BAR), ("a very tall line, along with a large loop", None)],
    ),
    ("having", {"words": "large loop"}, "label glyphs of", [(RING, 2, 2), (BAR, 1, 4)]),
    ("having", {"words": "An upright line with a free end."}, "label share", [(BAR, 0.5), (RING, 0)]),
    ("having", {"words": "a loop, longer than a line", "dataset": "drawn"}, "glyphs", [(2,), (1,)]),
    ("serves", {"labels": [RING]}, "name classes of", [("large loop", 2, 3), ("line", 1, 1)]),
    (
        "pairs",
        {},
        "name other labels",
        [("very tall line", "large loop", []), ("large loop", "line", [RING])],
    ),
    ("growth", {"labels": [RING, BAR]}, "label new vocabulary", [(RING, 2, 2), (BAR, 2, 4)]),
    (
        "class",
        {"class": WORDED_KEYS["a large loop, along with a line"]},
        "part_types",
        [(["large loop", "line"],)],
    ),
    ("parts", {}, "part_type classes", [("large loop", 3), ("very tall line", 2)]),
]
ASKED = [("known", *each) for each in ANSWERS] + [("worded", *each) for each in IN_WORDS]


@pytest.fixture(scope="module")
def known(emptied):
    with emptied() as knowledge:
        yield stock(knowledge)


def test_every_query_is_listed_and_has_a_known_answer(kb):
    listed = [json.loads(line)["query"] for line in kb("query", "--format", "jsonl").out.splitlines()]
    assert set(listed) == {name for _, name, *_ in ASKED} | {"types"}  # test_docs holds it to the matcher


@pytest.mark.parametrize(("model", "name", "parameters", "columns", "expected"), ASKED)
def test_the_answer(known, model, name, parameters, columns, expected):
    table = known.query(name, parameters, model)
    named = [tuple(NAMES.get(str(row[column]), row[column]) for column in columns.split()) for row in table]
    assert named == expected

    # What --show prints is one statement that needs no parameters.
    assert known.database.read(known.script(name, parameters, model)) == table.rows


@pytest.mark.parametrize(
    ("arguments", "cause", "code"),
    [
        ("identifies --param label=7", "label cannot be '7'", 2),
        ("identifies --param label=1 --param limit=0", "at least 1", 2),
        ("shared --param labels=1,7", "labels cannot be '7'", 2),
        ("spread --param measurement=turns", "the nearest are 'turn'", 2),
        ("having --param words=uprite", "the nearest are 'upright'", 2),
        ("uses --param type=lop", "no part type 'lop'; choose from loop, line", 2),
        ("types --param glyph=nobody", "graphs of no glyph", 1),
        ("members --param class=abc", "no class 'abc'", 1),
        ("similar --param glyph=nobody", "kb match", 1),
        ("uncovered --param dataset=other", "no dataset named 'other'", 1),
    ],
)
def test_a_misspelt_argument_is_named(kb, known, arguments, cause, code):
    assert kb("query", *arguments.split(), "--model", "known").failed_with(cause, code)


def test_a_narrow_terminal_loses_no_text(kb, known, monkeypatch):
    (row,) = known.query("identifies", {"label": BAR, "limit": 1}, "known")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    out = kb("query", "identifies", "--param", "label=1", "--model", "known").out
    assert max(map(len, out.splitlines())) <= 70
    assert row["english"] in " ".join(out.split())


def test_matching_again_or_in_cypher_adds_nothing_new(kb, known):
    before = contents(known)
    assert "6 glyphs were matched before" in kb("match", "drawn", "--model", "known").out
    assert contents(known) == before
    known.import_model(known_model(), "twin")
    assert "Recorded 13 matches of 6" in kb("match", "drawn", "--model", "twin", "--engine", "cypher").out
    assert known.query("similar", {"glyph": "bar"}, "twin") == known.query(
        "similar", {"glyph": "bar"}, "known"
    )
    known.delete_model("twin")


def test_another_alphabet_is_counted_only_when_asked_for(known):
    known.ingest([replace(each, label=BAR) for each in EXAMPLES[-2:]], "foreign")
    assert known.match("foreign", "known").is_foreign
    assert [row["rests_on"] for row in known.query("mislabelled", model="known")] == [6]
    assert len(known.query("mislabelled", {"dataset": "foreign"}, "known")) == 2
    known.delete_dataset("foreign")


def test_glyphs_with_no_label_are_matched_and_never_blamed(known):
    known.ingest([replace(EXAMPLES[0], label=None, source="unlabelled")], "read")
    assert known.match("read", "known").matches == 3
    assert known.query("similar", {"glyph": "unlabelled"}, "known")[0]["source"] == "bar"
    assert [len(known.query(name, model="known")) for name in ("uncovered", "mislabelled")] == [2, 1]
    known.delete_dataset("read")


ENDS = st.sampled_from([0, 1, 90, 200, 359])


@settings(max_examples=8)
@given(st.lists(st.tuples(ENDS, ENDS), min_size=8, max_size=12, unique=True))
def test_a_class_is_subsumed_exactly_when_its_directions_are_a_subset(known, ends):
    classes = {
        FeatureClass((Part(Kind.ARC, (Range("normal", *each),)),)): Range("normal", *each) for each in ends
    }
    allowed = {each.key: {n for n in range(360) if n in bounds} for each, bounds in classes.items()}
    zeros = np.zeros((len(classes), 2), int)
    changes = {"votes": zeros, "validation": Validation(np.ones(2, int), zeros, False), "overlaps": ()}
    known.import_model(
        replace(known_model(), classes=tuple(classes), seeds=(None,) * len(ends), **changes), "arcs"
    )
    found = {(row["class"], row["subsumed_by"]) for row in known.query("subsumed", {"limit": 200}, "arcs")}
    known.delete_model("arcs")
    assert found == {(a, b) for a, b in permutations(allowed, 2) if allowed[a] <= allowed[b]}


def test_a_query_loads_no_image_code(known):
    script = "import sys, kb.commands.app as a; a.app(standalone_mode=False); print('numba' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "query", "sharing", "--model", "known"], capture_output=True
    )
    assert done.stdout.endswith(b"False\n") and b"rests_on" in done.stdout
