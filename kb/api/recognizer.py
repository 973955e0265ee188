"""Reading images with a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.api.references import FormReference, ModelReference, referred_form, referred_model
from kb.classify.decide import Decisions, decide
from kb.classify.evaluation import Evaluation, PageEvaluation
from kb.datasets.sources import page_texts, read_source
from kb.features.matcher import MemoryEngine
from kb.features.matches import Engine, EngineMaker
from kb.features.model import Model
from kb.image.crops import Crop, each_crop, single_crop
from kb.image.images import at_size, failure, grey_array
from kb.reading.batches import GLYPHS, Batch, Page, batches, decoded, file_pages
from kb.reading.options import Options, Regions, listed
from kb.reading.reading import GlyphReading, Number, Reading, glyph_readings, joined, rescaled
from kb.runtime.cluster import on_dask
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError, PageTooFull, UsageError, WrongSheet
from kb.runtime.parallel import streamed
from kb.runtime.processes import in_processes
from kb.runtime.progress import progress

if TYPE_CHECKING:
    from kb.api.form_scores import FormEvaluation
    from kb.forms.template import Form
    from kb.line.scoring import Scorer


class Recognizer:
    """Reads pages and single glyphs with one model.

    >>> Recognizer.load().read("sum.png").text
    '3.14 42'
    """

    def __init__(self, model: Model, make_engine: EngineMaker = MemoryEngine) -> None:
        self.model, self._make_engine = model, make_engine

    def __reduce__(self) -> tuple[Any, ...]:
        return Recognizer, (self.model, self._make_engine)

    @cached_property
    def engine(self) -> Engine:
        return self._make_engine(self.model.classes)

    @cached_property
    def scorer(self) -> "Scorer":
        from kb.line.head_start import give_head_start
        from kb.line.scoring import Scorer

        give_head_start()
        return Scorer(self.model, self._make_engine)

    @staticmethod
    def load(model: ModelReference = None) -> "Recognizer":
        """The shipped model or a file needs no database. A stored model's name opens the knowledge base."""
        return Recognizer(referred_model(model))

    def decide(self, crops: Sequence[Crop]) -> Decisions:
        return decide(self.model, self.engine, [crop.pixels for crop in crops])

    def decisions(self, crops: Iterable[Crop], count: int) -> Iterator[Decisions]:
        """`decide` for any number of crops, a batch at a time on all cores. Progress is out of `count`."""
        rest = iter(crops)
        with progress("Reading glyphs", count) as advance:
            for some in streamed(self.decide, iter(lambda: list(islice(rest, GLYPHS)), [])):
                advance(len(some.scores))
                yield some

    def classify(self, images: Array | Sequence[Array]) -> list[str]:
        """The best label for each image, which holds one glyph. Ink may be dark on light or light on dark."""
        return self._labels(each_crop(images), len(images))

    def read(
        self,
        image: str | Path | Array,
        single: bool = False,
        region: Regions = None,
        min_confidence: float = 0.0,
        form: FormReference = None,
    ) -> Reading:
        """Every number on one page, with its place, confidence and evidence.

        `single` says that the image holds exactly one glyph. `region` is x, y, width and height in
        fractions of the page, or a list of those, which are read in turn. A glyph that is less sure than
        `min_confidence` is refused. With a `form`, or its template's path, the page is a sheet of that form.
        """
        options = Options(single, listed(region), min_confidence, referred_form(form))
        if isinstance(image, str | Path):
            pages = list(islice(file_pages(Path(image), options), 2))
        else:
            pages = [Page(None, 1, grey_array(image))]
        if len(pages) > 1:
            raise KbError(f"{image} holds several pages or images; use read_all")
        (reading,) = self.read_batch(pages, options)
        if reading.error:
            raise KbError(reading.error)
        return reading

    def read_all(
        self,
        paths: Iterable[str | Path],
        single: bool = False,
        region: Regions = None,
        min_confidence: float = 0.0,
        scheduler: str | None = None,
        images: bool = True,
        form: FormReference = None,
    ) -> Iterator[Reading]:
        """As `read`, for each page of each file, stack or folder. A bad file's reading has an error.

        It reads on all cores, or on the workers of the Dask `scheduler` at that address. Without
        `images`, a reading does not carry its page's pixels, which spares memory and the network.
        """
        options = Options(single, listed(region), min_confidence, referred_form(form))
        in_memory = self._make_engine is MemoryEngine
        if scheduler is not None and not in_memory:
            raise UsageError("a scheduler's workers match in memory, so it cannot go with the Cypher engine")
        read, waiting = partial(self.read_batch, options=options, images=images), batches(paths, options)
        if scheduler is not None:
            return chain.from_iterable(on_dask(read, waiting, scheduler))
        first = list(islice(waiting, 1))
        # Glyphs that a stack has cut out are read in less time than it takes to send them to a process.
        is_cut = any(isinstance(item, Page) and item.crop for batch in first for item in batch)
        if is_cut or not in_memory:
            return chain.from_iterable(streamed(read, chain(first, waiting)))
        work = partial(Recognizer.read_batch, options=options, images=images)
        return chain.from_iterable(in_processes(work, self, chain(first, waiting)))

    def evaluate(self, source: str | Path) -> Evaluation:
        """Read a SOURCE of labelled glyphs, and compare with its labels."""
        examples = read_source(source)
        labels = self._labels((example.crop for example in examples), len(examples))
        read = [
            None if example.crop.is_blank else label for example, label in zip(examples, labels, strict=True)
        ]
        return Evaluation([str(example.label) for example in examples], read)

    def evaluate_pages(self, source: str | Path) -> PageEvaluation:
        """Read the pages of a folder whose labels.csv has a `text` column, and compare with those texts."""
        return self.evaluate_texts(transcribed(source))

    def evaluate_form(self, folder: str | Path, form: "str | Path | Form") -> "FormEvaluation":
        """Read the sheets that a folder's truth.csv names, and compare them with it, field by field."""
        from kb.api.form_scores import evaluate_form
        from kb.forms.template import Form

        found = Form.load(form)
        return evaluate_form(partial(self.read_all, form=found, images=False), Path(folder), found)

    def evaluate_texts(self, pages: Sequence[tuple[Path, str]]) -> PageEvaluation:
        """As `evaluate_pages`, for files and their texts."""
        found: dict[str | None, list[tuple[str, bool]]] = {str(path): [] for path, _ in pages}
        with progress("Reading pages", len(found)) as advance:
            for reading in self.read_all(map(str, found), images=False):
                if reading.error:
                    raise KbError(reading.error)
                found[reading.file].append((reading.text.replace("\n", "|"), reading.needs_review))
                advance(reading.page == 1)
        texts, flags = zip(*(zip(*found[str(path)], strict=True) for path, _ in pages), strict=True)
        return PageEvaluation(
            [text for _, text in pages],
            ["|".join(own) for own in texts],
            self.model.characters,
            [path.name for path, _ in pages],
            [any(own) for own in flags],
        )

    def _labels(self, crops: Iterable[Crop], count: int) -> list[str]:
        return [label for some in self.decisions(crops, count) for label in some.labels]

    def read_batch(self, batch: Batch, options: Options, images: bool = True) -> list[Reading]:
        """The work on one batch, wherever it is done."""
        if options.single:
            pages = list(decoded(batch, options))
            found: Iterable[tuple[Page, Reading]] = zip(pages, self._singles(pages, options), strict=True)
        else:
            found = ((page, self._whole(page, options)) for page in decoded(batch, options))
        readings = [_placed(reading, page, images) for page, reading in found]
        return [replace(each, fields=each.fields or {}) for each in readings] if options.form else readings

    def _whole(self, page: Page, options: Options) -> Reading:
        from kb.reading.pages import read_page

        if page.image is None:
            return Reading()
        scorer = self.scorer
        try:
            if options.form:
                from kb.reading.forms import read_form

                return read_form(page.image, scorer, options.form, options.min_confidence)
            return read_page(page.image, scorer, options)
        except WrongSheet as error:
            return Reading(
                error=f"{page.file or 'the image'}{f', page {page.number},' * (page.number > 1)} {error}"
            )
        except PageTooFull as error:
            return Reading(error=f"{page.file or 'the image'}: {error}")
        except KbError:
            raise  # The database's, which every other page would meet too.
        except Exception as error:
            return _failed(page, error)

    def _singles(self, pages: Sequence[Page], options: Options) -> list[Reading]:
        crops: list[list[Crop]] = [[] for _ in pages]
        failures = {}
        for index, page in enumerate(pages):
            try:
                crops[index] = _glyph_crops(page, options)
            except Exception as error:
                failures[index] = _failed(page, error)
        inked = [crop for own in crops for crop in own if not crop.is_blank]
        glyphs = iter(glyph_readings(self.decide(inked), inked))
        return [
            failures.get(index)
            or joined([Reading() if crop.is_blank else _alone(next(glyphs), options) for crop in own])
            for index, own in enumerate(crops)
        ]


def transcribed(source: str | Path) -> list[tuple[Path, str]]:
    if pages := page_texts(source):
        return pages
    raise KbError(f"{source} is not a folder whose labels.csv has the columns 'file' and 'text'")


def _failed(page: Page, error: Exception) -> Reading:
    return Reading(error=failure(page.file or "the image", error))


def _glyph_crops(page: Page, options: Options) -> list[Crop]:
    """One for each region."""
    if page.crop or page.image is None:
        return [page.crop] if page.crop else []
    crops = ((single_crop(part), x, y) for part, (x, y) in options.parts_of(page.image))
    return [Crop(crop.pixels, (crop.box[0] + x, crop.box[1] + y, *crop.box[2:])) for crop, x, y in crops]


def _alone(glyph: GlyphReading, options: Options) -> Reading:
    glyph = glyph if glyph.confidence >= options.min_confidence else replace(glyph, label=None)
    number = Number(1, 1, glyph.label or "?", glyph.box, (glyph,), glyph.confidence * bool(glyph.label))
    return Reading(glyphs=(glyph,), numbers=(number,))


def _placed(reading: Reading, page: Page, with_image: bool) -> Reading:
    """With its file and page, and its boxes in the pixels of the source."""
    if page.image is None:
        return Reading(page.file, page.number, error=page.error)
    rows, columns = page.image.shape
    size = page.size or (columns, rows)
    if reading.fields and not with_image:
        fields = {name: replace(each, picture=None, writing=None) for name, each in reading.fields.items()}
        reading = replace(reading, fields=fields, aligned=None)
    return replace(
        rescaled(reading, size[0] / columns, size[1] / rows),
        file=page.file,
        page=page.number,
        size=size,
        image=at_size(page.image, size) if with_image else None,
    )
