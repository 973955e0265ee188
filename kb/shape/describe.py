"""The whole way from crops to measured graphs."""

from collections.abc import Sequence

import numpy as np

from kb.image.levels import EDGE_LEVEL
from kb.runtime.compiled import Array, kernel, leaf_kernel
from kb.runtime.parallel import on_all_cores, spans
from kb.shape.found import MOST_POINTS, MOST_PRIMITIVES, nothing_found
from kb.shape.frame import MARGIN, Framing, framed
from kb.shape.geometry import X, Y
from kb.shape.graphs import Graphs, Primitives, SimplifiedGraphs
from kb.shape.measure import EXACT_COUNT, measure_primitive
from kb.shape.measurements import COLUMN_COUNT
from kb.shape.outline import add_outline_arcs
from kb.shape.settings import ShapeSettings
from kb.shape.simplify import simplified_graph
from kb.shape.walks import add_walks

FILTER_WIDTH = 0.1
"""Of the uniform filter, as a share of the frame: a little under the width of a stroke."""
TINY, ENLARGEMENT = 18, 3
"""Pixels. A crop this small is first enlarged by a cubic, as linear sampling would blur its loops shut."""
BATCH = 80
"""Glyphs a kernel call. With more, the room for the worst case takes huge pages, which clear slowly."""


def describe(
    crops: Sequence[Array],
    shape: ShapeSettings,
    thresholds: Array | float | None = None,
    tolerances: Array | float | None = None,
    smoothing: Array | int = 0,
    stretch: Array | float = 1.0,
) -> Graphs:
    """Turn crops (2-D uint8, bright ink on black, any size) into graphs. A blank crop gives an empty graph.

    `thresholds` and `tolerances` replace the shape's own in views and perturbed copies. `smoothing` is
    how many times to apply the uniform filter that repairs gaps, and `stretch` is a factor on the width.
    Each is one value, or one for each crop.
    """
    levels = 2.55 * np.full(len(crops), shape.threshold if thresholds is None else thresholds)
    offsets = np.full(len(crops), shape.tolerance if tolerances is None else tolerances, np.float64)
    passes, stretches = np.full(len(crops), smoothing), np.full(len(crops), stretch)

    def describe_span(span: tuple[int, int]) -> Graphs:
        part = slice(*span)
        drawn, to_crop = canvases(crops[part], shape, passes[part], stretches[part])
        return graphs_on(drawn, to_crop, shape, levels[part], offsets[part])

    return Graphs.joined(on_all_cores(describe_span, spans(len(crops), BATCH) or [(0, 0)]))


def canvases(
    crops: Sequence[Array], shape: ShapeSettings, smoothing: Array | int = 0, stretch: Array | float = 1.0
) -> tuple[Array, Array]:
    """Each crop in its frame, and the 2 x 3 maps from there back to the crops."""
    side = shape.size + 2 * MARGIN
    drawn, to_crop = np.zeros((len(crops), side, side), np.uint8), np.zeros((len(crops), 2, 3))
    if not len(crops):
        return drawn, to_crop
    sizes = [crop.shape for crop in crops]
    for ndim, dtype in {(crop.ndim, crop.dtype) for crop in crops} - {(2, np.dtype(np.uint8))}:
        raise ValueError(f"a crop must be a 2-D uint8 array; got {ndim}-D {dtype}")
    if tiny := [index for index, (height, width) in enumerate(sizes) if 0 < height <= TINY >= width > 0]:
        crops = list(crops)
        for index in tiny:
            crops[index] = _enlarged(crops[index])
            sizes[index] = crops[index].shape
    pixels = np.frombuffer(b"".join([crop.tobytes() for crop in crops]), np.uint8)
    framing = Framing(min(EDGE_LEVEL, shape.threshold / 100), shape.deslant, shape.any_rotation)
    _frame_all(pixels, np.array(sizes), framing, np.full(len(crops), stretch, np.float64), drawn, to_crop)
    if tiny:
        to_crop[tiny] = to_crop[tiny] / ENLARGEMENT - [0, 0, 2.5 - 0.5 / ENLARGEMENT]
    passes = np.full(len(crops), smoothing)
    if len(some := passes.nonzero()[0]):
        drawn[some], to_crop[some] = _repaired(drawn[some], to_crop[some], shape, passes[some])
    return drawn, to_crop


def _enlarged(crop: Array) -> Array:
    import cv2

    padded = cv2.copyMakeBorder(crop, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    return cv2.resize(padded, None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_CUBIC)


def smoothed(canvas: Array, shape: ShapeSettings, times: int) -> Array:
    """§6.2: apply a uniform filter again and again."""
    import cv2

    width = int(FILTER_WIDTH * shape.size) | 1
    for _ in range(times):
        canvas = cv2.blur(canvas, (width, width), borderType=cv2.BORDER_CONSTANT)
    return canvas


def _repaired(drawn: Array, to_crop: Array, shape: ShapeSettings, passes: Array) -> tuple[Array, Array]:
    """Smooth each canvas, and frame what has spread."""
    width = int(FILTER_WIDTH * shape.size)
    padded = np.pad(drawn, ((0, 0), (width, width), (width, width)))
    spread = [smoothed(canvas, shape, times) for canvas, times in zip(padded, passes, strict=True)]
    repaired, to_padded = canvases(spread, shape)
    to_padded[:, :, 2] -= width
    onwards = to_crop[:, :, :2] @ to_padded
    onwards[:, :, 2] += to_crop[:, :, 2]
    return repaired, onwards


def room_for(count: int) -> Primitives:
    """For that many glyphs, which so far have no primitives."""
    rows = count * MOST_PRIMITIVES
    return Primitives(
        starts=np.zeros(count + 1, np.int64),
        point_starts=np.empty(rows + 1, np.int64),
        kinds=np.empty(rows, np.uint8),
        values=np.empty((rows, COLUMN_COUNT), np.int16),
        exact=np.empty((rows, EXACT_COUNT), np.float32),
        footprints=np.empty(rows, np.uint64),
        points=np.empty((rows * MOST_POINTS, 2), np.float32),
        edges=np.empty(rows * MOST_POINTS, np.int16),
    )


def graphs_on(drawn: Array, to_crop: Array, shape: ShapeSettings, levels: Array, tolerances: Array) -> Graphs:
    count, primitives = len(drawn), room_for(len(drawn))
    simplified = SimplifiedGraphs(
        vertex_starts=np.zeros(count + 1, np.int64),
        edge_starts=np.zeros(count + 1, np.int64),
        vertices=np.empty((drawn.size, 2), np.float32),
        edges=np.empty((2 * drawn.size, 2), np.int32),
        to_crop=to_crop,
    )
    _describe_all(drawn, levels, tolerances, shape.inside_ink, shape.outline, primitives, simplified)
    rows = primitives.starts[-1]
    points = primitives.point_starts[rows]
    used = (count + 1, rows + 1, rows, rows, rows, rows, points, points)
    return Graphs(
        shape,
        Primitives(*(array[:length].copy() for array, length in zip(primitives, used, strict=True))),
        simplified._replace(
            vertices=simplified.vertices[: simplified.vertex_starts[-1]].copy(),
            edges=simplified.edges[: simplified.edge_starts[-1]].copy(),
        ),
    )


@leaf_kernel
def _copy(source: Array, target: Array, offset: int) -> int:
    """Copy rows of two columns, and return where they end. Slice assignment compiles far more slowly."""
    for row in range(len(source)):
        target[offset + row, X], target[offset + row, Y] = source[row, X], source[row, Y]
    return offset + len(source)


@kernel
def _frame_all(
    pixels: Array, sizes: Array, framing: Framing, stretches: Array, drawn: Array, to_crop: Array
) -> None:
    offset = 0
    for glyph in range(len(sizes)):
        height, width = sizes[glyph, 0], sizes[glyph, 1]
        crop = pixels[offset : offset + height * width].reshape(height, width)
        framed(crop, framing, stretches[glyph], drawn[glyph], to_crop[glyph])
        offset += height * width


@kernel
def _describe_all(
    drawn: Array,
    levels: Array,
    tolerances: Array,
    inside_ink: bool,
    outline: bool,
    primitives: Primitives,
    simplified: SimplifiedGraphs,
) -> None:
    row = primitives.point_starts[0] = 0
    for glyph in range(len(drawn)):
        canvas, level = drawn[glyph], levels[glyph]
        vertices, edges = simplified_graph(canvas, level, tolerances[glyph], inside_ink)
        simplified.vertex_starts[glyph + 1] = _copy(
            vertices, simplified.vertices, simplified.vertex_starts[glyph]
        )
        simplified.edge_starts[glyph + 1] = _copy(edges, simplified.edges, simplified.edge_starts[glyph])
        found = nothing_found()
        add_walks(found, vertices, edges)
        if outline:
            add_outline_arcs(found, canvas, level, tolerances[glyph])
        for index in range(MOST_PRIMITIVES):
            size, offset = found.sizes[index], primitives.point_starts[row]
            if size == 0:
                break
            kind, points = found.kinds[index], found.points[index, :size]
            primitives.kinds[row] = kind
            primitives.point_starts[row + 1] = _copy(points, primitives.points, offset)
            primitives.footprints[row] = 0
            for step in range(size):
                place = int(points[step, X] + 7 * points[step, Y])
                primitives.footprints[row] |= np.uint64(1) << np.uint64(place % 64)
                primitives.edges[offset + step] = found.edges[index, step]
            measure_primitive(
                kind, points, canvas, level, vertices, edges, primitives.exact[row], primitives.values[row]
            )
            row += 1
        primitives.starts[glyph + 1] = row
