"""How readable the shipped model is, and how far its parts carry. It rewrites docs/accuracy.md's tables.

It trains in the current knowledge base, so point KB_HOME at a scratch folder.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import accuracy, matched
from harness import MNIST_TEST, Bench, percent, publish

from kb import KnowledgeBase
from kb.datasets.sources import draw
from kb.features.english import english
from kb.features.model_file import shipped_model
from kb.image.crops import single_crops

Figures = dict[str, Any]


def size(bench: Bench) -> Figures:
    model = shipped_model()
    uses = Counter(part for feature in model.classes for part in set(feature.parts))
    return {
        "size": [
            ["classes", f"{len(model.classes):,}"],
            ["part types, with those for signs", len(model.whole_vocabulary)],
            ["classes that share the median part type", int(np.median(list(uses.values())))],
            [
                "words in the median class",
                int(np.median([len(english(each).split()) for each in model.classes])),
            ],
        ]
    }


def portraits(bench: Bench) -> Figures:
    model, (images, labels) = shipped_model(), bench.stack(MNIST_TEST)
    crops, rows = single_crops(images), []
    for label in model.labels:
        classes = [model.classes[position] for position in model.portraits[label]]
        found, is_own = np.asarray(matched(model, classes, crops).any(axis=1)), np.equal(labels, label)
        rows.append(
            [label, english(classes[0]), len(classes), percent(found[is_own]), percent(found[~is_own])]
        )
    return {"portraits": rows}


def kannada(bench: Bench) -> Figures:
    """Trained on 100 of each digit, and tested on the other 9,000."""
    images, labels = bench.stack("kannada/kannada.npz")
    is_shown, names, rows = np.isin(np.arange(len(labels)), draw(labels, 100, 0)), np.array(labels), []
    with KnowledgeBase.open() as knowledge, tempfile.TemporaryDirectory() as scratch:
        np.savez(source := Path(scratch, "kannada.npz"), images=images[is_shown], labels=names[is_shown])
        knowledge.ingest(source, "kannada-100")
        for name, vocabulary in (("its own", None), ("the shipped model's, frozen", shipped_model())):
            model = knowledge.train("kannada-100", refusal=False, vocabulary=vocabulary)
            knowledge.delete_model(model.name)
            rows.append(
                [name, len(model.vocabulary), accuracy(model, images[~is_shown], names[~is_shown].tolist())]
            )
    return {"kannada": rows}


if __name__ == "__main__":
    if found := Bench("vocabulary", __doc__).run([size, portraits, kannada]):
        publish("accuracy.md", "size", ["the shipped model", "count"], found["size"])
        columns = ["digit", "its first class", "classes", "hits, %", "false alarms, %"]
        publish("accuracy.md", "portraits", columns, found["portraits"])
        publish("accuracy.md", "kannada", ["vocabulary", "part types used", "accuracy, %"], found["kannada"])
