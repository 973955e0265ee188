"""PDF files, which pdfium draws."""

import math
import threading
from contextlib import closing
from typing import Any, BinaryIO

import numpy as np
import pypdfium2

from kb.runtime.compiled import Array

DOTS = 200
"""To the inch."""
PIXELS = 12_000_000
"""A scan that is wrapped at a pixel to a point makes a huge page, which is drawn no larger than this."""
FINEST_PIXELS = 40_000_000
"""The most at which a fine scan is drawn. A4 at 600 dots an inch fits."""

_PDFIUM = threading.RLock()
"""No two threads may be in pdfium at once, even with different documents. Closing counts, so nothing is left
for the garbage collector to close."""


class Pdf:
    def __init__(self, file: BinaryIO) -> None:
        with _PDFIUM:
            self._document = pypdfium2.PdfDocument(file)
            try:
                # Filled-in fields are drawn only if this comes before any page is opened.
                self._document.init_forms()
                self.pages = len(self._document)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()

    def drawn(self, index: int) -> tuple[Array, tuple[int, int]]:
        """A page's grey pixels, finer if it holds a fine scan, and its width and height at `DOTS`."""
        with _PDFIUM, closing(self._document[index]) as page:
            width, height = page.get_size()
            scale = min(DOTS / 72, math.sqrt(PIXELS / (width * height)))
            size = math.ceil(width * scale), math.ceil(height * scale)
            with closing(page.render(scale * _fineness(page, math.prod(size)), grayscale=True)) as bitmap:
                return np.array(bitmap.to_pil()), size


def _fineness(page: Any, pixels: int) -> int:
    """How many times finer than `pixels` its scan is. Whole, since a page is shrunk by a whole factor."""
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    scan = max((math.prod(image.get_px_size()) for image in images), default=0)
    return max(1, int(min(math.sqrt(scan / pixels) + 0.25, math.sqrt(FINEST_PIXELS / pixels))))
