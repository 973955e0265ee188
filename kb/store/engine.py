"""The Cypher matcher: membership decided by Neo4j, with the bulk query."""

import secrets
from collections.abc import Callable, Sequence

import numpy as np

from kb.features.bindings import Binding
from kb.features.cypher import bindings_query, bulk_parameters, bulk_query
from kb.features.feature_class import FeatureClass
from kb.features.matches import Matches
from kb.runtime.parallel import core_count, on_all_cores, spans
from kb.runtime.progress import progress
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row, run
from kb.store.graphs import write_graphs
from kb.store.queries import cypher

GLYPHS_A_QUERY = 100
"""Each query carries every class's ranges, so it should serve many glyphs."""


class CypherEngine:
    def __init__(self, database: Database, classes: Sequence[FeatureClass]) -> None:
        self._database, self.class_count = database, len(classes)
        self._classes = bulk_parameters(classes)

    def match(self, graphs: Graphs) -> Matches:
        return self._matches(len(graphs), self._ask_in_passing(bulk_query(), graphs))

    def bind(self, graphs: Graphs) -> list[dict[int, list[Binding]]]:
        found: list[dict[int, list[Binding]]] = [{} for _ in range(len(graphs))]
        for glyph, row in self._ask_in_passing(bindings_query(), graphs):
            found[glyph][row["class"]] = sorted(map(tuple, row["bindings"]))
        return found

    def match_stored(self, keys: Sequence[str], shape: ShapeSettings) -> Matches:
        """Match stored glyphs, which must have graphs in this shape."""
        with progress("Matching in Cypher", len(keys)) as advance:

            def ask(some: Sequence[str], first: int) -> list[Row]:
                rows = self._database.read(bulk_query(), glyphs=some, shape=shape.name, classes=self._classes)
                advance(len(some))
                return rows

            return self._matches(len(keys), _in_batches(keys, ask))

    def _ask_in_passing(self, query: str, graphs: Graphs) -> list[tuple[int, Row]]:
        """For graphs that are not stored: write them, run the query, and roll back."""
        prefix = secrets.token_hex(8)

        def ask(keys: Sequence[str], first: int) -> list[Row]:
            with self._database.rolled_back() as transaction:
                run(transaction, cypher("load/passing-glyphs"), keys=keys)
                write_graphs(transaction, keys, graphs, first)
                return run(transaction, query, glyphs=keys, shape=graphs.shape.name, classes=self._classes)

        return _in_batches([f"{prefix}-{glyph}" for glyph in range(len(graphs))], ask)

    def _matches(self, count: int, rows: list[tuple[int, Row]]) -> Matches:
        matrix = np.zeros((count, len(self._classes)), bool)
        for glyph, row in rows:
            matrix[glyph, row["matches"]] = True
        return Matches.from_dense(matrix)


def _in_batches(keys: Sequence[str], ask: Callable[[Sequence[str], int], list[Row]]) -> list[tuple[int, Row]]:
    """Every row that `ask` returns, with the position of its glyph in `keys`."""
    position = {key: index for index, key in enumerate(keys)}
    pieces = spans(len(keys), min(GLYPHS_A_QUERY, len(keys) // core_count() + 1))
    answers = on_all_cores(lambda span: ask(keys[slice(*span)], span[0]), pieces)
    return [(position[row["glyph"]], row) for rows in answers for row in rows]
