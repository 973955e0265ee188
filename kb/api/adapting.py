"""Adapting a model to a folder of lines, and finding out what that gained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from kb.api.recognizer import Recognizer, transcribed
from kb.classify.evaluation import PageEvaluation
from kb.features.model import Model
from kb.image.crops import digest
from kb.image.paper import resized
from kb.learn.lines.adapt import adapted, check_transcripts, plain_text
from kb.learn.selection import check_queries, select_on_copies
from kb.reading.batches import file_pages
from kb.reading.options import Options
from kb.runtime.errors import KbError
from kb.store.database import Database
from kb.store.queries import Query
from kb.synthetic.lines import Transcript

HELD_BACK, MOST_HELD = 0.1, 300
"""The share of the lines that only measure the gain, and their limit. As many more calibrate."""
FEWEST_HELD = 4
MOST_LINES, MOST_PIXELS = 10_000, 250_000
"""A larger image is shrunk to that."""


@dataclass(frozen=True)
class Adaptation:
    model: Model
    before: PageEvaluation
    after: PageEvaluation
    """Both are of the lines that were held back."""
    doubted: PageEvaluation | None
    """The transcripts that were not believed or learned from, with what the new model reads there."""


def adapt(
    database: Database, source: str | Path, model: Model, queries: Sequence[Query], seed: int
) -> Adaptation:
    given = transcribed(source)
    if len(given) > MOST_LINES:
        raise KbError(f"{source} has {len(given):,} lines, past the limit of {MOST_LINES:,}")
    # By content, so that neither order nor names matter, and no copy of a held-back line is learned from.
    distinct = {digest(line.image): (page, line) for page in given for line in [_transcript(*page)]}
    order = np.random.default_rng(seed).permutation(sorted(distinct))
    pages, lines = [distinct[key][0] for key in order], [distinct[key][1] for key in order]
    check_transcripts(model, [line.text for line in lines], [path.name for path, _ in pages])
    check_queries(database, queries)
    held = min(MOST_HELD, max(FEWEST_HELD, int(HELD_BACK * len(lines))))
    new, doubted = adapted(model, lines[held:], held, partial(select_on_copies, database, queries), seed)

    def scored(recognizer: Recognizer, some: Sequence[tuple[Path, str]]) -> PageEvaluation:
        evaluation = recognizer.evaluate_texts(some)
        return evaluation.with_signs() or evaluation

    reader, unbelieved = Recognizer(new), sorted(pages[held + line] for line in doubted)
    before, after = scored(Recognizer(model), pages[:held]), scored(reader, pages[:held])
    return Adaptation(new, before, after, scored(reader, unbelieved) if unbelieved else None)


def _transcript(path: Path, text: str) -> Transcript:
    page, *others = islice(file_pages(path, Options()), 2)
    if page.image is None or others:
        raise KbError(page.error or f"{path} holds several pages or images; adapt on one line a file")
    return Transcript(resized(page.image, min(1.0, (MOST_PIXELS / page.image.size) ** 0.5)), plain_text(text))
