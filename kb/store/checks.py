"""The glyphs that a model has checked, and the classes that each of them matches."""

from collections.abc import Sequence
from dataclasses import dataclass

from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.runtime.parallel import spans
from kb.runtime.progress import progress
from kb.shape.describe import describe
from kb.store.database import Database
from kb.store.engine import CypherEngine
from kb.store.glyphs import StoredGlyph, decode_crop, ensure_graphs
from kb.store.models import write_matches
from kb.store.queries import cypher

MATCHED, FOREIGN = "matched", "foreign"
"""Roles of CHECKED. A foreign glyph's label does not mean what the model's label of that name does."""
GLYPHS_AT_ONCE = 250


@dataclass(frozen=True)
class CheckedGlyph(StoredGlyph):
    role: str
    dataset: str


def checked_glyphs(database: Database, model: str) -> list[CheckedGlyph]:
    rows = database.read(cypher("load/checked-glyphs"), model=model)
    return [CheckedGlyph(crop=decode_crop(row.pop("crop")), **row) for row in rows]


def record_matches(
    database: Database,
    model: Model,
    glyphs: Sequence[StoredGlyph],
    role: str,
    in_cypher: bool = False,
) -> int:
    """Match glyphs with a stored model, and return the number of matches. Stopping loses nothing."""
    ensure_graphs(database, glyphs, model.shape)
    engine, total = MemoryEngine(model.classes), 0
    with progress("Recording matches", len(glyphs)) as advance:
        for start, stop in spans(len(glyphs), GLYPHS_AT_ONCE):
            keys = [glyph.key for glyph in glyphs[start:stop]]
            if in_cypher:
                matches = CypherEngine(database, model.classes).match_stored(keys, model.shape)
            else:
                matches = engine.match(describe([glyph.crop for glyph in glyphs[start:stop]], model.shape))
            write_matches(database, model.name, role, keys, matches)
            total += int(matches.dense().sum())
            advance(stop - start)
    return total


def copy_checks(database: Database, old: str, model: Model) -> None:
    """Match a model with the glyphs that the model named `old` has checked."""
    glyphs = checked_glyphs(database, old)
    for role in sorted({glyph.role for glyph in glyphs}):
        record_matches(database, model, [glyph for glyph in glyphs if glyph.role == role], role)
