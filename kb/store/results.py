"""Query results as plain Python values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path as FilePath
from typing import Any

from neo4j.graph import Entity, Path

from kb.runtime.files import replacing
from kb.runtime.spreadsheet import write_rows
from kb.runtime.text import html_table
from kb.store.database import Database, Row
from kb.store.queries import Query

NOTEBOOK_ROWS = 100


@dataclass(frozen=True)
class Table:
    """Rows as dicts. `pandas.DataFrame(table.rows)` makes a data frame of it."""

    columns: Sequence[str]
    rows: list[Row]
    changes: Mapping[str, int] = field(default_factory=dict)
    """What a writing query changed, such as `nodes_created`."""

    @staticmethod
    def of(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> "Table":
        return Table(columns, [dict(zip(columns, row, strict=True)) for row in rows])

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def _cells(self) -> list[list[Any]]:
        return [[row[column] for column in self.columns] for row in self.rows]

    def save(self, path: str | FilePath) -> None:
        """Write the table as CSV."""
        with replacing(FilePath(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            write_rows(file, [self.columns, *self._cells()])

    def html(self, caption: str = "") -> str:
        cut = f" (the first {NOTEBOOK_ROWS} of {len(self):,} rows)" * (len(self) > NOTEBOOK_ROWS)
        return html_table(self.columns, self._cells()[:NOTEBOOK_ROWS], caption + cut)

    def _repr_html_(self) -> str:
        return self.html()


def ask(database: Database, query: Query, given: Mapping[str, Any], may_write: bool = False) -> Table:
    """Run a query, with its defaults for the parameters that are not given."""
    columns, records, changes = database.run_as_given(query.text, query.arguments(given), may_write)
    return Table(
        columns, [{name: plain(value) for name, value in dict(record).items()} for record in records], changes
    )


def plain(value: Any) -> Any:
    """A driver's value as JSON types. A node is its properties, and bytes are a placeholder."""
    if isinstance(value, bytes | bytearray):
        return f"<{len(value):,} bytes>"
    if isinstance(value, Path):
        return [plain(node) for node in value.nodes]
    if isinstance(value, Entity | dict):
        return {key: plain(item) for key, item in sorted(value.items())}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
