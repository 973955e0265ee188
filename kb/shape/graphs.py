"""The graphs of a batch of glyphs, held in flat arrays that kernels can read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from kb.runtime.compiled import Array, kernel
from kb.runtime.parallel import on_all_cores
from kb.shape.found import NO_EDGE
from kb.shape.settings import ShapeSettings


class Primitives(NamedTuple):
    """Glyph g owns the rows `starts[g]:starts[g + 1]`; row r owns `point_starts[r]:point_starts[r + 1]`."""

    starts: Array
    point_starts: Array
    kinds: Array
    values: Array
    """int16, a column for each measurement."""
    exact: Array
    footprints: Array
    """uint64, with a bit set for each point. Primitives whose bits all differ do not meet."""
    points: Array
    edges: Array
    """For each point, the edge of the simplified graph that leaves it along the primitive, or NO_EDGE."""


class SimplifiedGraphs(NamedTuple):
    """Glyph g owns `vertices[vertex_starts[g]:vertex_starts[g + 1]]`, and its edges likewise."""

    vertex_starts: Array
    edge_starts: Array
    vertices: Array
    edges: Array
    to_crop: Array
    """For each glyph, the 2 x 3 matrix from canvas (x, y, 1) to its crop's pixels."""


Table = TypeVar("Table", Primitives, SimplifiedGraphs)


def _joined(tables: Sequence[Table]) -> Table:
    def column(name: str) -> Array:
        arrays: list[Array] = [getattr(table, name) for table in tables]
        if not name.endswith("starts"):
            return np.concatenate(arrays)
        offsets: Array = np.cumsum([0, *(starts[-1] for starts in arrays)])
        return np.concatenate(
            [[0], *(starts[1:] + offset for starts, offset in zip(arrays, offsets, strict=False))]
        )

    # Threads pay only where there is much to copy, as in training.
    mapped = on_all_cores if len(tables[0][0]) > 1000 else map
    return type(tables[0])(*mapped(column, tables[0]._fields))


def _runs(starts: Array, owners: Array) -> tuple[Array, Array]:
    """Where these owners' rows start once they are put together, and which rows those are."""
    counts = starts[owners + 1] - starts[owners]
    new_starts = np.append(0, np.cumsum(counts))
    return new_starts, np.arange(new_starts[-1]) + np.repeat(starts[owners] - new_starts[:-1], counts)


@dataclass(frozen=True)
class Graphs:
    shape: ShapeSettings
    primitives: Primitives
    simplified: SimplifiedGraphs
    places: Array | None = None
    """int16 [glyph, measurement], if the glyphs were cut from lines of writing."""

    def __len__(self) -> int:
        return len(self.primitives.starts) - 1

    @staticmethod
    def joined(batches: Sequence["Graphs"]) -> "Graphs":
        if len(batches) == 1:
            return batches[0]
        places = [batch.places for batch in batches if batch.places is not None]
        return Graphs(
            batches[0].shape,
            _joined([batch.primitives for batch in batches]),
            _joined([batch.simplified for batch in batches]),
            np.concatenate(places) if len(places) == len(batches) else None,
        )

    def part(self, start: int, stop: int) -> "Graphs":
        """Some of the glyphs. It shares the tables of the whole, and so cannot be joined."""
        vertex_starts, edge_starts, vertices, edges, to_crop = self.simplified
        ends = slice(start, stop + 1)
        return Graphs(
            self.shape,
            Primitives(self.primitives.starts[ends], *self.primitives[1:]),
            SimplifiedGraphs(vertex_starts[ends], edge_starts[ends], vertices, edges, to_crop[start:stop]),
            None if self.places is None else self.places[start:stop],
        )

    def taken(self, glyphs: Array) -> "Graphs":
        """A copy of these glyphs' graphs."""
        own, simplified = self.primitives, self.simplified
        starts, rows = _runs(own.starts, glyphs)
        point_starts, points = _runs(own.point_starts, rows)
        vertex_starts, vertices = _runs(simplified.vertex_starts, glyphs)
        edge_starts, edges = _runs(simplified.edge_starts, glyphs)
        by_row = (table[rows] for table in (own.kinds, own.values, own.exact, own.footprints))
        return Graphs(
            self.shape,
            Primitives._make([starts, point_starts, *by_row, own.points[points], own.edges[points]]),
            SimplifiedGraphs(
                vertex_starts,
                edge_starts,
                simplified.vertices[vertices],
                simplified.edges[edges],
                simplified.to_crop[glyphs],
            ),
            None if self.places is None else self.places[glyphs],
        )

    def rows(self, glyph: int) -> range:
        """The rows of `primitives` that belong to a glyph, in the order of their stored `index`."""
        return range(self.primitives.starts[glyph], self.primitives.starts[glyph + 1])

    def points(self, row: int) -> Array:
        return self.primitives.points[
            self.primitives.point_starts[row] : self.primitives.point_starts[row + 1]
        ]

    def walked_edges(self, row: int) -> Array:
        """The edges that a primitive runs along. An outline arc has none."""
        edges = self.primitives.edges[
            self.primitives.point_starts[row] : self.primitives.point_starts[row + 1]
        ]
        return edges[edges != NO_EDGE]

    def vertices(self, glyph: int) -> Array:
        starts = self.simplified.vertex_starts
        return self.simplified.vertices[starts[glyph] : starts[glyph + 1]]

    def edges(self, glyph: int) -> Array:
        starts = self.simplified.edge_starts
        return self.simplified.edges[starts[glyph] : starts[glyph + 1]]

    def edge_lengths(self, glyph: int) -> Array:
        ends = self.vertices(glyph)[self.edges(glyph)]
        return np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)

    def are_broken(self, among: Array) -> Array:
        """Which of the glyphs in a mask have a simplified graph in several pieces."""
        return _are_broken(self.simplified, among)

    def in_crop(self, glyph: int, points: Array) -> Array:
        """Map canvas points back to the pixels of the glyph's crop."""
        to_crop = self.simplified.to_crop[glyph]
        return points @ to_crop[:, :2].T + to_crop[:, 2]


@kernel
def _are_broken(simplified: SimplifiedGraphs, among: Array) -> Array:
    broken = np.zeros(len(among), np.bool_)
    for glyph in range(len(among)):
        pieces = simplified.vertex_starts[glyph + 1] - simplified.vertex_starts[glyph] if among[glyph] else 0
        parents = np.arange(pieces)
        for edge in range(simplified.edge_starts[glyph], simplified.edge_starts[glyph + 1] * among[glyph]):
            first, second = simplified.edges[edge, 0], simplified.edges[edge, 1]
            while parents[first] != first:
                first = parents[first]
            while parents[second] != second:
                second = parents[second]
            pieces -= first != second
            parents[first] = second
        broken[glyph] = pieces > 1
    return broken
