"""Scoring the sheets of a form against a truth.csv."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kb.datasets.truths import read_truths
from kb.forms.template import Form
from kb.reading.reading import Reading
from kb.runtime.errors import KbError
from kb.runtime.progress import progress

ReadAll = Callable[[list[Path]], Iterator[Reading]]


class FieldScore(NamedTuple):
    file: str
    field: str
    given: str
    read: str | None
    """None if its sheet could not be read."""
    flagged: bool

    @property
    def is_right(self) -> bool:
        """Every character but spaces counts."""
        return self.read is not None and self.given.replace(" ", "") == self.read.replace(" ", "")


@dataclass(frozen=True)
class FormEvaluation:
    scores: Sequence[FieldScore]
    errors: Sequence[str] = ()
    """Of the sheets that could not be read. Their fields count as wrong and flagged."""

    @property
    def right(self) -> int:
        return sum(each.is_right for each in self.scores)

    @property
    def flagged(self) -> int:
        return sum(each.flagged for each in self.scores)

    @property
    def silent(self) -> int:
        """How many are wrong and not flagged."""
        return sum(not each.is_right and not each.flagged for each in self.scores)

    @property
    def by_field(self) -> dict[str, "FormEvaluation"]:
        groups: dict[str, list[FieldScore]] = {}
        for each in self.scores:
            groups.setdefault(each.field, []).append(each)
        return {name: FormEvaluation(own) for name, own in groups.items()}


def with_truths(read_all: ReadAll, folder: Path, form: Form) -> Iterator[tuple[Reading, dict[str, str]]]:
    """The reading of each sheet that the folder's truth.csv has a row for."""
    truths = read_truths(folder, form)
    with progress("Reading sheets", len(truths)) as advance:
        for reading in read_all(list(dict.fromkeys(file for file, _ in truths))):
            if own := truths.pop((Path(reading.file or ""), reading.page), None):
                advance(1)
                yield reading, own
    for file, page in truths:
        raise KbError(f"{file} has no page {page}")


def evaluate_form(read_all: ReadAll, folder: Path, form: Form) -> FormEvaluation:
    scores, errors = [], []
    for reading, truth in with_truths(read_all, folder, form):
        name = Path(reading.file or "").name + f", page {reading.page}" * (reading.page > 1)
        errors += [reading.error] if reading.error else []
        for field, given in truth.items():
            found = (reading.fields or {}).get(field)
            scores.append(
                FieldScore(name, field, given, found.text if found else None, not found or found.needs_review)
            )
    return FormEvaluation(scores, errors)
