"""Datasets and their glyphs in the knowledge base."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from kb.runtime.compiled import Array
from kb.runtime.errors import KbError, UsageError
from kb.runtime.parallel import spans, streamed
from kb.runtime.progress import progress
from kb.shape.describe import describe
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row
from kb.store.graphs import GLYPHS_A_TRANSACTION, write_graphs
from kb.store.portions import portions
from kb.store.queries import cypher


@dataclass(frozen=True)
class StoredGlyph:
    key: str
    label: str | None
    digest: str
    crop: Array
    shapes: list[str]


def check_name(name: str, what: str) -> None:
    if not name.strip() or not name.isprintable():
        raise UsageError(f"a {what}'s name must be printable and not empty; got {name!r}")


def ensure_graphs(database: Database, glyphs: Sequence[StoredGlyph], shape: ShapeSettings) -> None:
    """Build the graphs in this shape, from their crops, for the glyphs that lack them."""
    # Sorted, so that two commands lock shared glyphs in the same order.
    missing = sorted(
        (glyph for glyph in glyphs if shape.name not in glyph.shapes), key=lambda glyph: glyph.key
    )

    def store(span: tuple[int, int]) -> int:
        some = missing[slice(*span)]
        graphs = describe([glyph.crop for glyph in some], shape)
        database.transact(partial(write_graphs, keys=[glyph.key for glyph in some], graphs=graphs))
        return len(some)

    with progress("Building graphs", len(missing)) as advance:
        for count in streamed(store, spans(len(missing), GLYPHS_A_TRANSACTION)):
            advance(count)


def list_datasets(database: Database) -> list[Row]:
    return database.read(cypher("load/list-datasets"))


def check_datasets(database: Database, names: Sequence[str]) -> None:
    known = [row["dataset"] for row in list_datasets(database)]
    for name in names:
        if name not in known:
            there = f"there are {', '.join(known)}" if known else "`kb ingest` makes one"
            raise KbError(f"there is no dataset named {name!r}; {there}")


def read_glyphs(
    database: Database, datasets: Sequence[str] | None, where: str | None = None, limit: int | None = None
) -> list[StoredGlyph]:
    """The glyphs of these datasets, or of all, sorted by content. `where` is a Cypher predicate on `g`."""
    check_datasets(database, datasets or [])
    query = cypher("load/read-glyphs")
    if where:
        try:
            database.read(f"EXPLAIN MATCH (g:Glyph) WHERE (\n{where}\n) RETURN g")
        except KbError as error:
            raise UsageError(
                f"the predicate is not valid: {str(error).replace('at line 2, ', 'at ')}"
            ) from error
        query = query.replace("true /* predicate */", f"(\n{where}\n)")
    rows = database.read(query, datasets=datasets and list(datasets), limit=limit or 2**31 - 1)
    return [
        StoredGlyph(row["key"], row["label"], row["digest"], decode_crop(row["crop"]), row["shapes"])
        for row in rows
    ]


def decode_crop(png: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE))


def delete_glyphs(database: Database, keys: Sequence[str]) -> None:
    with progress("Deleting glyphs", len(keys)) as advance:
        rows = database.read(cypher("load/glyph-weights"), keys=keys)
        for portion in portions(row["weight"] for row in rows):
            database.write(cypher("load/delete-glyphs"), keys=[row["key"] for row in rows[portion]])
            advance(len(rows[portion]))


def delete_dataset(database: Database, name: str) -> int:
    """Returns the number of glyphs deleted. Models that were trained on them stay usable."""
    check_datasets(database, [name])
    keys = [row["key"] for row in database.read(cypher("load/dataset-keys"), dataset=name)]
    delete_glyphs(database, keys)
    database.write(cypher("load/delete-dataset"), dataset=name)
    database.write(cypher("load/delete-unused-labels"))
    return len(keys)
