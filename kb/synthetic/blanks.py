"""Drawn blank forms, each with the template that describes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kb.image.crops import Box
from kb.runtime.compiled import Array


class DrawnBlank:
    def __init__(self, size: tuple[int, int], title: str, pen: int = 2, shade: int = 0) -> None:
        """Its boxes are drawn with that `pen`, in that `shade` of grey."""
        self._image, self._pen, self._shade = Image.new("L", size, 255), pen, shade
        self._draw = ImageDraw.Draw(self._image)
        self.fields: dict[str, dict[str, Any]] = {}
        """As a template has them."""
        self.text(70, 50, title, 44)

    @property
    def grey(self) -> Array:
        return np.asarray(self._image)

    def text(self, x: int, y: int, text: str, size: int = 24) -> None:
        self._draw.text((x, y), text, 0, ImageFont.load_default(size))

    def _line(self, *points: tuple[int, int]) -> None:
        self._draw.line(points, self._shade, self._pen)

    def _frame(self, box: Box) -> None:
        x, y, width, height = box
        self._line((x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y))

    def field(self, name: str, box: Box, style: str, kind: str, cells: int = 0) -> None:
        """The `style` is box, line, dots or comb."""
        x, y, width, height = box
        self.text(x, y - 36, name.replace("_", " ").capitalize())
        if style == "box":
            self._frame(box)
        for left in range(x, x + width, 9) if style == "dots" else ():
            self._line((left, y + height), (left + 3, y + height))
        if style in ("line", "comb"):
            self._line((x, y + height), (x + width, y + height))
        for left in (x + cell * width // cells for cell in range(cells + 1)) if cells else ():
            self._line((left, y if style == "box" else y + 3 * height // 4), (left, y + height))
        self.fields[name] = {"box": list(box), "type": kind} | ({"cells": cells} if cells else {})

    def table(self, first: Box, rows: Sequence[str], columns: dict[str, str]) -> None:
        """`first` is its corner cell, and `columns` have their types."""
        left, top, width, height = first
        for row, label in enumerate(["", *rows]):
            for column, heading in enumerate(["", *columns]):
                x, y, *_ = box = left + column * width, top + row * height, width, height
                self._frame(box)
                if row and column:
                    self.fields[f"{label}_{heading}".lower()] = {"box": list(box), "type": columns[heading]}
                else:
                    self.text(x + 14, y + height // 2 - 14, label or heading or "Item")


def meter_log() -> DrawnBlank:
    blank = DrawnBlank((1100, 780), "Meter log")
    blank.text(72, 108, "One sheet for each visit. Write in ink.", 22)
    blank.field("meter", (70, 220, 360, 76), "box", "digits", 6)
    blank.field("day", (560, 220, 440, 76), "line", "date")
    blank.field("reading", (70, 400, 400, 80), "box", "decimal")
    blank.field("time", (560, 404, 300, 76), "line", "time")
    blank.field("flat", (70, 590, 210, 72), "comb", "digits", 3)
    blank.field("seal_intact", (560, 600, 48, 48), "box", "tick")
    blank.field("leak", (820, 600, 48, 48), "box", "tick")
    blank.text(70, 725, "Hand this sheet in at the office.", 18)
    return blank


def stock_count() -> DrawnBlank:
    """Mostly one close table, in thin grey lines."""
    blank = DrawnBlank((1240, 1754), "Stock count", pen=1, shade=90)
    blank.field("store", (70, 190, 260, 64), "box", "digits", 4)
    blank.field("day", (420, 190, 400, 64), "dots", "date")
    blank.field("recount", (960, 200, 40, 40), "box", "tick")
    items = ["Bolts", "Nuts", "Washers", "Hinges", "Screws", "Nails", "Hooks", "Brackets", "Rivets", "Pins"]
    blank.table((70, 340, 270, 66), items, {"Boxes": "integer", "Loose": "integer", "Kilos": "decimal"})
    blank.field("total", (760, 1200, 390, 70), "box", "decimal")
    blank.field("phone", (70, 1200, 520, 70), "dots", "text")
    return blank


def score_sheet() -> DrawnBlank:
    """It lies on its long side, and has heavy lines."""
    blank = DrawnBlank((2339, 1654), "Score sheet for round 3", pen=5)
    for side, x in (("home", 120), ("away", 1250)):
        blank.field(f"{side}_team", (x, 260, 400, 100), "comb", "digits", 4)
        blank.field(f"{side}_start", (x + 500, 260, 420, 100), "box", "time")
        games = [f"{side[0].upper()}{number}" for number in range(1, 6)]
        blank.table((x, 480, 310, 110), games, {"Points": "integer", "Average": "decimal"})
        blank.field(f"{side}_won", (x, 1300, 70, 70), "box", "tick")
        blank.field(f"{side}_fee", (x + 300, 1280, 560, 100), "line", "decimal")
    return blank
