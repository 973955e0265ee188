"""Finding the fields of a blank: boxes, combs, underlined spaces and tick boxes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from kb.forms.blank import BlankFile, ink_of
from kb.forms.kinds import TICK
from kb.forms.saving import Tables
from kb.forms.template import MOST_CELLS, MOST_FIELDS, overlap
from kb.image.components import above, components
from kb.image.crops import Box, enclosing, grown, window
from kb.image.ranks import median
from kb.page.layout import rows_of
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

SIDES = 1000, 2400
"""Pixels. The longer side is brought within these, so the lengths below suit about 200 dots an inch."""
SMALLEST, TALLEST_TICK, TALLEST = 20, 90, 260
"""Of a box. A taller one is a frame, or is meant for prose."""
SHORTEST_LINE, THICKEST_LINE, LINE_ROOM = 70, 9, 80
"""Of an underline, and the height that is written on above it if no box shows what is usual."""
DOTS = 11
"""The widest gap in a dotted line."""
SQUARE, CELL = (0.7, 1.4), (0.4, 1.35)
"""Width over height: of a tick box, and of a comb's cell."""
RECTANGLE = 0.93
"""The share of its least rectangle that a box fills. The hole in a letter is rounder."""


class Found(NamedTuple):
    box: Box
    cells: int = 0
    is_tick: bool = False


def drafted(blank: BlankFile) -> Tables:
    """In reading order, named by number."""
    scale = float(np.clip(max(blank.size), *SIDES)) / max(blank.size)
    ink, floor = ink_of(blank.grey(scale), 21)
    mask = above(ink, max(1.5 * floor, 0.12 * ink.max()))
    frames = _frames(mask)
    found = list(_in_frames(frames, mask))
    room = median([each.box[3] for each in found if not each.is_tick] or [LINE_ROOM])
    for each in _on_lines(mask, frames, int(room)):
        found += [] if any(overlap(each.box, other.box) > 0.3 for other in found) else [each]
    if len(found) > MOST_FIELDS:
        raise KbError(f"the blank has {len(found):,} fields, past the limit of {MOST_FIELDS:,}")
    ordered = [found[at] for row in rows_of([[each.box] for each in found], is_level=True) for at in row]
    return {f"field_{number}": _table(each, scale, blank.size) for number, each in enumerate(ordered, 1)}


def _table(found: Found, scale: float, size: tuple[int, int]) -> dict[str, Any]:
    x, y, width, height = (round(each / scale) for each in found.box)
    left, top = max(0, x), max(0, y)
    box = [left, top, min(x + width, size[0]) - left, min(y + height, size[1]) - top]
    if 1 < found.cells <= MOST_CELLS:
        return {"box": box, "type": "digits", "cells": found.cells}
    return {"box": box, "type": TICK if found.is_tick else "text"}


def _frames(mask: Array) -> list[Box]:
    """The inside of each printed box."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    frames: list[Box] = []
    for outline, (*_, parent) in zip(outlines, links[0] if outlines else (), strict=True):
        x, y, width, height = cv2.boundingRect(outline)
        if parent >= 0 and min(width, height) >= SMALLEST and height <= TALLEST:
            least = math.prod(cv2.minAreaRect(outline)[1])
            if cv2.contourArea(cv2.convexHull(outline)) > RECTANGLE * least < 1.25 * cv2.contourArea(outline):
                frames.append((x, y, width, height))
    return [box for box in frames if not any(_holds(box, other) for other in frames)]


def _holds(box: Box, other: Box) -> bool:
    return box != other and enclosing([box, other]) == box


def _is_next(box: Box, other: Box, axis: int, reach: float) -> bool:
    """Whether the other follows it, to the right for axis 0 and below for 1."""
    gap, side = other[axis] - box[axis] - box[axis + 2], 1 - axis
    return -4 <= gap <= reach and abs(box[side] - other[side]) < 8 > abs(box[side + 2] - other[side + 2])


def _in_frames(frames: Sequence[Box], mask: Array) -> Iterator[Found]:
    rooms = {box: _room_in(box, mask) for box in frames}
    stacked = {
        each
        for box in frames
        for other in frames
        if _is_next(box, other, 1, THICKEST_LINE + 3)
        for each in (box, other)
    }
    runs: list[list[Box]] = []
    for box in sorted(frames):
        if not (room := rooms[box]) or _is_corner(box, rooms):
            continue
        if room != box or not CELL[0] < box[2] / box[3] < CELL[1]:
            yield Found(grown(room, 1), _cells(mask, box[0], box[1] + box[3] - 1, box[2], box[3]))
        elif box not in stacked and (
            run := next((each for each in runs if _is_next(each[-1], box, 0, 0.3 * box[3])), None)
        ):
            run.append(box)
        else:
            runs.append([box])
    for run in runs:
        *_, width, height = box = enclosing(run)
        is_square = SQUARE[0] < width / height < SQUARE[1] and height < TALLEST_TICK
        yield Found(grown(box, 1), len(run), is_square and box not in stacked)


def _is_corner(box: Box, rooms: dict[Box, Box | None]) -> bool:
    """Whether it is the empty cell between a table's two kinds of heading."""
    reach = THICKEST_LINE + 3
    return all(
        any(_is_next(box, other, axis, reach) and not room for other, room in rooms.items())
        and not any(_is_next(other, box, axis, reach) for other in rooms)
        for axis in (0, 1)
    )


def _room_in(box: Box, mask: Array) -> Box | None:
    """The part that is left to write in. A heading stands in the middle of its box, and a hint at the top."""
    x, y, width, height = box
    edge = max(3, min(width, height) // 10)
    labels, boxes, areas = components(np.ascontiguousarray(mask[window(grown(box, -edge))]))
    is_loose = areas > 8
    is_loose[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    if not is_loose.any():
        return box
    _, top, across, down = enclosing(boxes[is_loose].tolist())
    if (below := edge + top + down + 2) < 0.45 * height and height - below > 1.5 * SMALLEST:
        return x, y + below, width, height - below
    if across < 1.2 * down and width > 3 * height:
        return box  # A unit, or a printed point.
    return None


def _cells(mask: Array, x: int, foot: int, width: int, room: int) -> int:
    """Between the evenly spaced ticks that stand on a line."""
    rising = mask[max(0, foot - max(7, room // 8)) : foot - 3, x : x + width].all(axis=0)
    ticks = np.flatnonzero(np.diff(rising, prepend=False) & rising)
    places = np.array([0, *ticks[(ticks > SMALLEST) & (ticks < width - SMALLEST)], width])
    steps = np.diff(places)
    return len(steps) if len(steps) > 1 and np.ptp(steps) < 0.3 * steps.mean() + THICKEST_LINE else 0


def _on_lines(mask: Array, frames: Sequence[Box], room: int) -> Iterator[Found]:
    labels, boxes, _ = components(mask)
    flat = (boxes[:, 3] <= THICKEST_LINE)[labels] & (mask > 0)
    joined = mask | cv2.morphologyEx(flat.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, DOTS), np.uint8))
    lines = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((1, SHORTEST_LINE | 1), np.uint8))
    for box in frames:
        lines[window(grown(box, THICKEST_LINE))] = 0
    for x, y, width, depth in components(lines).boxes[1:].tolist():
        # A line across the page parts its sections, and one with long sides is a frame's.
        sides = [
            mask[window((end - 6, top, 12, room))].any(axis=1).all()
            for end in (x, x + width)
            for top in (y, y - room)
        ]
        if depth > THICKEST_LINE + width / 50 or width > 0.8 * mask.shape[1] or any(sides) or y < SMALLEST:
            continue
        cells = _cells(mask, x, y, width, room)
        above_it = mask[window((x + 8, y - room, width - 16, room - 2))].sum(axis=1)[::-1]
        is_printed = above_it > 0.03 * width + cells * THICKEST_LINE
        clear = int(is_printed.argmax()) if is_printed.any() else room
        if clear >= 1.4 * SMALLEST:
            yield Found((x, y + depth // 2 - clear, width, clear), cells)
