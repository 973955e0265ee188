"""A training run's staging area: candidates that queries measure and select, apart from any model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import neo4j

from kb.features.feature_class import FeatureClass, part_types
from kb.features.matches import Matches
from kb.features.model import Overlap
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.parallel import spans
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings
from kb.store.classes import class_rows, type_rows
from kb.store.database import Database, Transaction, WriteRefused, run
from kb.store.graphs import GLYPHS_A_TRANSACTION, write_graphs
from kb.store.portions import class_portions, match_portions
from kb.store.queries import Query, cypher
from kb.store.scratch import drop_candidates, scratch_run

CLOSE_JACCARD = 0.9
"""Pairs of classes at least this alike are stored as OVERLAPS."""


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

    def stage(
        self,
        classes: Sequence[FeatureClass],
        shape: ShapeSettings,
        validation_keys: Sequence[str],
        matches: Matches,
    ) -> None:
        vocabulary = part_types(classes)
        self._database.write(cypher("load/part-types"), run=self._key, types=type_rows(vocabulary, shape))
        candidates = class_rows(classes, vocabulary, shape)
        query = cypher("train/staging/candidates") + cypher("load/parts")
        for portion in class_portions(len(candidates), 0):
            self._database.write(query, run=self._key, first=portion.start, candidates=candidates[portion])
        for rows in match_portions(validation_keys, matches):
            self._database.write(cypher("train/staging/matches"), run=self._key, glyphs=rows)

    def measure(self, votes: Array) -> None:
        """Count the staged matches into each candidate's rates and overlaps."""
        write = partial(self._database.write, run=self._key)
        portions = list(class_portions(len(votes), len(self._labels)))
        for each in portions:
            write(
                cypher("train/staging/rates"),
                labels=self._labels,
                first=each.start,
                votes=votes[each].tolist(),
            )
            write(cypher("train/staging/members"), first=each.start, stop=each.stop)
        for each in portions:
            write(
                cypher("train/staging/overlaps"),
                least_jaccard=CLOSE_JACCARD,
                first=each.start,
                stop=each.stop,
            )

    def select(self, query: Query) -> int:
        """Drop the candidates that a query names, or whose part types it names. Returns how many."""
        with _blamed_on(query):
            _, records, _ = self._database.run_as_given(
                query.text, query.arguments(self._given(query)), may_write=False
            )
            keys = {_candidate_key(record[0]) for record in records}
        users = self._database.read(cypher("train/staging/type-users"), run=self._key, keys=sorted(keys))
        keys |= {row["key"] for row in users}
        return drop_candidates(self._database, self._key, sorted(keys))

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
    if isinstance(value, neo4j.graph.Node) and {"Candidate", "CandidateType"} & value.labels:
        return value["key"]
    if isinstance(value, str):
        return value
    raise KbError(f"its first column must hold candidates, part types or their keys; got {value!r}")


@contextmanager
def staging(database: Database, labels: Sequence[str]) -> Iterator[Run]:
    """A new run, deleted when the block ends."""
    with scratch_run(database, labels) as key:
        yield Run(database, key, labels)
