"""A stored batch: checking its entries, and giving them out with their corrections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from kb.forms.kinds import NO, TICK, YES
from kb.forms.template import Form
from kb.reading.entries import Entry, PageEntries, pictures_of
from kb.reading.export import format_of, write_checked
from kb.runtime.errors import Missing, UsageError
from kb.runtime.outputs import Outputs
from kb.store import batches
from kb.store.batches import one, query
from kb.store.database import Database, Row
from kb.store.glyphs import decode_crop
from kb.store.pages import box_at, entry_from, entry_row, key_of

LONGEST_TEXT = 200
PAGES_A_READ = 100
SHOWN = ("all", "to-check", "checked")
LAST = 10**6
"""The position of an entry that a person added."""


class Batch:
    """An entry is a dict with its `key`, `text`, what was `read`, and the `version` that a change names.

    >>> batch = knowledge.batch("inbox")
    >>> for entry in batch.entries("to-check"):
    ...     batch.correct(entry["key"], entry["version"], input(entry["text"]))
    >>> batch.export("inbox.xlsx")
    """

    def __init__(self, database: Database, name: str) -> None:
        self._database, self.name = database, name

    @property
    def summary(self) -> Row:
        return batches.summaries(self._database, self.name)[0]

    @cached_property
    def form(self) -> Form | None:
        return batches.batch_form(self._database, self.name)

    def entries(self, show: str = "all", skip: int = 0, limit: int = 2**31 - 1) -> list[Row]:
        """All, those `checked`, or those `to-check`, which come least sure first."""
        if show not in SHOWN:
            raise UsageError(f"show is one of {', '.join(SHOWN)}; got {show!r}")
        rows = self._database.read(query("entries"), batch=self.name, show=show, skip=skip, limit=limit)
        return [row["entry"] for row in rows]

    def entry(self, key: str) -> Row:
        return one(self._database.read(query("entry"), key=key), "number")["entry"]

    def pages(self, key: str | None = None) -> list[Row]:
        return self._database.read(query("page-list"), batch=self.name, key=key)

    def on_pages(self, keys: Sequence[str], pictures: bool = False) -> list[Row]:
        rows = self._database.read(query("page-entries"), keys=keys, pictures=pictures)
        return [row["entry"] | {"picture": row["picture"]} for row in rows]

    def stored_bytes(self, key: str, name: str = "picture") -> bytes:
        """A page's or an entry's JPEG, or an entry's `glyphs`."""
        if content := one(self._database.read(query("bytes"), key=key, property=name), "picture")["content"]:
            return bytes(content)
        raise Missing("it has no picture")

    def correct(self, key: str, version: int, text: str, is_number: bool = True, checked: bool = True) -> Row:
        """Confirm or replace an entry's text, or say that it is no number. Without `checked`, undo that.

        It raises `Conflict` if the entry is no longer at that `version`.
        """
        text = _checked_text(text)
        if checked and self.entry(key)["type"] == TICK:
            text = text.lower()
            if not is_number or text not in (YES, NO):
                raise UsageError("a tick is yes or no")
        return batches.correct(
            self._database, key, version=version, text=text, is_number=is_number, checked=checked
        )

    def add(self, page: str, spot: Sequence[float], text: str) -> Row:
        """A number that was missed. Its `spot` is x, y, width and height, in shares of the upright page."""
        if self.form:
            raise UsageError("a form's sheet has all its fields already; correct the one that is wrong")
        x, y, width, height = spot
        if not (min(x, y) >= 0 < min(width, height) and max(x + width, y + height) <= 1.001):
            raise UsageError("a number's box lies within its page")
        if not (text := _checked_text(text)):
            raise UsageError("type the number that was missed")
        own, shown = one(self.pages(page), "page"), decode_crop(self.stored_bytes(page))
        picture, lesson = pictures_of(shown, box_at(spot, shown.shape[::-1], 0))
        entry = Entry(
            text,
            1.0,
            False,
            box_at(spot, own["size"], own["turned"]),
            checked=True,
            picture=picture,
            lesson=lesson,
        )
        properties = entry_row(entry, key_of(page, list(spot), text), spot) | {
            "read": "",
            "added": True,
            "position": LAST,
        }
        return one(self._database.write(query("add"), page=page, properties=properties), "page")["entry"]

    def checked_pages(self, pictures: bool = False) -> Iterator[PageEntries]:
        """Each page as it stands now. What is no number is left out, or is `?` in a form."""
        rest = iter(self.pages())
        while pages := list(islice(rest, PAGES_A_READ)):
            entries: dict[str, list[Entry]] = {page["key"]: [] for page in pages}
            for row in self.on_pages(list(entries), pictures):
                if row["is_number"] or row["name"]:
                    entries[row["page"]].append(replace(entry_from(row), read=row["read"]))
            for page in pages:
                tables, size = (
                    tuple(zip(page["tables"][::2], page["tables"][1::2], strict=True)),
                    page["size"],
                )
                own = tuple(entries[page["key"]])
                yield PageEntries(
                    page["file"],
                    page["page"],
                    own,
                    tables,
                    size and tuple(size),
                    page["error"],
                    page["doubt"],
                )

    def export(self, path: str | Path, force: bool = False, format: str | None = None) -> None:
        """Write .csv, .xlsx or .jsonl, which says what a person checked."""
        chosen = format_of(Path(path), format)
        with Outputs((), force).writing(path) as scratch:
            self.write(scratch, chosen)

    def write(self, path: Path, format: str) -> None:
        names = [field.name for field in self.form.fields] if self.form else None
        write_checked(self.checked_pages(pictures=format == "xlsx"), path, format, names)


def _checked_text(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > LONGEST_TEXT or not text.isprintable():
        raise UsageError(f"a value is printable text of up to {LONGEST_TEXT} characters")
    return text
