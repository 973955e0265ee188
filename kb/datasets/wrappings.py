"""Finding a source inside what it came in: a zip, a folder round it, or a split into train and test."""

import lzma
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kb.image.images import image_files_in
from kb.image.stacks import DAMAGE, PART, check_size, chosen_part, is_stack_file, unreadable
from kb.runtime.errors import KbError

MOST_FILES = 200_000


def is_table_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".txt"))


def labels_table(folder: Path) -> Path | None:
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == "labels.csv"), None)


def visible(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__MACOSX"))]


def unwrapped(source: Path, part: str | None) -> tuple[Path, str | None]:
    """The file or folder that holds the glyphs, and the `part` if that is still to be chosen within it."""
    path = source.parent if source.name.lower() == "labels.csv" else source
    if path.suffix.lower() == ".zip" and path.is_file():
        status = path.stat()
        path = Path(_unpacked(path.resolve(), status.st_size, status.st_mtime_ns).name) / path.resolve().name
    while path.is_dir() and not labels_table(path):
        contents = _contents(path)
        parts = {each.name.lower().partition(".")[0]: each for each in contents}
        if len(parts) > 1 and all(map(PART.fullmatch, parts)):
            path, part = parts[chosen_part(source, parts, part)], None
        elif len(contents) == 1 and (contents[0].is_file() or _is_wrapped(contents[0])):
            path = contents[0]
        elif contents and contents[0].is_file():
            names = ", ".join(each.name for each in contents)
            raise KbError(f"{source} holds several sources; give one of the files {names}")
        else:
            break
    return path, part


def _contents(folder: Path) -> list[Path]:
    """Its folders, or if it has neither those nor pictures, its files of many images."""
    paths = visible(folder)
    if (folders := list(filter(Path.is_dir, paths))) or any(image_files_in(folder)):
        return folders
    return [
        path
        for path in paths
        if (is_stack_file(path) or (is_table_file(path) and path.suffix.lower() != ".txt"))
        and not any(word in path.name.lower() for word in ("labels", "submission"))
    ]


def _is_wrapped(only: Path) -> bool:
    """Whether a folder that is alone in its parent is the source itself, and not the one label's images."""
    if labels_table(only):
        return True
    # One character names a label, whose images may lie in a folder for each writer.
    if len(only.name) == 1:
        return False
    folders = sum(map(Path.is_dir, visible(only)))
    return folders > 1 or not any(path.parent == only for path in image_files_in(only))


@cache
def _unpacked(path: Path, *_version: int) -> TemporaryDirectory[str]:
    """The cache keeps the folder until the process ends, since pages are read from it later."""
    scratch = TemporaryDirectory(prefix="kb-")
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES:
                raise KbError(
                    f"{path} holds {len(members):,} files, past the limit of {MOST_FILES:,}; unpack it first"
                )
            check_size(path, sum(member.file_size for member in members))
            for member in members:
                # Windows PowerShell writes backslashes. `extractall` keeps every name inside the folder.
                member.filename = member.filename.replace("\\", "/")
            (folder := Path(scratch.name) / path.name).mkdir()
            archive.extractall(folder, members)
    except (RuntimeError, UnicodeDecodeError) as error:
        raise KbError(
            f"{path} has a password, an unusual compression or names that are not UTF-8; unpack it first"
        ) from error
    except (*DAMAGE, lzma.LZMAError) as error:
        raise unreadable(path, error) from error
    return scratch
