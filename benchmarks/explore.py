"""Measure the query library, reuse and teaching with the shipped model, and draw the docs' report pictures.

    python benchmarks/explore.py DATA_FOLDER [PART]...

DATA_FOLDER holds `mnist/` with the four IDX files, `kannada/kannada.npz` and `letters/emnist_a_to_m.npz`.
The parts are pictures, queries, reuse and teaching; the default is all. It uses a throwaway Neo4j.
"""

import shutil
import sys
import time
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from harness import ROOT, publish
from PIL import Image
from timing import throwaway_home, timed

import kb
from kb.classify.evaluation import Evaluation
from kb.datasets.sources import Example, read_source
from kb.store.queries import library
from kb.store.results import Table

TEST_DIGITS = "mnist/t10k-images-idx3-ubyte.gz"
LETTERS = "letters/emnist_a_to_m.npz"
ALPHABETS = {"Kannada digits": "kannada/kannada.npz", "EMNIST letters a to m": LETTERS}
PICTURED = ("portraits", "vocabulary", "serves", "apart")
"""Sections of the report."""


def queries(data: Path, scratch: Path) -> None:
    digits = read_source(data / TEST_DIGITS)
    with kb.KnowledgeBase.open() as knowledge:
        # With the 1,000 bundled digits, that makes 10,000 stored and 2,000 matched.
        knowledge.ingest(digits[:1000], "matched")
        knowledge.ingest(digits[1000:9000], "stored")
        knowledge.query("identifies", {"label": "5"})
        knowledge.match("matched")
        model = knowledge.model()
        busiest = model.classes[model.validation.hits.sum(axis=1).argmax()].key
        values = {
            "label": "8",
            "other": "3",
            "class": busiest,
            "glyph": digits[0].source,
            "dataset": "matched",
            "type": knowledge.query("vocabulary")[0]["name"],
            "words": "a loop in the upper half, above a long line",
        }
        for name, query in library().items():
            needed = {
                key: values[key]
                for key in values
                if key in query.parameters and query.parameters[key].default is None
            }
            cold, *warm = (timed(partial(knowledge.query, name, needed))[0] for _ in range(6))
            print(f"  {name:15} {np.median(warm):.2f} s warm (slowest {max(warm):.2f}, first {cold:.2f})")


def _publish_across(name: str, table: Table, headings: dict[str, str]) -> None:
    """Some columns of a table, each as a row."""
    first, *rows = (
        [heading, *(f"{100 * row[key]:.1f}" if type(row[key]) is float else row[key] for row in table)]
        for key, heading in headings.items()
    )
    publish("explain.md", name, first, rows)


def reuse(data: Path, scratch: Path) -> None:
    with kb.KnowledgeBase.open() as knowledge:
        found = knowledge.reuse(on=data / TEST_DIGITS)
        growth = {"label": "label added", "part_types": "part types that it uses", "new": "of which new"}
        _publish_across("growth", found.table("growth"), growth | {"vocabulary": "vocabulary so far"})
        sizes = {"part_types": "part types", "classes": "classes", "as_trained": "votes as trained, %"}
        _publish_across("sizes", found.table("sizes"), sizes | {"refitted": "votes refitted, %"})
        _publish_across("economy", found.table("economy"), {"classes": "classes", "accuracy": "accuracy, %"})
        rows = []
        for name, source in ALPHABETS.items():
            knowledge.ingest(data / source, name, per_class=50)
            across = knowledge.reuse(across=name)
            transfer = across.table("transfer").rows
            best = {row["label"]: row for row in reversed(across.table("alphabets").rows)}.values()
            figures = [np.mean([row[key] for row in transfer]) for key in ("primitives_typed", "accuracy")]
            figures += [np.median([row[key] for row in best]) for key in ("hit_rate", "false_alarm_rate")]
            rows.append([name, *(f"{100 * figure:.1f}" for figure in figures)])
        columns = [
            "primitives of a known type, %",
            "read right, %",
            "best class hits, %",
            "its false alarms, %",
        ]
        publish("explain.md", "alphabets", ["alphabet", *columns], rows)


def pictures(data: Path, scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    with kb.KnowledgeBase.open() as knowledge:
        knowledge.report().save(report := scratch / "pictured.html")
    print(f"The report: {report.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.goto(report.as_uri())
        page.wait_for_selector("#class-list a")
        page.add_style_tag(content="nav, .more { display: none } section { padding: 0 12px 12px }")
        for section in PICTURED:
            picture = Image.open(BytesIO(page.locator(f"#{section}").screenshot()))
            picture.convert("RGB").quantize().save(
                ROOT / "docs" / "images" / f"report-{section}.png", optimize=True
            )
        browser.close()


def teaching(data: Path, scratch: Path) -> None:
    digits = read_source(data / TEST_DIGITS)
    letters, five = read_source(data / LETTERS), read_source(data / LETTERS, per_class=5)

    def accuracy(recognizer: kb.Recognizer, examples: list[Example]) -> float:
        read = recognizer.decide([example.crop for example in examples]).labels
        return Evaluation([str(example.label) for example in examples], read).accuracy

    print(f"Before teaching: {accuracy(kb.Recognizer.load(), digits):.2%} of the test digits")
    with kb.KnowledgeBase.open() as knowledge:
        for letter in "fhkm":
            given = [example for example in five if example.label == letter]
            sources = {example.source for example in given}
            others = [each for each in letters if each.label == letter and each.source not in sources]
            start = time.perf_counter()
            taught = kb.Recognizer(knowledge.teach(given).model)
            print(
                f"  {letter}, in {time.perf_counter() - start:.0f} s: {accuracy(taught, others):.1%} of "
                f"{len(others)} others, and {accuracy(taught, digits):.2%} of the test digits"
            )


def main() -> None:
    parts = {part.__name__: part for part in (pictures, queries, reuse, teaching)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    with throwaway_home() as scratch:
        print(kb.Recognizer.load().model)
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]), scratch)


if __name__ == "__main__":
    main()
