"""From a person's words to a stored part type, or to the Cypher that finds them."""

from contextlib import suppress

from kb.features.cypher import own_query
from kb.features.english import type_name
from kb.features.phrases import class_from_english
from kb.runtime.errors import UsageError
from kb.runtime.nearest import nearest
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row
from kb.store.queries import cypher
from kb.store.summaries import Summary


def _stored_types(database: Database, model: Summary) -> dict[str, Row]:
    rows = database.read(cypher("load/type-names"), model=model.name)
    return {row[column]: row for row in rows for column in ("name", "key")}


def type_key(database: Database, model: Summary, reference: str) -> str:
    """Of the model's part type with this key or name. Its words may come in any order."""
    types, name = _stored_types(database, model), reference
    with suppress(UsageError):
        part, *others = class_from_english(reference).parts
        name = reference if others or reference in types else type_name(part)
    if name not in types:
        known = nearest(reference, (row["name"] for row in types.values()))
        raise UsageError(f"{model.name} has no part type {reference!r}; {known}")
    return str(types[name]["key"])


def query_of_words(database: Database, model: Summary, words: str) -> str:
    """Cypher that returns each glyph `g` that has them. A model's own types keep the ranges it gave them."""
    if found := _stored_types(database, model).get(words):
        return str(found["cypher"])
    # Only the name of a stored model's shape is at hand.
    default = ShapeSettings()
    return own_query(class_from_english(words), default).replace(default.name, model.shape)
