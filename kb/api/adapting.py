"""Adapting a model to lines and their text, and finding out what that gained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kb.api.form_scores import with_truths
from kb.api.recognizer import Recognizer, transcribed
from kb.api.references import FormReference, referred_form
from kb.classify.evaluation import PageEvaluation
from kb.datasets.truths import template_beside
from kb.features.model import Model
from kb.forms.template import Form
from kb.image.crops import digest
from kb.image.paper import resized
from kb.learn.lines.adapt import adapted, check_transcripts, plain_text, readable
from kb.learn.selection import check_queries, select_on_copies
from kb.reading.batches import file_pages
from kb.reading.options import Options
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.runtime.text import printable
from kb.store.batches import query
from kb.store.database import Database
from kb.store.glyphs import decode_crop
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


class Lesson(NamedTuple):
    name: str
    line: Transcript


def lessons_in(source: str | Path, model: Model, form: FormReference = None) -> list[Lesson]:
    """The lines of a folder with a labels.csv, or the fields of one with a truth.csv."""
    if found := referred_form(form or template_beside(source)):
        return list(islice(_fields(Path(source), model, found), MOST_LINES))
    if len(given := transcribed(source)) > MOST_LINES:
        raise KbError(f"{source} has {len(given):,} lines, past the limit of {MOST_LINES:,}")
    return [Lesson(path.name, _transcript(path, text)) for path, text in given]


def checked_lessons(database: Database, batch: str, model: Model) -> list[Lesson]:
    """Only what a person confirmed or typed. A note in place of a number teaches nothing."""
    known, rows = readable(model), database.read(query("lessons"), batch=batch, limit=MOST_LINES)
    lessons = [
        Lesson(row["file"], Transcript(decode_crop(row["lesson"]), row["text"]))
        for row in rows
        if set(row["text"]) <= known
    ]
    if left_out := len(rows) - len(lessons):
        log.warning("Leaving out %s values with characters that the model does not read", f"{left_out:,}")
    return lessons


def _fields(folder: Path, model: Model, form: Form) -> Iterator[Lesson]:
    for reading, truth in with_truths(partial(Recognizer(model).read_all, form=form), folder, form):
        if reading.error:
            log.warning("Leaving out a sheet: %s", printable(reading.error))
        for name, field in (reading.fields or {}).items():
            if truth.get(name) and field.writing is not None:
                line = Transcript(field.writing, plain_text(truth[name]))
                yield Lesson(f"{Path(reading.file or '').name}: {name}", line)


def adapt(
    database: Database, given: Sequence[Lesson], model: Model, queries: Sequence[Query], seed: int
) -> Adaptation:
    # By content, so that neither order nor names matter, and no copy of a held-back line is learned from.
    distinct = {digest(lesson.line.image): lesson for lesson in given}
    lessons = [distinct[key] for key in np.random.default_rng(seed).permutation(sorted(distinct))]
    lines = [lesson.line for lesson in lessons]
    check_transcripts(model, [line.text for line in lines], [lesson.name for lesson in lessons])
    check_queries(database, queries)
    held = min(MOST_HELD, max(FEWEST_HELD, int(HELD_BACK * len(lines))))
    new, doubted = adapted(model, lines[held:], held, partial(select_on_copies, database, queries), seed)
    reader, unbelieved = (
        Recognizer(new),
        sorted((lessons[held + at] for at in doubted), key=lambda each: each.name),
    )
    before, after = _scored(Recognizer(model), lessons[:held]), _scored(reader, lessons[:held])
    return Adaptation(new, before, after, _scored(reader, unbelieved) if unbelieved else None)


def _scored(recognizer: Recognizer, lessons: Sequence[Lesson]) -> PageEvaluation:
    readings = [recognizer.read(lesson.line.image) for lesson in lessons]
    evaluation = PageEvaluation(
        [lesson.line.text for lesson in lessons],
        [plain_text(reading.text) for reading in readings],
        recognizer.model.characters,
        [lesson.name for lesson in lessons],
        [reading.needs_review for reading in readings],
    )
    return evaluation.with_signs() or evaluation


def _transcript(path: Path, text: str) -> Transcript:
    page, *others = islice(file_pages(path, Options()), 2)
    if page.image is None or others:
        raise KbError(page.error or f"{path} holds several pages or images; adapt on one line a file")
    return Transcript(resized(page.image, min(1.0, (MOST_PIXELS / page.image.size) ** 0.5)), plain_text(text))
