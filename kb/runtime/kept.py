"""Keeping in the cache what every run would otherwise work out again from the package's own files."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from kb.runtime.errors import KbError
from kb.runtime.files import replacing
from kb.runtime.folders import cache_folder

PACKAGE = Path(__file__).parent.parent
SOURCES = ("features/*.py", "shape/*.py", "runtime/lanes.py", "data/*.gz")
"""That a kept value may depend on."""
Value = TypeVar("Value")


def kept(name: str, make: Callable[[], Value]) -> Value:
    digest = hashlib.sha256(
        b"".join(path.read_bytes() for each in SOURCES for path in sorted(PACKAGE.glob(each)))
    )
    path = cache_folder() / "kept" / f"{name}-{digest.hexdigest()[:12]}.pickle"
    # It may be missing, cut short, or of another version of a library.
    with suppress(Exception):
        return pickle.loads(path.read_bytes())
    value = make()
    with suppress(OSError, KbError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(pickle.dumps(value))
    return value
