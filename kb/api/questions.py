"""The part of the knowledge base that answers queries. It loads image code only to store a model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kb.api.arguments import resolved
from kb.features.names import SIGNS, lines_name, looks_like_file, shipped_name
from kb.runtime.outputs import input_paths
from kb.runtime.progress import log
from kb.store.database import Database, Result
from kb.store.opening import open_database
from kb.store.queries import Query, find_query, library
from kb.store.results import Table, TakeRows, ask, glance, stream
from kb.store.summaries import Summary, summary_of

if TYPE_CHECKING:
    from kb.api.references import ModelReference


class Questions:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def open(cls) -> Self:
        """Connect to `NEO4J_URI`, or else to the local server in `KB_HOME`, which is started if need be."""
        return cls(open_database())

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def query(
        self,
        name_or_cypher: str,
        parameters: Mapping[str, Any] | None = None,
        model: "ModelReference" = None,
        write: bool = False,
    ) -> Table:
        """Run a library query, a `.cypher` file or Cypher text. `$model` and `$shape` come from `model`."""
        table = ask(self.database, *self._prepared(name_or_cypher, parameters, model), write)
        return replace(table, inputs=input_paths(name_or_cypher, model))

    def stream(
        self,
        name_or_cypher: str,
        take: TakeRows[Result],
        parameters: Mapping[str, Any] | None = None,
        model: "ModelReference" = None,
    ) -> Result:
        """As `query`, for a result too large to hold: `take(columns, rows)` gets the rows as they arrive.

        >>> knowledge.stream("MATCH (g:Glyph) RETURN g.label", lambda columns, rows: sum(1 for _ in rows))
        """
        return stream(self.database, *self._prepared(name_or_cypher, parameters, model), take)

    def glance(
        self, query: Query, parameters: Mapping[str, Any], model: str | None, seconds: float, rows: int
    ) -> Table:
        """The first rows of a query that may only read the graph, and only for so long."""
        return glance(self.database, *self._prepared(query, parameters, model), seconds, rows)

    def script(
        self, name_or_cypher: str, parameters: Mapping[str, Any] | None = None, model: "ModelReference" = None
    ) -> str:
        """What `query` would run, as text to paste into Neo4j Browser or cypher-shell."""
        query, arguments = self._prepared(name_or_cypher, parameters, model)
        return query.script(arguments)

    def _prepared(
        self, asked: str | Query, parameters: Mapping[str, Any] | None, model: "ModelReference"
    ) -> tuple[Query, dict[str, Any]]:
        query, given = asked if isinstance(asked, Query) else find_query(asked), dict(parameters or {})
        wanted = [name for name in ("model", "shape") if query.uses(name) and name not in given]
        arguments, is_ours = query.arguments(given | dict.fromkeys(wanted, "")), query in library().values()
        if is_ours and model is None:
            model = given.get("model")
        if not (wanted or is_ours or model is not None):
            return query, given
        summary = self._ready(model)
        if is_ours and _signs_in(arguments) - set(summary.labels) and summary.reads_lines:
            summary = self._ready(lines_name(summary.name))
        known = {name: {"model": summary.name, "shape": summary.shape}[name] for name in wanted}
        if is_ours:
            return resolved(self.database, query, arguments | known, summary)
        return query, given | known

    def _ready(self, model: "ModelReference") -> Summary:
        name = shipped_name() if model is None else model
        is_name = isinstance(name, str) and not looks_like_file(name) and not Path(name).is_file()
        summary = summary_of(self.database, str(name)) if is_name else None
        if summary is None or (name == shipped_name() and not summary.has_matches):
            from kb.api.matching import load

            summary = summary_of(self.database, load(self.database, model))
            assert summary
        log.info("Model: %s", summary.name)
        return summary


def _signs_in(arguments: Mapping[str, Any]) -> set[str]:
    return {sign for sign in SIGNS for name in ("label", "other") if arguments.get(name) == sign}
