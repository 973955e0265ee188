"""Writing glyphs' simplified graphs, primitives and decomposition graphs."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from kb.features.places import PLACE_COLUMNS
from kb.shape.graphs import Graphs
from kb.shape.measurements import MISSING, STORED_ON_PAIR, STORED_ON_PRIMITIVE, Kind, Measurement
from kb.shape.relate import relations
from kb.shape.settings import ShapeSettings
from kb.store.database import Row, Transaction, run
from kb.store.queries import cypher

GLYPHS_A_TRANSACTION = 50


@cache
def _query() -> str:
    """Measurements travel as lists, which are several times smaller and faster than maps."""

    def properties(row: str, measurements: Sequence[Measurement]) -> str:
        return ", ".join(
            f"{each.name}: nullIf({row}[{column}], {MISSING})" for column, each in enumerate(measurements)
        )

    return (
        cypher("load/graphs")
        .replace("/* measurements of a primitive */", properties("values", STORED_ON_PRIMITIVE))
        .replace("/* measurements of a pair */", properties("values", STORED_ON_PAIR))
    )


def _glyph_row(key: str, graphs: Graphs, glyph: int) -> Row:
    def rounded(numbers: Any) -> list[Any]:
        return np.round(numbers.astype(float), 2).tolist()

    primitives = []
    for row in graphs.rows(glyph):
        kind = Kind(graphs.primitives.kinds[row])
        primitives.append(
            {
                "kind": kind.word,
                "label": kind.node_label,
                "points": np.rint(graphs.points(row)).astype(int).ravel().tolist(),
                "edges": graphs.walked_edges(row).tolist(),
                "values": graphs.primitives.values[row, : len(STORED_ON_PRIMITIVE)].tolist(),
            }
        )
    return {
        "key": key,
        "vertices": rounded(graphs.vertices(glyph)),
        "edges": graphs.edges(glyph).tolist(),
        "lengths": rounded(graphs.edge_lengths(glyph)),
        "primitives": primitives,
        "pairs": relations(graphs.primitives, glyph)[..., : len(STORED_ON_PAIR)].tolist(),
    }


def graph_rows(keys: Sequence[str], graphs: Graphs, first: int = 0) -> list[Row]:
    """For the glyphs with these keys, the graphs from `first` on."""
    return [_glyph_row(key, graphs, glyph) for glyph, key in enumerate(keys, first)]


def write_rows(transaction: Transaction, rows: list[Row], shape: ShapeSettings) -> None:
    """A glyph that has that shape already is left as it is."""
    run(transaction, _query(), glyphs=rows, shape=shape.name)


def write_graphs(transaction: Transaction, keys: Sequence[str], graphs: Graphs, first: int = 0) -> None:
    write_rows(transaction, graph_rows(keys, graphs, first), graphs.shape)
    if graphs.places is not None:
        rows = graphs.places[first : first + len(keys)].tolist()
        places = [{name: own[at] for name, at in PLACE_COLUMNS.items() if own[at] != MISSING} for own in rows]
        run(transaction, cypher("load/places"), keys=keys, places=places)
