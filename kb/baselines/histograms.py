"""Maji and Malik's features: pixels or gradient orientations, summed over a pyramid of overlapping cells."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.ndimage import correlate1d
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from kb.baselines.classifier import BATCH
from kb.baselines.pixels import squares
from kb.runtime.compiled import Array
from kb.runtime.parallel import spans

Level = tuple[int, float]
"""The side of a cell in pixels, and its weight."""

LEVELS: tuple[Level, ...] = ((14, 1), (7, 2), (4, 4))
PIXEL_LEVELS: tuple[Level, ...] = (*LEVELS, (1, 8))
_BELL = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 2.0**2))
FILTERS = {
    "tap": ([-1, 0, 1], [1]),
    "sobel": ([-1, 0, 1], [1, 2, 1]),
    "gaussian": ([-0.1, -1, 0, 1, 0.1], _BELL.tolist()),
}
"""The taps across an edge, and along it."""


def cell_sums(maps: Array, levels: Sequence[Level]) -> Array:
    """For maps [image, channel, y, x], a row of weighted sums over cells that overlap by half."""
    side = maps.shape[-1]
    sums = []
    for cell, weight in levels:
        if not 1 <= cell <= side:
            raise ValueError(f"a cell must be 1 to {side} pixels wide; got {cell}")
        starts = np.arange(0, side - cell + 0.25, max(1, cell / 2)).astype(int)
        offsets = np.arange(side) - starts[:, None]
        inside = ((offsets >= 0) & (offsets < cell)).astype(np.float32)
        across = (maps.reshape(-1, side) @ inside.T).reshape(-1, side, len(starts))
        sums.append(weight * np.tensordot(across, inside, (1, 1)).reshape(len(maps), -1))
    return np.hstack(sums)


class _ImageFeatures(TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Describes each image alone, so there is nothing to learn."""

    def fit(self, X: Array, y: Any = None) -> Self:
        validate_data(self, X)
        return self

    def transform(self, X: Array) -> Array:
        rows = validate_data(self, X, reset=False)
        return np.vstack([self._features(squares(rows[slice(*span)])) for span in spans(len(rows), BATCH)])

    @abstractmethod
    def _features(self, images: Array) -> Array: ...


class PixelPyramid(_ImageFeatures):
    """The ink in each cell, down to single pixels."""

    def __init__(self, levels: Sequence[Level] = PIXEL_LEVELS) -> None:
        self.levels = levels

    def _features(self, images: Array) -> Array:
        return cell_sums(images[:, None], self.levels)


class OrientationHistograms(_ImageFeatures):
    """The gradient in each cell and orientation bin, as a share of the image's whole gradient.

    `derivative` is "tap", "sobel" or "gaussian". Unsigned orientations do not tell an edge from
    its opposite. A pixel's gradient is shared between the two nearest bins.
    """

    def __init__(
        self,
        derivative: str = "gaussian",
        signed: bool = True,
        bins: int = 12,
        levels: Sequence[Level] = LEVELS,
    ) -> None:
        self.derivative, self.signed, self.bins, self.levels = derivative, signed, bins, levels

    def _features(self, images: Array) -> Array:
        if self.derivative not in FILTERS:
            raise ValueError(f"derivative must be one of {', '.join(FILTERS)}; got {self.derivative!r}")
        across, along = FILTERS[self.derivative]
        down, right = (
            correlate1d(correlate1d(images, across, axis, mode="constant"), along, 3 - axis, mode="constant")
            for axis in (1, 2)
        )
        magnitude = np.hypot(down, right)
        magnitude /= np.maximum(magnitude.sum(axis=(1, 2), keepdims=True), 1e-9)
        position = np.arctan2(down, right) * (self.bins / (2 * np.pi if self.signed else np.pi))
        lower = np.floor(position)
        maps = np.zeros((len(images), self.bins, *images.shape[1:]), np.float32)
        for step, share in enumerate((1 - (position - lower), position - lower)):
            bins = (lower.astype(int) + step) % self.bins
            np.put_along_axis(maps, bins[:, None], (magnitude * share)[:, None], axis=1)
        return cell_sums(maps, self.levels)
