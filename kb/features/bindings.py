"""Where a class matches in one glyph: which primitives its parts bind, and what they measure."""

from collections.abc import Iterable
from itertools import product

from kb.features.feature_class import PART_NAMES, PLACE, FeatureClass, Part
from kb.features.places import PLACE_COLUMNS
from kb.shape.graphs import Graphs
from kb.shape.measurements import COLUMNS, MISSING
from kb.shape.relate import relations

Binding = tuple[int, ...]
"""For each part of a class, the index of its primitive within the glyph."""


class Measured:
    """One glyph's measurements, looked up by the names that a class uses."""

    def __init__(self, graphs: Graphs, glyph: int) -> None:
        self._graphs, self._rows = graphs, graphs.rows(glyph)
        self.kinds = graphs.primitives.kinds[self._rows].tolist()
        self._own = graphs.primitives.values[self._rows]
        self._pairs = relations(graphs.primitives, glyph)
        self._lengths = graphs.edge_lengths(glyph)
        self._place = None if graphs.places is None else graphs.places[glyph]
        self._members: dict[Part, list[int]] = {}

    def value(self, binding: Binding, owner: str, name: str) -> int:
        """The measurement `name` of the part, pair or glyph `owner`, such as `a`, `ab` or `g`."""
        if owner == PLACE:
            return MISSING if self._place is None else int(self._place[PLACE_COLUMNS[name]])
        indices = [binding[PART_NAMES.index(letter)] for letter in owner]
        if len(indices) == 1:
            return int(self._own[indices[0], COLUMNS[name]])
        return int(self._pairs[indices[0], indices[1], COLUMNS[name]])

    def placements(self, feature: FeatureClass) -> list[Binding]:
        """Every way to give the parts distinct primitives of the right kinds."""
        choices = [[index for index, own in enumerate(self.kinds) if own == kind] for kind in feature.kinds]
        return [binding for binding in product(*choices) if len(set(binding)) == len(binding)]

    def _members_of(self, part: Part) -> list[int]:
        """The primitives that fit a part. They are remembered, since many classes share a part type."""
        if (found := self._members.get(part)) is None:
            found = [index for index, kind in enumerate(self.kinds) if kind == part.kind]
            for bounds in part.ranges:
                found = [index for index in found if self._own.item(index, COLUMNS[bounds.name]) in bounds]
            self._members[part] = found
        return found

    def bindings(self, feature: FeatureClass) -> list[Binding]:
        if not all(self.value((), PLACE, bounds.name) in bounds for bounds in feature.place):
            return []
        found = [
            each for each in product(*map(self._members_of, feature.parts)) if len(set(each)) == len(each)
        ]
        for relation in feature.relations:
            for bounds in relation.ranges:
                first, second, column = relation.first, relation.second, COLUMNS[bounds.name]
                found = [
                    each for each in found if self._pairs.item(each[first], each[second], column) in bounds
                ]
        return found

    def coverage(self, binding: Binding) -> float:
        """The share of the simplified graph's length that the bound primitives run along (§3.4.3)."""
        edges = {int(edge) for index in binding for edge in self._graphs.walked_edges(self._rows[index])}
        return float(self._lengths[sorted(edges)].sum() / self._lengths.sum()) if edges else 0.0

    def best_binding(self, feature: FeatureClass) -> Binding | None:
        """The binding with most coverage, then the lowest indices. None if the class does not match."""
        return self.best(self.bindings(feature))

    def best(self, bindings: Iterable[Binding]) -> Binding | None:
        return min(bindings, key=lambda each: (-self.coverage(each), each), default=None)
