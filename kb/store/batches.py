"""Batches in the knowledge base: their waiting files, their pages, and what people said of each entry."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kb.forms.template import Form
from kb.runtime.errors import Conflict, KbError, Missing
from kb.store.database import Database, Row, Transaction, run
from kb.store.forms import form_from, form_properties
from kb.store.glyphs import check_name
from kb.store.portions import delete_all
from kb.store.queries import cypher

SECONDS_A_WRITE, BYTES_A_WRITE = 1.0, 4_000_000
"""Pages wait no longer than this to be stored, and are sent in portions of about this size."""
PAGES_A_DELETE = 20
OF_AN_ENTRY = (
    "entry {key: entry.kb_id, page: page.kb_id, file: page.file, page_number: page.page, .text, .read, "
    ".confidence, .flagged, .checked, .is_number, .added, .listed, .version, .box, .spot, .line, .column, "
    ".name, .type, .cell, .second, .second_confidence, .problem, .model} AS entry"
)
"""All but its pictures, which Neo4j then does not load."""


def query(name: str) -> str:
    return cypher(f"batch/{name}").replace("/* an entry */", OF_AN_ENTRY)


def create_batch(database: Database, batch: str, form: Form | None) -> None:
    """One that exists is added to, if it has the same form."""
    check_name(batch, "batch")
    (row,) = database.write(query("create"), batch=batch, form=form_properties(form) if form else {})
    if (row["template"] is None) != (form is None) or (form and form != batch_form(database, batch)):
        raise KbError(f"the batch {batch!r} was read with another form, or with none; choose another name")


def summaries(database: Database, batch: str | None = None) -> list[Row]:
    rows = database.read(query("list"), batch=batch)
    if batch is not None and not rows:
        raise _no_batch(batch)
    return rows


def _no_batch(batch: str) -> Missing:
    return Missing(f"there is no batch named {batch!r}; `kb batch list` lists them")


def batch_form(database: Database, batch: str) -> Form | None:
    for row in database.read(query("form"), batch=batch):
        return form_from(row, f"the form of {batch!r}") if row["template"] else None
    raise _no_batch(batch)


@contextmanager
def page_writer(database: Database, batch: str) -> Iterator[Callable[[Sequence[Row], Sequence[str]], None]]:
    """A function that takes pages, and the keys of the waiting files that end with them.

    A file goes in the same transaction as its last page, so nothing is lost wherever reading stops.
    """
    pages: list[Row] = []
    uploads: list[str] = []
    size, last = 0, time.monotonic()

    def write(transaction: Transaction) -> None:
        run(transaction, query("pages"), batch=batch, pages=pages)
        run(transaction, query("drop-failures"), keys=[page["failure"] for page in pages])
        run(transaction, query("drop-uploads"), keys=uploads)

    def flush() -> None:
        nonlocal size, last
        if pages or uploads:
            database.transact(write)
        del pages[:], uploads[:]
        size, last = 0, time.monotonic()

    def take(more: Sequence[Row], finished: Sequence[str]) -> None:
        nonlocal size
        pages.extend(more)
        uploads.extend(finished)
        size += sum(_bytes(each) for page in more for each in (page["properties"], *page["entries"]))
        if size > BYTES_A_WRITE or time.monotonic() - last > SECONDS_A_WRITE:
            flush()

    yield take
    flush()


def _bytes(properties: Row) -> int:
    return 1000 + sum(len(value) for value in properties.values() if isinstance(value, bytes))


def one(rows: list[Row], what: str) -> Row:
    if not rows:
        raise Missing(f"that {what} is no longer in the knowledge base; it was deleted, or read again")
    return rows[0]


def correct(database: Database, key: str, **change: Any) -> Row:
    row = one(database.write(query("correct"), key=key, **change), "number")
    if not row["is_current"]:
        raise Conflict("it was changed somewhere else since you opened it", row["entry"])
    return row["entry"]


def delete_batch(database: Database, batch: str) -> None:
    summaries(database, batch)
    delete_all(database, query("delete-pages"), PAGES_A_DELETE, batch=batch)
    database.write(query("delete"), batch=batch)
