"""Explaining an image. It needs no database, unless the model is a stored one."""

from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from kb.api.inputs import inputs_of
from kb.api.recognizer import Recognizer
from kb.api.references import ModelReference
from kb.image.crops import Crop, single_crop
from kb.image.images import grey_array, load_pages
from kb.image.stacks import is_stack_file, read_stack
from kb.insight.explanation import Explanation
from kb.page.pieces import INK_LEVEL
from kb.reading.reading import Reading
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError, UsageError
from kb.runtime.progress import log


def explain(
    image: str | Path | Array, model: ModelReference = None, page: int = 1, at: int = 1
) -> Explanation:
    """Explain a glyph in an image file or array.

    `page` picks a page, or an image of a stack, and `at` one of several glyphs, in reading order from 1.

    >>> explain("seven.png").save("why.html")
    """
    grey = grey_array(_page(Path(image), page) if isinstance(image, str | Path) else image)
    crop = single_crop(grey)
    if crop.is_blank:
        raise KbError(f"{image if isinstance(image, str | Path) else 'the image'} holds no ink")
    recognizer = Recognizer.load(model)
    log.info("Model: %s", recognizer.model.name)
    reading = recognizer.read(grey)
    # One glyph in pieces that do not read alone is still one glyph.
    count = len(reading.glyphs) if any(glyph.label for glyph in reading.glyphs) else 1
    if not 1 <= at <= count:
        raise UsageError(f"there is no glyph {at}; the image holds {count}")
    if count > 1:
        log.info("Explaining glyph %d of %d in %r; --at chooses another", at, count, reading.text)
        crop, grey = _close_up(reading, at, grey)
    return Explanation(recognizer.model, recognizer.engine, crop, grey, inputs_of(model, image))


def _close_up(reading: Reading, at: int, grey: Array) -> tuple[Crop, Array]:
    """The ink that was read for one glyph of a page, and that part of the page at the same size."""
    glyph = reading.glyphs[at - 1]
    x, y, width, height = glyph.box
    part = Image.fromarray(np.rot90(grey[y : y + height, x : x + width], reading.turned // 90))
    left, top, right, bottom = Image.fromarray(glyph.crop >= INK_LEVEL).getbbox() or (0, 0, 1, 1)
    margins = (top, len(glyph.crop) - bottom), (left, glyph.crop.shape[1] - right)
    backdrop = np.pad(np.asarray(part.resize((right - left, bottom - top))), margins, "median")
    return Crop(glyph.crop, (0, 0, backdrop.shape[1], len(backdrop))), backdrop


def _page(path: Path, number: int) -> Array:
    if number < 1:
        raise UsageError(f"pages count from 1; got {number}")
    pages = read_stack(path, with_labels=False).images if is_stack_file(path) else load_pages(path)
    for page in islice(pages, number - 1, None):
        return page
    raise KbError(f"{path} has no page or image {number}")
