"""What a comparison measures, and the file that lets a long one resume."""

import json
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from kb.runtime.errors import KbError
from kb.runtime.outputs import Outputs


@dataclass(frozen=True)
class Trial:
    """One system, trained on one draw."""

    system: str
    cropped: bool
    examples: int
    accuracy: dict[str, float]
    """From 0 to 1, for each test."""
    training_seconds: float | None
    """None for a model that came trained."""
    glyphs_a_second: float
    model_bytes: int


@dataclass(frozen=True)
class PageTrial:
    """One reader on one folder of labelled pages."""

    system: str
    folder: str
    files: int
    exact: float
    digit_error: float
    seconds_a_file: float


Result = TypeVar("Result", Trial, PageTrial)


class Results:
    """Results by key, written to a JSON Lines file as they come. The systems in `again` are redone."""

    def __init__(self, path: Path | None = None, again: Collection[str] = ()) -> None:
        # Nothing can be lost: the file's rows are kept, and `_read` refuses any other kind of file.
        self._outputs = Outputs(force=True)
        self._outputs.check(path)
        self._path, self._records = path, _read(path) if path and path.exists() else {}
        self._stale = {key for key, record in self._records.items() if record["system"] in again}

    def holds(self, key: str) -> bool:
        return key in self._records and key not in self._stale

    def get(self, key: str, kind: type[Result], measure: Callable[[], Result], again: bool = False) -> Result:
        if again or not self.holds(key):
            self._records[key] = asdict(measure())
            self._stale.discard(key)
            self._write()
        return kind(**self._records[key])

    def _write(self) -> None:
        if self._path:
            lines = [json.dumps({"key": key, **record}) + "\n" for key, record in self._records.items()]
            with self._outputs.writing(self._path) as scratch:
                scratch.write_text("".join(lines), "utf-8")


def _read(path: Path) -> dict[str, dict[str, Any]]:
    try:
        records = {record.pop("key"): record for record in map(json.loads, path.read_bytes().splitlines())}
        for record in records.values():
            (PageTrial if "folder" in record else Trial)(**record)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise KbError(f"{path} is not a results file of kb compare; name a new file") from error
    return records
