"""One class held against one glyph: the strokes that it binds, and their measurements against its ranges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kb.features.bindings import Binding, Measured
from kb.features.cypher import own_query
from kb.features.english import english, range_text
from kb.features.feature_class import PART_NAMES, FeatureClass, Range
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs
from kb.shape.measurements import MISSING, Kind

Placing = Callable[[Array], Array]
"""From a crop's pixels to the source image's."""


class Stroke(NamedTuple):
    part: str
    kind: Kind
    points: Array
    """(x, y) in the pixels of the glyph's crop."""

    def to_json(self, placed: Placing) -> dict[str, Any]:
        return {"part": self.part, "kind": self.kind.word, "points": placed(self.points).round(1).tolist()}


class Check(NamedTuple):
    """A measured value beside the range that a class allows."""

    owner: str
    bounds: Range
    value: int

    @property
    def holds(self) -> bool:
        return self.value in self.bounds

    @property
    def shortfall(self) -> float:
        """How far outside the range the value lies, as a share of the measurement's scale."""
        if self.holds or self.value == MISSING:
            return float(not self.holds)
        scale = self.bounds.measurement.largest + 1
        gaps = [abs(self.value - end) for end in (self.bounds.low, self.bounds.high)]
        return min(gaps + [scale - gap for gap in gaps if self.bounds.measurement.wraps]) / scale

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.bounds.name}"

    @property
    def measured(self) -> str:
        return "none" if self.value == MISSING else f"{self.value}{self.bounds.measurement.unit}"

    @property
    def allowed(self) -> str:
        return range_text(self.bounds)

    def __str__(self) -> str:
        return f"{self.name} {self.measured} ({'' if self.holds else 'needs '}{self.allowed})"


@dataclass(frozen=True)
class Reason:
    """A class, where it lies on the glyph, and what it gives the answer and the runner-up."""

    feature: FeatureClass
    vote: int
    runner_up_vote: int
    views: int
    """In how many views it matched. The votes are summed over them; a miss has the votes of one."""
    view: str
    """The view that the strokes and checks come from."""
    strokes: tuple[Stroke, ...]
    checks: tuple[Check, ...]
    cypher: str

    @property
    def key(self) -> str:
        return self.feature.key

    @property
    def english(self) -> str:
        return english(self.feature)

    @property
    def lead(self) -> int:
        return self.vote - self.runner_up_vote

    def to_json(self, placed: Placing) -> dict[str, Any]:
        plain = ("key", "vote", "runner_up_vote", "views", "view", "english", "cypher")
        return {name: getattr(self, name) for name in plain} | {
            "strokes": [stroke.to_json(placed) for stroke in self.strokes],
            "checks": [
                {"name": each.name, "value": None if each.value == MISSING else each.value}
                | {"low": each.bounds.low, "high": each.bounds.high, "holds": each.holds}
                for each in self.checks
            ],
        }


class Seen:
    """One glyph in one view."""

    def __init__(self, graphs: Graphs, glyph: int, view: str) -> None:
        self.graphs, self.glyph, self._view = graphs, glyph, view
        self.measured = Measured(graphs, glyph)

    def stroke(self, index: int, part: str = "") -> Stroke:
        points = self.graphs.points(self.graphs.rows(self.glyph)[index])
        return Stroke(part, Kind(self.measured.kinds[index]), self.graphs.in_crop(self.glyph, points))

    def strokes(self, binding: Binding) -> tuple[Stroke, ...]:
        return tuple(map(self.stroke, binding, PART_NAMES))

    def _checks(self, feature: FeatureClass, binding: Binding) -> Iterator[Check]:
        for owner, ranges in feature.ranges.items():
            for bounds in ranges:
                yield Check(owner, bounds, self.measured.value(binding, owner, bounds.name))

    def closest(self, feature: FeatureClass, limit: float) -> tuple[float, Binding] | None:
        """The least summed shortfall of any placement. None if there is none below `limit`."""
        best: tuple[float, Binding] | None = None
        for binding in self.measured.placements(feature):
            total = 0.0
            for check in self._checks(feature, binding):
                total += check.shortfall
                if total >= (best[0] if best else limit):
                    break
            else:
                best = total, binding
        return best

    def reason(self, feature: FeatureClass, binding: Binding, votes: Array, views: int) -> Reason:
        """`votes` are those for the answer and for the runner-up."""
        vote, runner_up_vote = votes.tolist()
        checks, cypher = tuple(self._checks(feature, binding)), own_query(feature, self.graphs.shape)
        return Reason(feature, vote, runner_up_vote, views, self._view, self.strokes(binding), checks, cypher)
