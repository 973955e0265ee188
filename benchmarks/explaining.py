"""Measure how faithful explanations are, with the shipped model, and draw the picture of docs/explain.md.

    python benchmarks/explaining.py DATA_FOLDER [STEP]...

DATA_FOLDER holds `mnist/` with the four IDX files. The steps are erasing and picture.
"""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
from harness import MNIST_TEST, ROOT, Bench, percent, publish
from scipy.spatial import KDTree

import kb
from kb.classify.decide import decide
from kb.image.crops import Crop, single_crops
from kb.insight.cutting import evenly, length
from kb.insight.explanation import Explanation
from kb.runtime.compiled import Array

DIGITS = 1000
DRAWS = 3
"""Random stretches for each digit."""
STEP = 0.25
"""Pixels between the points of a stretch."""
TRIES = 30
"""To find a walk that is long enough, before the longest is taken."""


def random_stretch(skeleton: nx.Graph, wanted: float, random: np.random.Generator) -> Array:
    """An unbranched stretch of this length, from anywhere on the skeleton. It may overlap the piece."""
    nodes = list(skeleton)
    longest: tuple[float, list[Any]] = (-1.0, [])
    for _ in range(TRIES):
        walk, reach = [nodes[random.integers(len(nodes))]], 0.0
        visited = set(walk)
        while reach < wanted and (ways := [node for node in skeleton[walk[-1]] if node not in visited]):
            walk.append(ways[random.integers(len(ways))])
            visited.add(walk[-1])
            reach += float(np.hypot(*np.subtract(walk[-1], walk[-2])))
        longest = max(longest, (reach, walk))
        if reach >= wanted:
            break
    return np.array(longest[1])


def erasures(why: Explanation, random: np.random.Generator) -> list[Array]:
    """The crop less its first piece, its last, and random stretches. One round rubber does them all."""
    graphs, crop, skeleton = why.seen[0].graphs, why.glyph.crop, nx.Graph()
    edges = graphs.in_crop(0, graphs.vertices(0))[graphs.edges(0)]
    for ends in edges:
        nx.add_path(skeleton, map(tuple, evenly(ends, STEP).round(3).tolist()))
    first, last = (evenly(why.ink[index].points, STEP) for index in (0, -1))
    others = [random_stretch(skeleton, length(first), random) for _ in range(DRAWS)]
    radius = crop.sum() / 255 / sum(map(length, edges)) / 2 + 1
    pixels = np.indices(crop.shape)[::-1].transpose(1, 2, 0)
    return [crop * (KDTree(points).query(pixels)[0] > radius) for points in (first, last, *others)]


def changes(recognizer: kb.Recognizer, crops: Sequence[Crop]) -> dict[str, Any]:
    model, engine, random = recognizer.model, recognizer.engine, np.random.default_rng(0)
    changed, removed = [], []
    for crop in crops:
        why = Explanation(model, engine, crop)
        rests = erasures(why, random)
        changed.append([label != why.label for label in decide(model, engine, rests).labels])
        removed.append([1 - rest.sum() / crop.pixels.sum() for rest in rests])
    columns: dict[str, Any] = {"first": np.s_[:, 0], "last": np.s_[:, 1], "random": np.s_[:, 2:]}
    return {
        name: {"changed": percent(np.array(changed)[own]), "ink": percent(np.array(removed)[own])}
        for name, own in columns.items()
    }


def erasing(bench: Bench) -> dict[str, Any]:
    images, _ = bench.stack(MNIST_TEST)
    return changes(kb.Recognizer.load(), single_crops(images[:: len(images) // DIGITS]))


def picture(bench: Bench) -> dict[str, Any]:
    """The first test digit that is a 5, and is read as one with 3 as the runner-up."""
    images, labels = bench.stack(MNIST_TEST)
    recognizer = kb.Recognizer.load()
    fives = single_crops(images[np.array(labels) == "5"])
    whys = (Explanation(recognizer.model, recognizer.engine, crop) for crop in fives)
    why = next(each for each in whys if (each.label, each.runner_up, each.views) == ("5", "3", 1))
    why.save(ROOT / "docs" / "images" / "explain.png", force=True)
    return {"paragraph": why.paragraph}


def main() -> None:
    if figures := Bench("explaining", __doc__).run([erasing, picture]):
        names = {
            "first": "the piece with the greatest share",
            "random": "a random stretch as long",
            "last": "the piece with the least share",
        }
        rows = [
            [name, f"{own['ink']:.0f}%", f"{own['changed']:.1f}%", f"{own['changed'] / base:.1f}"]
            for key, name in names.items()
            for own, base in [(figures[key], figures["random"]["changed"])]
        ]
        publish("accuracy.md", "erasing", ["erased", "ink removed", "answers changed", "times random"], rows)


if __name__ == "__main__":
    main()
