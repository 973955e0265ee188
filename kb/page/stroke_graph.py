"""The stroke graph of a group of pieces, cut into segments from which glyphs can be put together (§6.1).

A set of segments is an int with a bit for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import cv2
import numpy as np

from kb.image.crops import Box, enclosing
from kb.image.paper import bordered, resized
from kb.image.ranks import median
from kb.page.pieces import INK_LEVEL, RIM, Piece
from kb.runtime.compiled import Array, kernel
from kb.shape.skeleton import branches, thin

HEIGHT = 40
"""Pixels. The writing is scaled to this height."""
SEGMENT_LENGTH = 0.33 * HEIGHT
STRAIGHT_ON = 0.5
"""The least cosine of the bend at which one branch continues another through a junction."""


@dataclass(frozen=True, eq=False)
class Segment:
    piece: int
    box: Box
    """Of `pixels`."""
    pixels: Array
    centre: tuple[float, float]
    length: float
    ends: tuple[object, ...]
    """The vertices that it joins. An uncut piece has none."""
    branch: object
    """The stretch of skeleton between ends and junctions that it is part of."""
    stroke: object
    """The branches that the pen seems to have drawn in one go."""


@lru_cache(4096)
def members(chosen: int) -> tuple[int, ...]:
    found = []
    while chosen:
        lowest = chosen & -chosen
        found.append(lowest.bit_length() - 1)
        chosen ^= lowest
    return tuple(found)


class StrokeGraph:
    def __init__(self, pieces: Sequence[Piece], to_cut: Sequence[bool], height: float) -> None:
        self.scale = HEIGHT / height
        self.segments = [
            segment
            for index, (piece, is_cut) in enumerate(zip(pieces, to_cut, strict=True))
            for segment in _segments(index, piece, self.scale, is_cut)
        ]
        self._boxes: dict[int, Box] = {}
        self._pixels = np.concatenate([segment.pixels.ravel() for segment in self.segments])
        starts = accumulate((segment.pixels.size for segment in self.segments), initial=0)
        self._places = np.array(
            [(*each.box, start) for each, start in zip(self.segments, starts, strict=False)]
        )
        self._lengths = [segment.length for segment in self.segments]
        self.everything = (1 << len(self.segments)) - 1
        self.of_piece = self._sets([(segment.piece,) for segment in self.segments])
        self.of_branch = self._sets([(segment.branch,) for segment in self.segments])
        self.of_stroke = self._sets([(segment.stroke,) for segment in self.segments])
        self.at_vertex = self._sets([segment.ends for segment in self.segments])
        self.neighbours = [
            self.at_vertex[segment.ends[0]] | self.at_vertex[segment.ends[1]] if segment.ends else 0
            for segment in self.segments
        ]

    @staticmethod
    def _sets(keys: Sequence[tuple[object, ...]]) -> dict[object, int]:
        sets: dict[object, int] = {}
        for index, own in enumerate(keys):
            for key in own:
                sets[key] = sets.get(key, 0) | 1 << index
        return sets

    def box(self, chosen: int, known: int = 0) -> Box:
        """`known` is a part of the set whose box has been asked for, which saves going through it again."""
        if chosen not in self._boxes:
            boxes = [self.segments[index].box for index in members(chosen & ~known)]
            self._boxes[chosen] = enclosing([*boxes, self._boxes[known]] if known else boxes)
        return self._boxes[chosen]

    def length(self, chosen: int) -> float:
        return sum(map(self._lengths.__getitem__, members(chosen)))

    def place(self, chosen: int, slant: float) -> float:
        """How far to the right their centre is, once that slant is removed."""
        some = [self.segments[index] for index in members(chosen)]
        return sum((each.centre[0] + slant * each.centre[1]) * each.length for each in some) / self.length(
            chosen
        )

    def touching(self, chosen: int) -> int:
        """The other segments that share a vertex with these."""
        near = 0
        for index in members(chosen):
            near |= self.neighbours[index]
        return near & ~chosen

    def connected_sets(self, chosen: int) -> list[int]:
        found = []
        while chosen:
            part = fresh = chosen & -chosen
            while fresh := self.touching(fresh) & chosen & ~part:
                part |= fresh
            found.append(part)
            chosen &= ~part
        return found

    def drawn(self, chosen: int) -> Array:
        """The ink of these segments, in their `box`."""
        return _drawn(self._pixels, self._places, np.array(members(chosen)), self.box(chosen))


@kernel
def _drawn(pixels: Array, places: Array, segments: Array, box: Box) -> Array:
    """A row of `places` is a segment's box, and where its ink starts in `pixels`."""
    drawn = np.zeros((box[3], box[2]), np.uint8)
    for segment in segments:
        place = places[segment]
        for y in range(place[3]):
            source, target = (
                pixels[place[4] + y * place[2] :],
                drawn[place[1] - box[1] + y, place[0] - box[0] :],
            )
            for x in range(place[2]):
                target[x] = max(target[x], source[x])
    return drawn


def _segments(index: int, piece: Piece, scale: float, is_cut: bool) -> list[Segment]:
    pixels = bordered(resized(piece.pixels, scale), 1)
    origin = np.rint((np.array(piece.box[:2]) - RIM) * scale).astype(int) - 1
    mask = (pixels >= min(INK_LEVEL, max(1, 0.4 * pixels.max()))).view(np.uint8)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    paths = _branch_paths(mask, depth) if is_cut else []

    def segment(
        ink: Array, points: Array, length: float, ends: tuple[object, ...], *units: object
    ) -> Segment:
        x, y, width, height = cv2.boundingRect(ink)
        box = (int(origin[0]) + x, int(origin[1]) + y, width, height)
        centre = tuple((origin + points.sum(axis=0) / len(points)).tolist())
        return Segment(index, box, ink[y : y + height, x : x + width], centre, length, ends, *units)

    if not paths:
        return [
            segment(pixels, (np.array([pixels.shape[::-1]]) - 1) / 2, piece.length * scale, (), index, index)
        ]
    strokes, segments = _strokes(paths), []
    for branch, (points, first, last) in enumerate(paths):
        runs = np.array_split(points, max(1, round(len(points) / SEGMENT_LENGTH)))
        vertices = [(index, first), *((index, branch, step) for step in range(1, len(runs))), (index, last)]
        for step, run in enumerate(runs):
            brush = np.zeros_like(mask)
            thickness = round(2 * median(depth[run[:, 1], run[:, 0]]) + 1)
            cv2.polylines(brush, [np.concatenate([run, run[-1:]], dtype=np.int32)], False, (1,), thickness)
            ends = tuple(vertices[step : step + 2])
            segments.append(
                segment(pixels * brush, run, len(run), ends, (index, branch), (index, strokes[branch]))
            )
    return segments


Path = tuple[Array, int, int]
"""A branch's points (x, y), and the vertices at its ends."""


class _Unions(dict[int, int]):
    """Each item's set, named by one of its members. Importing networkx for this would slow every start."""

    def __missing__(self, item: int) -> int:
        return item

    def union(self, first: int, second: int) -> None:
        kept, lost = self[first], self[second]
        self.update({item: kept for item in (lost, *self) if self[item] == lost})


def _branch_paths(mask: Array, depth: Array) -> list[Path]:
    """A branch that lies within the ink of a junction is an accident of thinning, and merges into it."""
    image, side = mask.ravel().copy(), mask.shape[1]
    pixels, starts, degrees = branches(image, side, thin(image, side))
    junctions, long = _Unions(), []
    for path in np.split(pixels[: starts[-1]], starts[1:-1]) if len(starts) > 1 else []:
        ends = path[[0, -1]]
        if degrees[ends].max() > 2 and len(path) <= 1.3 * depth.ravel()[ends].max() + 1:
            junctions.union(*ends.tolist())
        else:
            long.append(path)
    return [
        (np.column_stack([path % side, path // side]), junctions[int(path[0])], junctions[int(path[-1])])
        for path in long
    ]


def _strokes(paths: Sequence[Path]) -> list[int]:
    """At each junction, pair off the branches that continue one another best."""
    leaving: dict[int, list[tuple[int, Array]]] = {}
    for branch, (points, first, last) in enumerate(paths):
        for vertex, way in ((first, points), (last, points[::-1])):
            heading = way[min(len(way) - 1, 9)] - way[min(len(way) // 4, 2)]
            leaving.setdefault(vertex, []).append((branch, heading / max(1.0, float(np.hypot(*heading)))))
    strokes = _Unions()
    for ways in leaving.values():
        pairs = sorted((float(ways[i][1] @ ways[j][1]), i, j) for i in range(len(ways)) for j in range(i))
        paired: set[int] = set()
        for cosine, i, j in pairs:
            if (-cosine > STRAIGHT_ON or len(ways) == 2) and not {i, j} & paired:
                paired |= {i, j}
                strokes.union(ways[i][0], ways[j][0])
    return [strokes[branch] for branch in range(len(paths))]
