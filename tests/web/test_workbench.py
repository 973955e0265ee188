"""The workbench, in a real browser and on a real Neo4j."""

import csv
import io
import tomllib

import psutil
import pytest
from browser import chromium_page
from PIL import Image
from playwright.sync_api import expect
from workbench import Workbench
from writing import on_paper, written

from kb import Form
from kb.runtime.folders import EXAMPLE

ODD = "<img src=x onerror=alert(1)>'&=1"
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def stored(emptied, small_model, digits_file):
    with emptied() as knowledge:
        knowledge.ingest(digits_file, "digits")
        knowledge.import_model(small_model, "small")
        knowledge.match("digits", "small")
        yield knowledge


@pytest.fixture(scope="module")
def bench(stored):
    with Workbench() as bench:
        yield bench


@pytest.fixture(scope="module")
def browser():
    with chromium_page() as page:
        page.set_default_timeout(120_000)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


@pytest.fixture
def page(browser):
    yield browser
    assert browser.problems == []


def png(text):
    content = io.BytesIO()
    Image.fromarray(on_paper(written(text))).save(content, "PNG")
    return content.getvalue()


@pytest.fixture
def batch(stored, request, tmp_path, kb):
    """Three numbers, all refused and so to be checked, stored by the command line."""
    (tmp_path / "page.png").write_bytes(png("274\n58\n903"))
    assert kb("recognize", tmp_path / "page.png", "--store", request.node.name).code == 0
    stored.query(
        "MATCH (:Batch {name: $name})-->()-->(e:Entry) SET e.flagged = true, "
        "e.confidence = 0.5 - e.line / 10.0, e.second = e.text + '1'",
        {"name": request.node.name},
        write=True,
    )
    return stored.batch(request.node.name)


def drag(page, selector, start, end):
    box = page.locator(selector).bounding_box()
    (x, y), (u, v) = ((box["x"] + a * box["width"], box["y"] + b * box["height"]) for a, b in (start, end))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(u, v, steps=4)
    page.mouse.up()


def test_the_first_page_offers_samples_and_a_pad(bench, page):
    page.goto(bench.address)
    assert "token" not in page.url
    drag(page, "#pad", (0.52, 0.15), (0.48, 0.85))
    expect(page.locator(".verdict")).to_contain_text("Read as 1")
    page.click("text=Read four sample forms")
    expect(page.locator("#counts")).to_contain_text("4 pages, 28 values")
    expect(page.locator("#values")).to_contain_text("000186")


def test_dropped_files_are_read_and_a_bad_one_is_listed(bench, page):
    page.goto(bench.address)
    page.fill("[name=batch]", ODD)
    files = {f"{ODD}.png": png("4096"), "notes.png": b"no picture"}
    page.set_input_files(
        "#files", [{"name": name, "mimeType": "image/png", "buffer": each} for name, each in files.items()]
    )
    expect(page.locator("#troubles")).to_contain_text("notes.png is not an image")
    expect(page.locator("#values")).to_contain_text(f"{ODD}.png")
    assert (page.inner_text("h1"), page.inner_text(".value")) == (ODD, "4096")
    page.click("text=Delete the batch")
    expect(page.locator("h1")).to_have_text("Read handwritten numbers")
    assert bench.ask("GET", "/batch", batch=ODD)[0] == 404


def test_the_keyboard_is_enough(bench, page, batch):
    page.goto(bench.at("/check", batch=batch.name))
    text = page.locator("#text")

    def press(key, then):
        page.keyboard.press(key)
        expect(text).to_have_value(then)

    expect(text).to_have_value("903")
    page.keyboard.type(ODD)
    press("Enter", "58")
    press("Alt+s", "274")
    press("ArrowUp", "581")
    press("Alt+z", "58")
    page.keyboard.press("Alt+w")
    expect(page.frame_locator("#reason").locator("h1").first).to_contain_text("Read as 5")
    page.reload()
    expect(text).to_have_value("58")
    press("Alt+x", "274")
    page.keyboard.press("Enter")
    expect(page.locator("#done")).to_contain_text("Nothing is left")
    page.click("text=See the table")
    with page.expect_download() as download:
        page.click("a:text-is('csv')")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text()))
    assert [(row["text"], row["checked_by_a_person"]) for row in rows] == [("274", "yes"), (ODD, "yes")]


def test_two_tabs_never_overwrite_each_other_in_silence(bench, page, batch):
    page.goto(bench.at("/check", batch=batch.name))
    expect(page.locator("#text")).to_have_value("903")
    first = batch.entries("to-check")[0]
    batch.correct(first["key"], first["version"], "111")
    page.keyboard.type("222\n")
    expect(page.locator("#trouble")).to_contain_text("is now “111”")
    assert (page.input_value("#text"), batch.entry(first["key"])["text"]) == ("222", "111")
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_contain_text("222")


def test_a_missed_number_is_added_with_the_mouse(bench, page, batch):
    page.goto(bench.at("/sheet", batch=batch.name, key=batch.pages()[0]["key"]))
    drag(page, "#sheet", (0.6, 0.2), (0.8, 0.4))
    page.keyboard.type("77\n")
    expect(page.locator(".spot.checked")).to_have_text("77")
    (added,) = batch.entries("checked")
    assert added["box"] == pytest.approx([420, 60, 140, 60], abs=3)


def test_a_correction_that_cannot_be_saved_is_kept_on_the_page(stored, page, batch):
    with Workbench() as first:
        page.goto(first.at("/check", batch=batch.name))
        expect(page.locator("#text")).to_have_value("903")
    page.keyboard.type("909\n")
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    assert (page.input_value("#text"), page.inner_text("#saved"), batch.summary["checked"]) == ("909", "", 0)
    with Workbench(first.port) as second:
        page.goto(second.at("/check", batch=batch.name))
        expect(page.locator("#text")).to_have_value("909")
        page.keyboard.press("Enter")
        expect(page.locator("#saved")).to_contain_text("909")
    assert [entry["text"] for entry in batch.entries("checked")] == ["909"]


def test_a_batch_is_cancelled_and_resumed(bench, page, stored):
    bench.ask("POST", "/api/begin", batch="halted")
    assert bench.ask("POST", "/api/cancel", batch="halted")[0] == 200
    assert not [each for each in psutil.Process(bench.process.pid).children() if each.status() != "zombie"]
    bench.ask("PUT", "/api/file", png("35"), batch="halted", name="../../a.png")
    page.goto(bench.at("/batch", batch="halted"))
    page.click("text=Resume")
    expect(page.locator(".value")).to_have_text("35")
    assert stored.batch("halted").summary["waiting"] == 0


def test_teaching_says_what_it_lacks(bench, page, batch):
    page.goto(bench.at("/teach", batch=batch.name))
    page.click("button:text-is('Teach')")
    expect(page.locator("main")).to_contain_text("needs 20 or more")


def test_a_form_is_drafted_edited_and_saved_as_the_command_line_takes_it(bench, page, tmp_path):
    page.goto(bench.at("/forms"))
    page.set_input_files("[name=blank]", EXAMPLE / "blank.png")
    page.click("text=Open")
    expect(page.locator(".spot")).to_have_count(7)
    page.click(".spot >> nth=1")
    page.fill("[name=name]", ODD)
    page.select_option("[name=type]", "date")
    drag(page, "#blank", (0.2, 0.56), (0.22, 0.56))
    page.click(".spot >> nth=6")
    page.click("#remove")
    drag(page, "#blank", (0.6, 0.05), (0.9, 0.15))
    page.keyboard.type("file")
    page.click("#save")
    expect(page.locator("#trouble")).to_contain_text("field 'file'")
    page.fill("[name=name]", "extra")
    with page.expect_download() as download:
        page.click("text=Download TOML")
    download.value.save_as(tmp_path / "form.toml")
    (tmp_path / "blank.png").write_bytes((EXAMPLE / "blank.png").read_bytes())
    fields = Form.load(tmp_path / "form.toml").fields
    assert [each.name for each in fields] == ["field_1", ODD, *(f"field_{at}" for at in range(3, 7)), "extra"]
    assert (fields[1].type, fields[2].box[0]) == ("date", pytest.approx(70 + 22, abs=3))
    assert (
        bench.ask(
            "POST",
            "/api/form/save",
            {"fields": [{"name": "a", "box": [0, 0, 9, 9]}]},
            name="blank",
            version=1,
        )[0]
        == 409
    )


def test_a_template_opens_with_its_blank(bench):
    text, blank = (EXAMPLE / "form.toml").read_bytes(), (EXAMPLE / "blank.png").read_bytes()
    assert (
        bench.ask("PUT", "/api/form", text + blank, name="mine", file="blank.png", split=len(text))[0] == 200
    )
    assert tomllib.loads(bench.ask("GET", "/form/template", name="mine")[1]) == tomllib.loads(text.decode())


def test_from_a_drawing_to_a_portrait_and_its_members(bench, page):
    page.goto(bench.at("/draw", model="small"))
    drag(page, "#pad", (0.52, 0.15), (0.48, 0.85))
    expect(page.locator("#drawn")).to_have_attribute("aria-busy", "false")
    page.click("text=The portrait of 1")
    page.click("#view .way a")
    page.click("text=Its real members")
    expect(page.locator("#rows svg.glyph").first).to_be_visible()
    page.go_back()
    expect(page.locator("#view")).to_contain_text("By label")


def test_a_class_is_built_by_clicking(bench, page):
    page.goto(bench.at("/build", model="small"))
    page.click("text=Add a part")
    page.click(".chip:text-is('above')")
    expect(page.locator("#words")).to_have_text("A loop at the top, above a line.")
    assert page.inner_text("#hits th") in "89"
    page.go_back()
    expect(page.locator("#words")).to_contain_text("along with")
    page.click("text=Run it on the stored glyphs")
    expect(page.locator("#rows svg.glyph").first).to_be_visible()


@pytest.mark.parametrize("path", ["/", "/batch", "/check", "/teach", "/forms", "/draw", "/build", "/query"])
def test_every_view_fits_a_phone(bench, page, path):
    page.set_viewport_size({"width": 360, "height": 700})
    bench.ask("POST", "/api/sample")
    page.goto(bench.at(path, batch="Sample meter logs", model="small"))
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1200, "height": 900})
    assert (width, page.title().startswith("That did not")) == (360, False)


@pytest.mark.parametrize("path", ["/", "/static/common.js", "/api/queue", "/nowhere"])
def test_nothing_is_served_without_the_token(bench, path):
    assert bench.ask("GET", path, token="wrong")[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_names_and_other_sites_are_refused(bench, headers):
    assert (bench.ask("GET", "/")[0], bench.ask("GET", "/", headers=headers)[0]) == (200, 403)


def test_it_listens_on_loopback_only(bench):
    listening = [
        each for each in psutil.Process(bench.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


def test_a_path_from_the_browser_opens_no_file(bench, model_file, tmp_path):
    (secret := tmp_path / "own.cypher").write_text("RETURN 'kept' + 'private'")
    assert (
        bench.ask("GET", "/draw", model=model_file)[0] == bench.ask("GET", "/static/../server.py")[0] == 404
    )
    assert (
        "keptprivate"
        not in bench.ask("GET", "/query", cypher=secret)[1] + bench.ask("GET", "/query", name=secret)[1]
    )


@pytest.mark.parametrize(
    ("cypher", "message"),
    [
        ("CREATE (:Intruder)", "only reading is allowed"),
        ("LOAD CSV FROM 'file:///none.csv' AS row RETURN row", "only the graph"),
        ("CALL dbms.listConfig()", "only"),
        ("RETURN (", "Cypher error"),
    ],
)
def test_a_query_only_reads_the_graph(bench, cypher, message):
    assert message in bench.ask("GET", "/query", cypher=cypher)[1].partition('role="alert">')[2]


def test_an_upload_past_the_limit_is_refused_at_once(bench):
    assert (
        bench.ask("PUT", "/api/file", headers={"Content-Length": str(10**9)}, batch="any", name="a")[0] == 413
    )
