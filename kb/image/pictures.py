"""Picture files, which Pillow decodes."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageSequence

DECODERS = (
    *("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF", "HEIF", "JPEG2000"),
    *("DCX", "DDS", "DIB", "ICO", "PCX", "PSD", "QOI", "SGI", "SUN", "XBM", "XPM", "TGA"),
)
"""Named, because Pillow's others include one that runs an outside program."""
PAGED = ("TIFF", "HEIF", "DCX")
"""In other formats a further frame is an animation's, a layer or a preview."""
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""For each EXIF orientation. Pillow's `exif_transpose` writes all the tags back, and fails on an odd one."""
SIDEWAYS = (5, 6, 7, 8)
OBLONG = (1.05, 4.5)
"""A pixel's longer side over its shorter. Below these it is square, and above them its tags are wrong."""

_WARNINGS = threading.Lock()
"""Python's filters are shared by all threads."""

register_heif_opener()


@cache
def picture_suffixes() -> frozenset[str]:
    return frozenset(suffix for suffix, name in Image.registered_extensions().items() if name in DECODERS)


@contextmanager
def _quietly() -> Iterator[None]:
    with _WARNINGS, warnings.catch_warnings(action="ignore"):
        yield


def open_picture(file: Path | BinaryIO) -> Image.Image:
    """Its content says what it is, whatever its name."""
    with _quietly():
        return Image.open(file, formats=DECODERS)


def page_frames(picture: Image.Image) -> list[int]:
    """The frames that are pages."""
    if picture.format not in PAGED:
        return [picture.tell()]
    with _quietly():
        frames = enumerate(ImageSequence.Iterator(picture))
        return [index for index, frame in frames if not _is_thumbnail(frame)] or [0]


def _is_thumbnail(frame: Image.Image) -> bool:
    """TIFF has two tags that mark a reduced copy of another image."""
    tags = getattr(frame, "tag_v2", {})
    return bool(tags.get(ExifTags.Base.NewSubfileType, 0) & 1 or tags.get(ExifTags.Base.SubfileType) == 2)


def upright(frame: Image.Image) -> tuple[Image.Image, float]:
    """The frame turned as its EXIF says, and the height of its pixels over their width."""
    if frame.mode == "RGB":
        frame.draft("L", None)  # a JPEG then skips decoding its colours
    is_tiff, orientation = frame.format == "TIFF", 1
    # A TIFF turns itself as it loads, and then forgets that it did.
    if not is_tiff:
        frame.load()
    # Tags that cannot be parsed do not spoil the pixels.
    with suppress(Exception), _quietly():
        orientation = int(frame.getexif()[ExifTags.Base.Orientation])
    frame.load()
    aspect = _pixel_aspect(frame) ** (-1 if orientation in SIDEWAYS else 1)
    return frame if is_tiff or orientation not in UPRIGHT else frame.transpose(UPRIGHT[orientation]), aspect


def _pixel_aspect(frame: Image.Image) -> float:
    # Pillow's names for a resolution: to the inch, and with no unit in TIFF, PNG and JPEG.
    stated = (frame.info.get(name) for name in ("dpi", "resolution", "aspect", "jfif_density"))
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = next(filter(None, stated), (1, 1))
        aspect = float(across) / float(down)
        if OBLONG[0] < max(aspect, 1 / aspect) < OBLONG[1]:
            return aspect
    return 1.0
