"""Test pages with known text, made from small glyph images such as MNIST's, and fixed by a seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from kb.image.paper import resized
from kb.runtime.compiled import Array

ROWS, COLUMNS = 8, 4
CELL_WIDTH, CELL_HEIGHT, MARGIN = 330, 72, 70
EMPTY, SIGNED, POINTED = 0.15, 0.2, 0.4
"""Shares of a form's cells that are empty, and of its numbers with a minus sign and with a point or comma."""


@dataclass(frozen=True)
class Form:
    image: Array
    """Dark ink on paper."""
    cells: dict[tuple[int, int], str]
    """The text by line and column, from 1."""


def _tight(image: Array) -> Array:
    x, y, width, height = cv2.boundingRect((image > 127).view(np.uint8))
    return image[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1]


def _put(page: Array, glyph: Array, x: int, y: int) -> None:
    window = page[y : y + len(glyph), x : x + glyph.shape[1]]
    np.maximum(window, glyph[: len(window), : window.shape[1]], out=window)


def pairs(
    images: Array, labels: Sequence[str], overlaps: tuple[float, float] | None = None, seed: int = 0
) -> Iterator[tuple[Array, str]]:
    """§6.1: the images two by two, as bright ink, with their text.

    With no `overlaps` the second is moved left until its ink touches the first's. Otherwise their
    boxes overlap by a share of their mean width from that range, and at most the narrower width.
    """
    random = np.random.default_rng(seed)
    for start in range(0, len(images) - 1, 2):
        first, second = (_tight(image) for image in images[start : start + 2])
        side = images.shape[1]
        left, right = np.zeros((2, side + 12, 3 * side), np.uint8)
        _put(left, first, 8, (len(left) - len(first)) // 2)
        y, x = (len(left) - len(second)) // 2 + int(random.integers(-2, 3)), 6 + first.shape[1]
        if overlaps:
            widths = first.shape[1] - 2, second.shape[1] - 2
            _put(right, second, x - min(*widths, round(random.uniform(*overlaps) * sum(widths) / 2)), y)
        else:
            _put(right, second, x + 1, y)
            reach = cv2.dilate(left, np.ones((3, 3), np.uint8)) > 127
            for _ in range(first.shape[1] - 2):
                if not (reach & (right > 127)).any():
                    right = np.roll(right, -1, axis=1)
        yield np.maximum(left, right), labels[start] + labels[start + 1]


def crossed(images: Array, seed: int = 0) -> Array:
    """§6.1: each image with a straight stray stroke through it, at any angle."""
    random, side = np.random.default_rng(seed), images.shape[1]
    marked = images.copy()
    for image in marked:
        angle, middle = random.uniform(0, np.pi), side * random.uniform(0.35, 0.65, 2)
        half = 0.45 * side * np.array([np.cos(angle), np.sin(angle)])
        ends = np.rint(16 * np.array([middle - half, middle + half])).astype(np.int32)
        cv2.polylines(image, [ends], False, (255,), 1, cv2.LINE_AA, 4)
    return marked


def forms(images: Array, labels: Sequence[str], seed: int = 0) -> Iterator[Form]:
    """Ruled tables of numbers, slightly turned, shaded and grainy, until the images run out."""
    random, glyphs = np.random.default_rng(seed), list(zip(images, labels, strict=True))
    while len(glyphs) >= 5 * ROWS * COLUMNS:
        ink = np.zeros((ROWS * CELL_HEIGHT + 2 * MARGIN, COLUMNS * CELL_WIDTH + 2 * MARGIN), np.uint8)
        cells = {}
        for row in range(ROWS):
            filled = np.flatnonzero(random.random(COLUMNS) >= EMPTY).tolist() or [0]
            for column in filled:
                digits = [glyphs.pop() for _ in range(random.integers(1, 6))]
                x, y = MARGIN + column * CELL_WIDTH, MARGIN + (row + 1) * CELL_HEIGHT
                corner = x + int(random.integers(12, 50)), y - int(random.integers(4, 18))
                cells[row + 1, column + 1] = _write(ink, digits, *corner, random)
        yield Form(_photographed(np.maximum(ink, _grid(ink.shape, random)), random), cells)


def _write(
    ink: Array, digits: Sequence[tuple[Array, str]], x: int, baseline: int, random: np.random.Generator
) -> str:
    text, scale = "", random.uniform(1.7, 2.2)
    if random.random() < SIGNED:
        y = baseline - round(10 * scale)
        cv2.line(
            ink,
            (x, y),
            (x + int(random.integers(14, 24)), y + int(random.integers(-2, 3))),
            (255,),
            3,
            cv2.LINE_AA,
        )
        text, x = "-", x + 30
    point = random.integers(1, len(digits)) if len(digits) > 1 and random.random() < POINTED else None
    for position, (image, label) in enumerate(digits):
        if position == point:
            is_comma = random.random() < 0.4
            tail = (x + 1, baseline + 5) if is_comma else (x + 5, baseline - 4)
            cv2.line(ink, (x + 5, baseline - 5), tail, (255,), 3 if is_comma else 5, cv2.LINE_AA)
            text, x = text + ".,"[is_comma], x + 14
        glyph = resized(_tight(image), scale * random.uniform(0.92, 1.08))
        _put(ink, glyph, x, baseline - len(glyph) + int(random.integers(-1, 4)))
        text, x = text + label, x + glyph.shape[1] + int(random.integers(1, 9))
    return text


def _grid(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    grid = np.zeros(shape, np.uint8)
    level, thickness = random.integers(110, 255), int(random.integers(1, 4))
    for row in range(ROWS + 1):
        grid[MARGIN + row * CELL_HEIGHT :][:thickness, MARGIN : -MARGIN + thickness] = level
    for column in range(COLUMNS + 1):
        grid[MARGIN:-MARGIN, MARGIN + column * CELL_WIDTH :][:, :thickness] = level
    return grid


def _photographed(ink: Array, random: np.random.Generator) -> Array:
    height, width = ink.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2.5, 2.5), 1)
    across = np.linspace(random.uniform(150, 245), random.uniform(150, 245), width)
    light = across * np.linspace(random.uniform(0.8, 1), random.uniform(0.8, 1), height)[:, None]
    grey = light * (1 - 0.8 * cv2.warpAffine(ink, turn, (width, height)) / 255)
    return (grey + random.normal(0, 3, grey.shape)).clip(0, 255).astype(np.uint8)
