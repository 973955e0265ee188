"""From image files and arrays to upright grey pixels."""

import base64
import io
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from kb.image.pictures import open_picture, page_frames, picture_suffixes, upright
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

OVERLAY_SUFFIX = ".overlay.png"
"""Our own output, which is not read again with its folder."""
MOST_PIXELS = 120_000_000
MOST_PAGES = 1000
LEAST_CONTRAST = 16
"""Grey levels of 255. A smaller difference is noise, not ink."""


class Sheet(NamedTuple):
    """One page of a file."""

    pixels: Array
    """2-D uint8, upright, and as wide as they are tall."""
    size: tuple[int, int]
    """Width and height, as boxes count them. A fax has fewer pixels, and a PDF's scan may have more."""


def can_list(path: Path) -> bool:
    return os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK)  # noqa: PTH112, as Path's own can raise


def image_files_in(folder: Path, skip: Callable[[Path], object] = lambda _: None) -> Iterator[Path]:
    """Its images at any depth, sorted. `skip` is told of whatever else it holds, but for our overlays.

    Only the names in the folders on the way are held in memory.
    """
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        path = folder / name
        if name.endswith(OVERLAY_SUFFIX):
            continue
        if name.startswith("."):
            skip(path)
        elif os.path.isfile(path) and _is_image(path):  # noqa: PTH113
            yield path
        elif os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112
            # A folder that cannot be listed stands for itself, so that reading it says why.
            yield from image_files_in(path, skip) if can_list(path) else [path]
        else:
            skip(path)


def _is_image(path: Path) -> bool:
    """By its name, so that a damaged one gets its error, or else by its content."""
    if path.suffix.lower() == ".pdf" or path.suffix.lower() in picture_suffixes():
        return True
    try:
        with open_picture(path):
            return True
    except Exception as error:
        return isinstance(error, Image.DecompressionBombError)


def load_pages(path: Path) -> Iterator[Array]:
    """Each page of an image file as 2-D uint8, turned as its EXIF says."""
    return (sheet.pixels for sheet in load_sheets(path))


def load_sheets(path: Path, content: bytes | None = None) -> Iterator[Sheet]:
    """`content` is the file's bytes, if they have been read already."""
    try:
        with path.open("rb") if content is None else io.BytesIO(content) as file:
            yield from (_pdf_sheets if path.suffix.lower() == ".pdf" else _picture_sheets)(path, file)
    except Image.DecompressionBombError as error:
        raise KbError(f"{path} is past the limit of {MOST_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise KbError(f"{path} is not an image of a known format") from error
    except Exception as error:
        # A decoder can raise anything at a damaged file.
        raise KbError(failure(path, error)) from error


def failure(file: object, error: Exception) -> str:
    """Why a file could not be read, in a line that names it."""
    if isinstance(error, KbError):
        return str(error)
    return f"cannot read {file}: {getattr(error, 'strerror', None) or str(error) or type(error).__name__}"


def _check_page_count(path: Path, pages: int) -> None:
    if pages > MOST_PAGES:
        raise KbError(f"{path} has {pages:,} pages, past the limit of {MOST_PAGES:,}")


def _picture_sheets(path: Path, file: BinaryIO) -> Iterator[Sheet]:
    with open_picture(file) as picture:
        frames = page_frames(picture)
        _check_page_count(path, len(frames))
        for frame in frames:
            picture.seek(frame)
            if picture.width * picture.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            page, aspect = upright(picture)
            yield Sheet(_squared(_grey(page), aspect), page.size)


def _squared(grey: Array, aspect: float) -> Array:
    """Averaged along the finer side of its pixels, whose height over their width is `aspect`.

    Stretching the other side would enlarge its steps, and reads worse.
    """
    width, height = round(grey.shape[1] / max(1, aspect)), round(len(grey) * min(1, aspect))
    return at_size(grey, (max(1, width), max(1, height)))


def at_size(grey: Array, size: tuple[int, int]) -> Array:
    if grey.shape[::-1] == size:
        return grey
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BOX))


def _pdf_sheets(path: Path, file: BinaryIO) -> Iterator[Sheet]:
    from kb.image.pdf import Pdf

    with closing(Pdf(file)) as document:
        _check_page_count(path, document.pages)
        for index in range(document.pages):
            yield Sheet(*document.drawn(index))


def png_address(image: Image.Image) -> str:
    """The image as a `data:` address, for pages that load nothing."""
    content = io.BytesIO()
    image.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


def as_bytes(pixels: Array) -> Array:
    """Any numeric array as uint8. Values already from 0 to 255 stay; others are stretched to fill that."""
    if pixels.dtype.kind not in "biuf" or pixels.size == 0:
        raise KbError(
            f"pixels must be a non-empty array of numbers; got {pixels.dtype} of shape {pixels.shape}"
        )
    if pixels.dtype == np.uint8 and pixels.max() > 1:
        return pixels
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise KbError("pixels must be finite numbers; got NaN or infinity")
    if low >= 0 and high <= 255:
        return np.rint(pixels * np.float32(255 if high <= 1 else 1)).astype(np.uint8)
    return np.rint((pixels - np.float32(low)) * (255 / ((high - low) or 1))).astype(np.uint8)


def grey_array(pixels: Array) -> Array:
    """One image as 2-D uint8, from an array that is grey, or has 1, 3 or 4 channels last."""
    if pixels.ndim == 2:
        return as_bytes(pixels)
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4):
        raise KbError(f"an image must be height x width, with 1, 3 or 4 channels if any; got {pixels.shape}")
    return as_bytes(pixels[:, :, 0]) if pixels.shape[2] == 1 else _grey(Image.fromarray(as_bytes(pixels)))


def _grey(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):
        return as_bytes(np.asarray(image))
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    grey, alpha = image.convert("RGBA").convert("LA").split()
    opaque = np.asarray(grey)[np.asarray(alpha) > np.asarray(alpha).max() // 2]
    if opaque.size == 0:
        return np.asarray(alpha)
    typical = int(np.median(opaque))
    # What is opaque is either the ink alone, or a sheet of paper with ink on it.
    is_sheet = opaque.size > grey.width * grey.height / 2 and np.ptp(opaque) >= LEAST_CONTRAST
    behind = typical if is_sheet else 255 * (typical < 128)
    return np.asarray(Image.composite(grey, Image.new("L", image.size, behind), alpha))
