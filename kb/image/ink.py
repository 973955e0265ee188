"""From the grey pixels of single glyphs to ink: bright on black, whatever the pen, paper and light were.

Stored crops are known by a digest of these very pixels. So the paper is subtracted at the image's own size,
where `kb.image.paper` resizes a page, softens it and divides.
"""

from collections.abc import Iterator

import numpy as np

from kb.image.images import LEAST_CONTRAST
from kb.image.shade import WIDEST_STROKE, bare_paper
from kb.runtime.compiled import Array
from kb.runtime.parallel import spans

PART = 512
"""Images of a stack whose ink is worked out together, so that reading can start before the last."""
CLEAN_SHARE = 0.2
"""If this share of the pixels is at the very darkest level, the image is drawn, not photographed."""
PAPER_GRID = 64
"""Cells along the longer side at which the paper's brightness is estimated."""


def _rim(images: Array) -> Array:
    """The border pixels of each image of a stack. Corners count extra: ink that fills a crop misses them."""
    corners = images[:, :: max(1, images.shape[1] - 1), :: max(1, images.shape[2] - 1)].reshape(
        len(images), -1
    )
    sides = [images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]]
    return np.concatenate([*sides, np.tile(corners, images.shape[1] // 4)], axis=1)


def ink_of_stack(images: Array) -> Iterator[Array]:
    """The ink of uint8 images [image, y, x] that share one polarity, a part of the stack at a time."""
    darkest, brightest = images.min(axis=(1, 2)), images.max(axis=(1, 2))
    rim = np.sort(_rim(images), axis=1, kind="stable")
    paper = rim[:, [(rim.shape[1] - 1) // 2, rim.shape[1] // 2]].mean(axis=1)
    is_dark = np.mean(paper - darkest > brightest - paper) > 0.5
    for span in spans(len(images), PART):
        part = slice(*span)
        bright = 255 - images[part] if is_dark else images[part]
        ink = bright - (255 - brightest[part] if is_dark else darkest[part])[:, None, None]
        for index in np.flatnonzero((ink == 0).sum(axis=(1, 2), dtype=np.int32) / ink[0].size < CLEAN_SHARE):
            ink[index] = _without_paper(bright[index])
        ink[ink.max(axis=(1, 2)) < LEAST_CONTRAST] = 0
        yield ink


def _without_paper(image: Array) -> Array:
    """Subtract the paper's own brightness, which shadows change across the image, and then its grain."""
    from PIL import Image

    picture = Image.fromarray(image)
    coarse = np.asarray(picture.reduce(max(1, max(image.shape) // PAPER_GRID)))
    paper = 255 - bare_paper(255 - coarse, WIDEST_STROKE * max(coarse.shape))
    ink = image.astype(np.int16) - np.asarray(
        Image.fromarray(paper).resize(picture.size, Image.Resampling.BILINEAR)
    )
    lower, middle = np.percentile(ink[:: 1 + len(ink) // 500], (10, 50))
    grain = min(middle + (middle - lower), ink.max() / 2)
    return np.clip(ink - int(grain), 0, 255).astype(np.uint8)
