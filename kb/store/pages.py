"""Readings as the rows that `Page` and `Entry` nodes are made from, and back."""

import base64
import hashlib
import json
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from kb.features.model import OTHER
from kb.image.crops import Box
from kb.reading.entries import Entry, entries_of, jpeg
from kb.reading.reading import GlyphReading, Reading
from kb.store.database import Row
from kb.store.glyphs import decode_crop

LARGEST_PAGE, PAGE_QUALITY = (1600, 1600), 70
"""Of the picture in which a person finds an entry's place."""
AS_THEY_ARE = (
    *("text", "confidence", "box", "line", "column", "name", "type", "cell"),
    *("second", "second_confidence", "problem", "checked", "picture", "lesson"),
)
"""Of an entry."""
KEPT = ("label", "confidence", "box", "best", "runner_up", "views", "turns", "rim", "context")
"""Of a glyph, besides its crop and its place. From these its explanation can be worked out again."""


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def page_row(reading: Reading, batch: str, model: str) -> Row:
    """The reading must have its image. A page is known by its file's name, its number and its pixels."""
    page, picture, failure = (
        entries_of(reading, all_pictures=True),
        None,
        key_of(batch, reading.file, reading.page),
    )
    key, spots = failure, list[list[float]]()
    if reading.image is not None and not page.error:
        key = key_of(failure, hashlib.sha256(reading.image.tobytes()).hexdigest())
        if reading.fields and reading.aligned is not None:
            shown = reading.aligned
            spots = [spot_of(each.aligned_box, shown.shape[::-1], 0) for each in reading.fields.values()]
        else:
            shown = np.rot90(reading.image, reading.turned // 90)
            spots = [spot_of(each.box, reading.image.shape[::-1], reading.turned) for each in page.entries]
        picture = jpeg(shown, LARGEST_PAGE, PAGE_QUALITY)
    properties = {name: getattr(page, name) for name in ("file", "page", "size", "error", "doubt")}
    tables = [count for table in page.tables for count in table]
    entries = [
        entry_row(entry, key_of(key, model, at), spot) | {"position": at, "model": model}
        for at, (entry, spot) in enumerate(zip(page.entries, spots, strict=True))
    ]
    properties |= {"tables": tables, "turned": reading.turned, "model": model, "picture": picture}
    return {
        "key": key,
        "failure": None if page.error else failure,
        "properties": properties,
        "entries": entries,
    }


def entry_row(entry: Entry, key: str, spot: Sequence[float]) -> Row:
    return {name: getattr(entry, name) for name in AS_THEY_ARE} | {
        "kb_id": key,
        "read": entry.text,
        "flagged": entry.needs_review,
        "listed": entry.is_listed,
        "is_number": True,
        "added": False,
        "version": 0,
        "spot": list(spot),
        "glyphs": json.dumps(list(map(_packed, entry.glyphs))).encode(),
    }


def entry_from(row: Row) -> Entry:
    """As it stands now, after any check."""
    text = row["text"] if row["is_number"] else OTHER
    return Entry(
        text,
        1.0 if row["checked"] else row["confidence"],
        row["flagged"] and not row["checked"],
        tuple(row["box"]),
        **{name: row[name] for name in ("line", "column", "name", "type", "second", "checked")},
        cell=row["cell"] and tuple(row["cell"]),
        problem=None if row["checked"] else row["problem"],
        is_listed=row["listed"],
        picture=row.get("picture"),
    )


def spot_of(box: Box, size: Sequence[int], turned: int) -> list[float]:
    """A box in shares of its page, once that is upright."""
    return _turned(np.divide(box, [*size, *size]).tolist(), turned)


def box_at(spot: Sequence[float], size: Sequence[int], turned: int) -> Box:
    x, y, width, height = np.rint(np.multiply(_turned(spot, -turned), [*size, *size])).astype(int).tolist()
    return x, y, max(1, width), max(1, height)


def _turned(spot: Sequence[float], degrees: int) -> list[float]:
    x, y, width, height = spot
    for _ in range(degrees // 90 % 4):
        x, y, width, height = y, 1 - x - width, height, width
    return [x, y, width, height]


def _packed(glyph: GlyphReading) -> dict[str, Any]:
    crop = base64.b64encode(cv2.imencode(".png", glyph.crop)[1].tobytes()).decode()
    place = None if glyph.place is None else glyph.place.tolist()
    return {name: getattr(glyph, name) for name in KEPT} | {"crop": crop, "place": place}


def glyphs_from(packed: bytes) -> tuple[GlyphReading, ...]:
    def unpacked(own: dict[str, Any]) -> GlyphReading:
        crop, place = (
            decode_crop(base64.b64decode(own["crop"])),
            own["place"] and np.array(own["place"], np.int16),
        )
        own |= {"box": tuple(own["box"]), "crop": crop, "place": place, "evidence": ()}
        return GlyphReading(**own)

    return tuple(map(unpacked, json.loads(packed)))
