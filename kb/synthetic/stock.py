"""The glyphs that lines are drawn with: as ink, and as the middles of strokes for any pen to follow."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kb.features.model import OTHER
from kb.features.names import SIGNS
from kb.image.paper import bordered, resized
from kb.runtime.compiled import Array
from kb.shape.skeleton import thin
from kb.synthetic.signs import SIGN_STYLES
from kb.synthetic.strokes import branching, curve, scribble, traced
from kb.synthetic.styles import HASTY, OTHER_MARKS, STYLES

SIZE = 64
"""Pixels of height at which strokes are traced."""
LETTERS = "acdenprtuvwxyACELNPRTUVWXY&*?@€£<>"
"""Marks that look like no digit or sign. F, H, K and M are kept for testing."""
Glyphs = dict[str, list[Array]]


@dataclass(frozen=True, eq=False)
class Stock:
    schools: list[Glyphs]
    """Ways of writing digits. A glyph is points (x, y) round its centre, upright, and 1 high."""
    marks: Glyphs
    """Signs and other marks, likewise but with their slant. Their longer side is about 1."""
    inked: Glyphs
    """Crops, as they were written."""
    fonts: Sequence[Path] = field(default_factory=list)
    """To print with."""


def stock_of(
    schools: Sequence[Sequence[tuple[str, Array]]],
    letters: Sequence[Array] = (),
    fonts: Sequence[Path] = (),
    hand_fonts: Sequence[Path] = (),
    per_style: int = 60,
) -> Stock:
    """A school is labelled crops of digits. The drawn styles make two more, as they vary most."""
    random = np.random.default_rng(0)

    def drawn(styles: Iterable[str], jitter: float, count: int = per_style) -> list[Array]:
        return [
            np.concatenate([traced(curve(each, random, jitter), 0.8) for each in style.split("/")]) / 100
            - 0.5
            for style in styles
            for _ in range(count)
        ]

    styled = {
        digit: [_standing(each, False) for each in drawn(styles + HASTY[digit], 4)]
        for digit, styles in STYLES.items()
    }
    marks = {sign: drawn(each.styles, 3) for sign, each in SIGN_STYLES.items()}
    marks[OTHER] = drawn(OTHER_MARKS, 3.5) + drawn([scribble(random) for _ in range(8)], 12)
    marks[OTHER] += drawn([branching(random) for _ in range(25 * per_style)], 4, 1)
    marks[OTHER] += [_standing(_middles(crop), False) for crop in letters]
    for label, crop in _from_fonts(hand_fonts):
        glyph = _standing(_middles(crop), label.isdigit())
        if label.isdigit():
            styled[label] += [glyph] * (1 + per_style // 20)
        else:
            marks[label] += [glyph / max(1, np.ptp(glyph[:, 0]))] * (1 + per_style // 20)
    traced_schools, inked = list[Glyphs](), {OTHER: list(letters)}
    for school in schools:
        traced_schools.append({})
        for label, crop in school:
            traced_schools[-1].setdefault(label, []).append(_standing(_middles(crop), True))
            inked.setdefault(label, []).append(crop)
    return Stock([*traced_schools, styled, styled], marks, inked, list(fonts))


def _middles(crop: Array) -> Array:
    large = cv2.GaussianBlur(bordered(resized(crop, SIZE / max(crop.shape)), 4), (0, 0), 1.2)
    # A high level keeps the small loops of a fat glyph open.
    strongest = large.max()
    levels = [(large > share * strongest).view(np.uint8) for share in (0.35, 0.6)]
    mask = levels[cv2.connectedComponents(levels[1])[0] <= cv2.connectedComponents(levels[0])[0]]
    flat = mask.ravel().copy()
    thin(flat, mask.shape[1])
    return np.argwhere(flat.reshape(mask.shape))[:, ::-1].astype(float)


def _standing(points: Array, upright: bool) -> Array:
    points = points - points.mean(axis=0)
    if upright:
        xs, ys = points.T
        points[:, 0] -= ys * np.clip(xs @ ys / max(ys @ ys, 1e-9), -0.8, 0.8)
    low, high = points.min(axis=0), points.max(axis=0)
    return ((points - (low + high) / 2) / max(high[1] - low[1], (high[0] - low[0]) / 2, 1e-9)).astype(
        np.float32
    )


def _from_fonts(fonts: Sequence[Path]) -> Iterator[tuple[str, Array]]:
    for path in fonts:
        font = ImageFont.truetype(path, 2 * SIZE)
        for character in "0123456789$%#()" + LETTERS[:26]:
            image = Image.new("L", (6 * SIZE, 6 * SIZE))
            ImageDraw.Draw(image).text((2 * SIZE, 2 * SIZE), character, 255, font)
            if box := image.getbbox():
                label = character if character.isdigit() or character in SIGNS else OTHER
                yield label, np.asarray(image.crop(box))
