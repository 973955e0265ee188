"""The steps of benchmarks/speed.py that time every other feature, and measure peak memory."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import MNIST_TEST, Bench
from PIL import Image
from timing import KB, kb, kb_seconds, output_of, throwaway_home, timed

from kb import Disable, KnowledgeBase, Recognizer, explain

PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A small parent, since a child's peak starts at the size of the process that forked it."""


def feature_seconds(
    bench: Bench, scratch: Path, model: str | None, dataset: str
) -> dict[str, list[float | None]]:
    """By feature: the seconds of the command, and of the same call in a process that is running already."""
    test, image, option = bench.data / MNIST_TEST, scratch / "digit.png", ["--model", model] if model else []
    Image.fromarray(bench.stack(MNIST_TEST)[0][0]).save(image)
    question = ["query", "identifies", "--param", "label=5"]
    seconds: dict[str, list[float | None]] = {"first query": [kb_seconds(*question, *option), None]}
    seconds["match 1,000 digits"] = [kb_seconds("match", dataset, *option), None]
    with KnowledgeBase.open() as knowledge:
        key = knowledge.query("identifies", {"label": "5"}, model)[0]["class"]
        features: dict[str, tuple[list[Any], Callable[[], object]]] = {
            "query": (question, lambda: knowledge.query("identifies", {"label": "5"}, model)),
            "evaluate 10,000 digits": (["evaluate", test], lambda: Recognizer.load(model).evaluate(test)),
            "explain": (["explain", image], lambda: explain(image, model).text(100)),
            "recognize by Cypher": (
                ["recognize", image, "--engine", "cypher"],
                lambda: knowledge.recognizer(model).read(image),
            ),
            "reuse": (["reuse"], lambda: knowledge.reuse(model).together(10)),
            "report": (["report", "--out", scratch / "report.html"], lambda: knowledge.report(model)),
            "correct": (
                ["correct", "--disable", key],
                lambda: str(knowledge.correct(Disable(key), model=model)),
            ),
        }
        for name, (command, call) in features.items():
            seconds[name] = [kb_seconds(*command, *option), timed(call)[0]]
    seconds["backup"] = [kb_seconds("db", "backup", scratch / "backup.dump"), None]
    seconds["delete 1,000 digits"] = [kb_seconds("dataset", "delete", dataset), None]
    return seconds


def memory(bench: Bench) -> dict[str, Any]:
    """Megabytes at 10,000 files and at 100,000. They are 1s, which are the quickest to read and store."""
    images, labels = bench.stack(MNIST_TEST)
    ones = [image for image, label in zip(images, labels, strict=True) if label == "1"][:1000]
    peaks: dict[str, list[float]] = {"recognize": [], "ingest": []}
    with throwaway_home() as scratch:
        folder = scratch / "files" / "1"
        folder.mkdir(parents=True)
        for index, image in enumerate(ones):
            Image.fromarray(image).save(folder / f"scan-{index:06}.png")
        commands: dict[str, list[str | Path]] = {
            "recognize": ["recognize", folder],
            "ingest": ["ingest", folder.parent, "--name"],
        }
        kb("recognize", folder)
        kb("ingest", folder.parent, "--name", "warm")
        for count in (10_000, 100_000):
            for index in range(len(os.listdir(folder)), count):  # noqa: PTH208
                os.link(folder / f"scan-{index % len(ones):06}.png", folder / f"scan-{index:06}.png")
            for name, command in commands.items():
                dataset = [str(count)] * (name == "ingest")
                peaks[name].append(int(output_of(sys.executable, "-c", PEAK, *KB, *command, *dataset)) / 1000)
    return {"memory": peaks}
