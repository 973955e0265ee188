"""Writing glyphs' simplified graphs, primitives and decomposition graphs."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from kb.features.places import PLACE_COLUMNS
from kb.shape.graphs import Graphs
from kb.shape.measurements import (
    COLUMNS,
    LINKED,
    MISSING,
    PAIR_COLUMN,
    STORED_ON_PAIR,
    STORED_ON_PRIMITIVE,
    UNMEASURED,
    Kind,
)
from kb.shape.relate import relations
from kb.shape.settings import ShapeSettings
from kb.store.database import Row, Transaction, run
from kb.store.queries import cypher

GLYPHS_A_TRANSACTION = 50


@cache
def _query() -> str:
    """Measurements travel as lists, which are several times smaller and faster than maps."""

    def properties(names: Iterable[str]) -> str:
        return ", ".join(f"{name}: nullIf(values[{column}], {MISSING})" for column, name in enumerate(names))

    lists = "".join(f", {each.name}: lists[{column}]" for column, each in enumerate(STORED_ON_PAIR))
    return (
        cypher("load/graphs")
        .replace(
            "/* measurements of a primitive */", properties(each.name for each in STORED_ON_PRIMITIVE) + lists
        )
        .replace("/* measurements of a pair */", properties(LINKED))
    )


def _glyph_row(key: str, graphs: Graphs, glyph: int) -> Row:
    def rounded(numbers: Any) -> list[Any]:
        return np.round(numbers.astype(float), 2).tolist()

    rows, pairs = graphs.rows(glyph), relations(graphs.primitives, glyph)[..., : len(STORED_ON_PAIR)]
    kinds = graphs.primitives.kinds[rows.start : rows.stop]
    # A list with nothing in it is left out, but for the bearings, which say how many primitives there are.
    is_listed = (pairs != MISSING).any(axis=1)
    is_listed[:, PAIR_COLUMN.bearing] = True
    lists = np.where(pairs == MISSING, UNMEASURED, pairs).transpose(0, 2, 1).tolist()
    primitives = [
        {
            "kind": kind.word,
            "label": kind.node_label,
            "points": np.rint(graphs.points(row)).astype(int).ravel().tolist(),
            "edges": graphs.walked_edges(row).tolist(),
            "values": graphs.primitives.values[row, : len(STORED_ON_PRIMITIVE)].tolist(),
            "lists": [each if flag else None for each, flag in zip(own, flags, strict=True)],
        }
        for row, kind, own, flags in zip(rows, map(Kind, kinds), lists, is_listed.tolist(), strict=True)
    ]
    is_stroke = kinds <= Kind.LOOP
    ends = np.argwhere(is_stroke[:, None] & is_stroke & ~np.eye(len(kinds), dtype=bool))
    return {
        "key": key,
        "vertices": rounded(graphs.vertices(glyph)),
        "edges": graphs.edges(glyph).tolist(),
        "lengths": rounded(graphs.edge_lengths(glyph)),
        "primitives": primitives,
        "links": np.hstack([pairs[tuple(ends.T)][:, [COLUMNS[name] for name in LINKED]], ends]).tolist(),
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
