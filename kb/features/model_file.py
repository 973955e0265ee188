"""The model file: versioned JSON, gzipped if its name ends in `.gz`. The same model gives the same bytes."""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kb.features.english import type_name
from kb.features.feature_class import PART_NAMES, FeatureClass, Part
from kb.features.model import LineReader, Model, Overlap, Refusal, Rule, Seed, SelectionStep, Validation
from kb.features.names import SHIPPED_FILE, shipped_name
from kb.features.places import PLACE_COLUMNS
from kb.runtime.errors import KbError
from kb.runtime.kept import kept
from kb.runtime.outputs import Outputs
from kb.shape.settings import ShapeSettings

FILE_TYPE = "stroke-kb model"
FORMAT = 2
"""It adds words, portraits and lines. A model with none keeps the bytes, and so the hash, of format 1."""
GZIP_MAGIC = b"\x1f\x8b"
LARGEST_PLAIN = 1_000_000
"""Bytes. A larger file is gzipped, unless its name ends in `.json`."""
LARGEST_JSON = 200_000_000
"""Bytes, some forty times the shipped model. It stops a small file from unpacking without end."""

Writer = Callable[[FeatureClass], Any]


def to_bytes(model: Model) -> bytes:
    """JSON with one class a line, so that two models can be compared with diff."""
    names = {part: type_name(part) for part in model.whole_vocabulary if part.ranges}
    if len(set(names.values())) < len(names):
        raise KbError(f"two part types of {model.name} have one name and different ranges")

    def written(feature: FeatureClass) -> dict[str, Any]:
        named = zip(PART_NAMES, feature.parts, strict=False)
        return feature.to_json() | {owner: names[part] for owner, part in named if part in names}

    ranges = (bounds for feature in model.classes for own in feature.ranges.values() for bounds in own)
    is_newer = (
        names
        or model.portraits
        or model.lines
        or any(bounds.word or bounds.measurement.sources or bounds.name in PLACE_COLUMNS for bounds in ranges)
    )
    head = {"type": FILE_TYPE, "format": FORMAT if is_newer else 1} | _head(model, written)
    if is_newer:
        head["portraits"] = dict(model.portraits)
        head["vocabulary"] = {name: part.to_json() for part, name in names.items()}
    fields = _fields(head)
    if lines := model.lines:
        own = _head(lines.model, written) | {"portraits": dict(lines.model.portraits)}
        own["follows"] = lines.follows.tolist()
        fields += f'"lines": {{\n{_fields(own)}{_rows(lines.model, _shortened(model.classes, written))}}},\n'
    return f"{{\n{fields}{_rows(model, written)}}}\n".encode()


def _head(model: Model, written: Writer) -> dict[str, Any]:
    return {
        "shape": asdict(model.shape),
        "rule": model.rule,
        "labels": model.labels,
        "biases": model.biases.tolist(),
        "temperature": model.temperature,
        "provenance": dict(model.provenance),
        "validation": {
            "glyphs": model.validation.glyphs.tolist(),
            "on_training_data": model.validation.on_training_data,
        },
        "selection": [step._asdict() for step in model.selection],
        "overlaps": model.overlaps,
        "refusal": model.refusal and _refusal_json(model.refusal, _shortened(model.classes, written)),
    }


def _fields(head: Mapping[str, Any]) -> str:
    return "".join(f'"{name}": {json.dumps(value)},\n' for name, value in head.items())


def _rows(model: Model, written: Writer) -> str:
    rows = zip(model.classes, model.votes.tolist(), model.validation.hits.tolist(), model.seeds, strict=True)
    classes = ",\n".join(
        json.dumps({"class": written(feature), "votes": votes, "hits": hits, "seed": seed and seed._asdict()})
        for feature, votes, hits, seed in rows
    )
    return f'"classes": [\n{classes}\n]\n'


def _shortened(shared: Sequence[FeatureClass], written: Writer) -> Writer:
    """A class that the model itself has is written as its position there."""
    positions = {feature: position for position, feature in enumerate(shared)}
    return lambda feature: positions[feature] if feature in positions else written(feature)


def _refusal_json(refusal: Refusal, written: Writer) -> dict[str, Any]:
    return {
        "labels": refusal.labels,
        "biases": refusal.biases.tolist(),
        "votes": refusal.votes.tolist(),
        "classes": list(map(written, refusal.classes)),
    }


def _classes(
    documents: Iterable[Any], shared: Sequence[FeatureClass], types: Mapping[str, Part]
) -> tuple[FeatureClass, ...]:
    return tuple(
        shared[each] if type(each) is int else FeatureClass.from_json(each, types) for each in documents
    )


def _refusal(document: dict[str, Any], shared: Sequence[FeatureClass], types: Mapping[str, Part]) -> Refusal:
    classes = _classes(document["classes"], shared, types)
    return Refusal(
        classes, np.array(document["votes"]), np.array(document["biases"]), tuple(document["labels"])
    )


def compressed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)


def content_hash(model: Model) -> str:
    return hashlib.sha256(to_bytes(model)).hexdigest()


def from_bytes(content: bytes, name: str, origin: str) -> Model:
    """Read a model file's bytes. `origin` names them in errors."""
    try:
        if content.startswith(GZIP_MAGIC):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_JSON + 1)
        if len(content) > LARGEST_JSON:
            raise KbError(f"{origin} is past the limit of {LARGEST_JSON // 10**6} MB for a model file")
        document = json.loads(content)
        if not isinstance(document, dict) or document.get("type") != FILE_TYPE:
            raise KbError(f"{origin} is not a Stroke KB model file")
        if document["format"] > FORMAT:
            raise KbError(
                f"{origin} is a model file of format {document['format']}, and this release reads up to "
                f"format {FORMAT}; upgrade Stroke KB"
            )
        types = {name: Part.from_json(part) for name, part in document.get("vocabulary", {}).items()}
        return _model(document, name, types)
    except KeyError as error:
        raise KbError(f"{origin} is a damaged model file: it has no {error}") from error
    except (
        ValueError,
        TypeError,
        AttributeError,
        IndexError,
        EOFError,
        OSError,
        RecursionError,
        zlib.error,
    ) as error:
        raise KbError(f"{origin} is a damaged model file: {error}") from error


def _model(
    document: dict[str, Any], name: str, types: Mapping[str, Part], shared: Sequence[FeatureClass] = ()
) -> Model:
    rows, validation, lines = document["classes"], document["validation"], document.get("lines")
    classes = _classes((row["class"] for row in rows), shared, types)
    return Model(
        name=name,
        shape=ShapeSettings(**document["shape"]),
        labels=tuple(document["labels"]),
        classes=classes,
        votes=np.array([row["votes"] for row in rows]),
        biases=np.array(document["biases"]),
        temperature=float(document["temperature"]),
        validation=Validation(
            np.array(validation["glyphs"]),
            np.array([row["hits"] for row in rows]),
            validation["on_training_data"],
        ),
        seeds=tuple(row["seed"] and Seed(**row["seed"]) for row in rows),
        overlaps=tuple(Overlap(*overlap) for overlap in document["overlaps"]),
        selection=tuple(SelectionStep(**step) for step in document["selection"]),
        provenance=dict(document["provenance"]),
        rule=Rule(document["rule"]),
        refusal=_refusal(document["refusal"], classes, types) if document["refusal"] else None,
        portraits={label: tuple(each) for label, each in document.get("portraits", {}).items()},
        lines=lines and LineReader(_model(lines, "lines", types, classes), np.array(lines["follows"])),
    )


def save_model(model: Model, path: Path, force: bool = False, inputs: Iterable[Path] = ()) -> None:
    content = to_bytes(model)
    suffix = path.suffix.lower()
    if suffix == ".gz" or (suffix != ".json" and len(content) > LARGEST_PLAIN):
        content = compressed(content)
    with Outputs(inputs, force).writing(path) as scratch:
        scratch.write_bytes(content)


def load_model(path: Path) -> Model:
    """The model in a file, named after the file."""
    if not path.is_file():
        raise KbError(f"there is no model file {path}")
    return from_bytes(path.read_bytes(), path.name.removesuffix(".gz").removesuffix(".json"), str(path))


@cache
def shipped_model() -> Model:
    return kept("model", lambda: replace(load_model(SHIPPED_FILE), name=shipped_name()))
