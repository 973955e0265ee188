"""The knowledge base: datasets, models and queries on one Neo4j."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kb.api import matching
from kb.api.batches import Batch
from kb.api.inputs import inputs_of
from kb.api.matching import Matched
from kb.api.questions import Questions
from kb.api.recognizer import Recognizer
from kb.api.references import FormReference, ModelReference, referred_form
from kb.api.uploads import read_waiting
from kb.datasets.sources import Example, read_source, stream_source
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.features.model_file import content_hash, load_model
from kb.insight.correction import Correction
from kb.insight.explanation import Explanation
from kb.learn.correct import Change, corrected
from kb.learn.presets import find_preset
from kb.learn.teach import labels_to_teach, taught
from kb.learn.train import train
from kb.reading.reading import Reading
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.runtime.text import printable
from kb.shape.settings import ShapeSettings
from kb.store import glyphs, models
from kb.store.batches import delete_batch, summaries
from kb.store.checks import copy_checks
from kb.store.engine import CypherEngine
from kb.store.ingest import Ingested, ingest
from kb.store.queries import own_queries, queries_in
from kb.store.readings import storing
from kb.store.results import Table
from kb.store.verify import Verification, verify

if TYPE_CHECKING:
    from kb.api.adapting import Adaptation
    from kb.insight.pages import Page
    from kb.insight.reuse import Reuse


class KnowledgeBase(Questions):
    """Use it in a `with` block, or close it: the local server cannot be stopped while it is open.

    >>> with KnowledgeBase.open() as knowledge:
    ...     knowledge.ingest("bundled", "digits")
    ...     model = knowledge.train("digits")
    """

    def ingest(
        self,
        source: str | Path | Iterable[Example],
        name: str,
        per_class: int | None = None,
        seed: int = 0,
        text: str | None = None,
        scheduler: str | None = None,
    ) -> Ingested:
        """Add a SOURCE's glyphs to the dataset `name`; with `per_class`, a seeded draw of each label.

        With `text`, the source is a photographed sheet on which that is written. With the address of
        a Dask `scheduler`, its workers build the graphs.
        """
        examples = stream_source(source, per_class, seed, text) if isinstance(source, str | Path) else source
        return ingest(self.database, name, examples, ShapeSettings(), scheduler)

    def datasets(self) -> Table:
        return Table(["dataset", "glyphs", "labels"], glyphs.list_datasets(self.database))

    def delete_dataset(self, name: str) -> int:
        """Delete a dataset and return how many glyphs it had. Its models stay usable."""
        return glyphs.delete_dataset(self.database, name)

    def train(
        self,
        *datasets: str,
        name: str | None = None,
        preset: str = "default",
        where: str | None = None,
        queries: str | Path | None = None,
        seed: int = 0,
        any_rotation: bool = False,
        keep_slant: bool = False,
        refuse: Sequence[str] = (),
        refusal: bool = True,
        vocabulary: ModelReference = None,
    ) -> Model:
        """Train and store a model.

        `where` is a Cypher predicate on the glyph `g`. `queries` is a folder of selection queries to
        use in place of the preset's. `any_rotation` learns glyphs however they lie, and `keep_slant`
        suits alphabets in which slant tells labels apart. `refuse` names datasets of marks that are no
        glyph. With `refusal` off, a model for single glyphs is made sooner. With a model as the
        `vocabulary`, only its part types are used.
        """
        lender = None if vocabulary is None else self._lender(vocabulary)
        chosen = find_preset(preset, any_rotation, keep_slant, refusal, lender)
        selection = own_queries(chosen.selection) if queries is None else queries_in(Path(queries))
        if not selection:
            log.warning("%s holds no .cypher files, so every candidate is kept", queries)
        if not datasets:
            raise KbError("name at least one dataset to train on")
        if name is None:
            name = models.unique_name(self.database, f"{Path(datasets[0]).name}-{preset}")
        models.check_new_name(self.database, name)
        examples = glyphs.read_glyphs(self.database, datasets, where)
        provenance = {"datasets": sorted(set(datasets)), "where": where, "refused": sorted(set(refuse))}
        provenance |= {"vocabulary": content_hash(lender)} if lender else {}
        to_refuse = glyphs.read_glyphs(self.database, refuse) if refuse else []
        return train(self.database, examples, name, chosen, selection, seed, provenance, to_refuse)

    def adapt(
        self,
        source: str | Path | Batch,
        model: ModelReference = None,
        name: str | None = None,
        queries: str | Path | None = None,
        seed: int = 0,
        form: FormReference = None,
    ) -> "Adaptation":
        """Store a new model that reads lines like those of a folder with a labels.csv.

        With a `form`, the folder holds its sheets and a truth.csv. A stored batch, or its name,
        teaches what a person checked in it.

        >>> adaptation = knowledge.adapt("cheques")
        >>> adaptation.after.right - adaptation.before.right
        """
        from kb.api.adapting import adapt, checked_lessons, lessons_in

        if isinstance(source, str | Path) and not Path(source).exists():
            if all(row["batch"] != str(source) for row in self.batches()):
                raise KbError(f"{source} does not exist, as a folder or as a stored batch")
            source = self.batch(str(source))
        if name is None:
            stem = (
                re.sub(r"\W+", "-", source.name) if isinstance(source, Batch) else Path(source).resolve().stem
            )
            name = models.unique_name(self.database, f"{stem[:40]}-adapted")
        models.check_new_name(self.database, name)
        selection = own_queries("train/lines") if queries is None else queries_in(Path(queries))
        old = self.model(model)
        lessons = (
            checked_lessons(self.database, source.name, old)
            if isinstance(source, Batch)
            else lessons_in(source, old, form)
        )
        made = adapt(self.database, lessons, old, selection, seed)
        return replace(made, model=self.import_model(made.model, name))

    def _lender(self, reference: ModelReference) -> Model:
        """`shipped` names the shipped model, unless a stored one has taken that name."""
        is_shipped = reference == "shipped" and all(row["model"] != reference for row in self.models())
        return self.model(None if is_shipped else reference)

    def model(self, reference: ModelReference = None) -> Model:
        """The shipped model, or that of a file or a stored name. Nothing is imported."""
        return matching.find_model(self.database, reference)

    def stored_model(self, reference: ModelReference = None) -> Model:
        """As `model`, but one from a file is imported, once, so that queries can see it."""
        return models.ensure_stored(self.database, self.model(reference))

    def models(self) -> Table:
        columns = ["model", "classes", "labels", "shape", "derived_from", "created"]
        return Table(columns, models.list_models(self.database))

    def import_model(self, file: str | Path | Model, name: str | None = None) -> Model:
        """Store a model file. With no name, one whose content is stored already is not stored again."""
        model = file if isinstance(file, Model) else load_model(Path(file))
        if name is None:
            return self.stored_model(model)
        models.check_new_name(self.database, name)
        model = replace(model, name=name)
        models.store_model(self.database, model)
        return model

    def delete_model(self, name: str) -> None:
        models.delete_model(self.database, name)

    def recognizer(self, model: ModelReference = None) -> Recognizer:
        """A recognizer whose every match is made by Cypher. It stores nothing."""
        return Recognizer(self.model(model), partial(CypherEngine, self.database))

    def storing(
        self, dataset: str, model: ModelReference = None, form: FormReference = None
    ) -> AbstractContextManager[Callable[[Reading], None]]:
        """For a `with` block: a function that puts the model's readings in a dataset and a batch."""
        return storing(self.database, dataset, self.stored_model(model), referred_form(form))

    def batches(self) -> Table:
        columns = ["batch", "pages", "numbers", "to_check", "checked", "failed", "waiting", "created"]
        return Table.of(columns, ([row[name] for name in columns] for row in summaries(self.database)))

    def batch(self, name: str) -> Batch:
        summaries(self.database, name)
        return Batch(self.database, name)

    def resume(self, batch: str) -> int:
        """Read the files that wait in a batch, and return how many there were."""
        return read_waiting(self.database, batch)

    def delete_batch(self, name: str) -> None:
        delete_batch(self.database, name)

    def match(self, dataset: str, model: ModelReference = None, in_cypher: bool = False) -> Matched:
        """Record which classes each glyph of a dataset matches, so that queries can count them."""
        stored = self.stored_model(model)
        log.info("Model: %s", stored.name)
        return matching.match_dataset(self.database, stored, dataset, in_cypher)

    def explain(self, glyph: str, model: ModelReference = None) -> Explanation:
        """Explain a stored glyph, given its key or its source. `kb.explain` takes images."""
        crop, found = matching.stored_crop(self.database, glyph), self.model(model)
        log.info("Model: %s", found.name)
        return Explanation(found, MemoryEngine(found.classes), crop, inputs=inputs_of(model))

    def reuse(
        self, model: ModelReference = None, on: str | Path | None = None, across: str | None = None
    ) -> "Reuse":
        """How a model's classes are reused. `on` is a dataset or a SOURCE; by default, its matched glyphs.

        `across` is a stored dataset of another alphabet. It is matched, unless that is done.
        """
        from kb.insight.reuse import Reuse

        glyphs.check_datasets(self.database, [across] if across else [])
        stored, sample = matching.model_and_sample(self.database, model, on)
        if across:
            matching.match_dataset(self.database, stored, across, in_cypher=False)
        return Reuse(self.database, stored, sample, across, inputs_of(model, on))

    def report(self, model: ModelReference = None, on: str | Path | None = None) -> "Page":
        """The whole model on one HTML page. `on` is as for `reuse`."""
        from kb.insight.report import report

        page = report(self.database, *matching.model_and_sample(self.database, model, on))
        return replace(page, inputs=inputs_of(model, on))

    def correct(
        self, *changes: Change, model: ModelReference = None, on: str | Path | None = None
    ) -> Correction:
        """Try changes to a model, and score them `on` a dataset or SOURCE. Only `keep` stores the result.

        >>> correction = knowledge.correct(kb.Disable("4f0c9a11be"))
        >>> if correction.after.correct >= correction.before.correct:
        ...     knowledge.keep(correction, "tidier")
        """
        old, sample = matching.model_and_sample(self.database, model, on)
        new = corrected(old, changes, sample.crops, sample.labels)
        return Correction.scored(old, new, sample, inputs_of(model, on))

    def teach(
        self,
        examples: str | Path | Sequence[Example],
        model: ModelReference = None,
        on: str | Path | None = None,
        seed: int = 0,
    ) -> Correction:
        """Add the labels of a few examples to a model. Only `keep` stores the result.

        Half of the glyphs of `on` show what the new labels are not, and the other half score the change.
        """
        given = read_source(examples) if isinstance(examples, str | Path) else examples
        old, sample = matching.model_and_sample(self.database, model, on)
        log.info("Teaching %s", printable(", ".join(labels_to_teach(old, given))))
        shown, held = sample.without(given).halves()
        new = taught(old, given, shown.crops, shown.labels, seed)
        return Correction.scored(old, new, held, inputs_of(model, on, examples))

    def keep(self, correction: Correction, name: str) -> Model:
        """Store a corrected model under a new name, matched with the same glyphs as the old one."""
        model = self.import_model(correction.model, name)
        copy_checks(self.database, correction.old.name, model)
        return model

    def verify(self, model: ModelReference = None, limit: int = 1000) -> Verification:
        """Compare each class's own Cypher, the bulk query and the matcher on up to `limit` stored glyphs."""
        found = self.model(model)
        return verify(
            self.database, found.classes, found.shape, glyphs.read_glyphs(self.database, None, limit=limit)
        )
