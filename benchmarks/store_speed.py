"""The steps of benchmarks/speed.py that time storing, matching in Cypher and training."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from feature_speed import feature_seconds
from harness import MNIST_TEST, MNIST_TRAIN, Bench
from timing import apart, kb, kb_seconds, throwaway_home, timed

from kb import KnowledgeBase, Recognizer
from kb.datasets.sources import read_source
from kb.features.cypher import own_query
from kb.runtime.compiled import Array
from kb.runtime.parallel import spans
from kb.shape.describe import describe
from kb.shape.measurements import (
    LINKED,
    MEASUREMENTS,
    MISSING,
    STORED_ON_PAIR,
    STORED_ON_PRIMITIVE,
    Measurement,
)
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row
from kb.store.engine import CypherEngine
from kb.store.glyphs import read_glyphs
from kb.store.graphs import GLYPHS_A_TRANSACTION, graph_rows

TARGET = 0.993
EPOCHS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
BARE = """
UNWIND $glyphs AS row
CREATE (g:Bare {key: row.key})
WITH g, row
CALL (g, row) {
  UNWIND row.vertices AS properties
  CREATE (g)-[:HAS_VERTEX]->(v:BareVertex) SET v = properties
  WITH collect(v) AS vertices
  UNWIND row.edges AS edge
  WITH vertices[edge[0]] AS tail, vertices[edge[1]] AS head, edge[2] AS properties
  CREATE (tail)-[e:EDGE]->(head) SET e = properties
}
CALL (g, row) {
  UNWIND row.primitives AS properties
  CREATE (g)-[:HAS_PRIMITIVE]->(p:BarePrimitive) SET p = properties
  WITH collect(p) AS primitives
  UNWIND row.pairs AS pair
  WITH primitives[pair[0]] AS a, primitives[pair[1]] AS b, pair[2] AS properties
  CREATE (a)-[r:RELATES]->(b) SET r = properties
}
"""


def _finished(row: Row) -> Row:
    """A glyph's graphs as maps of properties."""

    def named(values: list[int], measurements: tuple[Measurement, ...]) -> Row:
        return {
            each.name: value for each, value in zip(measurements, values, strict=True) if value != MISSING
        }

    shape = ShapeSettings().name
    return {
        "key": row["key"],
        "vertices": [
            {"shape": shape, "index": i, "x": x, "y": y} for i, (x, y) in enumerate(row["vertices"])
        ],
        "edges": [[*ends, {"index": i, "length": row["lengths"][i]}] for i, ends in enumerate(row["edges"])],
        "primitives": [
            {"shape": shape, "index": i, **{name: each[name] for name in ("kind", "points", "edges")}}
            | named(each["values"], STORED_ON_PRIMITIVE)
            | {measurement.name: own for measurement, own in zip(STORED_ON_PAIR, each["lists"], strict=True)}
            for i, each in enumerate(row["primitives"])
        ],
        "pairs": [
            [a, b, named(values, tuple(map(MEASUREMENTS.__getitem__, LINKED)))]
            for *values, a, b in row["links"]
        ],
    }


def _bare_seconds(database: Database, source: str | Path) -> float:
    """Only the writing is timed."""
    crops, seconds = [example.crop.pixels for example in read_source(source)], 0.0
    for start, stop in spans(len(crops), GLYPHS_A_TRANSACTION):
        rows = graph_rows(list(map(str, range(start, stop))), describe(crops[start:stop], ShapeSettings()))
        glyphs = list(map(_finished, rows))
        seconds += timed(partial(database.write, BARE, glyphs=glyphs))[0]
    return seconds


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def ingest(bench: Bench) -> dict[str, Any]:
    """Each way first writes 1,000 other digits, to warm the server."""
    with throwaway_home() as scratch:
        kb("ingest", "bundled", "--name", "warm")
        ours = kb_seconds("ingest", bench.data / MNIST_TEST, "--name", "digits")
        kb("db", "stop")
        size = _bytes_in(scratch / "home") / 11_000
    with throwaway_home(), KnowledgeBase.open() as knowledge:
        bare = [_bare_seconds(knowledge.database, source) for source in ("bundled", bench.data / MNIST_TEST)]
    return {"ingest": [10_000 / ours, 10_000 / bare[-1]], "glyph_bytes": size}


def membership(bench: Bench) -> dict[str, Any]:
    with throwaway_home() as scratch:
        with KnowledgeBase.open() as knowledge:
            knowledge.ingest(bench.data / MNIST_TEST, "digits", per_class=100)
            model, database = knowledge.model(), knowledge.database
            classes = [
                model.classes[i] for i in np.random.default_rng(0).permutation(len(model.classes))[:2000]
            ]
            keys = [glyph.key for glyph in read_glyphs(database, ["digits"])]
            bulk, matches = timed(lambda: CypherEngine(database, classes).match_stored(keys, model.shape), 2)
            own, members = timed(
                lambda: [database.read(own_query(each, model.shape) + ".kb_id AS key") for each in classes]
            )
        found = [{keys[glyph] for glyph in column.nonzero()[0]} for column in matches.dense().T]
        if found != [{row["key"] for row in rows} for rows in members]:
            raise SystemExit("the bulk query and the classes' own queries disagree")
        return {"membership": [bulk, own], "small_store": feature_seconds(bench, scratch, None, "digits")}


def _lenet_seconds(train: tuple[Array, list[str]], test: tuple[Array, list[str]]) -> tuple[float, float, int]:
    """The shortest schedule that reaches the target. The shorter ones that failed are not counted."""
    from relu_lenet import ReluLeNet5

    (rows, labels), (test_rows, test_labels) = (
        (x.reshape(len(x), -1), np.array(y)) for x, y in (train, test)
    )
    for epochs in EPOCHS:
        seconds, network = timed(partial(ReluLeNet5(epochs).fit, rows, labels))
        if (accuracy := network.score(test_rows, test_labels)) >= TARGET:
            break
    return seconds, accuracy, epochs


def training(bench: Bench) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "lenet_training": apart(
            len(os.sched_getaffinity(0)), _lenet_seconds, bench.stack(MNIST_TRAIN), bench.stack(MNIST_TEST)
        )
    }
    with throwaway_home() as scratch:
        figures["large_ingest"] = 60_000 / kb_seconds("ingest", bench.data / MNIST_TRAIN, "--name", "mnist")
        # So that no timed run compiles.
        kb("ingest", "bundled", "--name", "warm", "--per-class", "10")
        kb("train", "warm")
        for preset in ("default", "quick"):
            seconds = kb_seconds("train", "mnist", "--preset", preset, "--name", preset)
            figures[f"{preset}_training"] = (
                seconds,
                Recognizer.load(preset).evaluate(bench.data / MNIST_TEST).accuracy,
            )
        kb("ingest", bench.data / MNIST_TEST, "--name", "digits", "--per-class", "100")
        return figures | {"large_store": feature_seconds(bench, scratch, "default", "digits")}
