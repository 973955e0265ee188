"""What a query needs to know of a stored model, which is far quicker than reading its file."""

from typing import NamedTuple

from kb.store.database import Database
from kb.store.queries import cypher


class Summary(NamedTuple):
    name: str
    shape: str
    labels: list[str]
    has_matches: bool
    reads_lines: bool


def summary_of(database: Database, name: str) -> Summary | None:
    return next((Summary(**row) for row in database.read(cypher("load/model-summary"), model=name)), None)
