"""Saving readings as the command line does."""

from collections.abc import Iterable
from pathlib import Path

from kb.api.references import FormReference, referred_form
from kb.reading.export import format_of, saving
from kb.reading.reading import Reading
from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs


def save_readings(
    readings: Iterable[Reading], path: str | Path, form: FormReference = None, force: bool = False
) -> None:
    """Write an .xlsx, .csv, .tsv, .jsonl or .txt file. Sheets of a form need that `form`, for the columns.

    >>> save_readings(recognizer.read_all(["sheets"], form="form.toml"), "sheets.xlsx", "form.toml")
    """
    path, found = Path(path), referred_form(form)
    names = [field.name for field in found.fields] if found else None
    with saving(path, format_of(path), names, Outputs(found.files if found else (), force)) as take:
        for reading in readings:
            if reading.fields is None if names else reading.fields is not None:
                raise UsageError("readings are saved with the form that they were read with, or with none")
            take(reading)
