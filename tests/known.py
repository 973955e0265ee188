"""A knowledge base small enough to work out by eye: two bars, two rings, and five classes."""

from dataclasses import replace

import numpy as np
from support import ODD_LABEL, curve, drawn

from kb.datasets.sources import Example
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.model import Model, Overlap, Seed, Validation
from kb.features.phrases import class_from_english
from kb.image.crops import digest, single_crop
from kb.shape.describe import describe
from kb.shape.settings import ShapeSettings

BAR, RING = "1", ODD_LABEL
DASH = drawn([(10, 50), (90, 50)])
PICTURES = {
    "bar": (BAR, drawn([(50, 10), (50, 90)])),
    "thick bar": (BAR, drawn([(50, 10), (50, 90)], pen=12)),
    "dash": (BAR, DASH),
    "ring as bar": (BAR, drawn(curve(50, 50, 30))),
    "ring": (RING, drawn(curve(50, 50, 40))),
    "thick ring": (RING, drawn(curve(50, 50, 40), pen=12)),
}
EXAMPLES = [Example(label, single_crop(image), source) for source, (label, image) in PICTURES.items()]

UPRIGHT_LINE = {"kind": "line", "direction": [80, 100], "coverage": [90, 100]}
CLASSES = {
    "upright": ({"a": UPRIGHT_LINE}, [30, -30]),
    "long upright": ({"a": UPRIGHT_LINE | {"direction": [85, 95], "length": [50, 400]}}, [20, -20]),
    "loop": ({"a": {"kind": "loop"}}, [-40, 40]),
    "any line": ({"a": {"kind": "line"}}, [5, 0]),
    "loop and upright": ({"a": {"kind": "loop"}, "b": UPRIGHT_LINE}, [0, 1]),
}
FEATURES = {name: FeatureClass.from_json(document) for name, (document, _) in CLASSES.items()}
KEYS = {name: feature.key for name, feature in FEATURES.items()}


WORDED = {
    "a very tall line": [30, -30],
    "a very long level line": [20, -20],
    "a large loop": [-40, 40],
    "a large loop, along with a line": [-5, 5],
    "a very tall line, along with a large loop": [0, 1],
}
WORDED_KEYS = {words: class_from_english(words).key for words in WORDED}


def known_model():
    return _model(tuple(FEATURES.values()), [votes for _, votes in CLASSES.values()])


def worded_model():
    model = _model(tuple(map(class_from_english, WORDED)), list(WORDED.values()))
    return replace(model, name="worded", overlaps=(), portraits={BAR: (0, 1), RING: (2,)})


def _model(classes, votes):
    """Validated on all but the ring that is labelled as a bar."""
    shape = ShapeSettings()
    right = [example for example in EXAMPLES if example.source != "ring as bar"]
    matches = MemoryEngine(classes).match(describe([example.crop.pixels for example in right], shape))
    return Model(
        name="known",
        shape=shape,
        labels=(BAR, RING),
        classes=classes,
        votes=np.array(votes),
        biases=np.array([1, -1]),
        temperature=10.0,
        validation=Validation.counted(matches, np.array([0, 0, 0, 1, 1]), 2, False),
        seeds=(Seed(BAR, digest(EXAMPLES[0].crop.pixels), False), None, None, None, None),
        overlaps=(Overlap(0, 1, 1.0),),
    )


def stock(knowledge):
    """The dataset `drawn`, matched with the models `known` and `worded`."""
    knowledge.ingest(EXAMPLES, "drawn")
    for model in (known_model(), worded_model()):
        knowledge.import_model(model, model.name)
        knowledge.match("drawn", model.name)
    return knowledge
