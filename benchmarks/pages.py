"""Reading pages with the shipped model and default options. It rewrites docs/accuracy.md's tables."""

import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from harness import MNIST_TEST, Bench, percent, publish

from kb import KbError, Recognizer
from kb.classify.evaluation import PageEvaluation
from kb.datasets.pages import forms as ruled_forms
from kb.datasets.scenes import multi_glyph_scenes, with_frames
from kb.image.crops import Box, single_crops
from kb.reading.reading import GlyphReading
from kb.runtime.compiled import Array

Figures = dict[str, Any]
UNSEEN_LETTERS = list("fhkm")
recognizer = cache(Recognizer.load)


def digits(bench: Bench, count: int) -> tuple[Array, list[str]]:
    """Spread over the whole test set, whose two halves are by different groups of writers."""
    images, labels = bench.stack(MNIST_TEST)
    chosen = np.random.default_rng(0).permutation(len(images))[:count]
    return images[chosen], [labels[index] for index in chosen]


def scored(pages: Iterable[tuple[Array, str]]) -> PageEvaluation:
    given, read = zip(*((text, recognizer().read(image).text) for image, text in pages), strict=True)
    return PageEvaluation(given, read)


def forms(bench: Bench) -> Figures:
    right, flagged = [], []
    for form in ruled_forms(*digits(bench, 6000)):
        found = defaultdict(list)
        for number in recognizer().read(form.image).numbers:
            found[number.line, number.column].append(number)
        for cell in sorted({*form.cells, *found}):
            right.append([number.text for number in found[cell]] == [form.cells.get(cell)])
            flagged.append(any(number.needs_review for number in found[cell]))
    silent = ~np.array(right) & ~np.array(flagged)
    return {
        "forms": percent(right),
        "form_numbers": len(right),
        "flagged": percent(flagged),
        "silent": percent(silent),
    }


def _labels_in(box: Box, glyphs: Sequence[GlyphReading]) -> list[str | None]:
    x, y, width, height = box
    middles = [(glyph, glyph.box[0] + glyph.box[2] / 2, glyph.box[1] + glyph.box[3] / 2) for glyph in glyphs]
    return [glyph.label for glyph, u, v in middles if x <= u <= x + width and y <= v <= y + height]


def scenes(bench: Bench) -> Figures:
    def share_right(per_scene: int, count: int) -> float:
        right = []
        for scene in multi_glyph_scenes(*digits(bench, count), per_scene):
            glyphs = recognizer().read(scene.image).glyphs
            right += [
                _labels_in(box, glyphs) == [label]
                for box, label in zip(scene.boxes, scene.labels, strict=True)
            ]
        return percent(right)

    return {"scenes_2": share_right(2, 1000), "scenes_20": share_right(20, 2000)}


def frames(bench: Bench) -> Figures:
    images, labels = digits(bench, 2000)
    bare, framed = (scored(zip(each, labels, strict=True)).exact for each in (images, with_frames(images)))
    return {"bare": round(100 * bare, 2), "frame_loss": round(100 * (bare - framed), 2)}


def letters(bench: Bench) -> Figures:
    def gives_a_digit(images: Array) -> list[bool]:
        return [any(map(str.isdigit, recognizer().read(image).text)) for image in images]

    images, labels = bench.stack("letters/emnist_a_to_m.npz")
    refused = np.logical_not(gives_a_digit(images[np.isin(labels, UNSEEN_LETTERS)]))
    return {"letters": percent(refused), "kept": percent(gives_a_digit(digits(bench, 3000)[0]))}


def calibration(bench: Bench) -> Figures:
    def expected_error(images: Array, labels: Sequence[str]) -> float:
        decisions = recognizer().decide(single_crops(images))
        bins = np.minimum((15 * decisions.confidences).astype(int), 14)
        gaps = np.bincount(bins, np.equal(decisions.labels, labels) - decisions.confidences)
        return round(100 * float(np.abs(gaps).sum()) / len(labels), 2)

    sets = {"mnist": bench.stack(MNIST_TEST), "usps": bench.stack("usps/test.npz")}
    accuracies = {
        name: percent(np.equal(recognizer().classify(each[0]), each[1])) for name, each in sets.items()
    }
    return {"calibration": [expected_error(*each) for each in sets.values()], "single": accuracies}


def growth(bench: Bench) -> Figures:
    """Time is this process's CPU time. Memory is what Python and NumPy allocate at the peak."""
    images, random = digits(bench, 5000)[0], np.random.default_rng(0)

    def sheet(rows: int, columns: int) -> Array:
        cells = np.pad(images[: rows * columns], ((0, 0), (4, 4), (0, 0))).reshape(rows, columns, 36, 28)
        return 255 - np.hstack(list(np.hstack(list(cells))))

    ys, xs = np.ogrid[:3000, :4000]
    pages = {
        "200 digits": sheet(10, 20),
        "2,000 digits": sheet(40, 50),
        "noise, 12 megapixels": random.integers(0, 256, (3000, 4000), np.uint8),
        "specks, 1 megapixel": (255 * (random.random((250, 250)) > 0.3))
        .astype(np.uint8)
        .repeat(4, 0)
        .repeat(4, 1),
        "hatching, 12 megapixels": (255 * (((xs + ys) % 24 > 4) & ((xs - ys) % 24 > 4))).astype(np.uint8),
    }
    rows = []
    for name, page in pages.items():
        recognizer().read(pages["200 digits"][:36])
        start = time.process_time()
        outcome = _outcome(page)
        seconds = time.process_time() - start
        tracemalloc.start()
        _outcome(page)
        rows.append([name, outcome, round(seconds, 2), round(tracemalloc.get_traced_memory()[1] / 1e6)])
        tracemalloc.stop()
    return {"growth": rows}


def _outcome(page: Array) -> str:
    try:
        return f"{sum(glyph.label is not None for glyph in recognizer().read(page).glyphs):,} digits"
    except KbError:
        return "refused as past a limit"


def report(found: Figures) -> None:
    rows = [
        [
            f"ruled forms: numbers right, with column, point and sign, of {found['form_numbers']:,}",
            found["forms"],
        ],
        ["the same: numbers flagged", found["flagged"]],
        ["the same: numbers wrong and not flagged", found["silent"]],
        ["§7.6 scenes of 2: digits found and right, of 1,000", found["scenes_2"]],
        ["§7.6 scenes of 20, of 2,000", found["scenes_20"]],
        ["one digit read as a page, of 2,000", found["bare"]],
        ["the same: points lost to a frame (§5.1)", found["frame_loss"]],
        ["letters f, h, k and m refused, none of them trained on", found["letters"]],
        ["digits kept at the same setting, of 3,000", found["kept"]],
        ["`--single`: accuracy on MNIST test", found["single"]["mnist"]],
        ["`--single`: accuracy on USPS test", found["single"]["usps"]],
        ["`--single`: expected calibration error on MNIST test", found["calibration"][0]],
        ["`--single`: expected calibration error on USPS test", found["calibration"][1]],
    ]
    publish("accuracy.md", "generated", ["test", "%"], rows)
    publish("speed.md", "hard-pages", ["page", "result", "seconds", "MB"], found["growth"])


if __name__ == "__main__":
    steps = [forms, scenes, frames, letters, calibration, growth]
    if figures := Bench("pages", __doc__).run(steps):
        report(figures)
