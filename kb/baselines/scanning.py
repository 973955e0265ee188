"""The lecture's multi-scale scanning: slide a window over a scene at every size, and classify what it holds.

A baseline has no label for "not a digit", so it is shown only the windows that are laid out as an
MNIST image is. The windows round one place then vote.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
from PIL import Image

from kb.baselines.pixels import SIDE
from kb.runtime.compiled import Array

SMALLEST_WINDOW = 64
"""Pixels of the scene. The paper's smallest glyph images have 81."""
SCALES_AN_OCTAVE = 5
OFF_CENTRE = 0.75
"""Pixels of the window by which the ink's centre of mass may miss the place that MNIST gives it."""
INK_SIDES = range(17, 24)
"""The longer side of the largest piece of ink, which is 20 pixels in MNIST."""
NEAR = 0.25
"""Share of a window's side within which another window holds the same glyph."""
MOST_INK = 0.5
"""Share of a window. It rules out at once the many small windows inside a large glyph's strokes."""
FAINT = 32
"""Of 255. Anything fainter is not counted as ink."""


@dataclass(frozen=True)
class Place:
    """Where a glyph may be: a centre in the scene, and the windows of SIDE x SIDE pixels round it."""

    x: float
    y: float
    size: float
    windows: list[Array]


def places(scene: Array) -> list[Place]:
    """For a scene of bright ink on black. A smaller window joins a place whose centre is near its own."""
    found: list[Place] = []
    picture = Image.fromarray(scene)
    steps = int(SCALES_AN_OCTAVE * np.log2(1.5 * max(scene.shape) / SMALLEST_WINDOW))
    for size in SMALLEST_WINDOW * 2 ** (np.arange(steps)[::-1] / SCALES_AN_OCTAVE):
        for x, y, window in _windows(picture, size):
            near = (place for place in found if max(abs(place.x - x), abs(place.y - y)) < NEAR * place.size)
            if place := next(near, None):
                place.windows.append(window)
            else:
                found.append(Place(x, y, size, [window]))
    return found


def voted(place: Place, labels: Iterator[str]) -> str:
    """The commonest of the next labels, of which it takes one for each of the place's windows."""
    return Counter(islice(labels, len(place.windows))).most_common(1)[0][0]


def _windows(scene: Image.Image, size: float) -> Iterator[tuple[float, float, Array]]:
    """Each window of that size that looks like an MNIST image, with its centre in the scene."""
    scale, half = SIDE / size, SIDE // 2
    wanted = (math.ceil(scale * scene.width), math.ceil(scale * scene.height))
    image = np.pad(np.asarray(scene.resize(wanted, Image.Resampling.BOX, reducing_gap=2)), SIDE)
    level, ramp = np.ones(SIDE, np.float32), np.arange(-half, half, dtype=np.float32)
    mass, right, down = (
        cv2.sepFilter2D(image, cv2.CV_32F, across, along)
        for across, along in ((level, level), (ramp, level), (level, ramp))
    )
    is_centred = np.maximum(np.abs(right), np.abs(down)) < OFF_CENTRE * mass
    for y, x in np.argwhere(is_centred & (mass < MOST_INK * 255 * SIDE**2)).tolist():
        window = image[y - half : y + half, x - half : x + half]
        pieces = cv2.connectedComponentsWithStats((window >= FAINT).astype(np.uint8))[2][1:].tolist()
        left, top, width, height, _ = max(pieces, key=lambda piece: piece[cv2.CC_STAT_AREA], default=[0] * 5)
        is_whole = min(left, top) > 0 and max(left + width, top + height) < SIDE
        if is_whole and max(width, height) in INK_SIDES:
            yield (x - SIDE) * scene.width / wanted[0], (y - SIDE) * scene.height / wanted[1], window.copy()
