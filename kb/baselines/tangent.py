"""Nearest neighbour under Simard, LeCun and Denker's two-sided tangent distance."""

import numpy as np

from kb.baselines.classifier import ScoringClassifier
from kb.baselines.pixels import squares
from kb.runtime.compiled import Array

GRID = 20
"""Samples along a side. A smoothed image needs fewer than it has pixels."""
BORDER = 0.05
"""Share of the side that is sampled beyond each edge, for ink that touches it."""


def smoothed(images: Array, blur: float) -> Array:
    """Images under a Gaussian whose deviation is `blur` of their side, since tangents need derivatives."""
    side = images.shape[1]
    offsets = np.linspace(-BORDER, 1 + BORDER, GRID)[:, None] - (np.arange(side) + 0.5) / side
    weights = np.exp(-0.5 * (offsets / blur) ** 2, dtype=np.float32)
    weights[weights < 1e-4] = 0
    weights /= weights.sum(axis=1).max()
    return weights @ images @ weights.T


def tangents(images: Array) -> Array:
    """[image, tangent, pixel]: how each image changes under seven small transformations.

    They are two shifts, rotation, scaling, two kinds of stretch, and thickening of the strokes.
    """
    side = images.shape[1]
    down, right = np.gradient(images, axis=(1, 2))
    y, x = (np.indices((side, side), np.float32) - (side - 1) / 2) / (side / 4)
    # The four products span the same plane as rotation, scaling and the stretches.
    changes = [right, down, x * right, y * right, x * down, y * down, np.sqrt(right**2 + down**2)]
    return np.stack(changes, axis=1).reshape(len(images), len(changes), -1)


def tangent_distances(image: Array, others: Array, stiffness: float) -> Array:
    """Squared distances from the tangent plane of one image to those of others.

    `stiffness` charges for each step along a plane, so that nearly parallel planes do not meet far away.
    """
    theirs = tangents(others)
    gaps = (others - image).reshape(len(others), 1, -1)
    vectors = np.concatenate([np.broadcast_to(tangents(image[None]), theirs.shape), theirs, gaps], axis=1)
    products = (vectors @ vectors.transpose(0, 2, 1)).astype(float)
    normal, along = products[:, :-1, :-1], products[:, :-1, -1:]
    steps = np.linalg.solve(normal + stiffness * np.eye(normal.shape[1]), along)
    return products[:, -1, -1] - (along * steps).sum(axis=(1, 2))


class TangentDistance(ScoringClassifier):
    """Measures the tangent distance to the `candidates` examples that are nearest in Euclidean distance."""

    def __init__(self, blur: float = 0.03, stiffness: float = 0.03, candidates: int = 100) -> None:
        self.blur, self.stiffness, self.candidates = blur, stiffness, candidates

    def _fit(self, rows: Array, labels: Array) -> None:
        self.examples_, self.labels_ = smoothed(squares(rows), self.blur), labels

    def _scores(self, rows: Array) -> Array:
        images, examples = smoothed(squares(rows), self.blur), self.examples_.reshape(len(self.labels_), -1)
        apart = (examples**2).sum(axis=1) / 2 - images.reshape(len(rows), -1) @ examples.T
        count = min(self.candidates, len(examples))
        least = np.empty((len(rows), len(self.classes_)))
        for image, own_apart, own_least in zip(images, apart, least, strict=True):
            near = np.argpartition(own_apart, count - 1)[:count]
            distances = tangent_distances(image, self.examples_[near], self.stiffness)
            # A label with no candidate is further than any that has one.
            own_least[:] = distances.max() + 1
            np.minimum.at(own_least, self.labels_[near], distances)
        return -least
