"""Models in the knowledge base. A model never changes. It is built out of sight, and appears whole."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from kb.features.matches import Matches
from kb.features.model import Model
from kb.features.model_file import compressed, content_hash, from_bytes, to_bytes
from kb.features.names import LINES, looks_like_file
from kb.runtime.errors import KbError, UsageError
from kb.store.classes import class_rows, spoken_for, type_rows
from kb.store.database import Database, Row
from kb.store.glyphs import check_name
from kb.store.portions import VOTE_LINKS, class_portions, match_portions, portions
from kb.store.queries import cypher
from kb.store.scratch import delete_run, new_run, scratch_run, sweep

VALIDATION = "validation"
"""The role of the glyphs that a model's rates were measured on."""

Write = Callable[..., list[Row]]
"""Runs a query with its parameters."""


def list_models(database: Database) -> list[Row]:
    return database.read(cypher("load/list-models"))


def check_new_name(database: Database, name: str) -> None:
    check_name(name, "model")
    if looks_like_file(name):
        raise UsageError(f"a model's name must not look like a path or a file name; got {name!r}")
    if name.endswith(LINES):
        raise UsageError(f"a name that ends in {LINES} means a model's line reader; got {name!r}")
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
    sweep(database)
    remains = new_run()
    if not database.write(cypher("load/withdraw-model"), model=name, properties=remains):
        raise KbError(f"there is no stored model named {name!r}")
    delete_run(database, remains["kb_id"])
    if any(row["model"] == name + LINES for row in list_models(database)):
        delete_model(database, name + LINES)
    database.write(cypher("load/delete-unused-labels"))


def ensure_stored(database: Database, model: Model) -> Model:
    """The model under its name in the knowledge base, imported unless its content is there already."""
    twins = [row["name"] for row in database.read(cypher("load/models-by-hash"), hash=content_hash(model))]
    if twins:
        return model if model.name in twins else replace(model, name=twins[0])
    model = replace(model, name=unique_name(database, model.name))
    store_model(database, model, unless_there=True)
    return model


def store_model(
    database: Database,
    model: Model,
    validation: tuple[Sequence[str], Matches] | None = None,
    unless_there: bool = False,
) -> None:
    """Store a model with the keys and matches of its `validation` glyphs, in many small transactions.

    `unless_there` accepts that another command has just stored the same model under this name.
    """
    with scratch_run(database, model.labels) as key:
        _build(partial(database.write, run=key), model)
        if validation:
            write_matches(database, key, VALIDATION, *validation)
        _publish(partial(database.write, run=key), model, unless_there)


def _build(write: Write, model: Model) -> None:
    rows, refusing = _class_rows(model)
    write(cypher("load/part-types"), types=type_rows(model.vocabulary, model.shape))
    for portion in class_portions(len(rows), len(model.labels)):
        write(cypher("load/classes") + cypher("load/parts"), labels=model.labels, classes=rows[portion])
    for portion in class_portions(len(refusing), 0):
        write(cypher("load/refusal") + cypher("load/parts"), classes=refusing[portion])
    for portion in portions([VOTE_LINKS] * len(model.overlaps)):
        write(cypher("load/overlaps"), overlaps=[list(each) for each in model.overlaps[portion]])
    write(cypher("load/portraits"), portraits=[[label, list(own)] for label, own in model.portraits.items()])
    seeds: dict[str, list[list[Any]]] = {}
    for position, seed in enumerate(model.seeds):
        if seed:
            seeds.setdefault(seed.digest, []).append([position, seed.perturbed])
    write(cypher("load/seeds"), seeds=seeds)


def _class_rows(model: Model) -> tuple[list[Row], list[Row]]:
    """The rows of the model's own classes, and of those that serve only refusal."""
    tables = {
        "votes": model.votes,
        "hits": model.validation.hits,
        "hit_rates": model.validation.hit_rates,
        "false_alarm_rates": model.validation.false_alarm_rates,
    }
    rows = class_rows(model.classes, model.vocabulary, model.shape)
    for position, (row, seed, label) in enumerate(zip(rows, model.seeds, spoken_for(model), strict=True)):
        row |= {name: table[position].tolist() for name, table in tables.items()}
        row["properties"] |= {"position": position, "seed_label": seed and seed.label, "speaks_for": label}
    if not model.refusal:
        return rows, []
    shared, others = model.refusal.split(model.classes)
    refusing = class_rows(list(others), model.vocabulary, model.shape)
    for row, (refusal, several) in zip([*rows, *refusing], [*shared, *others.values()], strict=True):
        row["properties"] |= {"refusal_vote": refusal, "several_vote": several}
    return rows, refusing


def _publish(write: Write, model: Model, unless_there: bool) -> None:
    digest, validation = content_hash(model), model.validation
    refusal_bias, several_bias = model.refusal.biases.tolist() if model.refusal else (None, None)
    rows = write(
        cypher("load/model"),
        parent=model.provenance.get("parent"),
        labels={
            label: {"bias": int(bias), "glyphs": int(glyphs)}
            for label, bias, glyphs in zip(model.labels, model.biases, validation.glyphs, strict=True)
        },
        properties={
            "kb_id": model.name,
            "name": model.name,
            "hash": digest,
            "shape": model.shape.name,
            "file": compressed(to_bytes(model)),
            "rule": model.rule.value,
            "temperature": model.temperature,
            "validation_glyphs": int(validation.glyphs.sum()),
            "rates_on_training_data": validation.on_training_data,
            "selection_queries": [step.query for step in model.selection],
            "refusal_bias": refusal_bias,
            "several_bias": several_bias,
            "reads_lines": bool(model.lines) or None,
        },
    )
    if not rows:
        raise KbError(f"{model.name!r} was deleted while it was being stored; run the command again")
    earlier = rows[0]["earlier_hash"]
    if earlier is not None and not (unless_there and earlier == digest):
        raise _name_taken(model.name)


def write_matches(database: Database, model: str, role: str, keys: Sequence[str], matches: Matches) -> None:
    """Record that the model checked these glyphs, and what they matched. Those already checked are left."""
    for rows in match_portions(keys, matches):
        database.write(cypher("load/matches"), model=model, role=role, glyphs=rows)
