"""The steps of benchmarks/speed.py that time reading."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import MNIST_TEST, MNIST_TRAIN, Bench, percent
from timing import apart, cores, kb_seconds, output_of, timed

from kb import Recognizer
from kb.classify.evaluation import PageEvaluation
from kb.datasets.sources import page_texts
from kb.image.images import load_pages
from kb.runtime.compiled import Array

RAPIDOCR = """
import sys
from rapidocr import RapidOCR
read, photo = RapidOCR(), sys.argv[1]
print(read(photo, use_cls=False, text_score=0).txts or read(photo, use_det=False, use_cls=False).txts)
"""
"""The mode of `rapidocr_reader`, written out so that its process does not pay for our imports."""
PHOTOS_ALONE = 5
"""Files that are each read by a whole process."""


def _our_rate(images: Array, labels: list[str]) -> tuple[float, float]:
    recognizer = Recognizer.load()
    seconds, read = timed(lambda: recognizer.classify(images), 4)
    return len(images) / seconds, percent(np.array(read) == labels)


def _lenet_rate(images: Array, labels: list[str]) -> float:
    from kb.baselines.lenet import LeNet5

    # Its rate does not depend on its weights, so it is hardly trained.
    rows = images.reshape(len(images), -1)
    network = LeNet5(epochs=1, least_steps=1).fit(rows[:640], np.array(labels[:640]))
    return len(images) / timed(lambda: network.predict(rows), 4)[0]


def digits(bench: Bench) -> dict[str, Any]:
    test = bench.stack(MNIST_TEST)
    return {
        "digits": [apart(count, _our_rate, *test) for count in (1, 2)],
        "lenet": apart(1, _lenet_rate, *test),
    }


def _our_pages(folder: Path) -> tuple[float, float]:
    recognizer = Recognizer.load()
    seconds, evaluation = timed(lambda: recognizer.evaluate_pages(folder), 3)
    return seconds / len(evaluation.given), round(100 * evaluation.exact, 1)


def _rapidocr_pages(folder: Path, finds_lines: bool, threads: int) -> tuple[float, float]:
    from kb.baselines.pages import rapidocr_reader

    read, (files, texts) = rapidocr_reader(finds_lines, threads), zip(*page_texts(folder), strict=True)
    read(next(load_pages(files[0])))
    seconds, found = timed(lambda: [read(next(load_pages(file))) for file in files], 1 if finds_lines else 3)
    return seconds / len(files), round(100 * PageEvaluation(texts, found).exact, 1)


def pages(bench: Bench) -> dict[str, Any]:
    """For each folder, on one core and on two: ours and RapidOCR's seconds a file, and exact percent."""
    return {
        name: [
            (
                apart(count, _our_pages, bench.data / name),
                apart(count, _rapidocr_pages, bench.data / name, name == "photos", count),
            )
            for count in (1, 2)
        ]
        for name in ("photos", "cheques")
    }


def commands(bench: Bench) -> dict[str, Any]:
    photos = sorted((bench.data / "photos").glob("*.jpg"))
    alone = [
        (
            kb_seconds("recognize", photo, runs=2),
            timed(partial(output_of, sys.executable, "-c", RAPIDOCR, photo), 2)[0],
        )
        for photo in photos[:: len(photos) // PHOTOS_ALONE][:PHOTOS_ALONE]
    ]
    batches: dict[str, list[Any]] = {
        "920 photos": [bench.data / "photos"] * 10,
        "900 cheques": [bench.data / "cheques"] * 3,
        "120,000 single digits": [*[bench.data / MNIST_TRAIN] * 2, "--single"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in batches}
    for name, arguments in batches.items():
        for count in (1, 2):
            with cores(count):
                seconds[name].append(kb_seconds("recognize", *arguments))
    return {
        "help": kb_seconds("--help", runs=5),
        "one_photo": np.mean(alone, axis=0).tolist(),
        "batches": seconds,
    }
