"""From image files and arrays to upright grey pixels."""

import base64
import io
import math
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError
from pillow_heif import register_heif_opener

from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

IMAGE_SUFFIXES = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".webp",
        ".bmp",
        ".gif",
        ".tif",
        ".tiff",
        ".pgm",
        ".pbm",
        ".heic",
        ".heif",
        ".pdf",
    }
)
DECODERS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "HEIF")
"""Named, because Pillow's others include one that runs an outside program."""
OVERLAY_SUFFIX = ".overlay.png"
"""Our own output, which is not read again with its folder."""
MOST_PIXELS = 120_000_000
MOST_PAGES = 1000
PDF_DOTS = 200
"""To the inch."""
PDF_PIXELS = 12_000_000
"""A scan that is wrapped at a pixel to a point makes a huge page, which is drawn no larger than this."""
LEAST_CONTRAST = 16
"""Grey levels of 255. A smaller difference is noise, not ink."""

_WARNINGS = threading.Lock()
"""Python's filters are shared by all threads."""

register_heif_opener()


def can_list(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.R_OK | os.X_OK)


def image_files_in(folder: Path) -> Iterator[Path]:
    """Its images at any depth, sorted. Only the names in the folders on the way are held in memory."""
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        path = folder / name
        is_hidden = name.startswith(".") or name.endswith(OVERLAY_SUFFIX)
        if path.suffix.lower() in IMAGE_SUFFIXES and not is_hidden and path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            # A folder that cannot be listed stands for itself, so that reading it says why.
            yield from image_files_in(path) if can_list(path) else [path]


def load_pages(path: Path, content: bytes | None = None) -> Iterator[Array]:
    """Each page of an image file as 2-D uint8, turned as its EXIF says. `content` is a picture's bytes."""
    try:
        yield from _pdf_pages(path) if path.suffix.lower() == ".pdf" else _picture_pages(path, content)
    except Image.DecompressionBombError as error:
        raise KbError(f"{path} is past the limit of {MOST_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise KbError(f"{path} is not an image of a known format") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise KbError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _check_page_count(path: Path, pages: int) -> None:
    if pages > MOST_PAGES:
        raise KbError(f"{path} has {pages:,} pages, past the limit of {MOST_PAGES:,}")


def _picture_pages(path: Path, content: bytes | None) -> Iterator[Array]:
    with _WARNINGS, warnings.catch_warnings(action="ignore"):
        image = Image.open(path if content is None else io.BytesIO(content), formats=DECODERS)
    with image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        _check_page_count(path, pages)
        for _, page in zip(range(pages), ImageSequence.Iterator(image), strict=False):
            if page.width * page.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            if page.mode == "RGB":
                page.draft("L", None)  # a JPEG then skips decoding its colours
            ImageOps.exif_transpose(page, in_place=True)
            yield _grey(page)


def _pdf_pages(path: Path) -> Iterator[Array]:
    import pypdfium2

    try:
        with path.open("rb") as file, closing(pypdfium2.PdfDocument(file)) as document:
            _check_page_count(path, len(document))
            for page in document:
                scale = min(PDF_DOTS / 72, math.sqrt(PDF_PIXELS / math.prod(page.get_size())))
                yield np.array(page.render(scale, grayscale=True).to_pil())
    except pypdfium2.PdfiumError as error:
        raise KbError(f"cannot read {path}: {error}") from error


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
