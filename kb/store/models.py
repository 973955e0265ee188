"""Models in the knowledge base. A model never changes, and appears in one transaction or not at all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kb.features.cypher import own_query
from kb.features.english import english
from kb.features.feature_class import PART_NAMES, FeatureClass, Range
from kb.features.matches import Matches
from kb.features.model import Model
from kb.features.model_file import compressed, content_hash, from_bytes, to_bytes
from kb.features.names import looks_like_file
from kb.runtime.errors import KbError, UsageError
from kb.runtime.parallel import spans
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row, Transaction, run
from kb.store.glyphs import check_name
from kb.store.queries import cypher


def list_models(database: Database) -> list[Row]:
    return database.read(cypher("load/list-models"))


def check_new_name(database: Database, name: str) -> None:
    check_name(name, "model")
    if looks_like_file(name):
        raise UsageError(f"a model's name must not look like a path or a file name; got {name!r}")
    if any(row["model"] == name for row in list_models(database)):
        raise _name_taken(name)


def _name_taken(name: str) -> KbError:
    return KbError(
        f"a model named {name!r} exists, and models never change; choose another name or delete it"
    )


def unique_name(database: Database, stem: str) -> str:
    """`stem`, or else the first of `stem-2`, `stem-3` and so on that is free."""
    taken = {row["model"] for row in list_models(database)}
    return next(
        name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 2))) if name not in taken
    )


def read_model(database: Database, name: str) -> Model:
    for row in database.read(cypher("load/read-model"), model=name):
        return from_bytes(row["file"], name, f"the stored model {name!r}")
    known = ", ".join(row["model"] for row in list_models(database)) or "none"
    raise KbError(f"there is no model file or stored model named {name!r}; stored models: {known}")


def delete_model(database: Database, name: str) -> None:
    if not database.write(cypher("load/delete-model"), model=name):
        raise KbError(f"there is no stored model named {name!r}")
    database.write(cypher("load/delete-unused-labels"))


def ensure_stored(database: Database, model: Model) -> Model:
    """The model under its name in the knowledge base, imported unless its content is there already."""
    twins = [row["name"] for row in database.read(cypher("load/models-by-hash"), hash=content_hash(model))]
    if twins:
        return model if model.name in twins else replace(model, name=twins[0])
    model = replace(model, name=unique_name(database, model.name))
    database.transact(lambda transaction: write_model(transaction, model, unless_there=True))
    return model


def class_row(feature: FeatureClass, shape: ShapeSettings) -> Row:
    """The properties, parts and constraints that a candidate and a feature class share."""

    def ends(ranges: Sequence[Range]) -> dict[str, Any]:
        return {f"{each.name}_{end}": getattr(each, end) for each in ranges for end in ("low", "high")}

    return {
        "properties": {
            "key": feature.key,
            "structure": feature.structure,
            "size": len(feature.parts),
            "frame_free": feature.frame_free,
            "cypher": own_query(feature, shape),
            "english": english(feature),
        },
        "parts": [
            {"position": position, "name": PART_NAMES[position], "kind": part.kind.word} | ends(part.ranges)
            for position, part in enumerate(feature.parts)
        ],
        "constraints": [[each.first, each.second, ends(each.ranges)] for each in feature.relations],
    }


def write_model(transaction: Transaction, model: Model, unless_there: bool = False) -> None:
    """`unless_there` accepts that another command has just stored the same model under this name."""
    digest, validation = content_hash(model), model.validation
    (node,) = run(
        transaction,
        cypher("load/model"),
        model=model.name,
        parent=model.provenance.get("parent"),
        labels=[
            {"name": label, "bias": int(bias), "glyphs": int(glyphs)}
            for label, bias, glyphs in zip(model.labels, model.biases, validation.glyphs, strict=True)
        ],
        properties={
            "name": model.name,
            "hash": digest,
            "shape": model.shape.name,
            "file": compressed(to_bytes(model)),
            "rule": model.rule.value,
            "temperature": model.temperature,
            "validation_glyphs": int(validation.glyphs.sum()),
            "rates_on_training_data": validation.on_training_data,
            "selection_queries": [step.query for step in model.selection],
        },
    )
    if node["earlier_hash"] is not None:
        if unless_there and node["earlier_hash"] == digest:
            return
        raise _name_taken(model.name)
    tables = (model.votes, validation.hits, validation.hit_rates, validation.false_alarm_rates)
    rows = [
        class_row(feature, model.shape)
        | {
            "seed": seed and seed._asdict(),
            "votes": votes,
            "hits": hits,
            "hit_rates": rates,
            "false_alarm_rates": alarms,
        }
        for feature, seed, votes, hits, rates, alarms in zip(
            model.classes, model.seeds, *(table.tolist() for table in tables), strict=True
        )
    ]
    run(
        transaction,
        cypher("load/classes") + cypher("load/parts"),
        model=model.name,
        labels=model.labels,
        classes=rows,
    )
    run(
        transaction,
        cypher("load/overlaps"),
        model=model.name,
        overlaps=[list(each) for each in model.overlaps],
    )
    seeds: dict[str, list[list[Any]]] = {}
    for position, seed in enumerate(model.seeds):
        if seed:
            seeds.setdefault(seed.digest, []).append([position, seed.perturbed])
    run(transaction, cypher("load/seeds"), model=model.name, seeds=seeds)
    if model.refusal:
        shared, others = model.refusal.split(model.classes)
        rows = [
            {"properties": class_row(each, model.shape)["properties"], "votes": votes}
            for each, votes in others.items()
        ]
        biases = model.refusal.biases.tolist()
        run(transaction, cypher("load/refusal"), model=model.name, biases=biases, votes=shared, classes=rows)


def match_rows(keys: Sequence[str], matches: Matches) -> list[Row]:
    return [
        {"key": key, "classes": np.flatnonzero(row).tolist()}
        for key, row in zip(keys, matches.dense(), strict=True)
    ]


def write_matches(
    transaction: Transaction, model: str, role: str, keys: Sequence[str], matches: Matches
) -> None:
    """Record that the model checked these glyphs, and what they matched. Those already checked are left."""
    for start, stop in spans(len(keys), 500):
        rows = match_rows(keys[start:stop], matches[start:stop])
        run(transaction, cypher("load/matches"), model=model, role=role, glyphs=rows)
