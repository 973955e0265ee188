"""Explaining an image. It needs no database, unless the model is a stored one."""

from pathlib import Path

from kb.api.inputs import inputs_of
from kb.api.recognizer import Recognizer
from kb.api.references import FormReference, ModelReference, referred_form
from kb.features.matches import Engine
from kb.features.model import Model
from kb.image.images import grey_array
from kb.insight.explanation import Explanation, Explanations
from kb.reading.batches import Page, file_pages
from kb.reading.options import Options, Regions, listed
from kb.reading.reading import FieldReading, GlyphReading, Number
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
    form: FormReference = None,
    field: str | None = None,
) -> Explanation | Explanations:
    """Explain what `Recognizer.read` reads in an image file or array, given the same `single` and `region`.

    `page` picks a page, or an image of a stack, and `at` one glyph, in reading order from 1. One glyph
    gives an `Explanation`, and several give `Explanations`. Either can be printed, saved and looped over.
    With a `form`, a `field` can be named.

    >>> explain("seven.png").save("why.html")
    """
    options = Options(single, listed(region), form=referred_form(form))
    if field is not None:
        if not options.form:
            raise UsageError("a field is one of a form's; name the template too, with --form")
        options.form.named(field)
    chosen = _page(image, page, options)
    recognizer = Recognizer.load(model)
    (reading,) = recognizer.read_batch([chosen], options, images=False)
    if reading.error:
        raise KbError(reading.error)
    glyphs, verdict = reading.glyphs, ""
    if field is not None and reading.fields:
        found = reading.fields[field]
        verdict = _verdict(field, found)
        if not found.number:
            return Explanations([], (), verdict)
        glyphs = found.number.glyphs
    if not glyphs:
        hint = "" if single else " that reads as a glyph; --single takes all its ink as one"
        raise KbError(f"{chosen.file or 'the image'} holds no ink{hint}")
    if at is not None and not 1 <= at <= len(glyphs):
        raise UsageError(f"there is no glyph {at}; the image holds {len(glyphs)}")
    log.info("Model: %s", recognizer.model.name)
    inputs = inputs_of(model, image, *(options.form.files if options.form else ()))
    numbers = {id(glyph): number for number in reading.numbers for glyph in number.glyphs}
    each = [
        Explanation(*_voters(recognizer, glyph), glyph, inputs, numbers.get(id(glyph))) for glyph in glyphs
    ]
    if len(each) == 1 and not verdict:
        return each[0]
    if at is None:
        return Explanations(each, inputs, verdict)
    log.info("Explaining glyph %d of %d", at, len(each))
    return each[at - 1]


def explanations_of(recognizer: Recognizer, number: Number) -> Explanations:
    """Of a number that it has read."""
    return Explanations(
        [Explanation(*_voters(recognizer, glyph), glyph, (), number) for glyph in number.glyphs]
    )


def _verdict(name: str, found: FieldReading) -> str:
    verdict = f"{name} reads {found.text!r}, {found.confidence:.0%} sure"
    verdict += f", and {found.problem}." if found.problem else "."
    if found.type == "tick":
        return f"{verdict} A tick goes by how far a stroke runs through its box."
    return verdict if found.number else f"{verdict} It holds no writing."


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
