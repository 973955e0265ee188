"""Explaining an image. It needs no database, unless the model is a stored one."""

from pathlib import Path

from kb.api.inputs import inputs_of
from kb.api.recognizer import Recognizer
from kb.api.references import ModelReference
from kb.features.matches import Engine
from kb.features.model import Model
from kb.image.images import grey_array
from kb.insight.explanation import Explanation, Explanations
from kb.reading.batches import Page, file_pages
from kb.reading.options import Options, Regions, listed
from kb.reading.reading import GlyphReading
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError, UsageError
from kb.runtime.progress import log


def explain(
    image: str | Path | Array,
    model: ModelReference = None,
    page: int = 1,
    at: int | None = None,
    single: bool = False,
    region: Regions = None,
) -> Explanation | Explanations:
    """Explain what `Recognizer.read` reads in an image file or array, given the same `single` and `region`.

    `page` picks a page, or an image of a stack, and `at` one glyph, in reading order from 1. One glyph
    gives an `Explanation`, and several give `Explanations`. Either can be printed, saved and looped over.

    >>> explain("seven.png").save("why.html")
    """
    options = Options(single, listed(region))
    chosen = _page(image, page, options)
    recognizer = Recognizer.load(model)
    (reading,) = recognizer.read_batch([chosen], options, images=False)
    if reading.error:
        raise KbError(reading.error)
    if not (glyphs := reading.glyphs):
        hint = "" if single else " that reads as a glyph; --single takes all its ink as one"
        raise KbError(f"{chosen.file or 'the image'} holds no ink{hint}")
    if at is not None and not 1 <= at <= len(glyphs):
        raise UsageError(f"there is no glyph {at}; the image holds {len(glyphs)}")
    log.info("Model: %s", recognizer.model.name)
    inputs = inputs_of(model, image)
    numbers = {id(glyph): number for number in reading.numbers for glyph in number.glyphs}
    each = [
        Explanation(*_voters(recognizer, glyph), glyph, inputs, numbers.get(id(glyph))) for glyph in glyphs
    ]
    if len(each) == 1:
        return each[0]
    if at is None:
        return Explanations(each, inputs)
    log.info("Explaining glyph %d of %d", at, len(each))
    return each[at - 1]


def _voters(recognizer: Recognizer, glyph: GlyphReading) -> tuple[Model, Engine]:
    """The classes that gave it its label."""
    if glyph.place is None:
        return recognizer.model, recognizer.engine
    return recognizer.scorer.model, recognizer.scorer.engine


def _page(image: str | Path | Array, number: int, options: Options) -> Page:
    if number < 1:
        raise UsageError(f"pages count from 1; got {number}")
    if isinstance(image, str | Path):
        name, pages = str(image), file_pages(Path(image), options)
    else:
        name, pages = "the image", iter([Page(None, 1, grey_array(image))])
    for page in pages:
        if page.error:
            raise KbError(page.error)
        if page.number == number:
            return page
    raise KbError(f"{name} has no page or image {number}")
