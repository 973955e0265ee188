"""A training run's staging area: candidates that queries measure and select, apart from any model."""

import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import neo4j
import psutil

from kb.features.matches import Matches
from kb.features.model import Overlap
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.parallel import spans
from kb.shape.graphs import Graphs
from kb.store.database import Database, Row, Transaction, WriteRefused, run
from kb.store.glyphs import delete_glyphs
from kb.store.graphs import GLYPHS_A_TRANSACTION, write_graphs
from kb.store.models import match_rows
from kb.store.queries import Query, cypher

CLOSE_JACCARD = 0.9
"""Pairs of classes at least this alike are stored as OVERLAPS."""
ABANDONED_DAYS = 7
"""A run from another machine cannot be asked whether it lives, so it is swept only when this old."""


class Run:
    def __init__(self, database: Database, key: str, labels: Sequence[str]) -> None:
        self._database, self._key, self._labels = database, key, list(labels)

    def stage_copies(self, graphs: Graphs, labels: Sequence[str]) -> list[str]:
        """Store perturbed validation glyphs for the length of the run, and return their keys."""
        keys = [f"{self._key}-{glyph}" for glyph in range(len(graphs))]
        for start, stop in spans(len(keys), GLYPHS_A_TRANSACTION):

            def work(transaction: Transaction, part: slice = slice(start, stop)) -> None:
                run(
                    transaction,
                    cypher("train/staging/copies"),
                    run=self._key,
                    keys=keys[part],
                    labels=labels[part],
                )
                write_graphs(transaction, keys[part], graphs, part.start)

            self._database.transact(work)
        return keys

    def stage(self, candidates: list[Row], validation_keys: Sequence[str], matches: Matches) -> None:
        self._database.write(
            cypher("train/staging/candidates") + cypher("load/parts"), run=self._key, candidates=candidates
        )
        for start, stop in spans(len(validation_keys), 200):
            rows = match_rows(validation_keys[start:stop], matches[start:stop])
            self._database.write(cypher("train/staging/matches"), run=self._key, glyphs=rows)

    def measure(self, votes: Array) -> None:
        """Count the staged matches into each candidate's rates and overlaps."""
        self._database.write(
            cypher("train/staging/rates"), run=self._key, labels=self._labels, votes=votes.tolist()
        )
        self._database.write(cypher("train/staging/overlaps"), run=self._key, least_jaccard=CLOSE_JACCARD)

    def select(self, query: Query) -> int:
        """Drop the candidates in the first column of a selection query, and return how many there were."""
        with _blamed_on(query):
            _, records, _ = self._database.run_as_given(
                query.text, query.arguments(self._given(query)), may_write=False
            )
            keys = {_candidate_key(record[0]) for record in records}
        return self._database.write(cypher("train/staging/drop"), run=self._key, keys=sorted(keys))[0][
            "dropped"
        ]

    def check(self, query: Query) -> None:
        """Try a selection query on the empty run, so that a mistake shows before the long work."""
        with _blamed_on(query):
            self._database.run_as_given(query.text, query.arguments(self._given(query)), may_write=False)

    def survivors(self) -> tuple[list[int], list[Overlap]]:
        """The positions of the remaining candidates, and their renumbered overlaps."""
        rows = self._database.read(cypher("train/staging/survivors"), run=self._key)
        renumbered = {row["position"]: position for position, row in enumerate(rows)}
        overlaps = [
            Overlap(position, renumbered[other], round(jaccard, 4))
            for position, row in enumerate(rows)
            for other, jaccard in row["overlaps"]
        ]
        return list(renumbered), sorted(overlaps)

    def _given(self, query: Query) -> dict[str, str]:
        return {"run": self._key} if query.uses("run") else {}


@contextmanager
def _blamed_on(query: Query) -> Iterator[None]:
    try:
        yield
    except WriteRefused as error:
        raise KbError(
            f"the selection query {query.name} writes; it must only return candidates to drop"
        ) from error
    except KbError as error:
        raise KbError(f"in the selection query {query.name}: {error}") from error


def _candidate_key(value: object) -> str:
    if isinstance(value, neo4j.graph.Node) and "Candidate" in value.labels:
        return value["key"]
    if isinstance(value, str):
        return value
    raise KbError(f"its first column must hold candidates or their keys; got {value!r}")


@contextmanager
def staging(database: Database, labels: Sequence[str]) -> Iterator[Run]:
    """A new run, deleted when the block ends. What dead runs left is swept away first."""
    key = f"run-{secrets.token_hex(8)}"
    for row in database.read(cypher("train/staging/list-runs"), days=ABANDONED_DAYS):
        if row["is_old"] or (
            row["host"] == socket.gethostname() and not _is_alive(row["pid"], row["process_start"])
        ):
            _delete(database, row["key"])
    database.write(
        cypher("train/staging/run"),
        run=key,
        labels=list(labels),
        host=socket.gethostname(),
        pid=os.getpid(),
        process_start=psutil.Process().create_time(),
    )
    try:
        yield Run(database, key, labels)
    finally:
        # If the server has gone, the error that says so is the one to show, and a later run sweeps up.
        with suppress(KbError):
            _delete(database, key)


def _is_alive(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 60 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _delete(database: Database, key: str) -> None:
    (row,) = database.read(cypher("train/staging/contents"), run=key)
    for start, stop in spans(len(row["candidates"]), 500):
        database.write(cypher("train/staging/drop"), run=key, keys=row["candidates"][start:stop])
    delete_glyphs(database, row["copies"])
    database.write(cypher("train/staging/delete-run"), run=key)
