"""Taking a blank's print out of an aligned sheet, without cutting the strokes that cross it."""

import cv2
import numpy as np

from kb.runtime.compiled import Array, kernel

SPREAD = 1.6
"""Pixels, one standard deviation: how far a camera and a small misalignment carry print."""
USUAL = 0.95
"""The share of the pixels equally near to print whose ink is taken to be all print."""
HIDING = 0.3
"""Of the print's darkness. Under more, a stroke cannot be seen, and is inferred from both sides."""
WIDEST_HIDDEN = 11
"""Pixels of print that a stroke is followed through."""
WAYS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0.5, 1), (-0.5, 1), (1, 0.5), (1, -0.5)])


def nearness(printed: Array) -> Array:
    """Of each pixel to print, from 0 to 255. A corner is print too, though little lies round it."""
    return np.maximum(cv2.GaussianBlur(printed, (0, 0), SPREAD), printed // 2)


def without_print(ink: Array, near: Array) -> Array:
    """The sheet itself shows how dark print comes out at each nearness, so any camera and colour will do."""
    counts = cv2.calcHist([near, ink], [0, 1], None, [64, 256], [0, 256, 0, 256]).cumsum(axis=1)
    levels = np.maximum.accumulate((counts < USUAL * counts[:, -1:]).sum(axis=1))
    table = np.interp(np.arange(256), 4 * np.arange(64) + 1.5, levels - levels[0]).astype(np.uint8)
    printed = cv2.LUT(near, table)
    return _bridged(ink, printed, int(HIDING * table.max()))


@kernel
def _bridged(ink: Array, printed: Array, hiding: int) -> Array:
    rows, columns = ink.shape
    rest = np.zeros_like(ink)
    for y in range(rows):
        for x in range(columns):
            if ink[y, x] > printed[y, x]:
                rest[y, x] = 255 * (ink[y, x] - printed[y, x]) // (255 - printed[y, x] // 2)
    found, edge = rest.copy(), WIDEST_HIDDEN + 1
    for y in range(edge, rows - edge):
        for x in range(edge, columns - edge):
            if printed[y, x] > hiding:
                for way in range(len(WAYS)):
                    weakest, crossed = ink[y, x], 0
                    for side in (-1, 1):
                        step, beyond_y, beyond_x = 0, y, x
                        while step < edge and printed[beyond_y, beyond_x] > hiding:
                            step += 1
                            beyond_x = x + int(np.rint(side * step * WAYS[way, 0]))
                            beyond_y = y + int(np.rint(side * step * WAYS[way, 1]))
                        weakest, crossed = min(weakest, rest[beyond_y, beyond_x]), crossed + step
                        if weakest <= found[y, x]:
                            break
                    if crossed <= edge:
                        found[y, x] = max(found[y, x], weakest)
    return found
