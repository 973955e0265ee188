"""Writing and downloading files whole or not at all."""

import logging
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from kb.runtime.errors import KbError
from kb.runtime.progress import log, progress

CONNECTIONS = 8


def check_writable(path: Path) -> None:
    """Fail before long work rather than after it."""
    if path.is_dir():
        raise KbError(f"cannot write {path}: it is a folder")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        reason = "is not writable" if path.parent.is_dir() else "does not exist"
        raise KbError(f"cannot write {path}: the folder {path.parent} {reason}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds."""
    check_writable(path)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        # A failed write names no file, and the scratch name would mean nothing to the user.
        if error.errno and error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def download(what: str, base_url: str, checksums: Mapping[str, str], folder: Path) -> list[Path]:
    """Fetch each file under `base_url` that `folder` lacks, or holds with the wrong SHA-256."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    folder.mkdir(parents=True, exist_ok=True)
    if not all((folder / Path(remote).name).exists() for remote in checksums):
        log.info("Downloading %s into %s (once)", what, folder)

    def fetch(remote: str) -> Path:
        url = f"{base_url.rstrip('/')}/{remote}"
        try:
            return Path(pooch.retrieve(url, f"sha256:{checksums[remote]}", Path(remote).name, folder))
        except ValueError as error:
            cause = "its checksum is wrong" if "hash" in str(error) else str(error)
            raise KbError(f"could not download {what} from {url}: {cause}") from error
        except OSError as error:
            raise KbError(f"could not download {what} from {url}: {_root_cause(error)}") from error

    with ThreadPoolExecutor(CONNECTIONS) as pool, progress(f"Fetching {what}", len(checksums)) as advance:
        paths = []
        for path in pool.map(fetch, checksums):
            paths.append(path)
            advance(1)
        return paths


def _root_cause(error: BaseException) -> BaseException:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return error
