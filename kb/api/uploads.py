"""Files that wait in the knowledge base to be read, so that reading can stop anywhere and go on later."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from kb.api.recognizer import Recognizer
from kb.features.model import Model
from kb.features.model_file import shipped_model
from kb.features.names import shipped_name
from kb.reading import batches as cutting
from kb.reading.batches import LARGEST_WHOLE, MANY_PAGED, Encoded, file_pages
from kb.reading.options import Options
from kb.runtime.errors import Missing, UsageError
from kb.runtime.processes import in_processes
from kb.store.batches import batch_form, page_writer, query
from kb.store.database import Database, Row
from kb.store.models import read_model
from kb.store.pages import key_of, page_row

LONGEST_NAME = 500
Item = tuple[cutting.Batch, list[str]]
"""Something to read, and the keys of the files that end with it."""


def named_model(database: Database, name: str) -> Model:
    """The shipped model or a stored one. A name is never taken for a path."""
    return shipped_model() if name == shipped_name() else read_model(database, name)


def upload(database: Database, batch: str, name: str, content: bytes, model: str) -> None:
    if not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"a file's name has 1 to {LONGEST_NAME} characters")
    if len(content) > LARGEST_WHOLE:
        raise UsageError(f"{name} is past the limit of {LARGEST_WHOLE // 10**6} MB")
    key, properties = (
        key_of(batch, name, hashlib.sha256(content).hexdigest()),
        {"name": name, "content": content, "size": len(content), "model": model},
    )
    if not database.write(query("upload"), batch=batch, key=key, properties=properties):
        raise Missing(f"there is no batch named {batch!r}")


def read_waiting(database: Database, batch: str, wait: Callable[[], bool] = lambda: False) -> int:
    """Returns how many files it read. When none is left, `wait` says whether more may have come."""
    options, count = Options(form=batch_form(database, batch)), 0
    with page_writer(database, batch) as take:
        for model, uploads in groupby(_waiting(database, batch, wait), lambda row: row["model"]):
            recognizer = Recognizer(named_model(database, model))
            work = partial(_read, batch=batch, options=options)
            for pages, finished in in_processes(work, recognizer, _items(database, uploads, options)):
                take(pages, finished)
                count += len(finished)
    return count


def _waiting(database: Database, batch: str, wait: Callable[[], bool]) -> Iterator[Row]:
    seen, may_come = set[tuple[str, str]](), True
    while may_come:
        may_come = wait()
        for row in database.read(query("waiting"), batch=batch):
            if (row["key"], row["model"]) not in seen:
                seen.add((row["key"], row["model"]))
                yield row


def _groups(uploads: Iterable[Row]) -> Iterator[list[str]]:
    """Keys. Small files travel together, as they do from a folder."""
    keys, size = [], 0
    for row in uploads:
        keys.append(row["key"])
        size += row["size"]
        if len(keys) == cutting.PAGES or size * cutting.PIXELS_A_BYTE >= cutting.PIXELS:
            yield keys
            keys, size = [], 0
    if keys:
        yield keys


def _items(database: Database, uploads: Iterable[Row], options: Options) -> Iterator[Item]:
    for keys in _groups(uploads):
        whole: dict[str, Encoded] = {}
        # Another command may have read some meanwhile.
        for found in database.read(query("content"), keys=keys):
            path, content = Path(found["name"]), bytes(found["content"])
            if path.suffix.lower() in MANY_PAGED:
                yield from (([page], []) for page in file_pages(path, options, content))
                yield [], [found["key"]]
            else:
                whole[found["key"]] = Encoded(path, content)
        yield [*whole.values()], [*whole]


def _read(recognizer: Recognizer, item: Item, batch: str, options: Options) -> tuple[list[Row], list[str]]:
    readings = recognizer.read_batch(item[0], options)
    return [page_row(reading, batch, recognizer.model.name) for reading in readings], item[1]
