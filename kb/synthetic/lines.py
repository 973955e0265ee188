"""Drawn lines of writing with their text, for a line reader to learn from. A seed fixes each."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from kb.features.model import OTHER
from kb.image.components import above
from kb.image.paper import resized
from kb.runtime.compiled import Array
from kb.synthetic import papers
from kb.synthetic.hands import Hand, pasted, penned, printed, scattered
from kb.synthetic.stock import SIZE, Stock
from kb.synthetic.texts import random_text

PRINTED, SCATTERED, PASTED = 0.12, 0.08, 0.7
"""Shares of all lines, and for the last, of the others that have no signs. It falls with their length."""
STRUCK, TALLIES, STICKS = 0.025, 0.007, 0.012
CLEAN, PATTERNED, RULED, COMBED, DIRTY, FADING = 0.35, 0.3, 0.3, 0.025, 0.25, 0.3
"""Shares of lines. Any but a clean one can be several of these."""


class Transcript(NamedTuple):
    """A page, and what is written on it. `?` is some other mark, or several in a row."""

    image: Array
    text: str
    writing: Array | None = None
    """If it is known, the mask of the ink that must not be skipped."""


def drawn_line(stock: Stock, seed: int) -> Transcript:
    random = np.random.default_rng(seed)
    text, hand, is_combed = random_text(random), Hand.any(stock, random), random.random() < COMBED
    if is_combed:
        text = "".join(map(str, random.integers(0, 10, random.integers(2, 9))))
        hand = replace(hand, gap=random.uniform(0.3, 0.9), slant=hand.slant / 3, crowds_zeros=False)
    is_printed = bool(stock.fonts) and random.random() < PRINTED
    if is_printed:
        ink = printed(text, stock, random)
    elif not is_combed and random.random() < SCATTERED:
        text = " ".join(random.choice(list("011123456789"), random.integers(2, 4)))
        ink = scattered(text[::2], stock, random)
    elif all(map(stock.inked.get, text)) and random.random() < PASTED * min(1, 4 / len(text)):
        ink = pasted(text, stock, random)
    else:
        ink = penned(text, stock, hand, random)
    if random.random() < TALLIES:
        ink, text = _struck(_sticks(4, random), random, steep=True), OTHER
    elif random.random() < STICKS:
        ink, text = _sticks(1, random), "1"
    elif random.random() < STRUCK and len(text) > 1 and " " not in text:
        ink, text = _struck(ink, random), OTHER
    ink = _framed(ink, 0.3 if is_printed else 1.0, random)
    is_clean, box = random.random() < CLEAN, cv2.boundingRect(above(ink, 100))
    marks = np.zeros_like(ink)
    if is_combed:
        marks = papers.comb(ink, box, random)
    elif not is_clean and random.random() < RULED:
        marks = papers.printing(ink.shape, box, random)
    if not is_clean and random.random() < DIRTY:
        marks |= papers.dirt(ink, random)
    scale = float(np.exp(random.uniform(np.log(7 if is_printed else 18), np.log(SIZE)))) / SIZE
    ink, marks = resized(ink, scale), resized(marks, scale)
    shade: Array = ink / np.float32(max(1, ink.max()))
    writing = shade > 0.25
    if not (is_clean or is_printed) and random.random() < FADING:
        pressure = papers.smooth_noise(ink.shape, random.uniform(0.1, 0.5) * SIZE * scale, random)
        shade *= np.clip(0.8 + random.uniform(0.1, 0.3) * pressure, 0.1, 1)
    shade = np.maximum(shade, marks / np.float32(255))
    if not is_clean:
        return Transcript(
            papers.photographed(shade, scale > 0.35 and random.random() < PATTERNED, random), text, writing
        )
    shade = shade > 0.45 if scale > 0.5 and random.random() < 0.2 else shade
    return Transcript((255 - 255 * shade).astype(np.uint8), text, writing)


def _sticks(count: int, random: np.random.Generator) -> Array:
    """Straight strokes side by side."""
    ink, step = np.zeros((2 * SIZE, 4 * SIZE), np.uint8), random.uniform(0.18, 0.45) * SIZE
    pen, slant = int(random.integers(1, 8 if count > 1 else 12)), random.normal(0, 0.05) * SIZE
    for x in SIZE + step * np.arange(count):
        ends = np.array([(x + slant, SIZE / 2), (x, 1.5 * SIZE)]) + random.normal(0, 0.5 * count, (2, 2))
        cv2.polylines(ink, [ends.astype(np.int32)], False, (255,), pen, cv2.LINE_AA)
    return ink


def _struck(ink: Array, random: np.random.Generator, steep: bool = False) -> Array:
    ink = np.pad(ink, SIZE // 2)
    x, y, width, height = cv2.boundingRect(above(ink, 100))
    pen = int(random.integers(3, 8))
    for _ in range(1 if steep else random.choice([1, 1, 1, 2, 3])):
        tilt = random.choice([-1, 1]) * random.uniform(0.2, 0.4) if steep else random.normal(0, 0.16)
        xs = np.linspace(x - random.uniform(0, 0.35) * SIZE, x + width + random.uniform(0, 0.35) * SIZE, 6)
        ys = (
            y
            + height * (0.5 + tilt * np.linspace(-1, 1, 6) + random.normal(0, 0.05))
            + random.normal(0, 1, 6)
        )
        cv2.polylines(ink, [np.column_stack([xs, ys]).astype(np.int32)], False, (255,), pen, cv2.LINE_AA)
    return ink


def _framed(ink: Array, unsteadiness: float, random: np.random.Generator) -> Array:
    """Turned a little, with margins from none to wide."""
    x, y, width, height = cv2.boundingRect(above(ink, 60))
    angle = unsteadiness * random.normal(0, 3.5) * min(1, 4 * SIZE / max(1, width))
    turn = cv2.getRotationMatrix2D((x + width / 2, y + height / 2), angle, 1)
    margins = (
        SIZE * random.choice([0.15, 0.5, 1.2, 3], p=[0.35, 0.4, 0.17, 0.08]) * random.uniform(-0.1, 1, 4)
    )
    turn[:, 2] += (3 * SIZE - x, 3 * SIZE - y)
    ink = cv2.warpAffine(ink, turn, (width + 6 * SIZE, height + 6 * SIZE))
    x, y, width, height = cv2.boundingRect(above(ink, 60))
    # A bare stroke has no ink to spare.
    left, top, right, bottom = margins.astype(int).clip(-2 if min(width, height) > 8 else 1)
    return np.ascontiguousarray(
        ink[max(0, y - top) : y + height + bottom, max(0, x - left) : x + width + right]
    )


def warped(transcript: Transcript, seed: tuple[int, ...]) -> Transcript:
    """A copy of a real line, as its writer might have written it another day."""
    random, image = np.random.default_rng(seed), transcript.image
    rows, columns = image.shape
    stretch, slant = np.exp(random.normal(0, 0.14)), random.normal(0, 0.13)
    ys, xs = np.indices((rows, round(columns * stretch + abs(slant) * rows)), np.float32)
    xs = (xs + slant * ys - max(0, slant) * rows) / stretch
    moved = [
        each + 0.025 * min(rows, columns) * papers.smooth_noise(ys.shape, min(rows, columns) / 2, random)
        for each in (xs, ys)
    ]
    across, down = (np.asarray(each, np.float32) for each in moved)
    paper = float(np.median(image))
    return transcript._replace(image=cv2.remap(image, across, down, cv2.INTER_LINEAR, borderValue=(paper,)))
