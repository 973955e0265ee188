"""Training: read the examples from Neo4j, propose classes, select them by query, weigh them, publish."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kb.features.matches import Matches
from kb.features.model import Model
from kb.learn.fit import Lesson
from kb.learn.presets import Preset
from kb.learn.refusal import cut_up, with_refusal
from kb.learn.selection import select
from kb.runtime.progress import log
from kb.store.database import Database
from kb.store.engine import CypherEngine
from kb.store.glyphs import StoredGlyph, ensure_graphs
from kb.store.models import store_model
from kb.store.queries import Query
from kb.store.runs import staging


def train(
    database: Database,
    glyphs: Sequence[StoredGlyph],
    name: str,
    preset: Preset,
    queries: Sequence[Query],
    seed: int,
    provenance: Mapping[str, Any],
    to_refuse: Sequence[StoredGlyph] = (),
) -> Model:
    """Learn a model from labelled glyphs and publish it under `name`. The same seed gives the same model."""
    glyphs = [glyph for glyph in glyphs if glyph.label is not None]
    make_engine = partial(CypherEngine, database)
    lesson = Lesson(
        [glyph.crop for glyph in glyphs], [str(glyph.label) for glyph in glyphs], preset, seed, make_engine
    )
    held = [glyphs[index] for index, is_held in zip(lesson.used, lesson.held, strict=True) if is_held]
    log.info(
        f"Training on {len(lesson.used):,} glyphs of {len(lesson.names)} labels, {len(held):,} to validate"
    )

    # Staging keeps Neo4j busy on one core, so other work goes on beside it.
    with ThreadPoolExecutor(1) as beside, ExitStack() as staged:
        run = staged.enter_context(staging(database, lesson.names))
        for query in queries:
            run.check(query)
        proposals = lesson.propose()
        ensure_graphs(database, held, preset.shape)
        copies, copy_labels = lesson.validation_copies()
        keys = [glyph.key for glyph in held]
        keys += run.stage_copies(copies, [lesson.names[label] for label in copy_labels])
        matches = make_engine([each.feature for each in proposals]).match_stored(keys, preset.shape)
        random = np.random.default_rng(seed)
        cuttings = beside.submit(cut_up, lesson.crops, random) if preset.refuses or to_refuse else None
        steps = select(run, proposals, preset.shape, keys, matches, queries)
        kept, overlaps = run.survivors()
        beside.submit(staged.pop_all().close)

        matches = Matches.from_dense(matches.dense()[:, kept])
        labels = np.concatenate([lesson.labels[lesson.held], copy_labels])
        model = lesson.model([proposals[position] for position in kept], matches, labels, provenance)
        model = replace(model, name=name, overlaps=tuple(overlaps), selection=tuple(steps))
        if cuttings:
            log.info('Learning "not a glyph"')
            others = [glyph.crop for glyph in to_refuse]
            model = with_refusal(model, lesson.crops, cuttings.result(), others, random, preset.vocabulary)

    store_model(database, model, (keys[: len(held)], matches[: len(held)]))
    return model
