"""A mark's *place* in its line of writing: the measurements and their words, each declared once.

Lengths are percentages of the height of the line's digits, and widths are taken along the line's slant. One
that compares the mark with something else is 100 where the two agree. A glyph read alone has no place.
"""

from collections import namedtuple
from collections.abc import Sequence
from typing import Any

from kb.shape.measurements import RATIO_CAP, Measurement

DEGREES = ("slightly ", "rather ", "", "very ", "extremely ")
PLACE_WORDS: dict[str, tuple[str, int, int]] = {}
"""Each word's measurement and range. It is said after "a mark that is"."""


def _declared(
    name: str, phrase: str, low: tuple[str, Sequence[int]], high: tuple[str, Sequence[int]], unit: str = "%"
) -> Measurement:
    """`low` and `high` are the words for each side, and where each of their degrees starts."""
    for (word, starts), is_high in ((low, False), (high, True)):
        for degree, start in zip(DEGREES if len(starts) > 1 else [""], starts, strict=False):
            PLACE_WORDS[word.format(degree)] = (name, start, RATIO_CAP) if is_high else (name, 0, start)
    return Measurement(name, phrase, unit, RATIO_CAP, frame_free=False)


def _beside(side: str) -> tuple[Measurement, ...]:
    def steps(edge: str) -> Measurement:
        return _declared(
            f"{edge}_{side}",
            f"has its {edge} at {{}}, where 100 is level with that of the tall mark {side} it",
            (f"{{}}higher at the {edge} than the mark {side}", (96, 88, 76, 58)),
            (f"{{}}lower at the {edge} than the mark {side}", (104, 112, 126, 150)),
        )

    return (
        _declared(
            f"cut_{side}",
            f"is cut from the ink {side} it through {{}} of a pen's width",
            (f"whole {side}", [0]),
            (f"{{}}deeply cut {side}", (1, 110, 170, 250, 350)),
        ),
        _declared(
            f"gap_{side}",
            f"stands {{}} from the ink {side} it, where 100 is just clear",
            (f"{{}}near the ink {side}", (130, 115, 105, 96, 80)),
            (f"{{}}far from the ink {side}", (108, 122, 140, 170, 220)),
        ),
        steps("top"),
        steps("bottom"),
    )


ON_PLACE = (
    _declared(
        "mark_width", "is {} wide", ("{}narrow", (60, 45, 32, 21, 13)), ("{}wide", (55, 72, 90, 112, 140))
    ),
    _declared(
        "mark_height", "is {} high", ("{}short", (88, 68, 48, 30, 17)), ("{}tall", (75, 104, 117, 134, 160))
    ),
    _declared(
        "mark_top",
        "has its top at {}, where 100 is level with the digits' tops and 200 with their feet",
        ("{}high at the top", (108, 95, 86, 74, 55)),
        ("{}low at the top", (108, 122, 140, 160, 180)),
    ),
    _declared(
        "mark_bottom",
        "has its bottom at {}, where 100 is level with the digits' feet",
        ("{}high at the bottom", (102, 90, 76, 56, 30)),
        ("{}low at the bottom", (92, 106, 114, 126, 148)),
    ),
    _declared(
        "mark_tallness",
        "is {} tall rather than wide",
        ("{}flat", (53, 45, 37, 28, 18)),
        ("{}slender", (48, 57, 66, 75, 84)),
    ),
    _declared(
        "mark_lean",
        "leans {}, where 90 is upright",
        ("{}backward", (98, 92, 86, 78, 66)),
        ("{}forward", (96, 103, 111, 119, 128)),
        "°",
    ),
    _declared(
        "lean_in_line",
        "leans {}, where 90 is the slant of its line",
        ("{}backward for its line", (94, 88, 83, 76, 65)),
        ("{}forward for its line", (92, 97, 103, 111, 121)),
        "°",
    ),
    _declared(
        "mark_strokes",
        "has strokes {} long in all",
        ("{}brief", (170, 110, 60, 28, 14)),
        ("{}lengthy", (80, 140, 220, 300, 390)),
    ),
    _declared(
        "mark_pen",
        "has a pen {} as thick as its line's",
        ("{}thin", (92, 78, 64, 50, 38)),
        ("{}thick", (85, 108, 125, 150)),
    ),
    _declared(
        "mark_strength",
        "has ink {} as strong as its line's",
        ("{}faint", (96, 88, 78, 66, 52)),
        ("{}dark", (90, 102, 112)),
    ),
    _declared("mark_pieces", "is made of {} pieces", ("in one piece", [1]), ("{}broken", (2, 3, 4, 6)), ""),
    _declared(
        "inner_gap",
        "has a gap {} wide inside it",
        ("gapless", [0]),
        ("{}widely split", (1, 6, 13, 24, 40)),
    ),
    _declared(
        "lesser_pieces",
        "has {} of its ink outside its largest piece",
        ("nearly all of one piece", [8]),
        ("{}evenly divided", (5, 14, 25, 37, 50)),
    ),
    *_beside("before"),
    *_beside("after"),
    _declared(
        "room_before",
        "stands {} from the tall mark before it, where 100 is its line's usual gap",
        ("{}crowded for its line", (125, 110, 95, 75)),
        ("{}spaced for its line", (112, 124, 142, 170, 215)),
    ),
    _declared(
        "stride",
        "is centred {} of its line's usual stride from the tall mark before it",
        ("{}early in its stride", (135, 115, 85, 60)),
        ("{}late in its stride", (118, 135, 160, 200, 260)),
    ),
    _declared(
        "line_gap",
        "is in a line whose usual gap is {}, where 100 is none",
        ("in a {}tight line", (135, 120, 110, 102)),
        ("in a {}loose line", (115, 130, 155, 200)),
    ),
    _declared(
        "line_pen",
        "is in a line whose pen is {} thick",
        ("in a {}fine line", (13, 10, 7)),
        ("in a {}bold line", (11, 15, 20, 26, 33)),
    ),
    _declared(
        "line_marks",
        "is in a line of {} tall marks",
        ("in a {}short line", (3, 2, 1)),
        ("in a {}long line", (2, 4, 7)),
        "",
    ),
    _declared(
        "line_size",
        "is in a line {} as high as the page's writing",
        ("in a {}small line", (85, 60, 42, 28, 16)),
        ("in a {}large line", (90, 150, 250)),
    ),
    _declared(
        "rule_gap",
        "ends {} from the nearest level rule",
        ("{}near a rule", (35, 16, 8, 4)),
        ("clear of rules", [20]),
    ),
    _declared(
        "border_gap",
        "is {} from the border of the page",
        ("{}near the border", (30, 10, 2)),
        ("clear of the border", [10]),
    ),
)
PlaceColumns = namedtuple("PlaceColumns", [each.name for each in ON_PLACE])  # type: ignore[misc]
PLACE_COLUMN: Any = PlaceColumns(*range(len(ON_PLACE)))
PLACE_COLUMNS: dict[str, int] = PLACE_COLUMN._asdict()
