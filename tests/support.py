"""Drawings, digits and random classes for tests."""

import gzip
import struct
from functools import cache

import numpy as np
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from kb.features.bindings import Measured
from kb.features.feature_class import PAIRS, PART_NAMES, FeatureClass, Part, Range, Relation
from kb.features.words import PART_WORDS, RELATION_WORDS
from kb.runtime.folders import PACKAGE_DATA
from kb.shape.describe import describe
from kb.shape.measurements import MISSING, ON_PAIR, ON_PRIMITIVE, Kind
from kb.shape.settings import ShapeSettings

UPRIGHT = ShapeSettings(deslant=False)
ODD_LABEL = "<b>\"=1+1'"


@cache
def digits(half="train"):
    with np.load(PACKAGE_DATA / f"bundled-{half}.npz") as arrays:
        return arrays["images"], arrays["labels"].astype(str)


def some_digits(per_label, half="train", labels="0123456789"):
    images, names = digits(half)
    chosen = np.concatenate([np.flatnonzero(names == label)[:per_label] for label in labels])
    return images[chosen], names[chosen]


def bundled(path, per_label, half="train", labels="0123456789"):
    images, names = some_digits(per_label, half, labels)
    np.savez(path, images=images, labels=names)
    return path


def write_idx(path, array):
    content = (
        struct.pack(f">3sB{array.ndim}I", b"\0\0\x08", array.ndim, *array.shape)
        + array.astype(np.uint8).tobytes()
    )
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def drawn(*strokes, size=100, pen=8):
    """Bright polylines on black, with points in percent of the side."""
    image = Image.new("L", (size, size))
    for stroke in strokes:
        points = [(x * size / 100, y * size / 100) for x, y in stroke]
        ImageDraw.Draw(image).line(points, fill=255, width=round(pen * size / 100), joint="curve")
    return np.asarray(image)


def curve(x, y, radius, start=0, stop=360):
    angles = np.radians(np.linspace(start, stop, 60))
    return list(zip(x + radius * np.cos(angles), y + radius * np.sin(angles), strict=True))


def contents(knowledge):
    """The numbers of nodes by labels and of relationships by type."""
    nodes = knowledge.query("MATCH (n) RETURN labels(n)[0] AS name, count(*) AS count")
    relationships = knowledge.query("MATCH ()-[r]->() RETURN type(r) AS name, count(*) AS count")
    return {row["name"]: row["count"] for row in [*nodes, *relationships]}


@cache
def digit_graphs():
    return describe(list(some_digits(2)[0]), ShapeSettings())


@st.composite
def feature_classes(draw):
    """Classes built round real bindings, so that they match something and their bounds sit on real values."""
    graphs = digit_graphs()
    measured = Measured(graphs, draw(st.integers(0, len(graphs) - 1)))
    indices = st.integers(0, len(measured.kinds) - 1)
    binding = tuple(draw(st.lists(indices, min_size=1, max_size=3, unique=True)))

    def ranges(owner, measurements):
        chosen = []
        for measurement in draw(st.lists(st.sampled_from(measurements), max_size=2, unique=True)):
            value = measured.value(binding, owner, measurement.name)
            below, above = (draw(st.sampled_from([-1, 0, 0, 1, 30, 170])) for _ in range(2))
            low, high = (0, measurement.largest) if value == MISSING else (value - below, value + above)
            if measurement.wraps:
                low, high = low % 360, high % 360
            else:
                low, high = sorted(min(measurement.largest, max(0, end)) for end in (low, high))
            chosen.append(Range(measurement.name, low, high))
        return tuple(chosen)

    parts = [
        Part(Kind(measured.kinds[i]), ranges(PART_NAMES[p], ON_PRIMITIVE)) for p, i in enumerate(binding)
    ]
    pairs = [(first, second) for first, second in PAIRS if second < len(binding)]
    relations = [Relation(a, b, ranges(PART_NAMES[a] + PART_NAMES[b], ON_PAIR)) for a, b in pairs]
    return FeatureClass(tuple(parts), tuple(relations))


@st.composite
def worded_classes(draw):
    """Classes in words that real bindings satisfy."""
    graphs = digit_graphs()
    measured = Measured(graphs, draw(st.integers(0, len(graphs) - 1)))
    indices = st.integers(0, len(measured.kinds) - 1)
    binding = tuple(draw(st.lists(indices, min_size=1, max_size=3, unique=True)))

    def ranges(owner, words, most):
        true = [
            word.bounds for word in words if measured.value(binding, owner, word.bounds.name) in word.bounds
        ]
        return tuple(draw(st.lists(st.sampled_from(true), max_size=most, unique_by=lambda each: each.name)))

    parts = [
        Part(kind, ranges(name, [word for word in PART_WORDS if kind in word.kinds], 3))
        for name, kind in zip(PART_NAMES, (Kind(measured.kinds[index]) for index in binding), strict=False)
    ]
    relations = [Relation(0, b, ranges("a" + PART_NAMES[b], RELATION_WORDS, 2)) for b in range(1, len(parts))]
    return FeatureClass(tuple(parts), tuple(relations))
