"""The workbench in headless Chromium. It rewrites its times in docs/speed.md, and its picture.

It needs the `test` extra, Chromium and two idle cores.
"""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

from harness import ROOT, Bench, publish
from playwright.sync_api import Page, sync_playwright
from timing import KB, kb_seconds, throwaway_home, timed

from kb import Form, KnowledgeBase, Recognizer
from kb.datasets.sources import page_texts
from kb.store.batches import create_batch, page_writer
from kb.store.pages import page_row

NUMBERS, KEYS, STROKES = 10_000, 40, 12
WATCH = """([event, id]) => {
  window.waited = new Promise((done) => addEventListener(event, () => {
    const start = performance.now(), element = document.getElementById(id);
    const finish = () => requestAnimationFrame(() => done(performance.now() - start));
    if (id === "crop") element.addEventListener("load", finish, { once: true });
    else (function look() { element.ariaBusy === "true" ? setTimeout(look, 1) : finish(); })();
  }, { once: true }));
}"""
"""Milliseconds from the next such event to the frame that shows its result."""


@contextmanager
def _workbench() -> Iterator[Page]:
    with subprocess.Popen([*KB, "serve", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.set_default_timeout(60_000)
                page.goto(server.stdout.readline() if server.stdout else "")
                yield page
        finally:
            server.terminate()


def _store_large_batch(folder: Path) -> None:
    """The same sheets again and again, under other names."""
    form = Form.load(folder / "form.toml")
    readings = list(Recognizer.load().read_all(sorted((folder / "sheets").iterdir())[:6], form=form))
    with KnowledgeBase.open() as knowledge:
        create_batch(knowledge.database, "large", form)
        with page_writer(knowledge.database, "large") as take:
            for index, reading in zip(range(-(-NUMBERS // len(form.fields))), cycle(readings)):
                take([page_row(replace(reading, file=f"{index}.jpg"), "large", "shipped")], [])


def _opened(page: Page, address: str, selector: str) -> None:
    page.goto(address)
    page.wait_for_selector(selector)


def _key(page: Page) -> float:
    page.evaluate(WATCH, ["keydown", "crop"])
    page.keyboard.press("Enter")
    return float(page.evaluate("waited"))


def _stroke(page: Page, bend: int) -> float:
    page.click("#clear")
    box = page.locator("#pad").bounding_box()
    assert box
    points = [(0.7, 0.2), (0.35, 0.2), (0.3, 0.5), (0.6 + bend / 100, 0.55), (0.65, 0.8), (0.3, 0.85)]
    for index, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if not index:
            page.mouse.down()
    page.evaluate(WATCH, ["pointerup", "drawn"])
    page.mouse.up()
    return float(page.evaluate("waited"))


def _read(page: Page, home: str, name: str, files: list[Path]) -> float:
    def drop() -> None:
        page.set_input_files("#files", files)
        page.wait_for_selector(f"#counts:has-text('{len(files)} pages')")

    page.goto(home)
    page.fill("[name=batch]", name)
    return timed(drop)[0]


def _draw_picture(page: Page, home: str) -> None:
    page.set_viewport_size({"width": 1000, "height": 520})
    page.goto(home)
    page.click("text=Read four sample forms")
    page.wait_for_selector("#counts:has-text('4 pages')")
    page.click("text=/Check \\d/")
    page.wait_for_selector("#checking:not([hidden])")
    page.wait_for_load_state("networkidle")
    page.screenshot(path=ROOT / "docs/images/workbench.png")


def browser(bench: Bench) -> dict[str, Any]:
    with throwaway_home(), _workbench() as page:
        home = page.url.partition("?")[0]
        _draw_picture(page, home)
        _store_large_batch(bench.data / "forms")
        page.goto(f"{home}draw")
        pen = median(_stroke(page, bend) for bend in range(STROKES))
        opening = [
            median(timed(partial(_opened, page, f"{home}{view}?batch=large", selector))[0] for _ in range(5))
            for view, selector in (("batch", "#values"), ("check", "#checking:not([hidden])"))
        ]
        key = median(_key(page) for _ in range(KEYS))
        rows = [
            ["from a key to the next number, in a batch of 10,000", f"{key:.0f} ms", "150 ms"],
            ["from lifting the pen to the reading and its reason", f"{pen:.0f} ms", "200 ms"],
            [
                "opening that batch: its table, and its first check",
                "{:.2f} s, {:.2f} s".format(*opening),
                "1.5 s",
            ],
        ]
        for name in ("photos", "cheques"):
            files = [file for file, _ in page_texts(bench.data / name)]
            _read(page, home, f"warm {name}", files)
            ours, command = _read(page, home, name, files), kb_seconds("recognize", *files)
            ratio = f"{ours:.1f} s, {ours / command:.2f} times `kb recognize`"
            rows.append([f"reading {len(files)} {name}", ratio, "1.5 times"])
    return {"rows": rows}


if __name__ == "__main__":
    if figures := Bench("workbench", __doc__).run([browser]):
        publish("speed.md", "workbench", ["work", "takes", "goal"], figures["rows"])
