"""Marks on top of a glyph's image. The terminal, the figures and the pages all draw these."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from kb.classify.views import PLAIN
from kb.features.feature_class import PART_NAMES
from kb.image.crops import Crop
from kb.insight.reasons import Seen, Stroke
from kb.runtime.compiled import Array
from kb.shape.measurements import Kind
from kb.shape.skeleton import thin

SIDE = 100
"""Of a picture, in the units of its marks."""
WINDOW = 1.25
"""The side of a picture over that of its glyph."""
MOST_PIXELS = 192
NAME_SPACING = 10
INK_OPACITY = 0.35
"""The image is faded, so that the marks stand out."""

# Okabe and Ito's colours, which colour-blind readers can tell apart.
VERMILION, BLUE, GREEN, ORANGE, PURPLE, SKY = "#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
PART_COLOURS = dict(zip(PART_NAMES, (VERMILION, BLUE, GREEN), strict=True))
KIND_STYLES = {
    Kind.CONVEX: (SKY, "(", 1.5),
    Kind.CONCAVE: (PURPLE, ")", 1.5),
    Kind.LOOP: (GREEN, "O", 7.0),
    Kind.ARC: (ORANGE, "C", 4.0),
    Kind.LINE: (BLUE, "L", 1.3),
}
"""Colour, character and width, in the order of drawing: where kinds overlap, the thinner lies on top."""


class Mark(NamedTuple):
    points: Array
    colour: str
    character: str
    """What stands for it in a terminal."""
    width: float
    joined: bool = True
    """False for dots."""
    name: str = ""
    """The part's letter, written near its start, which shows its direction too."""

    @property
    def name_place(self) -> Array:
        """Later parts' letters lie further along, since parts often start together."""
        step = self.points[min(1, len(self.points) - 1)] - self.points[0]
        return self.points[0] + step * min(
            1, NAME_SPACING * PART_NAMES.index(self.name) / (np.hypot(*step) or 1)
        )


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The square round a glyph, with dark ink on light."""

    pixels: Array
    crop: Array
    corner: Array
    """Its top left (x, y), in the crop's pixels."""
    side: int

    @staticmethod
    def of(crop: Crop, image: Array | None = None) -> "Backdrop":
        left, top, width, height = crop.box
        if image is None:
            image, left, top = crop.pixels, 0, 0
        under = image[top : top + height, left : left + width]
        if under[crop.pixels == crop.pixels.max()].mean() >= under.mean():
            image = 255 - image
            under = 255 - under
        side = round(WINDOW * max(width, height)) + 2
        x, y = (width - side) // 2, (height - side) // 2
        window = Image.new("L", (side, side), int(np.percentile(under, 90)) if np.ptp(under) else 255)
        window.paste(Image.fromarray(image), (-left - x, -top - y))
        window.thumbnail((MOST_PIXELS, MOST_PIXELS))
        return Backdrop(np.asarray(ImageOps.autocontrast(window)), crop.pixels, np.array([x, y]), side)

    @staticmethod
    def of_pixels(pixels: Array) -> "Backdrop":
        return Backdrop.of(Crop(pixels, (0, 0, pixels.shape[1], pixels.shape[0])))

    def placed(self, points: Array) -> Array:
        """From the crop's pixels to the picture's units."""
        return (points - self.corner + 0.5) * SIDE / self.side


class Picture(NamedTuple):
    backdrop: Backdrop
    marks: tuple[Mark, ...] = ()


def marked(backdrop: Backdrop, strokes: Iterable[Stroke]) -> Picture:
    """A class's parts, each in its own colour. Parts overlap, so each is thinner than the last."""
    return Picture(
        backdrop,
        tuple(
            Mark(backdrop.placed(points), PART_COLOURS.get(part, VERMILION), part or "#", width, name=part)
            for (part, _, points), width in zip(strokes, (5.0, 3.2, 1.8), strict=False)
        ),
    )


def stages(backdrop: Backdrop, seen: Seen) -> dict[str, Picture]:
    """The steps from a glyph's ink to its primitives, in the plain view."""
    from skimage.measure import find_contours

    graphs, glyph = seen.graphs, seen.glyph

    def placed(points: Array) -> Array:
        return backdrop.placed(graphs.in_crop(glyph, points))

    ink = PLAIN.ink(backdrop.crop, graphs.shape)
    rows, columns = np.divmod(thin(ink.astype(np.uint8).ravel(), len(ink)), len(ink))
    vertices = placed(graphs.vertices(glyph))
    strokes = [seen.stroke(index) for index in range(len(seen.measured.kinds))]
    marks = {
        "ink": [Mark(placed(outline[:, ::-1]), BLUE, "#", 1.2) for outline in find_contours(ink, 0.5)],
        "skeleton": [Mark(placed(np.column_stack([columns, rows])), BLUE, "#", 1.6, joined=False)],
        "simplified graph": [
            *(Mark(vertices[edge], BLUE, "#", 1.6) for edge in graphs.edges(glyph)),
            Mark(vertices, VERMILION, "O", 4.5, joined=False),
        ],
        "primitives": [
            Mark(backdrop.placed(stroke.points), *style)
            for kind, style in KIND_STYLES.items()
            for stroke in strokes
            if stroke.kind is kind
        ],
    }
    return {name: Picture(backdrop, tuple(each)) for name, each in marks.items()}
