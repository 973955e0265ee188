"""Adding glyphs to a dataset. A source is read to its end first, so a bad one stores nothing."""

import hashlib
import io
import json
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

from PIL import Image

from kb.datasets.sources import Example
from kb.image.crops import digest
from kb.runtime.cluster import on_dask
from kb.runtime.errors import KbError
from kb.runtime.parallel import spans, streamed
from kb.runtime.progress import progress
from kb.shape.describe import describe
from kb.shape.settings import ShapeSettings
from kb.store.database import Database, Row, Transaction, run
from kb.store.glyphs import check_name
from kb.store.graphs import GLYPHS_A_TRANSACTION, graph_rows, write_rows
from kb.store.queries import cypher

IN_MEMORY = 10_000_000
"""Bytes of examples. The rest wait in a temporary file."""
KEYS_A_QUERY = 5000


@dataclass(frozen=True)
class Ingested:
    added: int
    unchanged: int
    relabelled: list[tuple[str, str | None, str | None]]
    """The source, the old label and the new."""
    blank: list[str]
    """Sources that hold no ink, and so were left out."""


def glyph_key(dataset: str, example: Example) -> str:
    return hashlib.sha256(
        json.dumps([dataset, example.item, digest(example.crop.pixels)]).encode()
    ).hexdigest()[:20]


class _Intake:
    """The distinct examples that hold ink, by key."""

    def __init__(self, dataset: str, examples: Iterable[Example], file: IO[bytes]) -> None:
        self._file, self._offsets = file, dict[str, int]()
        self.labels, self.blank = set[str](), list[str]()
        for example in examples:
            if example.crop.is_blank:
                self.blank.append(example.source)
            elif (key := glyph_key(dataset, example)) not in self._offsets:
                self._offsets[key] = file.seek(0, io.SEEK_END)
                pickle.dump(example, file)
                self.labels.update(filter(None, [example.label]))
            elif (twin := self[key]).label != example.label:
                raise KbError(f"{twin.source} and {example.source} are the same image with different labels")
        # Sorted, so that two commands lock shared glyphs in the same order.
        self.keys = sorted(self._offsets)

    def __getitem__(self, key: str) -> Example:
        self._file.seek(self._offsets[key])
        return pickle.load(self._file)


def ingest(
    database: Database,
    dataset: str,
    examples: Iterable[Example],
    shape: ShapeSettings,
    scheduler: str | None = None,
) -> Ingested:
    """Store what is new, and update labels that have changed. A glyph is stored whole or not at all.

    A Dask `scheduler`'s workers build the graphs. Only this process writes, so they get no password.
    """
    check_name(dataset, "dataset")
    with SpooledTemporaryFile(IN_MEMORY) as file:
        intake = _Intake(dataset, examples, file)
        if not intake.keys:
            raise KbError("none of the images holds any ink")
        new, changed = _sorted_out(database, intake)
        batches = (
            {key: intake[key] for key in new[slice(*span)]} for span in spans(len(new), GLYPHS_A_TRANSACTION)
        )
        build = partial(_rows, shape)
        built = map(build, batches) if scheduler is None else on_dask(build, batches, scheduler)
        with progress("Storing glyphs", len(new)) as advance:
            # The dataset is made with its first glyphs, so a failure cannot leave it empty.
            added = _write(database, dataset, shape, next(built, ([], [])), sorted(intake.labels))
            advance(added)
            for span in spans(len(changed), KEYS_A_QUERY):
                database.write(cypher("load/relabel"), glyphs=changed[slice(*span)])
            for count in streamed(partial(_write, database, dataset, shape), built):
                added += count
                advance(count)
    relabelled = [(row["source"], row["old_label"], row["label"]) for row in changed]
    return Ingested(added, len(intake.keys) - added - len(changed), relabelled, intake.blank)


def _sorted_out(database: Database, intake: _Intake) -> tuple[list[str], list[Row]]:
    """The keys that are not stored, and the stored glyphs that have another label now."""
    new, changed = [], []
    for span in spans(len(intake.keys), KEYS_A_QUERY):
        keys = intake.keys[slice(*span)]
        stored = {row["key"]: row["label"] for row in database.read(cypher("load/stored-labels"), keys=keys)}
        new += [key for key in keys if key not in stored]
        for key, label in stored.items():
            if (example := intake[key]).label not in (label, None):
                changed.append(
                    {"key": key, "label": example.label, "old_label": label, "source": example.source}
                )
    return new, changed


def _rows(shape: ShapeSettings, examples: dict[str, Example]) -> tuple[list[Row], list[Row]]:
    """The work on one batch, wherever it is done: its glyphs and their graphs, ready to write."""
    graphs = describe([example.crop.pixels for example in examples.values()], shape)
    return [_glyph_row(*item) for item in examples.items()], graph_rows(list(examples), graphs)


def _glyph_row(key: str, example: Example) -> Row:
    png = io.BytesIO()
    Image.fromarray(example.crop.pixels).save(png, "PNG")
    return {
        "key": key,
        "label": example.label,
        "source": example.source,
        "box": list(example.crop.box),
        "digest": digest(example.crop.pixels),
        "crop": png.getvalue(),
    }


def _write(
    database: Database,
    dataset: str,
    shape: ShapeSettings,
    rows: Sequence[list[Row]],
    labels: list[str] | None = None,
) -> int:
    """Returns how many were added, which is fewer if another command got there first.

    With `labels`, it first makes those and the dataset.
    """
    glyphs, graphs = rows

    def work(transaction: Transaction) -> int:
        if labels is not None:
            run(transaction, cypher("load/dataset"), dataset=dataset, labels=labels)
        (counted,) = run(transaction, cypher("load/glyphs"), dataset=dataset, glyphs=glyphs)
        write_rows(transaction, graphs, shape)
        return counted["added"]

    return database.transact(work)
