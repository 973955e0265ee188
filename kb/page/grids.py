"""Finding ruled tables among a page's rules. Rows of boxes that adjoin are a table; one row alone is not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from kb.image.components import above
from kb.image.crops import Box
from kb.image.paper import Ink
from kb.image.ranks import median
from kb.page.straight import Straight
from kb.runtime.compiled import Array

SLACK = 10
"""Pixels by which a rule may stop short of one that it meets, and within which two are one border."""
LEAST_CROSSED = 0.4
"""Of the borders that run the other way. A line that meets fewer is a stroke, or lies beside the table."""
MOST_RULES, MOST_CELLS = 1500, 20_000
"""A page with more is hatching or graph paper."""
WHOLE = 0.75
"""Of the longest border. Perspective shortens the far ones."""
FAINT_BORDER = 0.85
"""The share of its course that must show ink."""
OPEN_CELL = 0.45
"""Of the narrowest cells: how far the rules run past the last border, on a side that has none."""


class Border(NamedTuple):
    """One or more rules in line. It can be followed past their ends."""

    along: Array
    across: Array
    is_drawn: Array
    """At each of `along`."""
    thickness: float
    is_rubbed: bool = True
    """Whether it is gone from the ink where it is drawn, as rules are."""

    def at(self, places: Array) -> Array:
        return np.interp(places, self.along, self.across)

    def is_drawn_at(self, places: Array) -> Array:
        drawn = self.along[self.is_drawn]
        after = drawn.searchsorted(places).clip(1, len(drawn) - 1)
        return np.minimum(abs(drawn[after] - places), abs(drawn[after - 1] - places)) <= SLACK


@dataclass(frozen=True, eq=False)
class Grid:
    level: list[Border]
    upright: list[Border]
    corners: Array
    """[row, column, x and y], with one more of each than there are cells."""
    open_sides: int
    """On which the rules run on with no border."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.level) - 1, len(self.upright) - 1

    @property
    def box(self) -> Box:
        x, y, width, height = cv2.boundingRect(self.corners.reshape(-1, 2).clip(0).astype(np.float32))
        return x, y, width, height

    def outline(self, row: int, column: int) -> Array:
        return self.corners[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]

    def sizes(self, axis: int) -> Array:
        """[row, column]: the cells' heights for axis 0, and their widths for 1."""
        sides = np.linalg.norm(np.diff(self.corners, axis=axis), axis=2)
        return sides[: self.shape[0], : self.shape[1]]


def find_grids(rules: Sequence[Straight], ink: Ink) -> list[Grid]:
    """From the top. `ink` still has the rules in it."""
    shape = ink.pixels.shape
    level, upright = ([rule for rule in rules if rule.is_upright == way] for way in (False, True))
    if min(len(level), len(upright)) < 2 or len(rules) > MOST_RULES:
        return []
    meets = _meetings(
        [_border([each], shape) for each in level], [_border([each], shape) for each in upright]
    )[1]
    grids = []
    for rows, columns in _connected(meets):
        own = [level[at] for at in rows], [upright[at] for at in columns]
        if grid := _grid(_in_line(own[0], shape), _in_line(own[1], shape), ink):
            grids.append(grid)
    return sorted(grids, key=lambda grid: grid.box[1::-1])


def _connected(meets: Array) -> Iterator[tuple[Array, Array]]:
    waiting = meets.sum(axis=1) > 1
    while waiting.any():
        rows, count = np.arange(len(meets)) == waiting.argmax(), 0
        while count < (count := rows.sum()):
            columns = meets[rows].any(axis=0)
            rows = meets[:, columns].any(axis=1)
        waiting &= ~rows
        yield np.flatnonzero(rows), np.flatnonzero(columns)


def _border(rules: Sequence[Straight], shape: tuple[int, ...]) -> Border:
    along, across = (
        np.concatenate([getattr(rule, name)[::4] for rule in rules]) for name in ("along", "across")
    )
    places = np.arange(-2 * SLACK, shape[not rules[0].is_upright] + 2 * SLACK, 4)
    order, slope = np.argsort(along), np.polyfit(along, across, 1)[0]
    course = np.interp(places, along[order], (across - slope * along)[order]) + slope * places
    is_drawn = np.any([abs(places - rule.along.mean()) <= len(rule) / 2 for rule in rules], axis=0)
    return Border(places, course, is_drawn, max(rule.thickness for rule in rules))


def _in_line(rules: Sequence[Straight], shape: tuple[int, ...]) -> list[Border]:
    """Each rule joins the first longer one on whose course it lies."""
    groups: list[tuple[Border, list[Straight]]] = []
    for rule in sorted(rules, key=len, reverse=True):
        for at, (border, own) in enumerate(groups):
            apart = np.abs(border.at(rule.along[::16]) - rule.across[::16])
            if apart.min() < SLACK + border.thickness / 2 and apart.mean() < 2 * SLACK:
                groups[at] = _border([*own, rule], shape), [*own, rule]
                break
        else:
            groups.append((_border([rule], shape), [rule]))
    return [border for border, _ in groups]


def _meetings(level: Sequence[Border], upright: Sequence[Border]) -> tuple[Array, Array]:
    """[level, upright]: where their courses cross, and whether both are drawn there."""
    xs = np.tile([each.across[each.is_drawn].mean() for each in upright], (len(level), 1))
    for _ in range(3):
        ys = np.array([border.at(row) for border, row in zip(level, xs, strict=True)])
        xs = np.array([border.at(column) for border, column in zip(upright, ys.T, strict=True)]).T
    across = np.array([border.is_drawn_at(row) for border, row in zip(level, xs, strict=True)])
    down = np.array([border.is_drawn_at(column) for border, column in zip(upright, ys.T, strict=True)])
    return np.dstack([xs, ys]), across & down.T


def _grid(level: list[Border], upright: list[Border], ink: Ink) -> Grid | None:
    while True:
        if min(len(level), len(upright)) < 2:
            return None
        corners, meets = _meetings(level, upright)
        rows, columns = np.argsort(corners[..., 1].mean(axis=1)), np.argsort(corners[..., 0].mean(axis=0))
        level, upright = [level[at] for at in rows], [upright[at] for at in columns]
        corners, meets = corners[rows][:, columns], meets[rows][:, columns]
        worth = [_worth(meets, corners[..., 1]), _worth(meets.T, corners[..., 0].T)]
        way = int(worth[1].min() < worth[0].min())
        if worth[way].min() >= LEAST_CROSSED:
            break
        del (level, upright)[way][int(worth[way].argmin())]
    sides = (
        _with_open_sides(level, upright, corners[..., 1].T),
        _with_open_sides(upright, level, corners[..., 0]),
    )
    (level, ends), (upright, beside) = sides
    if len(level) < 3 or len(level) * len(upright) > MOST_CELLS:
        return None
    is_inked = cv2.dilate(above(ink.pixels, ink.floor / 2), np.ones((5, 5), np.uint8))
    level = _with_faint_borders(_followed(level), corners[..., 0], is_inked)
    upright = _with_faint_borders(_followed(upright), corners[..., 1], is_inked.T)
    return Grid(level, upright, _meetings(level, upright)[0], ends + beside)


def _followed(borders: list[Border]) -> list[Border]:
    """Where a border is not drawn, it keeps its place between the whole ones on its two sides."""
    lengths = np.array([each.is_drawn.sum() for each in borders])
    whole, found = np.flatnonzero(lengths > WHOLE * lengths.max()), borders.copy()
    for first, last in pairwise(whole):
        start, gap = borders[first].across, borders[last].across - borders[first].across
        for at in range(first + 1, last):
            own = borders[at]
            parts = np.interp(
                own.along, own.along[own.is_drawn], (own.across - start)[own.is_drawn] / gap[own.is_drawn]
            )
            found[at] = own._replace(across=start + parts * gap)
    return found


def _with_faint_borders(borders: list[Border], places: Array, is_inked: Array) -> list[Border]:
    """With any that was not found as a rule, but has ink all along it. The table spans these `places`."""
    along, found = np.linspace(places.min(), places.max(), 100)[5:-5], borders[:1]
    columns = along.astype(int).clip(0, is_inked.shape[1] - 1)
    for one, other in pairwise(borders):
        start, gap = one.at(along), other.at(along) - one.at(along)
        parts = np.arange(2 * SLACK, gap.mean() - 2 * SLACK) / max(1, gap.mean())
        shares = is_inked[
            (start + parts[:, None] * gap).astype(int).clip(0, len(is_inked) - 1), columns
        ].mean(axis=1)
        if len(shares) and shares.max() > FAINT_BORDER and np.mean(shares > shares.max() - 0.15) < 0.25:
            across = one.across + parts[shares.argmax()] * (other.across - one.across)
            found.append(
                Border(one.along, across, one.is_drawn, min(one.thickness, other.thickness) or 2, False)
            )
        found.append(other)
    return found


def _worth(meets: Array, places: Array) -> Array:
    """The share of the others that each border meets. One that crosses its like is worth less than any."""
    shares = meets.sum(axis=1) / meets.sum(axis=1).max(initial=1) * (meets.sum(axis=1) > 1)
    gaps = places[:, None] - places
    crossed = ((gaps.min(axis=2) < 0) & (gaps.max(axis=2) > 0)).sum(axis=1)
    return np.where(crossed > 0, shares / 2 - crossed, shares)


def _with_open_sides(
    borders: list[Border], others: Sequence[Border], places: Array
) -> tuple[list[Border], int]:
    """With a border where the others end, if they run on. `places` are [other, border], along each other."""
    ends = np.array([each.along[each.is_drawn][[0, -1]] for each in others])
    before, after = median(places[:, 0] - ends[:, 0]), median(ends[:, 1] - places[:, -1])
    least = max(2 * SLACK, OPEN_CELL * float(np.diff(places).mean(axis=0).min()))

    def moved(border: Border, by: float) -> list[Border]:
        return [border._replace(across=border.across + by, thickness=0.0)] if abs(by) > least else []

    added = [*moved(borders[0], -max(0, before)), *borders, *moved(borders[-1], max(0, after))]
    return added, int(before > SLACK) + int(after > SLACK)
