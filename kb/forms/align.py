"""Finding where each point of a blank lies on a photo: by key points, and then tile by tile."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from kb.forms.blank import ink_of
from kb.image.paper import bordered, resized
from kb.runtime.compiled import Array

KEY_SIDES = 1000, 1200
"""Pixels of the longer side at which key points are found: on the blank, and on a photo."""
KEY_POINTS, DISTINCT, FEWEST_MATCHES = 3000, 0.85, 8
"""A match counts if it is nearer than this share of the next best."""
ASTRAY = 0.008
"""The share of a photo's longer side by which bending may move a point."""
NEIGHBOURHOOD, STRAYING = 0.8, 0.02
"""In knots, and the correlation that a tile pays for each square pixel by which it leaves its neighbours."""
STIFFNESS = 0.04
"""What a bend pays for each knot that it moves."""
_SATURATED = (255 * np.tanh(np.arange(256) / 40)).astype(np.uint8)
COARSE = 16
"""Pixels between the points at which a warp is worked out."""


Tile = tuple[tuple[int, int], Array, Array]
"""Its corner, its print, and how well that fixes each direction."""


class Pass(NamedTuple):
    shrink: int
    tile: int
    reach: int
    """Like `tile`, in shrunken pixels."""
    knots: int
    """Of its bend, along the longer side."""


PASSES = Pass(8, 40, 7, 2), Pass(4, 40, 5, 5), Pass(2, 40, 4, 11)


class Warp(NamedTuple):
    """From a blank's pixels to a photo's: a smooth bend, and then a perspective."""

    perspective: Array
    bend: Array
    """[row, column, x and y], at every `COARSE` pixels."""

    def moved(self, points: Array) -> Array:
        xs, ys = (points.reshape(-1, 1, 2).astype(np.float32) / COARSE).transpose(2, 0, 1).copy()
        bent = points.reshape(-1, 1, 2) + cv2.remap(
            self.bend, xs, ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return cv2.perspectiveTransform(bent.astype(np.float32), self.perspective).reshape(points.shape)

    def applied(self, photo: Array, shape: tuple[int, ...], shrink: int = 1) -> Array:
        """The photo as it lies on a blank of that shape, shrunk by a factor."""
        knots = COARSE * np.indices(self.bend.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
        places = cv2.perspectiveTransform(np.ascontiguousarray(knots + self.bend), self.perspective)
        step = float(np.median(np.linalg.norm(places[1:] - places[:-1], axis=2))) * shrink / COARSE
        if (factor := int(step + 0.25)) > 1:
            photo = cv2.resize(photo, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
            places = (places + 0.5) / factor - 0.5
        # Resizing puts each knot in the middle of its block of pixels.
        zoom, slopes = COARSE // shrink, _slopes(places)
        full = cv2.resize(
            places + slopes * (shrink - 1) / 2 / COARSE - slopes / 2 / zoom, None, fx=zoom, fy=zoom
        )
        own = full[zoom // 2 :, zoom // 2 :][: shape[0] // shrink, : shape[1] // shrink]
        return cv2.remap(
            photo, own, None, cv2.INTER_LINEAR if shrink > 1 else cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )


def _slopes(places: Array) -> Array:
    """How far a place moves from one knot to the next on the diagonal."""
    return np.gradient(places, axis=0) + np.gradient(places, axis=1)


class Aligner:
    def __init__(self, grey: Array) -> None:
        """`grey` is the blank at the working size."""
        self._grey, self.shape = grey, grey.shape
        self._key_points: dict[str, tuple[Array, Array]] = {}

    def warps(self, photo: Array) -> Iterator[Warp]:
        """Guesses, of which the later take longer."""
        for detector in (cv2.ORB.create(KEY_POINTS, fastThreshold=12), cv2.SIFT.create(KEY_POINTS)):
            if (perspective := self._perspective(photo, detector)) is None:
                continue
            # Faint print is lost at the coarsest size, where writing can then lead the bend astray.
            for first in (0, 1):
                warp = Warp(
                    perspective, np.zeros((*(side // COARSE + 3 for side in self.shape), 2), np.float32)
                )
                for each, tiles in zip(PASSES[first:], self._tiles[first:], strict=True):
                    warp = self._bent(warp, photo, each, tiles)
                yield warp

    def _perspective(self, photo: Array, detector: Any) -> Array | None:
        if (name := detector.getDefaultName()) not in self._key_points:
            self._key_points[name] = _key_points(self._grey, KEY_SIDES[0], detector)
        (own, described), (found, looks) = self._key_points[name], _key_points(photo, KEY_SIDES[1], detector)
        if min(len(own), len(found)) < FEWEST_MATCHES:
            return None
        pairs = cv2.BFMatcher(detector.defaultNorm()).knnMatch(described, looks, 2)
        matches = [best for best, other in pairs if best.distance < DISTINCT * other.distance]
        if len(matches) < FEWEST_MATCHES:
            return None
        starts, ends = own[[each.queryIdx for each in matches]], found[[each.trainIdx for each in matches]]
        perspective, _ = cv2.findHomography(
            starts, ends, cv2.USAC_DEFAULT, ASTRAY * max(photo.shape), maxIters=5000
        )
        return perspective if perspective is not None and _is_a_view(perspective, self.shape) else None

    @cached_property
    def _tiles(self) -> list[list[Tile]]:
        """For each pass, the tiles that have print."""
        found: list[list[Tile]] = []
        for shrink, side, _, _ in PASSES:
            ink = _small_ink(
                cv2.resize(self._grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA),
                shrink,
            )
            found.append([])
            for y in range(0, len(ink) - side, side * 3 // 4):
                for x in range(0, ink.shape[1] - side, side * 3 // 4):
                    tile = ink[y : y + side, x : x + side]
                    if np.count_nonzero(tile[3:-3, 3:-3] > 0.15 * ink.max()) > side / 2:
                        slopes = np.array(np.gradient(tile.astype(float))[::-1]).reshape(2, -1)
                        found[-1].append(((x, y), tile, slopes @ slopes.T / np.sum(slopes**2)))
        return found

    def _bent(self, warp: Warp, photo: Array, own: Pass, tiles: list[Tile]) -> Warp:
        shrink, side, reach, knots = own
        ink = bordered(_small_ink(warp.applied(photo, self.shape, shrink), shrink), reach)
        if not tiles:
            return warp
        corners, prints, fixes = zip(*tiles, strict=True)
        windows = (ink[y : y + side + 2 * reach, x : x + side + 2 * reach] for x, y in corners)
        fits = np.array(
            [cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED) for pair in zip(windows, prints, strict=True)]
        )
        spacing = max(self.shape) / knots
        places = shrink * (np.array(corners) + side / 2) / spacing
        moves, likeness = _agreed(fits, places)
        firmness = np.array(fixes) @ np.array(fixes) * likeness[:, None, None] ** 2
        bend = _smooth(places, moves - reach, firmness, np.array(self.shape) / spacing)
        rows, columns = (
            _bumps(COARSE * np.arange(count) / spacing, size)
            for count, size in zip(warp.bend.shape, bend.shape[1:], strict=False)
        )
        return warp._replace(
            bend=warp.bend + shrink * (rows @ bend @ columns.T).transpose(1, 2, 0).astype(np.float32)
        )


def _small_ink(grey: Array, shrink: int) -> Array:
    """With faint print made nearly as strong as the pen, which would otherwise drown it."""
    return cv2.GaussianBlur(cv2.LUT(ink_of(grey, 60 / shrink)[0], _SATURATED), (0, 0), 0.8)


def _key_points(grey: Array, side: int, detector: Any) -> tuple[Array, Array]:
    """On the ink alone, so that neither shadows nor the table take up the points."""
    factor = side / max(grey.shape)
    ink = ink_of(resized(grey, factor), side / 60)[0]
    points, looks = detector.detectAndCompute(cv2.convertScaleAbs(ink, alpha=255 / max(60, ink.max())), None)
    return (np.array([each.pt for each in points], np.float32).reshape(-1, 2) + 0.5) / factor - 0.5, looks


def _is_a_view(perspective: Array, shape: tuple[int, ...]) -> bool:
    """Whether a camera could see the front of a sheet so."""
    rows, columns = shape
    depths = np.array([(0, 0, 1), (columns, 0, 1), (columns, rows, 1), (0, rows, 1)]) @ perspective[2]
    stretches = np.linalg.svd(perspective[:2, :2], compute_uv=False)
    return bool(
        np.linalg.det(perspective) > 0 and depths.min() > depths.max() / 4 and stretches[1] > stretches[0] / 4
    )


def _agreed(fits: Array, places: Array) -> tuple[Array, Array]:
    """Each tile's best move, and its correlation. Its neighbours tell the print's peak from the writing's."""
    pulls = np.exp(-np.sum((places[:, None] - places) ** 2, axis=2) / NEIGHBOURHOOD**2)
    pooled, steps = pulls @ fits.clip(0).reshape(len(fits), -1), np.arange(fits.shape[1])
    downs, acrosses = np.divmod(pooled.argmax(axis=1), fits.shape[1])
    apart = (steps[:, None] - downs[:, None, None]) ** 2 + (steps - acrosses[:, None, None]) ** 2
    best = zip(
        fits,
        *np.divmod((fits - STRAYING * apart).reshape(len(fits), -1).argmax(axis=1), len(steps)),
        strict=True,
    )
    found = np.array([(_peak(fit[y], x), _peak(fit[:, x], y), max(0, fit[y, x])) for fit, y, x in best])
    return found[:, :2], found[:, 2]


def _peak(values: Array, at: int) -> float:
    """Between pixels, by a parabola."""
    if not 0 < at < len(values) - 1:
        return at
    before, top, after = values[at - 1 : at + 2].tolist()
    return at + max(-0.5, min(0.5, (after - before) / max(1e-6, 2 * (2 * top - before - after))))


def _bumps(places: Array, count: int) -> Array:
    return np.exp(-0.5 * (places[:, None] + 0.5 - np.arange(count)) ** 2 / 0.9**2)


def _smooth(places: Array, moves: Array, firmness: Array, shape: Array) -> Array:
    """[x and y, row, column]: the heights of bumps whose sum makes these moves, where each is firm."""
    rows, columns = (math.ceil(side) + 2 for side in shape)
    basis = (_bumps(places[:, 1], rows)[:, :, None] * _bumps(places[:, 0], columns)[:, None]).reshape(
        len(places), -1
    )
    trust, count = np.ones(len(places)), rows * columns
    for tolerance in (3.0, 1.0, 0.5):
        weights = firmness * trust[:, None, None]
        normal = np.block([[(basis.T * weights[:, a, b]) @ basis for b in (0, 1)] for a in (0, 1)])
        wanted = (np.einsum("nab,nb->an", weights, moves) @ basis).ravel()
        heights = np.linalg.solve(normal + STIFFNESS * np.eye(2 * count), wanted).reshape(2, count)
        misses = basis @ heights.T - moves
        trust = 1 / (1 + np.einsum("na,nab,nb->n", misses, firmness, misses) / (0.3 * tolerance**2)) ** 2
    return heights.reshape(2, rows, columns)
