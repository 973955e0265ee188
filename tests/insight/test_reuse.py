import csv
import io
import json

import networkx as nx
import numpy as np
import pytest
from browser import chromium_page
from known import BAR, KEYS, RING, WORDED_KEYS, stock
from support import bundled

from kb import Recognizer
from kb.commands.reuse import Analysis
from kb.insight.network import communities, firing_together

EMPTY_IN_WORDS = ("parts", "shared", "redundant", "subsumed")
"""The known worded model has no rows for these, and the free one has."""


@pytest.fixture(scope="module")
def known(small_model, emptied):
    with emptied() as knowledge:
        yield stock(knowledge)


def test_classes_that_fire_on_the_same_glyphs_form_a_community():
    matrix = np.array([[1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0], [0, 0, 0, 1, 1, 0]])
    graph = firing_together(matrix)
    assert graph[0][2]["weight"] == 0.5
    assert communities(graph) == [[0, 1, 2], [3, 4]]


def test_every_format_holds_every_analysis(kb, known):
    arguments = "reuse", "--model", "worded", "--across", "drawn"
    records = [json.loads(line) for line in kb(*arguments, "--format", "jsonl").out.splitlines()]
    rows = list(csv.DictReader(io.StringIO(kb(*arguments, "--format", "csv").out)))
    assert {record["analysis"] for record in records} == set(Analysis) - set(EMPTY_IN_WORDS)
    assert [row["label"] for row in rows] == [record["label"] or "" for record in records]
    table = kb(*arguments).out
    assert RING in table and all(f"{name}: " in table for name in set(Analysis) - {"parts"})
    free = {row["analysis"] for row in known.reuse("known").together()}
    assert free >= set(EMPTY_IN_WORDS) and "vocabulary" not in free
    assert kb("reuse", "alphabets").failed_with("--across", 2)
    assert kb("reuse", "--model", "known", "--on", "nothing").failed_with("stored datasets: drawn")


def test_the_exports(kb, known, tmp_path):
    assert kb("reuse", "--model", "known", "--out", tmp_path / "reuse").code == 0
    with (tmp_path / "reuse" / "sharing.csv").open() as file:
        assert list(csv.reader(file)) == [["", BAR, RING], [BAR, "3", "1"], [RING, "1", "2"]]
    graph = nx.read_graphml(tmp_path / "reuse" / "network.graphml")
    assert {graph.nodes[node]["name"] for node in graph[KEYS["loop"]]} == {RING, KEYS["any line"], "loop"}
    assert graph[KEYS["upright"]][KEYS["long upright"]] == {"kind": "fires with", "weight": 1.0}


def test_a_few_well_chosen_classes_keep_much_of_the_accuracy(known, small_model, tmp_path):
    reuse = known.reuse(small_model, on=bundled(tmp_path / "unseen.npz", 30, "test"))
    curve = {row["classes"]: row["accuracy"] for row in reuse.table("economy")}
    assert curve[10] < curve[100] and curve[100] > 0.85 and max(curve) == len(small_model.classes)
    assert len(reuse.reduced(100).classes) == 100
    assert Recognizer(reuse.reduced(100)).evaluate(tmp_path / "unseen.npz").accuracy > 0.85
    sizes = reuse.table("sizes")
    assert sizes[-1]["classes"] == len(small_model.classes)
    assert sizes[0]["refitted"] < sizes[-1]["refitted"] > 0.85 and sizes[-1]["as_trained"] > 0.85


def test_known_parts_read_an_alphabet_that_is_made_of_them(known):
    rows = {row["label"]: row for row in known.reuse("worded", across="drawn").table("transfer")}
    assert [rows[RING][name] for name in ("best_part_type", "hit_rate", "false_alarm_rate")] == [
        "large loop",
        1,
        0.25,
    ]
    assert rows[BAR]["best_part_type"] == "very tall line" and 0 < rows[BAR]["primitives_typed"] < 1


def test_tables_in_a_notebook_keep_text_as_text(known):
    with chromium_page() as page:
        for result in (known.reuse("known"), known.query("sharing", model="known")):
            page.set_content(result._repr_html_())
            assert RING in page.locator("td").all_inner_texts()


def test_the_report(kb, known, tmp_path):
    assert kb("report", "--model", "known", "--out", tmp_path / "report.html").code == 0
    assert kb("report", "--out", tmp_path / "no" / "report.html").failed_with("does not exist")
    with chromium_page() as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url.partition(":")[0]))
        page.goto((tmp_path / "report.html").as_uri())

        def cells(table):
            return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{table} tr").all()]

        def keys():
            page.wait_for_selector("#class-list a")
            return [
                link.get_attribute("href")[len("#class/") :] for link in page.locator("#class-list a").all()
            ]

        assert cells("#confusion-matrix") == [["", BAR, RING], [BAR, "3", "1"], [RING, "", "2"]]
        assert cells("#sharing")[1] == [BAR, "3", "1"]
        assert page.locator("#error-tiles b").all_inner_texts() == [f"{BAR} read as {RING}"]
        assert page.locator(".portrait h3 a").all_inner_texts() == [BAR, RING]

        assert keys()[0] == KEYS["loop"]
        page.fill("#search", "LINE points")
        assert set(keys()) == {KEYS["upright"], KEYS["long upright"], KEYS["loop and upright"]}
        page.fill("#search", "")
        page.select_option("#label", RING)
        assert keys() == [KEYS["loop"]]
        page.locator(".apart td a").first.click()
        page.get_by_role("heading", name=f"What tells {BAR} from {RING}").wait_for()
        assert page.locator("#view .line").first.get_attribute("href") == f"#class/{KEYS['upright']}"

        known.report("worded").save(tmp_path / "worded.html")
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((tmp_path / "worded.html").as_uri())
        page.wait_for_selector("#class-list a")
        assert ["large loop", "", "2"] in [[cell.strip() for cell in row] for row in cells(".serves")]
        assert page.locator("#type-list .type").first.locator("path").count() == 3
        steps = {
            ".portrait h3 a": f"Label {BAR}",
            f"#view .line[href$='{WORDED_KEYS['a very tall line']}']": "A very tall line.",
            "#view .type": "Part type: very tall line",
            "#view th a >> nth=1": f"Label {RING}",
        }
        for link, title in steps.items():
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            page.locator(link).first.click()
            page.locator("#view h2").get_by_text(title, exact=True).wait_for()
        page.go_back()
        page.get_by_role("heading", name="Part type: very tall line").wait_for()
        assert not page.problems and set(requested) <= {"file", "data"}
