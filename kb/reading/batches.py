"""Cutting files, folders and stacks into batches that can be read apart, on this machine or another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kb.image.crops import Crop, each_crop
from kb.image.images import as_bytes, can_list, failure, grey_array, image_files_in, load_sheets
from kb.image.stacks import is_stack_file, read_stack
from kb.reading.options import Options
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

GLYPHS, PAGES, PIXELS = 512, 4, 1_000_000
"""A batch ends at this many single glyphs, whole pages or pixels, so that results appear as it goes."""
PIXELS_A_BYTE = 10
"""Of a JPEG, roughly."""
LARGEST_WHOLE = 32_000_000
"""Bytes. A larger file is not held in memory, and so goes into its batch decoded."""
MANY_PAGED = (".pdf", ".tif", ".tiff")


class Page(NamedTuple):
    file: str | None
    number: int
    image: Array | None
    crop: Crop | None = None
    """Its one glyph, where a stack has cut that out already."""
    error: str | None = None
    size: tuple[int, int] | None = None
    """The width and height in which boxes are given, where those are not the image's."""


class Encoded(NamedTuple):
    """A picture that whoever reads the batch decodes. Workers need not see the client's disk."""

    path: Path
    content: bytes


Batch = Sequence[Page | Encoded]


def image_files(
    paths: Iterable[str | Path], skip: Callable[[Path], object] = lambda _: None
) -> Iterator[Path]:
    """A folder with no images stands for itself, and so gives an error."""
    for path in map(Path, paths):
        found = image_files_in(path, skip) if can_list(path) else iter(())
        yield next(found, path)
        yield from found


def batches(paths: Iterable[str | Path], options: Options) -> Iterator[Batch]:
    batch: list[Page | Encoded] = []
    pixels = 0
    for path in image_files(paths):
        encoded = _encoded(path)
        for item in [encoded] if encoded else file_pages(path, options):
            batch.append(item)
            pixels += _pixels(item)
            if len(batch) == (GLYPHS if options.single else PAGES) or pixels > PIXELS:
                yield batch
                batch, pixels = [], 0
    if batch:
        yield batch


def _pixels(item: Page | Encoded) -> int:
    if isinstance(item, Encoded):
        return PIXELS_A_BYTE * len(item.content)
    return 0 if item.image is None else item.image.size


def _encoded(path: Path) -> Encoded | None:
    """None for what is decoded a page at a time, and for what cannot be read, of which decoding says why."""
    try:
        if path.suffix.lower() in MANY_PAGED or not 0 < path.stat().st_size <= LARGEST_WHOLE:
            return None
        return None if is_stack_file(path) else Encoded(path, path.read_bytes())
    except OSError:
        return None


def decoded(batch: Batch, options: Options) -> Iterator[Page]:
    for item in batch:
        yield from file_pages(item.path, options, item.content) if isinstance(item, Encoded) else [item]


def file_pages(path: Path, options: Options, content: bytes | None = None) -> Iterator[Page]:
    """A file that fails ends with a page that has an error."""
    number = 0
    try:
        if content is None and path.is_dir():
            cause = "holds no image files" if can_list(path) else "is a folder that may not be read"
            raise KbError(f"{path} {cause}")
        if content is None and is_stack_file(path):
            images, name = as_bytes(read_stack(path, with_labels=False).images), str(path)
            crops = each_crop(images) if options.single and not options.regions else [None] * len(images)
            for number, (image, crop) in enumerate(zip(images, crops, strict=True), 1):
                yield Page(name, number, image if crop and image.ndim == 2 else grey_array(image), crop)
        else:
            for number, sheet in enumerate(load_sheets(path, content), 1):
                yield Page(str(path), number, sheet.pixels, size=sheet.size)
    except Exception as error:
        yield Page(str(path), number + 1, None, error=failure(path, error))
