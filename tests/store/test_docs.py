"""The pages that describe the graph, held to the graph itself."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import contents

from kb import AddClass, Recognizer
from kb.datasets.sources import read_source
from kb.features.english import type_name
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.words import WORDS
from kb.shape.describe import describe
from kb.shape.measurements import MEASUREMENTS
from kb.store.queries import library

DOCS = Path(__file__).parents[2] / "docs"
COOKBOOK = "queries#Cypher cookbook"


def page(name):
    """A page, or all of it from a heading on, as in "queries#Cypher cookbook"."""
    name, _, heading = name.partition("#")
    text = (DOCS / f"{name}.md").read_text(encoding="utf-8")
    return text[text.index(f"# {heading}") :]


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


@pytest.fixture(scope="module")
def matched(small_model, emptied, digits_file):
    with emptied() as knowledge:
        knowledge.ingest(digits_file, "digits")
        knowledge.import_model(small_model, "small")
        knowledge.match("digits", "small")
        yield knowledge


@pytest.mark.parametrize(
    "recipe",
    blocks(COOKBOOK, "cypher") + blocks("schema", "cypher"),
    ids=lambda recipe: recipe.splitlines()[-1][:40],
)
def test_each_recipe_answers_with_no_parameters(matched, recipe):
    rows = matched.database.read(recipe)
    assert rows and None not in rows[0].values()


def test_recognition_in_cypher_gives_the_recognizers_scores(matched, small_model, digits_file):
    (recipe,) = [each for each in blocks(COOKBOOK, "cypher") if "knows.bias" in each]
    crops = {example.source: example.crop for example in read_source(digits_file)}
    rows = matched.query(recipe)
    plain = Recognizer(small_model).decide([crops[row["source"]] for row in rows]).looks[0]
    scores = plain.matches.summed(small_model.votes) + small_model.biases
    assert [row["score"] for row in rows] == scores.max(axis=1).tolist()


def test_the_py2neo_recipe(matched, small_model, capsys):
    exec(blocks(COOKBOOK, "python")[0], {})
    lines = capsys.readouterr().out.splitlines()
    assert [int(line.split()[0]) for line in lines] == sorted(small_model.votes[:, 5], reverse=True)[:3]
    assert all(line.endswith(".") for line in lines)


def test_the_example_class_file_is_a_nine(matched, tmp_path):
    (tmp_path / "nine.toml").write_text(blocks("training", "toml")[0])
    model = matched.correct(AddClass.read(tmp_path / "nine.toml"), model="small").model
    assert model.labels[model.validation.hit_rates[-1].argmax()] == "9"


def test_the_schema_page_names_everything_that_is_stored(matched):
    properties = matched.query("MATCH (n) UNWIND keys(n) AS name RETURN DISTINCT name").rows
    properties += matched.query(
        "MATCH ()-[r:!CONSTRAINS]->() UNWIND keys(r) AS name RETURN DISTINCT name"
    ).rows
    names = [*contents(matched), *(row["name"] for row in properties)]
    names = [re.sub("_(low|high)$", "", name) for name in names]
    assert [name for name in [*names, *MEASUREMENTS] if f"`{name}`" not in page("schema")] == []


def test_the_schema_page_has_every_word_with_its_range():
    table = dict(
        re.findall(r"^\| `(\w+)` \| (.*) \|$", page("schema").partition("## Words")[2], re.MULTILINE)
    )
    listed = {
        (name, int(low), int(high), word)
        for name, cell in table.items()
        for word, low, high in re.findall(r"\*([^*]+)\* (\d+)-(\d+)", cell)
    }
    assert listed == {(b.name, b.low, b.high, b.word) for b, _ in WORDS.values()}


def test_the_cookbooks_commands_answer(kb, matched):
    for line in "".join(blocks(COOKBOOK, "sh")).splitlines():
        outcome = kb(*shlex.split(line, comments=True)[1:], "--model", "small", "--format", "jsonl")
        assert outcome.code == 0 and outcome.out, line


def test_an_unmatched_glyphs_primitives_have_the_types_that_the_matcher_gives(matched, small_model):
    examples, types = read_source("bundled-test", per_class=1), small_model.vocabulary
    matched.ingest(examples, "unmatched")
    graphs = describe([example.crop.pixels for example in examples], small_model.shape)
    bound = MemoryEngine([FeatureClass((part,)) for part in types]).bind(graphs)
    for example, found in zip(examples, bound, strict=True):
        rows = matched.query("types", {"glyph": example.source}, "small")
        expected = {(index, type_name(types[each])) for each in found for (index,) in found[each]}
        assert {(row["primitive"], name) for row in rows for name in row["types"]} == expected != set()
    matched.delete_dataset("unmatched")


def test_a_model_with_no_stored_portraits_gets_one_with_or_without_matches(matched, small_model):
    matched.import_model(replace(small_model, portraits={}), "bare")
    blind = matched.query("portrait", {"label": "5"}, "bare")
    matched.match("digits", "bare")
    rows = matched.query("portrait", {"label": "5"}, "bare")
    matched.delete_model("bare")
    assert 1 <= len(blind) <= 4 and blind[0]["together_hit_rate"] is None
    assert len(rows) <= 4 and rows[0]["together_hit_rate"] > 0.7 > 0.05 > rows[0]["together_false_alarm_rate"]


def test_the_graph_and_the_analyses_count_the_same_service(matched):
    reuse = matched.reuse("small")
    served = reuse.hierarchy.served
    by_query = {
        (row["name"], row["label"]): row["classes"]
        for row in matched.query("serves", {"limit": 999}, "small")
    }
    cells = {(row[""], label): row[label] for row in reuse.table("serves") for label in reuse.model.labels}
    assert by_query == {cell: count for cell, count in cells.items() if count}
    sizes = np.logical_or.accumulate(served > 0, axis=1).sum(axis=0)
    assert [row["vocabulary"] for row in reuse.table("growth")] == sizes.tolist()


def test_the_queries_page_lists_the_library():
    assert [name for name in library() if f"| `{name}` |" not in page("queries")] == []
