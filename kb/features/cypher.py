"""Membership as Cypher, in two forms. Both are pure text and parameters; running them is the store's job.

A class's *own query* has its ranges written out, for people. The *bulk query* takes the ranges of
many classes as parameters, because Neo4j spends longer planning a new text than running a class.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from kb.features.feature_class import OWNERS, PART_NAMES, FeatureClass, Range
from kb.features.places import ON_PLACE, PLACE_COLUMNS
from kb.shape.measurements import (
    COLUMNS,
    ON_PAIR,
    ON_PRIMITIVE,
    STORED_ON_PAIR,
    UNMEASURED,
    Kind,
    Measurement,
)
from kb.shape.settings import ShapeSettings


def _value(owner: str, name: str) -> str:
    """A pair's measurement is in a list on its first part."""
    return f"{owner[0]}.{name}[{owner[1]}.index]" if len(owner) == 2 else f"{owner}.{name}"


def _predicate(owner: str, bounds: Range) -> str:
    if bounds.measurement.sources:
        return _on_extreme(owner, bounds)
    value, largest, is_listed = _value(owner, bounds.name), bounds.measurement.largest, len(owner) == 2
    if bounds.wraps:
        upper = f"{bounds.low} <= {value} <= {largest}" if is_listed else f"{value} >= {bounds.low}"
        return f"({upper} OR {value} <= {bounds.high})"
    if bounds.low == bounds.high:
        return f"{value} = {bounds.low}"
    if bounds.low == 0:
        return f"{value} <= {bounds.high}"
    if bounds.high == largest and not is_listed:
        return f"{value} >= {bounds.low}"
    return f"{bounds.low} <= {value} <= {bounds.high}"


def _on_extreme(owner: str, bounds: Range) -> str:
    """The least of some values is under a bound if any of them is, and over a bound if all of them are."""
    measurement, sides = bounds.measurement, []
    if bounds.low > 0:
        sides.append((f">= {bounds.low}", measurement.is_greatest))
    if bounds.high < measurement.largest or not sides or len(owner) == 2:
        sides.append((f"<= {bounds.high}", not measurement.is_greatest))
    clauses = []
    for test, is_any in sides:
        tests = [f"{_value(owner, source)} {test}" for source in measurement.sources]
        clauses += [f"({' OR '.join(tests)})"] if is_any else tests
    return " AND ".join(clauses)


def own_query(feature: FeatureClass, shape: ShapeSettings) -> str:
    """The query, with no parameters, that returns the stored glyphs that match one class."""
    names = PART_NAMES[: len(feature.parts)]
    # One pattern never uses a relationship twice, so the parts are different primitives.
    parts = zip(names, feature.kinds, strict=True)
    steps = [f"-[:HAS_PRIMITIVE]->({name}:{kind.node_label})" for name, kind in parts] or [""]
    patterns = [f"(g:Glyph){steps[0]}", *(f"(g){step}" for step in steps[1:])]
    conditions = [[f"{name}.shape = '{shape.name}'" for name in names]]
    conditions += [[_predicate(owner, each) for each in ranges] for owner, ranges in feature.ranges.items()]
    where = "\n  AND ".join(" AND ".join(line) for line in conditions if line)
    return "MATCH " + ",\n      ".join(patterns) + f"\nWHERE {where}\nRETURN DISTINCT g"


# The bulk query works on lists, which Neo4j indexes far faster than it looks up maps or properties.
# A primitive is its measurements followed by these; a class is its position, the tests of its place,
# then for each part the kind and the tests of its owners. Past the end of a class's list, the kind is null.
INDEX, PAIRS_FROM, KIND = range(len(ON_PRIMITIVE), len(ON_PRIMITIVE) + 3)
OWNERS_BY_PART = {part: [owner for owner in OWNERS if owner[-1] == part] for part in PART_NAMES}
KIND_AT = {"a": 2, "b": 4, "c": 7}
IN_PLACE = "all(test IN class[1] WHERE (place[test[0]] + test[1]) % test[2] <= test[3])"


def measured_values(variable: str, measurements: Sequence[Measurement]) -> str:
    def value(measurement: Measurement) -> str:
        first, *others = (f"{variable}.{name}" for name in measurement.sources or [measurement.name])
        beyond = ">" if measurement.is_greatest else "<"
        extreme = f"CASE WHEN each {beyond} best THEN each ELSE best END"
        return f"reduce(best = {first}, each IN [{', '.join(others)}] | {extreme})" if others else first

    return ", ".join(map(value, measurements))


def pair_map(first: str, index: str) -> str:
    """The measurements from a primitive to the one with that index, by name. One that is missing is null."""
    values = (f"{each.name}: nullIf({first}.{each.name}[{index}], {UNMEASURED})" for each in STORED_ON_PAIR)
    return f"{{{', '.join(values)}}}"


def _gathered() -> str:
    """Reads each glyph's measurements once, into `of_kind[kind]`: the list of its primitives, and `place`."""
    kinds = ", ".join(f"'{kind.word}'" for kind in Kind)
    return f"""
UNWIND $glyphs AS glyph
MATCH (g:Glyph {{kb_id: glyph}})
CALL (g) {{
  MATCH (g)-[:HAS_PRIMITIVE]->(p) WHERE p.shape = $shape
  WITH properties(p) AS own
  WITH own, [pair IN [at IN range(0, size(own.bearing) - 1) | {pair_map("own", "at")}] |
             [{measured_values("pair", ON_PAIR)}]] AS pairs
  RETURN collect([{measured_values("own", ON_PRIMITIVE)}, own.index, pairs, own.kind]) AS primitives
}}
WITH glyph, [kind IN [{kinds}] | [p IN primitives WHERE p[{KIND}] = kind]] AS of_kind,
     [{measured_values("g", ON_PLACE)}] AS place"""


def _fitting(part: str) -> str:
    """The primitives that a part can bind, given the parts before it, as `b IN ... WHERE ...`.

    A test is [column, shift, scale, width]. Shifted round its scale, any range starts at 0, even one that
    wraps. A missing value is null, and fails.
    """
    conditions = []
    for slot, owner in enumerate(OWNERS_BY_PART[part], KIND_AT[part] + 1):
        values = part if owner == part else f"{owner[0]}[{PAIRS_FROM}][{part}[{INDEX}]]"
        conditions += [] if owner == part else [f"{owner[0]}[{INDEX}] <> {part}[{INDEX}]"]
        conditions.append(
            f"all(test IN class[{slot}] WHERE ({values}[test[0]] + test[1]) % test[2] <= test[3])"
        )
    return f"{part} IN of_kind[class[{KIND_AT[part]}]] WHERE {' AND '.join(conditions)}"


def bulk_query() -> str:
    """Takes `$glyphs` (their `kb_id`s), `$shape` and `$classes`; returns `glyph` and its `matches`."""
    return f"""{_gathered()}
RETURN glyph, [class IN $classes WHERE (class[{KIND_AT["a"]}] IS NULL OR
  any({_fitting("a")} AND (class[{KIND_AT["b"]}] IS NULL OR
    any({_fitting("b")} AND (class[{KIND_AT["c"]}] IS NULL OR
      any({_fitting("c")})))))) AND {IN_PLACE}
  | class[0]] AS matches
"""


def bindings_query() -> str:
    """As `bulk_query`, but returns a row for each `glyph` and matching `class`, with all its `bindings`."""
    return f"""{_gathered()}
UNWIND [class IN $classes WHERE {IN_PLACE}] AS class
UNWIND CASE WHEN class[{KIND_AT["a"]}] IS NULL THEN [null] ELSE [{_fitting("a")}] END AS a
UNWIND CASE WHEN class[{KIND_AT["b"]}] IS NULL THEN [null] ELSE [{_fitting("b")}] END AS b
UNWIND CASE WHEN class[{KIND_AT["c"]}] IS NULL THEN [null] ELSE [{_fitting("c")}] END AS c
RETURN glyph, class[0] AS class, collect([p IN [a, b, c] WHERE p IS NOT NULL | p[{INDEX}]]) AS bindings
"""


def bulk_parameters(classes: Sequence[FeatureClass]) -> list[list[Any]]:
    """The value of `$classes`. Narrow ranges come first, so that most bindings fail early."""

    columns = COLUMNS | PLACE_COLUMNS

    def test(bounds: Range) -> list[int]:
        scale = bounds.measurement.largest + 1
        return [columns[bounds.name], scale - bounds.low, scale, (bounds.high - bounds.low) % scale]

    def row(feature: FeatureClass) -> Iterator[Any]:
        yield [test(bounds) for bounds in feature.place]
        for part, kind in zip(PART_NAMES, feature.kinds, strict=False):
            yield int(kind)
            for owner in OWNERS_BY_PART[part]:
                tests = [test(bounds) for bounds in feature.ranges.get(owner, ())]
                yield sorted(tests, key=lambda each: each[3] / each[2])

    return [[position, *row(feature)] for position, feature in enumerate(classes)]
