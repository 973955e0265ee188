"""Holding both forms of Cypher to the in-memory matcher."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.features.cypher import own_query
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.runtime.errors import KbError
from kb.runtime.parallel import on_all_cores
from kb.runtime.progress import progress
from kb.shape.describe import describe
from kb.shape.settings import ShapeSettings
from kb.store.database import Database
from kb.store.engine import CypherEngine
from kb.store.glyphs import StoredGlyph, ensure_graphs


@dataclass(frozen=True)
class Disagreement:
    feature: str
    glyph: str
    memory: bool
    bulk_query: bool
    own_query: bool


@dataclass(frozen=True)
class Verification:
    classes: int
    glyphs: int
    matches: int
    disagreements: list[Disagreement]


def verify(
    database: Database, classes: Sequence[FeatureClass], shape: ShapeSettings, glyphs: Sequence[StoredGlyph]
) -> Verification:
    """Compare the stored graphs under Cypher with graphs rebuilt from the crops under the matcher."""
    if not (glyphs and classes):
        raise KbError(
            "nothing was compared: no glyphs are stored; `kb ingest bundled --name digits` adds some"
        )
    ensure_graphs(database, glyphs, shape)
    keys = [glyph.key for glyph in glyphs]
    memory = MemoryEngine(classes).match(describe([glyph.crop for glyph in glyphs], shape)).dense()
    bulk = CypherEngine(database, classes).match_stored(keys, shape).dense()
    with progress("Running each class's own query", len(classes)) as advance:

        def members(feature: FeatureClass) -> list[bool]:
            # Only the glyphs under comparison are searched, however large the store is.
            query = f"MATCH (g:Glyph) WHERE g.kb_id IN $keys\n{own_query(feature, shape)}.kb_id AS key"
            found = {row["key"] for row in database.read(query, keys=keys)}
            advance(1)
            return [key in found for key in keys]

        own = np.array(on_all_cores(members, classes)).T
    disagreements = [
        Disagreement(
            classes[column].key, keys[row], *(bool(form[row, column]) for form in (memory, bulk, own))
        )
        for row, column in np.argwhere((memory != bulk) | (memory != own))
    ]
    return Verification(len(classes), len(glyphs), int(memory.sum()), disagreements)
