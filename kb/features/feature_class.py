"""A feature class: one to three typed parts, the relations between them, and ranges (§3.4).

A glyph *matches* the class if distinct primitives of it can be bound to the parts so that every
measurement lies in its range. A class for lines may also have ranges on the glyph's *place*, and then needs
no parts. The Cypher, the English and the matcher all come from this value.

A range with a name is a *word*, and a part whose ranges are all words is a *part type*. A class is
*worded* if it is made of those, and each of its relations is in words and runs from the first part.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from kb.features.places import ON_PLACE, PLACE_COLUMNS
from kb.shape.measurements import (
    COLUMN,
    MEASUREMENTS,
    MISSING,
    ON_PAIR,
    ON_PRIMITIVE,
    PAIR_COLUMN,
    Kind,
    Measurement,
)

PART_NAMES = "abc"
PAIRS = ((0, 1), (0, 2), (1, 2))
"""The pairs of parts that a class can relate."""
OWNERS = ("a", "b", "ab", "c", "ac", "bc")
"""What a class's ranges apply to: each part, followed by its pairs with the earlier ones."""
MEASURED = [(owner, each) for owner in OWNERS for each in (ON_PRIMITIVE if len(owner) == 1 else ON_PAIR)]
PLACE = "g"
"""What ranges on the place apply to: the glyph itself."""
_DECLARED = MEASUREMENTS | {each.name: each for each in ON_PLACE}
_PAIRS_BY_NAME = {PART_NAMES[first] + PART_NAMES[second]: (first, second) for first, second in PAIRS}
_KINDS_BY_WORD = {kind.word: kind for kind in Kind}
_PART_ORDER, _PAIR_ORDER = COLUMN._asdict(), PAIR_COLUMN._asdict()


@dataclass(frozen=True, order=True)
class Range:
    """Both ends belong to the range. A direction's range wraps through 0 when `low > high`."""

    name: str
    low: int
    high: int
    word: str = ""
    """What people call it. A *free* range has no such name."""

    def __post_init__(self) -> None:
        if self.name not in _DECLARED:
            raise ValueError(f"{self.name!r} is not a measurement; choose from {', '.join(MEASUREMENTS)}")
        largest = self.measurement.largest
        if not all(type(end) is int and 0 <= end <= largest for end in (self.low, self.high)):
            raise ValueError(
                f"{self.name} takes whole numbers from 0 to {largest}; got {self.low} to {self.high}"
            )
        if type(self.word) is not str:
            raise ValueError(f"a range's word is text; got {self.word!r}")
        if self.wraps and not self.measurement.wraps:
            raise ValueError(f"{self.name} does not wrap round, so {self.low} to {self.high} is empty")

    @property
    def measurement(self) -> Measurement:
        return _DECLARED[self.name]

    @property
    def wraps(self) -> bool:
        return self.low > self.high

    def __contains__(self, value: int) -> bool:
        if self.wraps:
            return value != MISSING and (value >= self.low or value <= self.high)
        return self.low <= value <= self.high

    def to_json(self) -> list[Any]:
        return [self.low, self.high, self.word] if self.word else [self.low, self.high]


_range = lru_cache(20_000, typed=True)(Range)
"""A model file repeats its ranges, and checking each anew is most of the time that loading takes."""


def _checked(ranges: Iterable[Range], allowed: Mapping[str, int], owner: str) -> tuple[Range, ...]:
    """The ranges in the order of declaration, so that equal classes compare equal."""
    by_name: dict[str, Range] = {}
    for bounds in ranges:
        if bounds.name not in allowed:
            raise ValueError(f"{bounds.name} is not measured on {owner}")
        if by_name.setdefault(bounds.name, bounds) is not bounds:
            raise ValueError(f"{owner} has two ranges on {bounds.name}")
    return tuple([by_name[name] for name in sorted(by_name, key=allowed.__getitem__)])


def _key(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:10]


def _ranges_in(document: Mapping[str, Any]) -> tuple[Range, ...]:
    return tuple([_range(name, *ends) for name, ends in document.items() if name != "kind"])


@dataclass(frozen=True)
class Part:
    kind: Kind
    ranges: tuple[Range, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "ranges", _checked(self.ranges, _PART_ORDER, "a part"))

    @cached_property
    def key(self) -> str:
        """A hash of the content, the same in every model that has this part."""
        return _key(self.to_json())

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind.word, **{bounds.name: bounds.to_json() for bounds in self.ranges}}

    @staticmethod
    def from_json(document: Mapping[str, Any]) -> "Part":
        if document.get("kind") not in _KINDS_BY_WORD:
            raise ValueError(f"each part needs a kind: {', '.join(_KINDS_BY_WORD)}")
        return Part(_KINDS_BY_WORD[document["kind"]], _ranges_in(document))


@dataclass(frozen=True, order=True)
class Relation:
    """Ranges on the measurements from the part at position `first` to the later one at `second`."""

    first: int
    second: int
    ranges: tuple[Range, ...] = ()

    def __post_init__(self) -> None:
        if (self.first, self.second) not in PAIRS:
            raise ValueError("a relation runs from an earlier part to a later one: a to b, a to c or b to c")
        object.__setattr__(self, "ranges", _checked(self.ranges, _PAIR_ORDER, "a relation"))

    @property
    def name(self) -> str:
        return PART_NAMES[self.first] + PART_NAMES[self.second]


@dataclass(frozen=True)
class FeatureClass:
    parts: tuple[Part, ...]
    relations: tuple[Relation, ...] = ()
    place: tuple[Range, ...] = ()

    def __post_init__(self) -> None:
        relations = tuple(sorted(relation for relation in self.relations if relation.ranges))
        if not (self.parts or self.place) or len(self.parts) > len(PART_NAMES):
            raise ValueError(f"a class has 1 to {len(PART_NAMES)} parts; got {len(self.parts)}")
        if any(relation.second >= len(self.parts) for relation in relations):
            raise ValueError("a relation names a part that the class does not have")
        if len({relation.name for relation in relations}) < len(relations):
            raise ValueError("two relations join the same parts")
        object.__setattr__(self, "relations", relations)
        object.__setattr__(self, "place", _checked(self.place, PLACE_COLUMNS, "a place"))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Without what is quicker to work out when it is needed than to load for every class."""
        return {name: getattr(self, name) for name in ("parts", "relations", "place", "_hash")}

    @cached_property
    def _hash(self) -> int:
        # Of numbers only, since a string's hash differs in the process that a class is sent to.
        ends = [(each.low, each.high) for ranges in self.ranges.values() for each in ranges]
        return hash((*map(int, self.kinds), *ends))

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(part.kind for part in self.parts)

    @property
    def structure(self) -> str:
        """Its kinds in order, such as `arc + line`."""
        return " + ".join(kind.word for kind in self.kinds) or "place"

    @cached_property
    def ranges(self) -> dict[str, tuple[Range, ...]]:
        """By what they apply to: the parts `a`, `b`, `c`, the pairs `ab`, `ac`, `bc`, and the glyph `g`."""
        on_parts = {name: part.ranges for name, part in zip(PART_NAMES, self.parts, strict=False)}
        on_pairs = {relation.name: relation.ranges for relation in self.relations}
        return on_parts | on_pairs | ({PLACE: self.place} if self.place else {})

    @cached_property
    def is_worded(self) -> bool:
        is_star = all(relation.first == 0 for relation in self.relations)
        return is_star and all(bounds.word for ranges in self.ranges.values() for bounds in ranges)

    @property
    def frame_free(self) -> bool:
        return all(bounds.measurement.frame_free for ranges in self.ranges.values() for bounds in ranges)

    def without_part(self, position: int) -> "FeatureClass":
        """The class less one part and that part's relations."""
        kept = [index for index in range(len(self.parts)) if index != position]
        return FeatureClass(
            tuple(self.parts[index] for index in kept),
            tuple(
                Relation(kept.index(each.first), kept.index(each.second), each.ranges)
                for each in self.relations
                if position not in (each.first, each.second)
            ),
            self.place,
        )

    @cached_property
    def key(self) -> str:
        """A hash of the content, the same in every model that has this class."""
        return _key(self.to_json())

    def to_json(self) -> dict[str, dict[str, Any]]:
        """As in `{"a": {"kind": "arc", "turn": [150, 300]}, "b": {...}, "ab": {"bearing": [60, 120]}}`."""
        parts = {name: part.to_json() for name, part in zip(PART_NAMES, self.parts, strict=False)}
        return parts | {
            owner: {bounds.name: bounds.to_json() for bounds in ranges}
            for owner, ranges in self.ranges.items()
            if owner not in parts
        }

    @staticmethod
    def from_json(document: Mapping[str, Any], types: Mapping[str, Part] | None = None) -> "FeatureClass":
        """A part may also be the name of one of the `types`."""
        names, pairs = PART_NAMES[: sum(name in document for name in PART_NAMES)], _PAIRS_BY_NAME
        if unknown := set(document) - {*names, *pairs, PLACE}:
            raise ValueError(f"parts are a, then b, then c, and pairs ab, ac and bc; got {min(unknown)!r}")
        parts = [document[name] for name in names]
        return FeatureClass(
            tuple(types[part] if types and type(part) is str else Part.from_json(part) for part in parts),
            tuple(
                Relation(*pair, _ranges_in(document[name]))
                for name, pair in pairs.items()
                if name in document
            ),
            _ranges_in(document.get(PLACE, {})),
        )


def part_types(classes: Iterable[FeatureClass]) -> tuple[Part, ...]:
    """The distinct parts of the worded classes, in the order of their first use."""
    return tuple(dict.fromkeys(part for feature in classes if feature.is_worded for part in feature.parts))
