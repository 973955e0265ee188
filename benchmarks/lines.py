"""Reading real lines with the shipped model, and adapting it. It rewrites docs/accuracy.md's tables.

Every third file of a set is kept aside: nothing was tuned on it. Adapting stores a model in the current
knowledge base, so point KB_HOME at a scratch folder.
"""

import re
import string
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from harness import Bench, percent, publish
from pages import digits, recognizer

from kb import KnowledgeBase, Recognizer
from kb.classify.evaluation import PageEvaluation
from kb.datasets.pages import pairs
from kb.datasets.sources import page_texts
from kb.features.model import OTHER
from kb.features.names import SIGNS
from kb.runtime.compiled import Array

Figures = dict[str, Any]
EVERY_CHARACTER = string.digits + "".join(SIGNS) + OTHER
UNSEEN_WRITERS = (12, 13, 14)


def row(name: str, found: PageEvaluation) -> list[Any]:
    is_right, is_flagged = np.equal(found.errors, 0), np.array(found.flagged)
    is_aside = np.arange(len(is_right)) % 3 == 2
    shares = is_right, is_right[~is_aside], is_right[is_aside], ~is_right[~is_flagged], is_flagged[is_right]
    exact, *others = (round(percent(each), 1) for each in shares)
    return [
        name,
        f"{len(is_right):,}",
        exact,
        *others[:2],
        round(100 - 100 * found.digit_error, 1),
        *others[2:],
    ]


def of_images(pages: Iterable[tuple[Array, str]]) -> PageEvaluation:
    found = [(text, recognizer().read(image)) for image, text in pages]
    read, flags = [reading.text for _, reading in found], [reading.needs_review for _, reading in found]
    return PageEvaluation([text for text, _ in found], read, flagged=flags)


def folders(bench: Bench) -> Figures:
    def scored(name: str) -> PageEvaluation:
        return recognizer().evaluate_pages(bench.data / name)

    faults = scored("faults")
    misread = [
        name
        for name, *both in zip(faults.names, faults.given, faults.read, strict=True)
        if len(set(both)) > 1
    ]
    rows: Sequence[list[Any]] = [
        row("strings, every character but spaces", replace(scored("strings"), alphabet=EVERY_CHARACTER)),
        row("cheques, digits", scored("cheques")),
        row("photos, digits", scored("photos")),
    ]
    return {"folders": rows, "faults": [len(page_texts(bench.data / "faults")), misread]}


def glyphs(bench: Bench) -> Figures:
    swiss = np.load(bench.data / "swiss/swiss.npz")
    is_unseen = np.isin(swiss["writer"], UNSEEN_WRITERS)
    alone = of_images(zip(swiss["images"][is_unseen], swiss["labels"][is_unseen].tolist(), strict=True))
    overlaps = {"touching pairs": None, "pairs whose boxes overlap by 25% to 50%": (0.25, 0.5)}
    joined = [row(name, of_images(pairs(*digits(bench, 2000), each))) for name, each in overlaps.items()]
    return {"glyphs": [row("single Swiss digits, by writers not trained on", alone), *joined]}


def adapting(bench: Bench) -> Figures:
    with KnowledgeBase.open() as knowledge:
        start = time.perf_counter()
        made = knowledge.adapt(bench.data / "cheques-train")
        minutes = (time.perf_counter() - start) / 60
    print(made.model.name, made.before, made.after, len(made.doubted.given) if made.doubted else 0, sep="\n")
    found = Recognizer(made.model).evaluate_pages(bench.data / "cheques")
    return {"adapted": row(f"cheques, after `kb adapt cheques-train` ({minutes:.1f} minutes)", found)}


if __name__ == "__main__":
    if figures := Bench("lines", __doc__).run([folders, glyphs, adapting]):
        columns = [
            "set",
            "files",
            "exact, %",
            "of those tuned on",
            "of those kept aside",
            "characters right, %",
        ]
        columns += ["wrong among the unflagged, %", "flagged among the right, %"]
        publish(
            "accuracy.md", "lines", columns, [*figures["folders"], figures["adapted"], *figures["glyphs"]]
        )
        count, misread = figures["faults"]
        kinds = ", ".join(re.sub(r"\.\w+$", "", name) for name in misread) or "none"
        publish(
            "accuracy.md",
            "faults",
            ["drawn faults", "exactly right", "misread"],
            [[count, count - len(misread), kinds]],
        )
