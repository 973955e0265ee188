"""Every word, declared once. A *word* is a named, fixed range on one measurement.

Words overlap on purpose. A model file holds the ranges of the words that it uses, so it outlives this table.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kb.features.feature_class import Range
from kb.shape.measurements import MEASUREMENTS, Kind

LINE, ARC, LOOP, CONVEX, CONCAVE = Kind
ANY, STROKES, CURVES = tuple(Kind), (LINE, ARC), (ARC, CONVEX, CONCAVE)
OPEN, ROUNDED = (LINE, *CURVES), (LOOP, *CURVES)
MOST_WORDS = 3
"""In a part type."""
COMPASS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
COMPASS_REACH = 33
"""Degrees either side of a compass point, so that half of all directions have two words."""


class Word(NamedTuple):
    bounds: Range
    kinds: tuple[Kind, ...]
    """Those that it can describe. A relation has none."""


def _up_to(measurement: str, kinds: Iterable[Kind], highs: Mapping[str, int]) -> list[Word]:
    return _between(measurement, kinds, {name: (0, high) for name, high in highs.items()})


def _from(measurement: str, kinds: Iterable[Kind], lows: Mapping[str, int]) -> list[Word]:
    largest = MEASUREMENTS[measurement].largest
    return _between(measurement, kinds, {name: (low, largest) for name, low in lows.items()})


def _between(measurement: str, kinds: Iterable[Kind], ends: Mapping[str, tuple[int, int]]) -> list[Word]:
    return [Word(Range(measurement, low, high, name), tuple(kinds)) for name, (low, high) in ends.items()]


def _compass(verb: str, offset: int = 0) -> dict[str, tuple[int, int]]:
    middles = {f"{verb} {point}": 45 * step + offset for step, point in enumerate(COMPASS)}
    return {name: ((at - COMPASS_REACH) % 360, (at + COMPASS_REACH) % 360) for name, at in middles.items()}


# In the order in which English says them.
PART_WORDS = (
    *_up_to("length", [LINE], {"tiny": 18, "short": 32}),
    *_from("length", [LINE], {"sizeable": 28}),
    *_from("length", OPEN, {"long": 48, "very long": 80}),
    *_up_to("length", ROUNDED, {"small": 70, "smallish": 115}),
    *_from("length", ROUNDED, {"large": 110, "huge": 160}),
    *_up_to("coverage", [LINE, ARC, LOOP], {"minor": 25}),
    *_from("coverage", [LINE, ARC, LOOP], {"major": 45, "dominant": 75}),
    *_up_to("height", ANY, {"squat": 28, "half-height": 48}),
    *_from("height", ANY, {"tall": 42, "very tall": 68}),
    *_up_to("width", ANY, {"narrow": 22, "slim": 40}),
    *_from("width", ANY, {"broad": 30, "wide": 48}),
    *_from("stroke_width", STROKES, {"thick": 21}),
    *_up_to("tallness", ROUNDED, {"flattened": 45}),
    *_from("tallness", ROUNDED, {"elongated": 60}),
    *_up_to("roundness", ROUNDED, {"pinched": 45}),
    *_from("roundness", ROUNDED, {"round": 62}),
    *_up_to("corner", ROUNDED, {"smooth": 70}),
    *_from("corner", ROUNDED, {"sharp": 95}),
    *_up_to("turn", CURVES, {"gentle": 70, "shallow": 125}),
    *_from("turn", CURVES, {"bent": 65, "deep": 125, "hooked": 180, "curled": 260}),
    *_between("straightness", CURVES, {"closed": (0, 0), "nearly closed": (1, 35)}),
    *_from("straightness", CURVES, {"open": 35, "nearly straight": 80}),
    # No line points between 150 and 330 degrees, so a range may run across that gap.
    *_between("direction", [LINE], {"level": (340, 20), "flattish": (330, 40)}),
    *_between("direction", [LINE], {"upright": (72, 108), "steep": (50, 130)}),
    *_between("direction", [LINE], {"rising": (112, 345), "gently rising": (135, 357)}),
    *_between("direction", [LINE], {"falling": (15, 70), "gently falling": (3, 42)}),
    *_between("direction", [LINE], {"leaning right": (95, 135), "leaning left": (45, 85)}),
    *_between("normal", [ARC, CONVEX], _compass("bulging")),
    *_between("normal", [CONCAVE], _compass("opening", 180)),
    *_between("first_direction", CURVES, _compass("starting")),
    *_between("last_direction", CURVES, _compass("ending")),
    *_up_to("y", ANY, {"at the very top": 22, "at the top": 36, "in the upper half": 50}),
    *_between("y", ANY, {"at mid-height": (36, 64)}),
    *_from("y", ANY, {"in the lower half": 50, "at the bottom": 64, "at the very bottom": 78}),
    *_up_to("x", ANY, {"at far left": 32, "on the left": 47}),
    *_between("x", ANY, {"central": (40, 60)}),
    *_from("x", ANY, {"on the right": 53, "at far right": 68}),
    *_up_to("top", ANY, {"reaching the top": 12, "reaching high": 30}),
    *_from("top", ANY, {"off the top": 18, "staying low": 42}),
    *_from("bottom", ANY, {"reaching the bottom": 88, "reaching low": 70}),
    *_up_to("bottom", ANY, {"off the bottom": 82, "staying high": 58}),
    *_up_to("left", ANY, {"reaching far left": 22, "reaching left": 36}),
    *_from("left", ANY, {"keeping right": 42}),
    *_from("right", ANY, {"reaching far right": 78, "reaching right": 64}),
    *_up_to("right", ANY, {"keeping left": 58}),
    *_up_to("upper_end", CURVES, {"from the top": 20}),
    *_from("upper_end", CURVES, {"with low ends": 48}),
    *_from("lower_end", CURVES, {"from the bottom": 80}),
    *_up_to("lower_end", CURVES, {"with high ends": 55}),
    *_up_to("left_end", CURVES, {"from the left": 28}),
    *_from("left_end", CURVES, {"with right-hand ends": 50}),
    *_from("right_end", CURVES, {"from the right": 72}),
    *_up_to("right_end", CURVES, {"with left-hand ends": 50}),
    *_up_to("least_degree", STROKES, {"with a free end": 1}),
    *_from("least_degree", STROKES, {"attached": 2}),
    *_up_to("greatest_degree", STROKES, {"free-standing": 1}),
    *_from("greatest_degree", STROKES, {"at a junction": 3}),
)

# Each says how the first part lies to the second, and so is the reverse of the bearing from the first.
RELATION_WORDS = (
    *_between("bearing", [], {"above": (45, 135), "below": (225, 315)}),
    *_between("bearing", [], {"left of": (315, 45), "right of": (135, 225)}),
    *_between("bearing", [], {"above and left of": (5, 85), "above and right of": (95, 175)}),
    *_between("bearing", [], {"below and right of": (185, 265), "below and left of": (275, 355)}),
    *_between("bearing", [], {"higher than": (5, 175), "lower than": (185, 355)}),
    *_between("bearing", [], {"further left than": (275, 85), "further right than": (95, 265)}),
    *_up_to("length_ratio", [], {"longer than": 90, "much longer than": 45}),
    *_from("length_ratio", [], {"shorter than": 110, "much shorter than": 220}),
    *_up_to("distance", [], {"alongside": 35, "near": 70}),
    *_from("distance", [], {"clear of": 60, "far from": 130}),
    *_up_to("span", [], {"close to": 14}),
    *_from("span", [], {"away from": 22}),
    *_between("joint", [], {"joined to": (0, 359)}),
    *_up_to("end_gap", [], {"end to end with": 12, "ending near": 35}),
)

WORDS = {word.bounds.word: word for word in PART_WORDS + RELATION_WORDS}
PLAIN_MEASUREMENTS = (
    *("length", "coverage", "height", "width", "turn", "straightness", "direction", "normal", "least_degree"),
    *("x", "y", "top", "bottom", "left", "right", "bearing", "joint", "end_gap"),
)
"""Those whose words a person pictures at once. Portraits favour them."""
NOUNS = {LINE: "line", ARC: "arc", LOOP: "loop", CONVEX: "outline", CONCAVE: "hollow"}
"""An outline is a convex stretch of the ink's edge, and a hollow is a concave one."""
UNRELATED = "along with"
"""Stands between two parts that may lie anywhere."""
