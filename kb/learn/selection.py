"""Selection: staging proposed classes in Neo4j, where queries drop some of them."""

from collections.abc import Sequence

import numpy as np

from kb.features.matches import Matches
from kb.features.model import VOTES_A_LOG_ODD, SelectionStep
from kb.learn.propose import Proposal
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings
from kb.store.database import Database
from kb.store.engine import CypherEngine
from kb.store.queries import Query
from kb.store.runs import Run, staging


def select(
    run: Run,
    proposals: Sequence[Proposal],
    shape: ShapeSettings,
    keys: Sequence[str],
    matches: Matches,
    queries: Sequence[Query],
) -> list[SelectionStep]:
    log.info("Selecting among %s candidates", f"{len(proposals):,}")
    run.stage([each.feature for each in proposals], shape, keys, matches)
    run.measure(np.rint(VOTES_A_LOG_ODD * np.array([each.votes for each in proposals])).astype(int))
    steps, remaining = [], len(proposals)
    for query in queries:
        steps.append(SelectionStep(query.name, query.text, run.select(query)))
        remaining -= steps[-1].dropped
        log.info("  %s dropped %s, leaving %s", query.name, f"{steps[-1].dropped:,}", f"{remaining:,}")
        if not remaining:
            raise KbError(
                f"the selection query {query.name} dropped every candidate that was left; no model was made"
            )
    return steps


def select_on_copies(
    database: Database,
    queries: Sequence[Query],
    proposals: Sequence[Proposal],
    names: Sequence[str],
    graphs: Graphs,
    labels: Array,
) -> tuple[list[int], list[SelectionStep]]:
    """On validation glyphs that belong to no dataset. Returns the positions of the proposals that stay."""
    present = np.unique(labels)
    staged = [Proposal(each.feature, each.label, each.seed, each.votes[present]) for each in proposals]
    with staging(database, [names[label] for label in present]) as run:
        keys = run.stage_copies(graphs, [names[label] for label in labels])
        matches = CypherEngine(database, [each.feature for each in proposals]).match_stored(
            keys, graphs.shape
        )
        steps = select(run, staged, graphs.shape, keys, matches, queries)
        return run.survivors()[0], steps


def check_queries(database: Database, queries: Sequence[Query]) -> None:
    """So that a mistake shows before the long work."""
    with staging(database, []) as run:
        for query in queries:
            run.check(query)
