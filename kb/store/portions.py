"""Cutting work into transactions that fit a small server. Hosted ones give all transactions 250 MB in all."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from kb.features.matches import Matches
from kb.store.database import Database, Row

LINKS = 20_000
"""Bare relationships that one transaction makes or deletes. Other work is weighed in the same unit."""
CLASS_LINKS = 30
"""What a class weighs with its text and parts."""
VOTE_LINKS = 2
"""What a vote weighs with its rates."""


def portions(weights: Iterable[int]) -> Iterator[slice]:
    """Runs of neighbours that weigh `LINKS` at most. An item that is heavier goes alone."""
    start = stop = total = 0
    for weight in weights:
        if total + weight > LINKS and stop > start:
            yield slice(start, stop)
            start, total = stop, 0
        stop, total = stop + 1, total + weight
    if stop > start:
        yield slice(start, stop)


def class_portions(classes: int, labels: int) -> Iterator[slice]:
    return portions([CLASS_LINKS + VOTE_LINKS * labels] * classes)


def match_portions(keys: Sequence[str], matches: Matches) -> Iterator[list[Row]]:
    """Each glyph's key with the positions of its classes. A glyph's matches are never parted."""
    classes = [np.flatnonzero(row) for row in matches.dense()]
    glyphs = list(zip(keys, classes, strict=True))
    for portion in portions(VOTE_LINKS + len(matched) for _, matched in glyphs):
        yield [{"key": key, "classes": matched.tolist()} for key, matched in glyphs[portion]]


def delete_all(database: Database, query: str, limit: int, /, **parameters: Any) -> int:
    """Repeat a query that deletes up to `$limit` things and counts them, until none is left."""
    total, deleted = 0, limit
    while deleted == limit:
        deleted = database.write(query, limit=limit, **parameters)[0]["deleted"]
        total += deleted
    return total
