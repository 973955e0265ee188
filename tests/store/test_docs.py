"""The pages that describe the graph, held to the graph itself."""

import re
from pathlib import Path

import pytest
from support import contents

from kb import AddClass, Recognizer
from kb.datasets.sources import read_source
from kb.store.queries import library

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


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
    "recipe", blocks("cookbook", "cypher"), ids=lambda recipe: recipe.splitlines()[-1][:40]
)
def test_each_recipe_answers_with_no_parameters(matched, recipe):
    rows = matched.database.read(recipe)
    assert rows and None not in rows[0].values()


def test_recognition_in_cypher_gives_the_recognizers_scores(matched, small_model, digits_file):
    (recipe,) = [each for each in blocks("cookbook", "cypher") if "knows.bias" in each]
    crops = {example.source: example.crop for example in read_source(digits_file)}
    rows = matched.query(recipe)
    plain = Recognizer(small_model).decide([crops[row["source"]] for row in rows]).looks[0]
    scores = plain.matches.summed(small_model.votes) + small_model.biases
    assert [row["score"] for row in rows] == scores.max(axis=1).tolist()


def test_the_py2neo_recipe(matched, small_model, capsys):
    exec(blocks("cookbook", "python")[0], {})
    lines = capsys.readouterr().out.splitlines()
    assert [int(line.split()[0]) for line in lines] == sorted(small_model.votes[:, 5], reverse=True)[:3]
    assert all(line.endswith(".") for line in lines)


def test_the_example_class_file_is_a_nine(matched, tmp_path):
    (tmp_path / "nine.toml").write_text(blocks("corrections", "toml")[0])
    model = matched.correct(AddClass.read(tmp_path / "nine.toml"), model="small").model
    assert model.labels[model.validation.hit_rates[-1].argmax()] == "9"


def test_the_schema_page_names_everything_that_is_stored(matched):
    properties = matched.query("MATCH (n) WHERE NOT n:Part UNWIND keys(n) AS name RETURN DISTINCT name").rows
    properties += matched.query(
        "MATCH ()-[r:!CONSTRAINS]->() UNWIND keys(r) AS name RETURN DISTINCT name"
    ).rows
    names = [*contents(matched), *(row["name"] for row in properties)]
    assert [name for name in names if f"`{name}`" not in page("schema")] == []


def test_the_queries_page_lists_the_library():
    assert [name for name in library() if f"| `{name}` |" not in page("queries")] == []
