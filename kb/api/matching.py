"""Making a model ready for questions: stored, and matched with some glyphs."""

from dataclasses import dataclass
from pathlib import Path

from kb.api.references import ModelReference, model_outside_store, owner_of_lines
from kb.datasets.sources import read_source
from kb.features.model import Model, line_model
from kb.features.names import shipped_name
from kb.image.crops import Crop
from kb.insight.sample import Sample
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.store import glyphs, models
from kb.store.checks import FOREIGN, MATCHED, checked_glyphs, record_matches
from kb.store.database import Database
from kb.store.ingest import ingest
from kb.store.queries import cypher
from kb.store.summaries import summary_of

FIRST_GLYPHS = "bundled-test"
"""The source, and the dataset, that the shipped model is matched with on first use."""
OWN_ALPHABET = 0.3
"""If the model reads less than this share of a dataset as labelled, the labels mean something else.

A weak model still reads half of its own alphabet, and some glyphs of another agree by chance.
"""
GLYPHS_TO_JUDGE = 500


@dataclass(frozen=True)
class Matched:
    glyphs: int
    matches: int
    already: int
    """Glyphs whose matches were recorded before."""
    is_foreign: bool
    """True for another alphabet, whose glyphs queries count only when asked for that dataset."""

    def __str__(self) -> str:
        return (
            f"Recorded {self.matches:,} matches of {self.glyphs:,} glyphs"
            + f"; {self.already:,} glyphs were matched before" * bool(self.already)
            + "\nThe model reads most of them otherwise than labelled, so they count as another alphabet: "
            "queries use them only when given the parameter dataset" * self.is_foreign
        )


def find_model(database: Database, reference: ModelReference) -> Model:
    if owner := owner_of_lines(reference):
        return line_model(find_model(database, owner))
    return model_outside_store(reference) or models.read_model(database, str(reference))


def load(database: Database, reference: ModelReference) -> str:
    """Store the model if need be, and return its name there. The shipped one gets its first glyphs."""
    found = find_model(database, reference)
    model = models.ensure_stored(database, found)
    summary = summary_of(database, model.name)
    if found.name == shipped_name() and summary and not summary.has_matches:
        log.info("Matching the shipped model with the dataset %s (once)", FIRST_GLYPHS)
        ingest(database, FIRST_GLYPHS, read_source(FIRST_GLYPHS), model.shape)
        first = glyphs.read_glyphs(database, [FIRST_GLYPHS])
        database.write(cypher("load/first-matches"), model=model.name, unfinished=True)
        record_matches(database, model, first, MATCHED)
        database.write(cypher("load/first-matches"), model=model.name, unfinished=None)
    return model.name


def stored_crop(database: Database, glyph: str) -> Crop:
    """The crop of the glyph with this key or source."""
    found = {row["digest"]: row for row in database.read(cypher("load/find-glyph"), glyph=glyph)}
    if not found:
        raise KbError(f"no stored glyph has the key or source {glyph!r}")
    row, *others = found.values()
    if others:
        keys = ", ".join(each["key"] for each in found.values())
        raise KbError(f"several glyphs have the source {glyph!r}; give one of the keys {keys}")
    return Crop(glyphs.decode_crop(row["crop"]), tuple(row["box"]))


def match_dataset(database: Database, model: Model, dataset: str, in_cypher: bool) -> Matched:
    stored = glyphs.read_glyphs(database, [dataset])
    roles = {each.key: each.role for each in checked_glyphs(database, model.name) if each.dataset == dataset}
    labelled = [glyph for glyph in stored if glyph.label is not None][:GLYPHS_TO_JUDGE]
    if roles or not labelled:
        is_foreign = FOREIGN in roles.values()
    else:
        is_foreign = Sample.of(dataset, labelled).evaluation(model).accuracy < OWN_ALPHABET
    new = [glyph for glyph in stored if glyph.key not in roles]
    matches = record_matches(database, model, new, FOREIGN if is_foreign else MATCHED, in_cypher)
    return Matched(len(new), matches, len(roles), is_foreign)


def model_and_sample(
    database: Database, reference: ModelReference, on: str | Path | None
) -> tuple[Model, Sample]:
    """The stored model, and the glyphs of the dataset or SOURCE `on`, or else those that it has matched."""
    sample = None if on is None else _named_sample(database, on)
    model = find_model(database, load(database, reference))
    log.info("Model: %s", model.name)
    return model, sample or own_sample(database, model)


def _named_sample(database: Database, on: str | Path) -> Sample:
    datasets = [row["dataset"] for row in glyphs.list_datasets(database)]
    if on in datasets:
        return Sample.of(str(on), glyphs.read_glyphs(database, [str(on)]))
    try:
        return Sample.of_examples(Path(on).name, read_source(on))
    except KbError as error:
        hint = "" if Path(on).exists() else f"; stored datasets: {', '.join(datasets) or 'none'}"
        raise KbError(f"{error}{hint}") from error


def own_sample(database: Database, model: Model) -> Sample:
    own = [glyph for glyph in checked_glyphs(database, model.name) if glyph.role != FOREIGN and glyph.label]
    # The final votes were fitted on the validation glyphs too, so any others say more.
    if unseen := [glyph for glyph in own if glyph.role != models.VALIDATION]:
        return Sample.of(", ".join(sorted({glyph.dataset for glyph in unseen})), unseen)
    if own:
        return Sample.of("the validation set, which the final votes were fitted on", own)
    if set(model.labels) >= set("0123456789"):
        digits = Sample.of_examples(FIRST_GLYPHS, read_source(FIRST_GLYPHS))
        if digits.evaluation(model).accuracy >= OWN_ALPHABET:
            return digits
    raise KbError(f"{model.name} has no matched glyphs; name some with --on, or run `kb match DATASET`")
