"""Whether a page's ink is brighter or darker than its paper."""

import cv2
import numpy as np

from kb.runtime.compiled import Array

POLARITY_SIDE = 600
"""Pixels along the longer side that are enough to tell."""
DECISIVE = 0.25
"""The share of the edges that settles it."""
SMALLEST_SHEET = 0.03
"""Share of the image."""
MOST_CORNERS = 6
"""The picture may cut off two of a sheet's four. A fat 0 needs more."""


def is_bright_on_dark(grey: Array) -> bool:
    _, bright = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    bright_sheet, dark_sheet = _holds_a_sheet(bright), _holds_a_sheet(1 - bright)
    return dark_sheet if bright_sheet != dark_sheet else _bright_is_narrower(grey)


def _holds_a_sheet(mask: Array) -> bool:
    """Whether its largest piece is solid, straight-sided and written on, and lies on something else."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return False
    outline = max(outlines, key=cv2.contourArea)
    area, hull = cv2.contourArea(outline), cv2.convexHull(outline)
    if not SMALLEST_SHEET < area / mask.size < 0.9 or area < 0.95 * cv2.contourArea(hull):
        return False
    if len(cv2.approxPolyDP(hull, 0.015 * cv2.arcLength(hull, True), True)) > MOST_CORNERS:
        return False
    inside = cv2.erode(cv2.fillPoly(np.zeros_like(mask), [outline], (1,)), np.ones((5, 5), np.uint8)).view(
        bool
    )
    return min(cv2.minAreaRect(outline)[1]) > 0.12 * max(mask.shape) and 0.75 < mask[inside].mean() < 1


def _bright_is_narrower(grey: Array) -> bool:
    """Ink is what is narrow. The edges are asked, at ever larger widths, which of their two sides is."""
    near = np.ones((3, 3), np.uint8)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, near)
    edges = np.flatnonzero(steps > steps.max() / 3)
    lead = 0.0
    for part in (32, 16, 8, 4, 2.5):
        window = np.ones((max(5, int(max(grey.shape) / part) | 1),) * 2, np.uint8)
        bright, dark = (
            np.count_nonzero(
                cv2.dilate(cv2.morphologyEx(grey, hat, window), near).flat[edges] > 0.7 * steps.flat[edges]
            )
            for hat in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
        )
        lead += (bright - dark) / max(1, len(edges))
        if abs(lead) > DECISIVE:
            break
    return bool(lead > 0)
