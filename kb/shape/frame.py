"""Putting a glyph in its frame: cropped to the ink, upright, and at the working size."""

import math
from typing import NamedTuple

import numpy as np

from kb.runtime.compiled import Array, inner_kernel, kernel, leaf_kernel

MARGIN = 3
"""Blank pixels round the frame, so that faint views and neighbour look-ups stay on the canvas."""
STEEPEST_SLANT = 1.0
"""Pixels across for each pixel down. Beyond 45 degrees a stroke is lying down, not slanted."""
THINNEST_STROKE = 3.0
"""Canvas pixels. A finer pen is thickened to this, or shrinking would break its strokes."""

Pose = tuple[float, float, float, float]
"""Of the frame in the crop: how x changes to the right and downwards, then y. It keeps areas."""


class Framing(NamedTuple):
    """The shape settings that framing needs, in a form that kernels can read."""

    edge_level: float
    deslant: bool
    any_rotation: bool


@kernel
def resample(image: Array, xs: Array, ys: Array, gain: float, target: Array) -> None:
    """Fill a flat `target` with bilinear values times `gain`. Pixel centres are on whole numbers.

    Only the look-up is done a pixel at a time, and it fetches all four neighbours in one word.
    `xs` and `ys` are overwritten.
    """
    height, width = image.shape
    stride = width + 2
    padded, quads = np.zeros((height + 3) * stride + 1, np.uint32), np.empty((height + 2) * stride, np.uint32)
    for y in range(height):
        row = padded[(y + 1) * stride + 1 :]
        for x in range(width):
            row[x] = image[y, x]
    beside, below, across_from = padded[1:], padded[stride:], padded[stride + 1 :]
    for cell in range(len(quads)):
        quads[cell] = padded[cell] | beside[cell] << 8 | below[cell] << 16 | across_from[cell] << 24
    found = np.empty(len(target), np.uint32)
    for pixel in range(len(target)):
        across, down = min(max(xs[pixel], -1.0), float(width)), min(max(ys[pixel], -1.0), float(height))
        column, line = np.floor(across + 1), np.floor(down + 1)
        xs[pixel], ys[pixel], found[pixel] = (
            across - (column - 1),
            down - (line - 1),
            np.int32(line * stride + column),
        )
    for pixel in range(len(target)):
        found[pixel] = quads[found[pixel]]
    for pixel in range(len(target)):
        quad, across, down = found[pixel], xs[pixel], ys[pixel]
        upper = (1 - across) * np.int32(quad & 255) + across * np.int32(quad >> 8 & 255)
        lower = (1 - across) * np.int32(quad >> 16 & 255) + across * np.int32(quad >> 24)
        target[pixel] = np.int32(min(255.0, gain * ((1 - down) * upper + down * lower) + 0.5))


@leaf_kernel
def _spreads(crop: Array, level: float) -> tuple[float, float, float]:
    """The ink's second moments: xx, xy and yy."""
    mass = sum_x = sum_y = sum_xy = sum_xx = sum_yy = 0.0
    faintest = math.ceil(level)
    for y in range(crop.shape[0]):
        row_mass = row_x = row_xx = 0
        for x in range(crop.shape[1]):
            ink = crop[y, x] * (crop[y, x] >= faintest)
            row_mass, row_x, row_xx = row_mass + ink, row_x + ink * x, row_xx + ink * x * x
        mass, sum_x, sum_xx = mass + row_mass, sum_x + row_x, sum_xx + row_xx
        sum_y, sum_xy, sum_yy = sum_y + row_mass * y, sum_xy + row_x * y, sum_yy + row_mass * y * y
    return sum_xx - sum_x * sum_x / mass, sum_xy - sum_x * sum_y / mass, sum_yy - sum_y * sum_y / mass


@leaf_kernel
def _skew(crop: Array, level: float, along_x: float, along_y: float) -> float:
    """The ink's third moment along a direction. Its sign tells one end of the long axis from the other."""
    mass = first = second = third = 0.0
    for y in range(crop.shape[0]):
        for x in range(crop.shape[1]):
            if crop[y, x] >= level:
                ink, place = float(crop[y, x]), x * along_x + y * along_y
                mass, first = mass + ink, first + ink * place
                second, third = second + ink * place**2, third + ink * place**3
    return third - 3 * first * second / mass + 2 * first**3 / mass**2


@leaf_kernel
def _pose(crop: Array, level: float, deslant: bool, any_rotation: bool) -> Pose:
    if not (deslant or any_rotation):
        return 1.0, 0.0, 0.0, 1.0
    across, both, down = _spreads(crop, level)
    if any_rotation:
        lean = math.atan2(2 * both, down - across) / 2
        lean += math.pi * (_skew(crop, level, math.sin(lean), math.cos(lean)) < 0)
        return math.cos(lean), math.sin(lean), -math.sin(lean), math.cos(lean)
    # A flat mark such as a dash has no slant to remove, and dividing by its height would invent one.
    slant = both / max(down, across / 4, 1e-6)
    return 1.0, max(-STEEPEST_SLANT, min(STEEPEST_SLANT, slant)), 0.0, 1.0


@leaf_kernel
def _upright_box(crop: Array, level: float, pose: Pose) -> tuple[float, float, float, float]:
    x_right, x_down, y_right, y_down = pose
    left = top = math.inf
    right = bottom = -math.inf
    for y in range(crop.shape[0]):
        for x in range(crop.shape[1]):
            if crop[y, x] >= level:
                # Stronger pixels reach further, which places the edge between pixel centres.
                reach = 1.0 - level / crop[y, x]
                across, down = y_down * x - x_down * y, x_right * y - y_right * x
                left, right = min(left, across - reach), max(right, across + reach)
                top, bottom = min(top, down - reach), max(bottom, down + reach)
    return left, top, right, bottom


@inner_kernel
def _stroke_width(crop: Array, level: float) -> float:
    inks, width, faintest = crop.ravel(), crop.shape[1], math.ceil(level)
    beside, below = inks[1:], inks[width:]
    area = neighbours = 0
    for pixel in range(len(inks)):
        area += inks[pixel] >= faintest
    for pixel in range(len(beside)):
        neighbours += min(inks[pixel], beside[pixel]) >= faintest
    for pixel in range(len(below)):
        neighbours += min(inks[pixel], below[pixel]) >= faintest
    for pixel in range(width - 1, len(beside), width):
        neighbours -= min(inks[pixel], beside[pixel]) >= faintest
    # A stroke of unit length has, on average over its direction, 4 / pi left and top edges.
    return 4 / math.pi * area / (2 * area - neighbours)


@inner_kernel
def _thickened(image: Array, radius: float) -> Array:
    """Grey dilation by a disc with a soft rim. The result is larger by `ceil(radius)` on each side."""
    reach = math.ceil(radius)
    height, width = image.shape[0] + 2 * reach, image.shape[1] + 2 * reach
    wide, thick = np.zeros(len(image) * width, np.uint8), np.zeros((height + 1) * width, np.uint8)
    for y in range(image.shape[0]):
        row = wide[y * width :]
        for x in range(image.shape[1]):
            row[x] = image[y, x]
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            weight = int(256 * min(1.0, radius + 1 - math.sqrt(dx * dx + dy * dy)))
            moved = thick[(dy + reach) * width + dx + reach :]
            for pixel in range(len(wide) if weight > 0 else 0):
                moved[pixel] = max(moved[pixel], np.uint8(wide[pixel] * np.uint16(weight) >> 8))
    return thick[: height * width].reshape(height, width)


@inner_kernel
def _shrunk(crop: Array, factor: int) -> Array:
    """The mean of each block, rescaled so that the strongest is 255."""
    height, width = (crop.shape[0] + factor - 1) // factor, (crop.shape[1] + factor - 1) // factor
    sums = np.zeros(height * width, np.int64)
    for y in range(crop.shape[0]):
        row = sums[y // factor * width :]
        for offset in range(factor):
            inks = crop[y, offset::factor]
            for x in range(len(inks)):
                row[x] += inks[x]
    strongest = 1
    for pixel in range(len(sums)):
        strongest = max(strongest, sums[pixel])
    small = np.empty(len(sums), np.uint8)
    for pixel in range(len(sums)):
        small[pixel] = np.int32(255.0 * sums[pixel] / strongest)
    return small.reshape(height, width)


@kernel
def framed(crop: Array, framing: Framing, stretch: float, canvas: Array, to_crop: Array) -> None:
    """Draw a uint8 crop of bright ink on a blank square canvas, with the strongest ink at 255.

    Fills `to_crop`, a 2 x 3 matrix, with the map from canvas (x, y, 1) back to the crop.
    """
    side = len(canvas)
    size = side - 2 * MARGIN
    strongest, inks = np.uint8(0), crop.ravel()
    for pixel in range(len(inks)):
        strongest = max(strongest, inks[pixel])
    if strongest == 0:
        return
    level = framing.edge_level * strongest
    x_right, x_down, y_right, y_down = _pose(crop, level, framing.deslant, framing.any_rotation)
    wider = math.sqrt(stretch)
    x_right, x_down, y_right, y_down = pose = x_right / wider, x_down * wider, y_right / wider, y_down * wider
    left, top, right, bottom = _upright_box(crop, level, pose)
    extent = max(right - left, bottom - top)
    thickening = max(0.0, (THINNEST_STROKE * extent / size - _stroke_width(crop, level)) / 2)
    step = (extent + 2 * thickening) / size
    left, top = (left + right - step * (side - 1)) / 2, (top + bottom - step * (side - 1)) / 2
    to_crop[0, 0], to_crop[0, 1], to_crop[0, 2] = step * x_right, step * x_down, x_right * left + x_down * top
    to_crop[1, 0], to_crop[1, 1], to_crop[1, 2] = step * y_right, step * y_down, y_right * left + y_down * top

    # Averaging first stops a large image from aliasing, and keeps the thickening cheap.
    factor = max(1, int(step / 1.5 + 0.5))
    image = _thickened(_shrunk(crop, factor), thickening / factor)
    shift = math.ceil(thickening / factor) - (factor - 1) / (2 * factor)
    step_x, step_y = to_crop[0, 0] / factor, to_crop[1, 0] / factor
    xs, ys = np.empty((side, side)), np.empty((side, side))
    for y in range(side):
        row_x = (to_crop[0, 2] + to_crop[0, 1] * y) / factor + shift
        row_y = (to_crop[1, 2] + to_crop[1, 1] * y) / factor + shift
        for x in range(side):
            xs[y, x], ys[y, x] = row_x + step_x * x, row_y + step_y * x
    resample(image, xs.ravel(), ys.ravel(), 1.0, canvas.ravel())
    for along in range(side):
        canvas[0, along] = canvas[side - 1, along] = canvas[along, 0] = canvas[along, side - 1] = 0
