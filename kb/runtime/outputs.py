"""Writing the files that users ask for, and destroying none of theirs.

An output replaces our own earlier output freely, an input never, and any other file only with `force`:

    outputs = Outputs(inputs=[image, model], force=force)
    outputs.check(page)  # Before the work starts.
    ...
    with outputs.writing(page) as scratch:
        scratch.write_text(html)

A file is ours while it lies where we wrote it and holds what we wrote, so one that was edited, copied or
moved is the user's. CSV and backups have no room for a mark, so each write leaves a receipt in the cache
folder. A lost receipt only means that `force` is asked for.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from kb.runtime.errors import KbError, UsageError
from kb.runtime.files import check_writable, replacing
from kb.runtime.folders import cache_folder

Identity = tuple[int, int]
"""A file's device and number, which its links and every spelling of its path share."""


class Outputs:
    """The outputs of one command or call.

    `inputs` may be given as the user gave them: whatever names no file, such as None or a stored model,
    is passed over. A folder stands for all the files under it, but for our own outputs.
    """

    def __init__(self, inputs: Iterable[object] = (), force: bool = False) -> None:
        self._inputs, self._force = input_paths(*inputs), force

    def check(self, *paths: Path | None) -> None:
        """Raise unless each of these files may be written. None stands for one that was not asked for."""
        targets: set[Path] = set()
        for path in filter(None, paths):
            self._check(path)
            if _target(path) in targets:
                raise UsageError(f"{path} is named for two outputs; give each a file of its own")
            targets.add(_target(path))

    def check_folder(self, folder: Path, names: Iterable[str] = ()) -> None:
        """As `check`, for files in a folder that the caller makes if it is missing."""
        nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise KbError(f"cannot write in {folder}: {nearest} is not a writable folder")
        if nearest == folder:
            self.check(*(folder / name for name in names))

    @contextmanager
    def writing(self, path: str | Path) -> Iterator[Path]:
        """Yield a scratch path that becomes `path` if the block succeeds. A link is written through."""
        path = Path(path)
        self._check(path)
        with replacing(_target(path) if path.is_symlink() else path) as scratch:
            yield scratch
            # The block may have taken long enough for someone to save a file here.
            old_receipt = self._check(path)
            if path.exists():
                shutil.copymode(path, scratch)
            # The output is worth having even where the cache cannot be written.
            with suppress(OSError):
                if old_receipt:
                    old_receipt.unlink()
                receipt = _receipt(path, scratch)
                receipt.parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()

    def _check(self, path: Path) -> Path | None:
        """Returns the receipt of the earlier output that lies there, if one does."""
        check_writable(path)
        if not path.exists():
            return None
        if not path.is_file():
            raise KbError(f"cannot write {path}: it is not an ordinary file")
        receipt = _found_receipt(path)
        if _identity(path) in self._files or (not receipt and _identity(path) in self._files_in_folders):
            raise UsageError(f"{path} is an input, and is never replaced; choose another file")
        if not receipt and not self._force:
            raise KbError(
                f"{path} already exists, and is not an unchanged output of Stroke KB; "
                "choose another file, or replace it with --force (in Python, force=True)"
            )
        return receipt

    @cached_property
    def _files(self) -> set[Identity | None]:
        return set(map(_identity, self._inputs))

    @cached_property
    def _files_in_folders(self) -> set[Identity | None]:
        files: set[Identity | None] = set()
        walked: set[Identity | None] = set()
        for top in self._inputs:
            for folder, subfolders, names in os.walk(top, followlinks=True):
                walked.add(_identity(Path(folder)))
                subfolders[:] = [name for name in subfolders if _identity(Path(folder, name)) not in walked]
                files.update(_identity(Path(folder, name)) for name in names)
        return files


def input_paths(*given: object) -> tuple[Path, ...]:
    """Those that could be paths, in a form that a result can keep until it is saved."""
    return tuple(Path(each).absolute() for each in given if isinstance(each, str | Path) and each)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> Identity | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _receipt(path: Path, content: Path) -> Path:
    """An empty file, whose name says that we wrote this content at this path."""
    with content.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(os.fsencode(_target(path)))
    return cache_folder() / "receipts" / digest.hexdigest()


def _found_receipt(path: Path) -> Path | None:
    with suppress(OSError):
        if (receipt := _receipt(path, path)).exists():
            return receipt
    return None
