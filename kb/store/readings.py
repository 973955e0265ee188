"""Storing what was read: the glyphs, with no label of their own, and what the model made of each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kb.datasets.sources import Example
from kb.features.model import Model
from kb.forms.template import Form
from kb.image.crops import Crop
from kb.reading.reading import Reading
from kb.store.batches import create_batch, page_writer
from kb.store.database import Database, Row
from kb.store.glyphs import check_name
from kb.store.ingest import glyph_key, ingest
from kb.store.pages import page_row
from kb.store.queries import cypher

GLYPHS_A_WRITE = 500


@contextmanager
def storing(
    database: Database, dataset: str, model: Model, form: Form | None
) -> Iterator[Callable[[Reading], None]]:
    """Yield a function that takes readings. `model` must be stored. Storing one twice adds nothing.

    Readings that have their images, or failed, also make the batch of that name.
    """
    check_name(dataset, "dataset")
    create_batch(database, dataset, form)
    examples: list[Example] = []
    rows: list[Row] = []

    def write() -> None:
        if examples:
            ingest(database, dataset, examples, model.shape)
            database.write(cypher("load/readings"), model=model.name, glyphs=rows)
        examples.clear()
        rows.clear()

    def take(reading: Reading) -> None:
        if reading.image is not None or reading.error:
            take_pages([page_row(reading, dataset, model.name)], [])
        numbers = {id(glyph): number for number in reading.numbers for glyph in number.glyphs}
        for position, glyph in enumerate(reading.glyphs, 1):
            source = f"{Path(reading.file or 'image').name}#{reading.page}.{position}"
            examples.append(Example(None, Crop(glyph.crop, glyph.box), source))
            read = {"label": glyph.label, "confidence": glyph.confidence, "page": reading.page}
            if number := numbers.get(id(glyph)):
                read |= {"line": number.line, "column": number.column, "number": number.text}
            rows.append({"key": glyph_key(dataset, examples[-1]), "read": read})
        if len(examples) >= GLYPHS_A_WRITE:
            write()

    with page_writer(database, dataset) as take_pages:
        yield take
    write()
