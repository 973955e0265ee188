"""Filling in a drawn blank with given glyphs, and photographing it. A seed fixes each sheet."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from kb.features.model import OTHER
from kb.forms.kinds import NO, TICK, YES
from kb.image.crops import window
from kb.image.paper import resized
from kb.runtime.compiled import Array
from kb.synthetic.blanks import DrawnBlank
from kb.synthetic.papers import Random, photographed, smooth_noise

EMPTY, STRUCK = 0.12, 0.025
"""Shares of the fields."""
SIGN_STROKES = {
    ".": [[(0.08, 0.93), (0.1, 0.96)]],
    ",": [[(0.14, 0.9), (0.03, 1.15)]],
    "-": [[(0.05, 0.55), (0.45, 0.52)]],
    "/": [[(0.45, -0.1), (0.0, 1.1)]],
    ":": [[(0.1, 0.3), (0.11, 0.33)], [(0.08, 0.78), (0.09, 0.81)]],
}
"""In heights of the digits."""
TICK_STROKES = (
    [[(0.2, 0.2), (0.8, 0.8)], [(0.8, 0.15), (0.2, 0.85)]],
    [[(0.15, 0.5), (0.4, 0.85), (1.0, -0.1)]],
)
Glyphs = Mapping[str, Sequence[Array]]
"""Crops of each digit, as bright ink."""


def any_value(field: Mapping[str, Any], random: Random) -> str:
    def below(limit: int) -> int:
        return int(random.integers(limit))

    if field["type"] == TICK:
        return (YES, NO)[below(2)]
    if (chance := random.random()) < EMPTY + STRUCK:
        return OTHER if chance < STRUCK else ""
    whole, mark = str(below(10 ** (1 + below(3)))), "//.-"[below(4)]
    return {
        "digits": "".join(str(below(10)) for _ in range(field.get("cells", 5))),
        "integer": whole,
        "decimal": f"{whole}{'..,'[below(3)]}{below(100)}",
        "date": f"{1 + below(28)}{mark}{1 + below(12)}{mark}{below(100):02}",
        "time": f"{below(24)}:{below(60):02}",
        "text": f"{below(1000):03}-{below(10_000):04}",
    }[field["type"]]


def filled_in(blank: DrawnBlank, values: Mapping[str, str], glyphs: Glyphs, random: Random) -> Array:
    """Ink and print together, from 0 to 1."""
    ink = np.zeros_like(blank.grey)
    for name, text in values.items():
        field = blank.fields[name]
        x, y, width, height = field["box"]
        if text == YES:
            _strokes(ink, TICK_STROKES[random.integers(2)], (x, y), height, random)
        elif text and text != NO:
            size = height * random.uniform(0.5, 0.72)
            step = width / field["cells"] if "cells" in field and text != OTHER else 0
            line = _line("508" if text == OTHER else text, glyphs, size, step, random)
            line = resized(line, min(1, width / line.shape[1]))
            left = x + int(random.random() * min(height, width - line.shape[1]))
            top = int(y + (height - len(line)) / 2 + random.normal(0.03, 0.08) * height)
            part = ink[window((left, top, *line.shape[::-1]))]
            np.maximum(part, line, out=part)
            for level in (0.42, 0.58) if text == OTHER else ():
                _strokes(
                    ink, [[(-0.1, level), (line.shape[1] / len(line), level)]], (left, top), len(line), random
                )
    return 1 - (1 - random.uniform(0.6, 1) * ink / 255) * (blank.grey / 255)


def _strokes(
    ink: Array, strokes: Sequence[Any], corner: tuple[float, float], size: float, random: Random
) -> None:
    for stroke in strokes:
        points = 16 * (corner + size * (np.array(stroke) + random.normal(0, 0.015, (len(stroke), 2))))
        pen = max(2, round(size / (9 if np.ptp(stroke, axis=0).max() < 0.1 else 16)))
        cv2.polylines(ink, [points.astype(np.int32)], False, (255,), pen, cv2.LINE_AA, 4)


def _line(text: str, glyphs: Glyphs, size: float, step: float, random: Random) -> Array:
    """With a `step`, each glyph stands in a cell of that width."""
    ink, x, top = (
        np.zeros((int(1.6 * size), int(2 * size * len(text) + step * len(text))), np.uint8),
        2,
        0.3 * size,
    )
    for place, character in enumerate(text):
        if character in SIGN_STROKES:
            _strokes(ink, SIGN_STROKES[character], (x, top), size, random)
            x += int(size * (np.max(SIGN_STROKES[character], axis=(0, 1))[0] + 0.16))
            continue
        crop = glyphs[character][int(random.integers(len(glyphs[character])))]
        glyph = resized(crop, size * random.uniform(0.92, 1.08) / max(len(crop), crop.shape[1] / 1.2))
        x = max(0, int((place + 0.5) * step - glyph.shape[1] / 2 + random.normal(0, 2))) if step else x
        part = ink[window((x, int(top + size - len(glyph) + random.normal(0, 1.5)), *glyph.shape[::-1]))]
        np.maximum(part, glyph[: len(part)], out=part)
        x += glyph.shape[1] + int(size * random.uniform(0.02, 0.2))
    return np.ascontiguousarray(ink[:, :x])


def snapped(ink: Array, random: Random, angle: float | None = None) -> Array:
    """A phone's photo of a bent sheet on a table, at any angle unless one is given in degrees."""
    rows, columns = ink.shape
    ys, xs = np.indices(ink.shape, np.float32)
    bent = (
        each + 0.003 * max(rows, columns) * smooth_noise(ink.shape, max(rows, columns) / 2, random)
        for each in (xs, ys)
    )
    paper = photographed(cv2.remap(ink.astype(np.float32), *bent, cv2.INTER_LINEAR), False, random)  # type: ignore[call-overload]
    if angle is None:
        angle = 90 * random.integers(4) + random.normal(0, random.choice([3, 20]))
    corners = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    moved = corners * random.uniform(0.8, 1.05) + random.normal(0, 0.025, (4, 2)) * (columns, rows)
    moved = moved @ cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2].T
    moved += 40 - moved.min(axis=0)
    view = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    photo = cv2.warpPerspective(paper, view, (moved.max(axis=0) + 40).astype(int).tolist(), borderValue=(70,))
    shadow = np.tanh(random.uniform(2, 30) * smooth_noise(photo.shape, max(photo.shape), random))
    return (photo * (0.87 + 0.13 * shadow)).astype(np.uint8)


def drawn_sheet(
    blank: DrawnBlank, glyphs: Glyphs, seed: int, angle: float | None = None
) -> tuple[Array, dict[str, str]]:
    """A photo, and the truth of each field."""
    random = np.random.default_rng(seed)
    values = {name: any_value(field, random) for name, field in blank.fields.items()}
    return snapped(filled_in(blank, values, glyphs, random), random, angle), values
