"""Dark panels with light writing on a light page, such as a table's header row."""

import math

import cv2
import numpy as np

from kb.image.polarity import POLARITY_SIDE
from kb.runtime.compiled import Array

SOLID = 0.93
"""The share of its rectangle that a panel fills."""
MOST_WRITING = 0.3
"""Of a panel. A square one may hold a third of that, or it could be a bold 0."""
DARKNESS = 0.55
"""Of the paper's brightness. What is paler is shade."""
LARGEST = 0.6
"""Of the page. More is the table that the page lies on."""


def with_panels_reversed(grey: Array) -> Array:
    """Each panel becomes dark ink on the paper round it."""
    step = math.ceil(max(grey.shape) / POLARITY_SIDE)
    small = np.ascontiguousarray(grey[::step, ::step])
    _, dark = cv2.threshold(small, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area, sides = cv2.contourArea(outline), cv2.minAreaRect(outline)[1]
        if min(sides) > 12 and SOLID * math.prod(sides) < area < LARGEST * small.size:
            panel = cv2.fillPoly(np.zeros_like(dark), [outline], (1,))
            inside = cv2.erode(panel, np.ones((5, 5), np.uint8))
            ground, paper = float(np.median(small[panel > 0])), float(np.median(small[dark == 0]))
            writing = np.count_nonzero(small[inside > 0] > (ground + 2 * paper) / 3) / area
            is_written = 0 < writing < MOST_WRITING / (1 if max(sides) > 1.8 * min(sides) else 3)
            if is_written and ground < DARKNESS * paper:
                grey = _reversed(grey, panel, inside, ground, paper)
    return grey


def _reversed(grey: Array, panel: Array, inside: Array, ground: float, paper: float) -> Array:
    """Its rim becomes bare paper."""
    grown = cv2.dilate(panel, np.ones((3, 3), np.uint8))
    is_near, is_inside = (cv2.resize(each, grey.shape[::-1]) > 0 for each in (grown, inside))
    turned = np.clip(paper + ground - grey.astype(np.float32), 0, paper)
    return np.where(is_inside, turned, np.where(is_near, paper, grey)).astype(np.uint8)
