"""Checking a library query's arguments, because a misspelt one would otherwise just give no rows."""

from collections.abc import Collection, Mapping
from typing import Any

from kb.runtime.errors import KbError, UsageError
from kb.runtime.nearest import nearest
from kb.runtime.progress import log
from kb.shape.measurements import MEASUREMENTS, Kind
from kb.store.database import Database
from kb.store.queries import Query, cypher
from kb.store.summaries import Summary
from kb.store.wording import query_of_words, type_key


def resolved(
    database: Database, query: Query, arguments: Mapping[str, Any], model: Summary
) -> tuple[Query, dict[str, Any]]:
    """A library query and its checked arguments, with words made into Cypher and a part type into its key."""
    _check(database, query, arguments, model)
    if "words" in arguments:
        own = query_of_words(database, model, arguments["words"]).replace("\n", "\n    ")
        query = Query(query.name, query.text.replace("/* the own query of the words */", own))
    if "type" in arguments:
        return query, {**arguments, "type": type_key(database, model, arguments["type"])}
    return query, dict(arguments)


def _check(database: Database, query: Query, arguments: Mapping[str, Any], model: Summary) -> None:
    kinds = [kind.word for kind in Kind]
    choices: dict[str, Collection[str]] = {"measurement": MEASUREMENTS, "kind": kinds, "second_kind": kinds}
    if query.uses("model"):
        choices |= dict.fromkeys(("label", "other", "labels"), sorted(model.labels))
    for name, value in arguments.items():
        for each in value if isinstance(value, list) else [value]:
            if name in choices and each not in choices[name]:
                raise UsageError(f"{name} cannot be {each!r}; {nearest(each, choices[name])}")
            if type(each) is int and each < 1:
                raise UsageError(f"{name} must be at least 1; got {each}")
    mentioned = {name: arguments.get(name) for name in ("class", "glyph", "dataset")}
    needs_matches = ":CHECKED]" in query.text
    (exists,) = database.read(cypher("load/mentioned"), model=model.name, matched=needs_matches, **mentioned)
    if not exists["dataset"]:
        raise KbError(f"there is no dataset named {mentioned['dataset']!r}; `kb dataset list` lists them")
    if not exists["class"]:
        raise KbError(f"{model.name} has no class {mentioned['class']!r}")
    if not exists["glyph"]:
        raise KbError(
            f"{model.name} has {'matched' if needs_matches else 'graphs of'} no glyph "
            f"with the key or source {mentioned['glyph']!r}; "
            "`kb match DATASET` matches a dataset's glyphs"
        )
    if needs_matches and not model.has_matches:
        log.warning(
            "%s has no matched glyphs of its own labels yet; `kb match DATASET` records some", model.name
        )
