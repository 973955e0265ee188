"""Putting ink on paper: rules, boxes, combs, patterns, dirt, shadows and a camera's faults."""

from collections.abc import Sequence

import cv2
import numpy as np

from kb.runtime.compiled import Array
from kb.synthetic.stock import SIZE

Random = np.random.Generator


def smooth_noise(shape: tuple[int, ...], size: float, random: Random) -> Array:
    """About 1 either side of 0, in blotches of that many pixels."""
    coarse = random.standard_normal([2 + int(side / size) for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _line(
    image: Array, start: tuple[float, float], end: tuple[float, float], level: float, width: int
) -> None:
    cv2.line(image, (int(start[0]), int(start[1])), (int(end[0]), int(end[1])), (level,), width, cv2.LINE_AA)


def printing(shape: tuple[int, ...], box: Sequence[int], random: Random) -> Array:
    """Rules, a box or a comb, for writing in that box."""
    image, (x, y, width, height), columns = np.zeros(shape, np.uint8), box, shape[1]
    level, pen, tilt = random.uniform(70, 255), int(random.integers(1, 5)), random.normal(0, 0.012) * columns
    foot, kind = y + height + random.triangular(-0.3, 0, 0.3) * SIZE, random.random()
    left, right = (
        (0, columns)
        if kind < 0.55
        else (x - random.uniform(0, 0.5) * SIZE, x + width + random.uniform(0, 0.6) * SIZE)
    )
    if kind >= 0.55:
        foot = max(foot, y + height - 0.08 * SIZE)
    _line(image, (left, foot - tilt), (right, foot + tilt), level, pen)
    head = y - random.uniform(0, 0.4) * SIZE
    if kind < 0.15 or kind > 0.8:
        _line(image, (left, head - tilt), (right, head + tilt), level, pen)
    for side in (left, right) if kind > 0.8 else ():
        _line(image, (side, head), (side, foot), level, pen)
    return image


def comb(ink: Array, box: Sequence[int], random: Random) -> Array:
    """A rule with a tick at each end, and in each gap of the writing."""
    image, (x, y, width, height) = np.zeros_like(ink), box
    level, pen = random.uniform(150, 255), int(random.integers(2, 7))
    foot, rise = y + height + random.uniform(0.02, 0.35) * SIZE, random.uniform(0.2, 0.65) * SIZE
    inked = np.flatnonzero(ink.max(axis=0) > 100)
    gaps = np.flatnonzero(np.diff(inked) > 0.15 * SIZE)
    ticks = [x - 0.2 * SIZE, *((inked[gaps] + inked[gaps + 1]) / 2), x + width + 0.2 * SIZE]
    _line(image, (ticks[0], foot), (ticks[-1], foot), level, pen)
    for tick in ticks:
        _line(image, (tick, foot), (tick, foot - rise), level, pen)
    return image


def dirt(ink: Array, random: Random) -> Array:
    """Specks, fibres, the edge of the sheet, and the tops and tails of the writing above and below."""
    image, (rows, columns) = np.zeros_like(ink), ink.shape
    for _ in range(random.poisson(1 + rows * columns / SIZE**2 / 8)):
        start, is_faint = random.uniform(0, (columns, rows)), random.random() < 0.6
        end = start + random.normal(0, random.choice([0.5, 2, 7]), 2) * (1 if is_faint else 0.4)
        level = random.uniform(90, 190) if is_faint else 255
        _line(image, tuple(start), tuple(end), level, int(random.integers(1, 3 + is_faint)))
    inked = np.flatnonzero(ink.max(axis=1) > 100)
    if len(inked) and random.random() < 0.35:
        depth, shifted = int(random.uniform(0.08, 0.4) * SIZE), np.roll(ink, random.integers(columns), axis=1)
        if random.random() < 0.5 and depth + 3 < inked[0]:
            image[:depth] |= shifted[inked[-1] - depth : inked[-1]] if inked[-1] > depth else 0
        elif inked[-1] + depth + 3 < rows:
            image[-depth:] |= shifted[inked[0] : inked[0] + depth]
    if random.random() < 0.2:
        side = random.choice([0, columns - 1]) + random.normal(0, 2, 2)
        _line(
            image,
            (side[0], random.uniform(-rows, rows / 2)),
            (side[1], rows),
            255,
            int(random.integers(1, 8)),
        )
    return image


def pattern(shape: tuple[int, ...], random: Random) -> Array:
    """The fine wavy lines of a cheque, from 0 to 1."""
    ys, xs = np.indices(shape, np.float32)
    sway, found = smooth_noise(shape, shape[0], random), np.zeros(shape, np.float32)
    for _ in range(random.integers(1, 3)):
        angle, period = random.normal(np.pi / 2, 0.7), random.uniform(2.5, 8)
        phase = (xs * np.float32(np.cos(angle)) + ys * np.float32(np.sin(angle)) + 2 * sway) * (
            2 * np.pi / period
        )
        found = np.maximum(found, (0.5 + 0.5 * np.cos(phase)) ** 2)
    return found


def photographed(ink: Array, is_patterned: bool, random: Random) -> Array:
    """Grey pixels, of ink from 0 to 1."""
    contrast = random.uniform(0.35, 0.9)
    dark = 1 - contrast * ink
    if is_patterned:
        dark *= 1 - contrast * random.uniform(0.1, 0.45) * pattern(ink.shape, random)
    light = random.uniform(130, 240) * (
        1 + random.uniform(0, 0.08) * smooth_noise(ink.shape, max(ink.shape), random)
    )
    grey = cv2.GaussianBlur(dark * light, (0, 0), random.uniform(0.3, 0.9))
    grey = grey + random.uniform(0, 6) * contrast * random.standard_normal(ink.shape, np.float32)
    packed = cv2.imencode(
        ".jpg", grey.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 96))]
    )
    return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_GRAYSCALE))
