"""Writing a text with a pen, by pasting crops, or in print: bright ink whose digits are `SIZE` high."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kb.features.model import OTHER
from kb.image.paper import resized
from kb.runtime.compiled import Array
from kb.synthetic.signs import SIGN_STYLES
from kb.synthetic.stock import LETTERS, SIZE, Glyphs, Stock
from kb.synthetic.strokes import traced

ROWS = 96
"""In which two neighbours are brought together, over three heights."""
TURNED = {1: "234579", 2: "347", 3: "234579"}
"""By quarter turns, the digits that are then no digits. Refusing them shows which way up a page is."""
MIRRORED = "347"
"""Likewise, in a mirror."""
PASTED_GAPS = ((-0.4, -0.15), (-0.3, -0.08), (-0.12, 0.04), (0.0, 0.25), (0.05, 0.7))
"""Ranges, in heights. Only pairs get the first two, in which glyphs cross."""


@dataclass(frozen=True)
class Hand:
    """One writer's habits. Lengths are in heights of the digits."""

    school: Glyphs
    width: float
    slant: float
    gap: float
    nesting: float
    """From 0, where boxes keep the gap, to 1, where the ink does."""
    unevenness: float
    zeros: float
    """Their size."""
    crowds_zeros: bool
    joins: float
    hooks: float
    pen: float

    @staticmethod
    def any(stock: Stock, random: np.random.Generator) -> "Hand":
        def one_of(chances: list[float], *ranges: tuple[float, float]) -> float:
            return random.uniform(*ranges[random.choice(len(ranges), p=chances)])

        return Hand(
            school=stock.schools[random.integers(len(stock.schools))],
            width=float(np.exp(random.normal(0.08, 0.2))),
            slant=one_of([0.7, 0.3], (-0.15, 0.3), (0.2, 0.65)),
            gap=one_of([0.07, 0.27, 0.49, 0.17], (-0.16, -0.06), (-0.06, 0.08), (0.06, 0.35), (0.35, 1.6)),
            nesting=random.random(),
            unevenness=one_of([0.95, 0.05], (0.03, 0.13), (0.15, 0.3)),
            zeros=one_of([0.75, 0.25], (0.88, 1.0), (0.45, 0.88)),
            crowds_zeros=random.random() < 0.3,
            joins=one_of([0.72, 0.28], (0, 0), (0.1, 0.7)),
            hooks=one_of([0.6, 0.4], (0, 0), (0.1, 0.6)),
            pen=one_of([0.15, 0.72, 0.13], (0.03, 0.055), (0.055, 0.125), (0.125, 0.2)),
        )


def penned(text: str, stock: Stock, hand: Hand, random: np.random.Generator) -> Array:
    strokes: list[Array] = []
    reach, space, last = np.full(ROWS, -np.inf), 0.0, ""
    for character in text:
        if character == " ":
            space = max(0.0, hand.gap) * random.uniform(1, 2) + random.uniform(0.7, 1.6)
            continue
        glyph = _glyph(character, stock, hand, random)
        rows = ((glyph[:, 1] + 1) * ROWS / 3).astype(int).clip(1, ROWS - 2)
        if strokes:
            gap = hand.gap * random.uniform(0.7, 1.3) + random.normal(0, 0.05)
            gap += _pause(random)
            if hand.crowds_zeros and last == character == "0":
                gap = random.uniform(-0.22, 0.03)
            is_small = character in ".,:-=" or last in ".,:-="
            gap = max(gap, random.uniform(-0.03, 0.2)) + random.exponential(0.08) if is_small else gap
            by_box = reach.max() - glyph[:, 0].min()
            by_ink = max(float((reach[rows] - glyph[:, 0]).max()), by_box - (0.1 if is_small else 0.5))
            glyph[:, 0] += by_box + hand.nesting * (by_ink - by_box) + hand.pen + gap + space
            can_join = not space and (last + character).isdigit() and hand.gap < 0.35
            if can_join and random.random() < hand.joins * (2 if character == "0" else 0.4):
                strokes.append(_join(strokes[-1], glyph, random))
        for step in (-1, 0, 1):
            np.maximum.at(reach, rows + step, glyph[:, 0])
        strokes.append(glyph)
        space, last = 0.0, character
    points = np.concatenate(strokes)
    points[:, 0] -= hand.slant * points[:, 1]
    places = np.rint(SIZE * (points - points.min(axis=0)) + SIZE / 4).astype(int)
    ink = np.zeros(places.max(axis=0)[::-1] + SIZE // 4, np.uint8)
    ink[places[:, 1], places[:, 0]] = 255
    nib = tuple(max(2, round(SIZE * hand.pen * random.uniform(0.85, 1.15))) for _ in range(2))
    return cv2.GaussianBlur(cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, nib)), (0, 0), 0.8)


def _pause(random: np.random.Generator) -> float:
    """A wider gap inside a number, in heights. Without some, any would be taken for a space."""
    return random.uniform(0, 0.45) * (random.random() < 0.15)


def _any(glyphs: list[Array], random: np.random.Generator) -> Array:
    return glyphs[random.integers(len(glyphs))]


def _glyph(character: str, stock: Stock, hand: Hand, random: np.random.Generator) -> Array:
    """Its points, with the digits' tops at y = 0 and their feet at 1."""
    size, middle, width = np.exp(random.normal(0, hand.unevenness)), 0.5, hand.width
    if character in SIGN_STYLES:
        points, sign = _any(stock.marks[character], random), SIGN_STYLES[character]
        size, middle, width = random.triangular(*sign.size), random.triangular(*sign.middle), width**0.5
    elif character == OTHER:
        points, size = _other_mark(stock, hand, random), size * random.uniform(0.65, 1.1)
        middle = 1 - size / 2
    else:
        school = hand.school if random.random() < 0.7 else stock.schools[random.integers(len(stock.schools))]
        points = _any(school[character], random)
        if character == "1":
            points = points @ [[1, 0], [random.normal(0, 0.13), 1]]
        size *= {"0": hand.zeros, "7": random.uniform(0.95, 1.2), "9": random.uniform(0.95, 1.2)}.get(
            character, 1
        )
        middle += random.normal(0, 0.6 * hand.unevenness) + (size - 1) * random.uniform(-0.5, 0.5)
        if random.random() < hand.hooks:
            points = np.concatenate([points, _hook(points, random)])
    xs, ys = points.T
    bends, (lean, tilt) = random.normal(0, 0.13, (2, 3)), random.normal(0, (0.09, 0.07))
    xs, ys = np.array([xs + lean * ys, ys + tilt * xs]) + bends @ np.array([xs * xs, xs * ys, ys * ys - 0.25])
    return np.column_stack([xs * size * width * np.exp(random.normal(0, 0.1)), ys * size + middle])


def _other_mark(stock: Stock, hand: Hand, random: np.random.Generator) -> Array:
    if random.random() < 0.75:
        return _any(stock.marks[OTHER], random)
    if random.random() < 0.25:
        return _any(hand.school[MIRRORED[random.integers(len(MIRRORED))]], random) * (-1, 1)
    turns = int(random.integers(1, 4))
    points = _any(hand.school[TURNED[turns][random.integers(len(TURNED[turns]))]], random)
    return points @ np.linalg.matrix_power([[0, -1], [1, 0]], turns)


def _hook(points: Array, random: np.random.Generator) -> Array:
    """The tick that a pen leaves as it lands or lifts."""
    end = points[(points @ random.normal((0, random.choice([-1, 1])), 0.4)).argmax()]
    return traced(np.array([end, end + random.normal(0, random.choice([0.07, 0.14]), 2)]), 0.01)


def _join(first: Array, second: Array, random: np.random.Generator) -> Array:
    """The stroke of a pen that was not lifted, from the right of one glyph to the top of the next."""
    start = first[(first @ (1, random.choice([-1.5, -1.5, 0, 1]))).argmax()]
    end = second[(second @ (random.uniform(-0.6, 0.2), -1)).argmax()]
    places = np.linspace(0, 1, 80)[:, None]
    return start + (end - start) * places + (0, random.uniform(-0.1, 0.4)) * places * (1 - places)


def pasted(text: str, stock: Stock, random: np.random.Generator) -> Array:
    """Of digits and other marks only, each with the pen that wrote it."""
    gap = random.uniform(*PASTED_GAPS[random.integers(2 * (len(text) > 2), len(PASTED_GAPS))])
    ink, x, unevenness = (
        np.zeros((2 * SIZE, 3 * SIZE * (len(text) + 1)), np.uint8),
        SIZE // 2,
        random.uniform(0, 0.1),
    )
    width = 0
    for character in text:
        crop = _any(stock.inked[character], random)
        glyph = resized(crop, 1.08 * SIZE * min(1.3, np.exp(random.normal(0, unevenness))) / max(crop.shape))
        step = SIZE * (gap - 0.08 + random.normal(0, 0.05) + _pause(random) * (gap > -0.1))
        # A glyph that is hidden in its neighbour would teach guessing.
        x += int(max(step, -0.8 * min(width, glyph.shape[1]), -0.3 * (width + glyph.shape[1])))
        height, width = glyph.shape
        y = SIZE - height // 2 + int(np.clip(random.normal(0, 0.05 * SIZE), -12, 12))
        window = ink[y : y + height, x : x + width]
        np.maximum(window, cv2.normalize(glyph, np.empty(0), 0, 255, cv2.NORM_MINMAX), out=window)
        x += width
    return ink


def scattered(digits: str, stock: Stock, random: np.random.Generator) -> Array:
    """Apart, and each at its own size and level, as on a page of doodles."""
    ink, x = np.zeros((3 * SIZE, 4 * SIZE * len(digits)), np.uint8), 0
    sizes = np.exp(random.uniform(np.log(0.22), 0, len(digits)))
    for digit, size in zip(digits, SIZE * sizes / sizes.max(), strict=True):
        crop = _any(stock.inked[digit], random)
        glyph = resized(crop, size / max(crop.shape))
        y = int(SIZE * random.uniform(0.7, 2.3) - len(glyph) / 2)
        ink[y : y + len(glyph), x : x + glyph.shape[1]] = glyph
        x += glyph.shape[1] + int(SIZE * random.uniform(0.7, 2.2))
    return ink


@lru_cache(512)
def _font(path: Path) -> ImageFont.FreeTypeFont:
    _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8")
    return ImageFont.truetype(path, round(100 * SIZE / (bottom - top)))


def printed(text: str, stock: Stock, random: np.random.Generator) -> Array:
    font = _font(stock.fonts[int(random.integers(len(stock.fonts)))])
    image, x = Image.new("L", (2 * SIZE * (len(text) + 1), 3 * SIZE)), SIZE / 2
    tracking = SIZE * (random.normal(0, 0.02) + (random.random() < 0.1) * random.uniform(0, 0.5))
    for character in text:
        shown = LETTERS[random.integers(len(LETTERS))] if character == OTHER else character
        ImageDraw.Draw(image).text((x, 2 * SIZE), shown, 255, font, anchor="ls")
        spaces = 1 + (character == " ") * (
            max(0.0, tracking) / 8 + random.integers(3) * (random.random() < 0.3)
        )
        x += font.getlength(shown) * spaces + tracking
    return np.asarray(image)
