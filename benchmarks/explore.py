"""Measure the query library, the report, explanations and teaching, with the shipped model.

    python benchmarks/explore.py DATA_FOLDER [PART]...

DATA_FOLDER holds `mnist/` with the four IDX files, `kannada/kannada.npz` and `letters/emnist_a_to_m.npz`.
The parts are queries, explanations and teaching; the default is all. It uses a throwaway Neo4j.
"""

import sys
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.spatial import KDTree
from timing import throwaway_home, timed

import kb
from kb.classify.decide import decide
from kb.classify.evaluation import Evaluation
from kb.datasets.sources import Example, read_source
from kb.features.matcher import MemoryEngine
from kb.insight.explanation import Explanation
from kb.insight.key_stroke import evenly
from kb.runtime.compiled import Array
from kb.store.queries import library

TEST_DIGITS = "mnist/t10k-images-idx3-ubyte.gz"
LETTERS = "letters/emnist_a_to_m.npz"
ERASED_A_LABEL = 200
STEP = 0.25
"""Pixels between the points of a stroke that is erased."""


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
        }
        for name, query in library().items():
            needed = {
                key: values[key]
                for key in values
                if key in query.parameters and query.parameters[key].default is None
            }
            cold, *warm = (timed(partial(knowledge.query, name, needed))[0] for _ in range(6))
            print(f"  {name:15} {np.median(warm):.2f} s warm (slowest {max(warm):.2f}, first {cold:.2f})")
        knowledge.report().save(report := scratch / "report.html")
        print(f"The report: {report.stat().st_size / 1e6:.1f} MB")
        print(
            "Classes and accuracy:",
            *(
                f"{row['classes']}: {row['accuracy']:.1%}"
                for row in knowledge.reuse(on=data / TEST_DIGITS).table("economy")
            ),
        )
        for name, source in (("kannada", "kannada/kannada.npz"), ("letters", LETTERS)):
            knowledge.ingest(data / source, name, per_class=50)
            best = {
                row["label"]: row for row in reversed(knowledge.reuse(across=name).table("alphabets").rows)
            }
            rates = [
                np.median([row[rate] for row in best.values()]) for rate in ("hit_rate", "false_alarm_rate")
            ]
            print(f"{name}: the median label's best class hits {rates[0]:.0%}, false alarms {rates[1]:.0%}")


def erasures(explanation: Explanation, stroke: Array, random: np.random.Generator) -> list[Array]:
    """The crop less a stroke, and less a random connected stroke as long. A round rubber does both."""
    graphs, crop, skeleton = explanation.seen[0].graphs, explanation.crop.pixels, nx.Graph()
    for ends in graphs.in_crop(0, graphs.vertices(0))[graphs.edges(0)]:
        nx.add_path(skeleton, map(tuple, evenly(ends, STEP).round(3)))
    lengths = {
        node: np.mean([np.hypot(*np.subtract(node, end)) for end in skeleton[node]]) for node in skeleton
    }
    walk = list(nx.dfs_preorder_nodes(skeleton, list(skeleton)[random.integers(len(skeleton))]))
    wanted = np.linalg.norm(np.diff(stroke, axis=0), axis=1).sum()
    other = walk[: np.searchsorted(np.cumsum([lengths[node] for node in walk]), wanted) + 1]
    radius = crop.sum() / 255 / sum(lengths.values()) / 2 + 1
    pixels = np.indices(crop.shape)[::-1].transpose(1, 2, 0)
    return [crop * (KDTree(points).query(pixels)[0] > radius) for points in (evenly(stroke, STEP), other)]


def explanations(data: Path, scratch: Path) -> None:
    model = kb.Recognizer.load().model
    engine, position = MemoryEngine(model.classes), {each.key: i for i, each in enumerate(model.classes)}
    alone, with_bias, shares = [], [], []
    for example in read_source(data / TEST_DIGITS):
        it = Explanation(model, engine, example.crop)
        votes = sum(model.votes[position[reason.key]] * reason.views for reason in it.reasons)
        alone.append(model.labels[np.argmax(votes)] == it.label)
        with_bias.append(model.labels[np.argmax(votes + model.biases * it.views)] == it.label)
        shares.append(it.share_shown or 0)
    print(f"The classes shown give the same answer for {np.mean(alone):.2%} of {len(alone):,} test digits")
    print(f"  with the biases {np.mean(with_bias):.2%}; median share of the margin {np.median(shares):.0%}")

    random, changed = np.random.default_rng(0), []
    for example in read_source(data / TEST_DIGITS, ERASED_A_LABEL):
        it = Explanation(model, engine, example.crop)
        assert it.key_stroke
        strokes = it.key_stroke.stroke, it.reasons[0].strokes[0]
        crops = [crop for stroke in strokes for crop in erasures(it, stroke.points, random)]
        changed.append([label != it.label for label in decide(model, engine, crops).labels])
    rates = np.mean(changed, axis=0).reshape(2, 2)
    for name, (named, other) in zip(("the key stroke", "part a of the first class"), rates, strict=True):
        print(f"Erasing {name} changes {named:.1%} of answers, another {other:.1%}: {named / other:.2f}x")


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
    parts = {part.__name__: part for part in (queries, explanations, teaching)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    with throwaway_home() as scratch:
        print(kb.Recognizer.load().model)
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]), scratch)


if __name__ == "__main__":
    main()
