"""Accuracy on single glyphs, from one example a digit to all of MNIST. It rewrites docs/accuracy.md's tables.

It trains in the current knowledge base, so point KB_HOME at a scratch folder.
"""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from harness import MNIST_TEST, MNIST_TRAIN, Bench, percent, publish

from kb import KnowledgeBase, Recognizer
from kb.classify.views import REPAIRS
from kb.datasets.pages import crossed
from kb.datasets.scenes import single_glyph_scenes, turned, with_gaps
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.features.model_file import load_model, save_model
from kb.image.crops import Crop, single_crop, single_crops
from kb.runtime.compiled import Array
from kb.shape.describe import describe

IDENTIFIES = 0.005
"""The most false alarms of a class that identifies a label."""
DRAWS = {1: 5, 10: 5, 100: 3}
Figures = dict[str, Any]


def trained(bench: Bench, name: str, per_digit: int | None, draw: int = 0, **options: Any) -> Model:
    """`kb ingest --per-class --seed`, then `kb train`. The model is kept for other steps."""
    file, dataset = bench.saved / f"{name}.json.gz", f"mnist-{per_digit}-{draw}" if per_digit else "mnist"
    if not file.exists():
        with KnowledgeBase.open() as knowledge:
            knowledge.ingest(bench.data / MNIST_TRAIN, dataset, per_digit, draw)
            model = knowledge.train(dataset, seed=draw, refusal=False, **options)
            knowledge.delete_model(model.name)
        save_model(model, file)
    return load_model(file)


def accuracy(model: Model, images: Array, labels: Sequence[str]) -> float:
    return percent(np.equal(Recognizer(model).classify(images), labels))


@cache
def scene_crops(bench: Bench) -> list[Crop]:
    return [single_crop(scene.image) for scene in single_glyph_scenes(*bench.stack(MNIST_TEST))]


def right_on_scenes(bench: Bench, model: Model) -> Array:
    """A digit that no class matches is wrong, whatever label comes first."""
    recognizer, crops, (_, labels) = Recognizer(model), scene_crops(bench), bench.stack(MNIST_TEST)
    batches = [recognizer.decide(crops[start : start + 1000]) for start in range(0, len(crops), 1000)]
    read = [label for batch in batches for label in batch.labels]
    return np.equal(read, labels) & np.concatenate([batch.scores.any(axis=1) for batch in batches])


def matched(model: Model, classes: Sequence[Any], crops: Sequence[Crop]) -> Array:
    return MemoryEngine(classes).match(describe([crop.pixels for crop in crops], model.shape)).dense()


def found_by_any(model: Model, classes: Sequence[Any], images: Array) -> Array:
    return np.asarray(matched(model, classes, single_crops(images)).any(axis=1))


def best_for(model: Model, label: str, structure: str | None = None) -> list[int]:
    """The classes that identify a label on the validation glyphs, by their hits there."""
    column, rates = model.labels.index(label), model.validation
    return [
        position
        for position in np.argsort(-rates.hits[:, column], kind="stable").tolist()
        if rates.hits[position, column]
        and rates.false_alarm_rates[position, column] <= IDENTIFIES
        and structure in (None, model.classes[position].structure)
    ]


def featured(model: Model) -> list[tuple[str, int]]:
    """The classes of the paper's figures 7 and 9."""
    chosen = {
        "5": best_for(model, "5", "arc + arc")[:1],
        "2": best_for(model, "2")[:2],
        "3": best_for(model, "3")[:1],
    }
    return [(label, position) for label, positions in chosen.items() for position in positions]


def paper(bench: Bench) -> Figures:
    model, labels = trained(bench, "paper", 100, preset="paper"), np.array(bench.stack(MNIST_TEST)[1])
    right = right_on_scenes(bench, model)
    matrix = matched(model, [model.classes[position] for _, position in featured(model)], scene_crops(bench))
    found = {"5": matrix[:, 0], "2": matrix[:, 1] | matrix[:, 2], "3": matrix[:, 3]}
    # §6.2 searches every iteration of the filter too.
    five, crops = [model.classes[featured(model)[0][1]]], [crop.pixels for crop in scene_crops(bench)]
    in_repairs = [
        MemoryEngine(five).match(view.graphs(crops, model.shape)).dense()[:, 0] for view in REPAIRS[:2]
    ]
    found["5 repaired"] = found["5"] | in_repairs[0] | in_repairs[1]
    return {
        "paper": percent(right),
        "paper_classes": len(model.classes),
        "paper_by_digit": {digit: percent(right[labels == digit]) for digit in model.labels},
        "paper_features": {
            d: [percent(hit[labels == d[0]]), percent(hit[labels != d[0]])] for d, hit in found.items()
        },
    }


def few(bench: Bench) -> Figures:
    return {
        "few": {
            count: [
                accuracy(trained(bench, f"{count}-{draw}", count, draw), *bench.stack(MNIST_TEST))
                for draw in range(draws)
            ]
            for count, draws in DRAWS.items()
        }
    }


def selection(bench: Bench) -> Figures:
    with tempfile.TemporaryDirectory() as no_queries:
        models = trained(bench, "100-0", 100), trained(bench, "100-0-unselected", 100, queries=no_queries)
    return {
        "selection": [[len(model.classes), accuracy(model, *bench.stack(MNIST_TEST))] for model in models]
    }


def full(bench: Bench) -> Figures:
    model, (images, labels) = trained(bench, "full", None), bench.stack(MNIST_TEST)
    return {
        "full": accuracy(model, images, labels),
        "full_classes": len(model.classes),
        "scenes": percent(right_on_scenes(bench, model)),
        "usps": accuracy(model, *bench.stack("usps/test.npz")),
        "gaps": accuracy(model, with_gaps(images), labels),
    }


def precise(bench: Bench) -> Figures:
    model = trained(bench, "precise", None, preset="precise")
    return {"precise": accuracy(model, *bench.stack(MNIST_TEST)), "precise_classes": len(model.classes)}


def signatures(bench: Bench) -> Figures:
    """Three frame-free classes of several parts a digit, chosen on training digits, scored on test ones."""
    model, (images, labels) = trained(bench, "precise", None, preset="precise"), bench.stack(MNIST_TEST)
    train_images, train_labels = (np.array(each[-10_000:]) for each in bench.stack(MNIST_TRAIN))
    rows, tuning = [], single_crops(train_images)
    for digit in model.labels:
        classes = [model.classes[position] for position in best_for(model, digit)]
        classes = [each for each in classes if each.frame_free and len(each.parts) > 1]
        is_digit, chosen = train_labels == digit, []
        matrix = matched(model, classes, tuning)
        for column, each in enumerate(classes):
            without = matched(
                model, [each.without_part(part) for part in range(len(each.parts))], tuning[:4000]
            )
            false_alarms = matrix[~is_digit, column].mean()
            every_part_counts = without[~is_digit[:4000]].mean(axis=0).min() >= 2 * max(false_alarms, 0.0005)
            matrix[:, column] &= every_part_counts and false_alarms <= IDENTIFIES
        sound = int(matrix.any(axis=0).sum())
        for _ in range(min(3, sound)):
            chosen.append(classes[best := int(matrix[is_digit].sum(axis=0).argmax())])
            is_digit = is_digit & ~matrix[:, best]
        clean, stray = (found_by_any(model, chosen, each) for each in (images, crossed(images)))
        own = np.equal(labels, digit)
        rows.append([digit, sound, percent(clean[own]), percent(clean[~own]), percent(stray[own])])
    return {"signatures": rows}


def compact(bench: Bench) -> Figures:
    model = trained(bench, "compact", None, preset="compact")
    return {
        "compact": accuracy(model, *bench.stack(MNIST_TEST)),
        "compact_classes": len(model.classes),
        "compact_types": len(model.vocabulary),
    }


def rotation(bench: Bench) -> Figures:
    model, (images, labels) = trained(bench, "rotation", 500, any_rotation=True), bench.stack(MNIST_TEST)
    read, given = np.array(Recognizer(model).classify(turned(images))), np.array(labels)
    same = np.char.replace(read, "9", "6") == np.char.replace(given, "9", "6")
    return {
        "rotation": percent(same),
        "six_or_nine": percent((read == given)[same & np.isin(given, ["6", "9"])]),
    }


def omniglot(bench: Bench) -> Figures:
    runs, scores = np.load(bench.data / "omniglot/runs.npz"), []
    images, labels, is_train = runs["images"], runs["labels"].astype(str), runs["is_train"].astype(bool)
    with KnowledgeBase.open() as knowledge, tempfile.TemporaryDirectory() as scratch:
        for run in np.unique(runs["run"]):
            shown, asked = (runs["run"] == run) & is_train, (runs["run"] == run) & ~is_train
            np.savez(source := Path(scratch, "run.npz"), images=images[shown], labels=labels[shown])
            knowledge.ingest(source, f"omniglot-{run}")
            model = knowledge.train(f"omniglot-{run}", keep_slant=True, refusal=False)
            knowledge.delete_model(model.name)
            scores.append(accuracy(model, images[asked], labels[asked].tolist()))
    return {"omniglot": round(float(np.mean(scores)), 2)}


def report(found: Figures) -> None:
    def mean_of(count: int) -> str:
        draws = found["few"][str(count)]
        return f"{np.mean(draws):.2f} ({min(draws):.2f} to {max(draws):.2f})"

    hits, false_alarms = found["paper_features"]["5"]
    rows = [
        [
            f"paper preset, 100 a digit, §7.5 scenes ({found['paper_classes']} classes)",
            found["paper"],
            "85, the paper",
        ],
        [
            "the same: hits of one arc + arc class for 5",
            f"{hits} ({false_alarms} false alarms)",
            "86, the paper",
        ],
        [
            "the same class, also searched after one and two smoothings (§6.2)",
            "{} ({} false alarms)".format(*found["paper_features"]["5 repaired"]),
            "",
        ],
        ["1 a digit, mean of 5 draws", mean_of(1), "80, distortable canvas"],
        ["10 a digit, mean of 5 draws", mean_of(10), "93.3, LeNet-5"],
        ["100 a digit, mean of 3 draws", mean_of(100), "97.7, Recursive Cortical Network"],
        [
            f"all 60,000 ({found['full_classes']:,} classes)",
            found["full"],
            "99.4, convolutional Tsetlin machine; 99.6, the lecture's best network",
        ],
        [f"precise preset, all 60,000 ({found['precise_classes']:,} classes)", found["precise"], ""],
        [
            "compact preset, all 60,000 ({compact_classes} classes, {compact_types} types)".format(**found),
            found["compact"],
            "97.4, Tsetlin machine with 128 clauses",
        ],
        ["all 60,000, §7.5 scenes", found["scenes"], "98.6, LeNet-5 on perfect crops"],
        ["all 60,000, USPS test", found["usps"], "95.0, LeNet-5"],
        ["all 60,000, strokes cut by gaps over 15% of the ink", found["gaps"], ""],
        ["`--any-rotation`, 500 a digit, turned digits, 6 and 9 as one label", found["rotation"], ""],
        ["the same: 6 told from 9", found["six_or_nine"], ""],
        ["Omniglot one-shot, 20 runs, `--keep-slant`", found["omniglot"], "96.7, Bayesian program learning"],
    ]
    publish("accuracy.md", "accuracy", ["training and test", "accuracy, %", "for comparison"], rows)
    rows = [[name, *figures] for name, figures in zip(("with", "without"), found["selection"], strict=True)]
    publish("accuracy.md", "selection", ["selection", "classes", "accuracy, %"], rows)
    columns = ["digit", "such classes", "hits of three, %", "their false alarms, %", "hits when crossed, %"]
    publish("accuracy.md", "signatures", columns, found["signatures"])
    rows = [
        [f"{digit}, {how_many}", *found["paper_features"][digit], found["paper_by_digit"][digit], theirs]
        for digit, how_many, theirs in (("2", "two classes", 85), ("3", "one class", 90))
    ]
    publish(
        "architecture.md",
        "features",
        ["digit", "hits, %", "false alarms, %", "read right by the whole model, %", "the paper, %"],
        rows,
    )


if __name__ == "__main__":
    benchmark = Bench("accuracy", __doc__)
    if figures := benchmark.run(
        [paper, few, selection, full, precise, signatures, compact, rotation, omniglot]
    ):
        from plots import draw_all

        report(figures)
        papers_model = trained(benchmark, "paper", 100, preset="paper")
        draw_all(benchmark, figures, papers_model, featured(papers_model))
