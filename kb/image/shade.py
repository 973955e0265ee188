"""The brightness of the paper itself, which shadows change across an image."""

import numpy as np

from kb.runtime.compiled import Array

WIDEST_STROKE = 0.3
"""Share of the longer side. Anything wider is shade, not ink."""


def bare_paper(grey: Array, window: float) -> Array:
    """A uint8 image of dark ink, with every stroke that is narrower than `window` pixels wiped out."""
    import cv2  # Drawn glyphs have no shade, and need not wait for it to load.

    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((int(window) | 1,) * 2, np.uint8))
