"""The kinds of primitive and every measurement, each declared once.

Stored properties, Cypher, English, the matcher's columns and the docs table all follow from here.

Measurements are small integers, rounded half up. The y axis points down. Directions are degrees
clockwise from "right", so 90 is down. The *frame* is the square round the ink after its slant is
removed; it runs from 0 to 100. Ratios are percentages, capped at `RATIO_CAP`.
"""

from collections import namedtuple
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

RATIO_CAP = 400
MISSING = -1
"""Stands for a measurement that does not apply. It fails every range, and is not stored."""
UNMEASURED = 511
"""The same in a stored list, which can hold no null. It is above every range, and takes nine bits."""
LINKED = ("bearing", "distance", "length_ratio", "joint")
"""The measurements that the relationship between two strokes has too. Four fill one record of Neo4j's."""


class Kind(IntEnum):
    LINE = 0
    ARC = 1
    LOOP = 2
    CONVEX = 3
    CONCAVE = 4

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def node_label(self) -> str:
        return self.name.capitalize()


@dataclass(frozen=True)
class Measurement:
    name: str
    phrase: str
    """What it means, as a clause with a slot for the amount."""
    unit: str = "%"
    largest: int = 100
    wraps: bool = False
    frame_free: bool = True
    """True if it needs no isolated glyph, only the primitives themselves."""
    sources: tuple[str, ...] = ()
    """If there are any, it is the least or the greatest of these measurements, and is not stored."""
    is_greatest: bool = False


def _direction(name: str, phrase: str) -> Measurement:
    return Measurement(name, phrase, "°", 359, wraps=True)


def _ratio(name: str, phrase: str) -> Measurement:
    return Measurement(name, phrase, largest=RATIO_CAP)


def _framed(name: str, phrase: str, largest: int = 100) -> Measurement:
    return Measurement(name, phrase, largest=largest, frame_free=False)


STORED_ON_PRIMITIVE = (
    Measurement("turn", "turns {}", "°", 540),
    _direction("direction", "points {}"),
    _direction("normal", "bulges {}"),
    _direction("first_direction", "sets off {}"),
    _direction("last_direction", "finishes heading {}"),
    Measurement("corner", "bends {} at its sharpest corner", "°", 180),
    Measurement("straightness", "is {} straight"),
    Measurement("roundness", "is {} round"),
    Measurement("tallness", "is {} tall rather than wide"),
    Measurement("start_degree", "starts at a point of degree {}", "", 8),
    Measurement("end_degree", "ends at a point of degree {}", "", 8),
    _framed("x", "is centred {} from the left"),
    _framed("y", "is centred {} from the top"),
    _framed("start_x", "starts {} from the left"),
    _framed("start_y", "starts {} from the top"),
    _framed("end_x", "ends {} from the left"),
    _framed("end_y", "ends {} from the top"),
    _framed("left", "has its left edge {} from the left"),
    _framed("right", "has its right edge {} from the left"),
    _framed("top", "has its top {} from the top"),
    _framed("bottom", "has its bottom {} from the top"),
    _framed("width", "is {} of the frame wide"),
    _framed("height", "is {} of the frame high"),
    _framed("length", "is {} of the frame long", RATIO_CAP),
    _framed("stroke_width", "has ink {} of the frame thick"),
    _framed("coverage", "covers {} of the strokes"),
)

STORED_ON_PAIR = (
    _direction("bearing", "{second} lies {} from {first}"),
    _ratio("distance", "the centres of {first} and {second} are {} of their mean length apart"),
    _ratio("length_ratio", "{second} is {} as long as {first}"),
    _ratio("turn_ratio", "{second} turns {} as much as {first}"),
    _direction("direction_difference", "{second} points {} clockwise from {first}"),
    _ratio("start_start_gap", "{first} starts {} of their mean length from the start of {second}"),
    _ratio("start_end_gap", "{first} starts {} of their mean length from the end of {second}"),
    _ratio("end_start_gap", "{first} ends {} of their mean length from the start of {second}"),
    _ratio("end_end_gap", "{first} ends {} of their mean length from the end of {second}"),
    _direction("joint", "{second} joins {first} {} from the centre of {first}"),
    _framed("span", "the centres of {first} and {second} are {} of the strokes' length apart"),
    _framed("joint_coverage", "{first} and {second} together cover {} of the strokes"),
)

_STORED = {measurement.name: measurement for measurement in STORED_ON_PRIMITIVE + STORED_ON_PAIR}


def _least(name: str, phrase: str, *sources: str) -> Measurement:
    return replace(_STORED[sources[0]], name=name, phrase=phrase, sources=sources)


def _greatest(name: str, phrase: str, *sources: str) -> Measurement:
    return replace(_least(name, phrase, *sources), is_greatest=True)


# Which end of a primitive is its start is a convention, so words use these, which treat both ends alike.
ON_PRIMITIVE = (
    *STORED_ON_PRIMITIVE,
    _least("least_degree", "has its freer end at a point of degree {}", "start_degree", "end_degree"),
    _greatest("greatest_degree", "has its busier end at a point of degree {}", "start_degree", "end_degree"),
    _least("upper_end", "has its upper end {} from the top", "start_y", "end_y"),
    _greatest("lower_end", "has its lower end {} from the top", "start_y", "end_y"),
    _least("left_end", "has its left end {} from the left", "start_x", "end_x"),
    _greatest("right_end", "has its right end {} from the left", "start_x", "end_x"),
)
ON_PAIR = (
    *STORED_ON_PAIR,
    _least(
        "end_gap",
        "the nearest ends of {first} and {second} are {} of their mean length apart",
        *(name for name in _STORED if name.endswith("_gap")),
    ),
)

MEASUREMENTS = {measurement.name: measurement for measurement in ON_PRIMITIVE + ON_PAIR}

# Column numbers by name, in a form that kernels can read: COLUMN.turn, PAIR_COLUMN.bearing.
PrimitiveColumns = namedtuple("PrimitiveColumns", [m.name for m in ON_PRIMITIVE])  # type: ignore[misc]
PairColumns = namedtuple("PairColumns", [m.name for m in ON_PAIR])  # type: ignore[misc]
COLUMN: Any = PrimitiveColumns(*range(len(ON_PRIMITIVE)))
PAIR_COLUMN: Any = PairColumns(*range(len(ON_PAIR)))
COLUMNS: dict[str, int] = COLUMN._asdict() | PAIR_COLUMN._asdict()
COLUMN_COUNT = len(ON_PRIMITIVE)
PAIR_COLUMN_COUNT = len(ON_PAIR)


def _extremes(measurements: Sequence[Measurement]) -> tuple[tuple[int, int, int], ...]:
    """For kernels: a column, one of its sources, and 1 if the greatest counts or -1 if the least."""
    names = [each.name for each in measurements]
    return tuple(
        (column, names.index(source), 1 if each.is_greatest else -1)
        for column, each in enumerate(measurements)
        for source in each.sources
    )


PRIMITIVE_EXTREMES, PAIR_EXTREMES = _extremes(ON_PRIMITIVE), _extremes(ON_PAIR)
