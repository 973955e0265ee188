"""Query results as plain Python values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path as FilePath
from typing import Any

from neo4j import Record
from neo4j import Result as Records
from neo4j.graph import Entity, Path

from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs
from kb.runtime.spreadsheet import write_rows
from kb.runtime.text import html_table
from kb.store.database import Database, Result, Row, WriteRefused
from kb.store.queries import Query

NOTEBOOK_ROWS = 100
OUTSIDE = ("LoadCSV", "ProcedureCall", "Show", "Terminate", "AdministrationCommand")
"""How the operators start that do more than read the graph."""

TakeRows = Callable[[Sequence[str], Iterator[Row]], Result]
"""Is given the columns, and the rows as they arrive."""


@dataclass(frozen=True)
class Table:
    """Rows as dicts. `pandas.DataFrame(table.rows)` makes a data frame of it."""

    columns: Sequence[str]
    rows: list[Row]
    changes: Mapping[str, int] = field(default_factory=dict)
    """What a writing query changed, such as `nodes_created`."""
    inputs: tuple[FilePath, ...] = field(default=(), compare=False, repr=False)
    """The files that it was made from, which `save` never replaces."""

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

    def save(self, path: str | FilePath, force: bool = False) -> None:
        """Write the table as CSV. With `force`, it may replace a file that is not our own output."""
        with (
            Outputs(self.inputs, force).writing(path) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            write_rows(file, [self.columns, *self._cells()])

    def html(self, caption: str = "") -> str:
        cut = f" (the first {NOTEBOOK_ROWS} of {len(self):,} rows)" * (len(self) > NOTEBOOK_ROWS)
        return html_table(self.columns, self._cells()[:NOTEBOOK_ROWS], caption + cut)

    def _repr_html_(self) -> str:
        return self.html()


def ask(database: Database, query: Query, given: Mapping[str, Any], may_write: bool = False) -> Table:
    """Run a query, with its defaults for the parameters that are not given."""
    columns, records, changes = database.run_as_given(query.text, query.arguments(given), may_write)
    return Table(columns, list(map(_row, records)), changes)


def stream(database: Database, query: Query, given: Mapping[str, Any], take: TakeRows[Result]) -> Result:
    """As `ask`, for a query that only reads, without holding its rows."""
    return database.stream(
        query.text, query.arguments(given), lambda result: take(result.keys(), map(_row, result))
    )


def glance(database: Database, query: Query, given: Mapping[str, Any], seconds: float, rows: int) -> Table:
    """Reading rights alone would let a query load files and addresses, so its plan is looked at first."""
    arguments = query.arguments(given)
    summary = database.stream(f"EXPLAIN {query.text}", arguments, Records.consume, seconds)
    if summary.query_type != "r":
        raise WriteRefused("the query writes, and only reading is allowed here")
    if not summary.plan or _reaches_out(summary.plan):
        raise UsageError(
            "only the graph can be read here, with no LOAD CSV, procedure or command; use `kb query`"
        )

    def first(result: Records) -> Table:
        return Table(result.keys(), list(map(_row, islice(result, rows))))

    return database.stream(query.text, arguments, first, seconds)


def _reaches_out(plan: Mapping[str, Any]) -> bool:
    return plan["operatorType"].startswith(OUTSIDE) or any(map(_reaches_out, plan.get("children", ())))


def _row(record: Record) -> Row:
    return {name: plain(value) for name, value in dict(record).items()}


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
