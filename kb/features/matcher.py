"""The in-memory matcher.

Each class is one bit. For every value of every measurement, a table holds the classes that allow
it, so testing a primitive against a lane of 512 classes is one AND a measurement.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.features.bindings import Binding, Measured
from kb.features.feature_class import MEASURED, OWNERS, PAIRS, PART_NAMES, PLACE, FeatureClass
from kb.features.matches import WORD, Matches
from kb.features.place_matcher import PlaceMatcher
from kb.runtime.compiled import Array, kernel, leaf_kernel
from kb.runtime.lanes import LANE_BYTES, Lane, aligned, any_set, load, store, zero_lanes
from kb.runtime.parallel import on_all_cores, spans
from kb.shape.found import MOST_PRIMITIVES
from kb.shape.graphs import Graphs, Primitives
from kb.shape.measurements import (
    COLUMN_COUNT,
    COLUMNS,
    MISSING,
    PAIR_COLUMN,
    PAIR_COLUMN_COUNT,
    Kind,
)
from kb.shape.relate import relate

LANE = 8 * LANE_BYTES
LANE_WORDS = LANE // WORD
BATCH = 1024
"""Glyphs a thread takes at a time."""
GROUP = 32
"""Glyphs that go through one lane together, while its table is in the processor's cache."""
ORDER = sorted(OWNERS, key=len)
A, B, C, AB, AC, BC = range(len(ORDER))
KIND_COUNT = len(Kind)

# The rows of a lane's table. The first have the classes with a part of some kind, with no part after
# it, and with ranges on a pair. Each measurement of each owner then has a row for MISSING and each value.
OF_KIND, ENDS_AT, RELATED = 0, len(PART_NAMES) * KIND_COUNT, len(PART_NAMES) * (KIND_COUNT + 1)
NOTHING = RELATED + 1
STARTS = np.cumsum([NOTHING + 1, *(each.largest + 2 for _, each in MEASURED)])
ZEROS = {
    (owner, each.name): int(start) - MISSING for start, (owner, each) in zip(STARTS, MEASURED, strict=False)
}
ROWS = int(STARTS[-1]) + 1
FIRST_POSITIONS = np.array([[owner for owner, _ in MEASURED].index(owner) for owner in ORDER])


class _Table(NamedTuple):
    numbers: Array
    """[lane, row]: where its bits are. Equal rows are kept once, so that the table fits the cache."""
    lanes: Array
    pair_columns: Array
    """[lane, pair]: a bit for each measurement that the lane has ranges on."""


class _Scratch(NamedTuple):
    fits: Array
    """[part, primitive]: the classes whose part it fits."""
    listed: Array
    """Pairs of primitives, each as first * MOST_PRIMITIVES + second."""
    unmeasured: Array
    pairs: Array
    """The relations of a group's glyphs, measured when they are first needed."""
    pair_starts: Array
    """For each glyph of the group, where its square of pairs starts."""


class Prepared(NamedTuple):
    order: Array
    places: PlaceMatcher
    tables: _Table


def prepare(classes: Sequence[FeatureClass]) -> Prepared:
    # With classes of one structure side by side, most primitives have no business with most lanes.
    shaped = (index for index, feature in enumerate(classes) if feature.parts)
    order = sorted(shaped, key=lambda index: _structure(classes[index]))
    return Prepared(
        np.array(order, np.int64), PlaceMatcher(classes), _tables([classes[index] for index in order])
    )


class MemoryEngine:
    def __init__(self, classes: Sequence[FeatureClass], prepared: Prepared | None = None) -> None:
        self.classes, self.class_count = classes, len(classes)
        self._order, self._places, tables = prepared or prepare(classes)
        self._tables = tables._replace(lanes=aligned(tables.lanes))

    def match(self, graphs: Graphs) -> Matches:
        bits = np.zeros((len(graphs), -(-len(self.classes) // WORD)), np.uint64)
        on_all_cores(
            lambda span: _match(graphs.primitives, self._tables, self._order, *span, bits),
            spans(len(graphs), BATCH),
        )
        self._places.narrow(bits, graphs.places)
        return Matches(bits, len(self.classes))

    def bind(self, graphs: Graphs) -> list[dict[int, list[Binding]]]:
        found = []
        for glyph, matched in enumerate(self.match(graphs).dense()):
            measured = Measured(graphs, glyph)
            found.append(
                {index: measured.bindings(self.classes[index]) for index in np.flatnonzero(matched).tolist()}
            )
        return found


def _structure(feature: FeatureClass) -> tuple[object, ...]:
    # A worded class has one relation as a rule, so a lane of them needs one measurement of each pair.
    measured = [each.name for each in feature.ranges.get("ab", ())] if feature.is_worded else []
    return bool(feature.relations), len(feature.parts), measured, feature.kinds


def _tables(classes: Sequence[FeatureClass]) -> _Table:
    flips, pair_columns = [], np.zeros((-(-len(classes) // LANE), len(PAIRS)), np.uint64)
    for position, feature in enumerate(classes):
        for relation in feature.relations:
            columns = sum(1 << COLUMNS[each.name] for each in relation.ranges)
            pair_columns[position // LANE, ORDER.index(relation.name) - AB] |= columns
        flags = [ENDS_AT + len(feature.parts) - 1]
        flags += [OF_KIND + part * KIND_COUNT + kind for part, kind in enumerate(feature.kinds)]
        flags += [RELATED] * bool(feature.relations)
        # A bit is set at its flags, and from the first measurement on except outside its ranges.
        rows = [row + step for row in flags for step in (0, 1)] + [NOTHING + 1]
        for owner, ranges in feature.ranges.items():
            for each in ranges if owner != PLACE else ():
                zero, stop = ZEROS[owner, each.name], ZEROS[owner, each.name] + each.measurement.largest + 1
                rows += (zero + MISSING, zero + each.low, zero + each.high + 1, zero if each.wraps else stop)
        flips.append(rows)
    bits = np.repeat(np.arange(len(classes)), [len(rows) for rows in flips])
    places = bits // LANE * ROWS + np.fromiter(chain.from_iterable(flips), np.int64, len(bits))
    return _Table(*_filled(bits, places, len(pair_columns)), pair_columns)


def _filled(bits: Array, places: Array, lane_count: int) -> tuple[Array, Array]:
    """From the rows at which each class's bit flips. A row at which none does shares the one before."""
    is_new = np.zeros(lane_count * ROWS, bool)
    is_new[places] = is_new[::ROWS] = True
    numbers = np.cumsum(is_new, dtype=np.uint32) - np.uint32(1)
    lanes = zero_lanes((int(is_new.sum()),), np.uint64)
    masks = np.uint64(1) << (bits % WORD).astype(np.uint64)
    np.bitwise_xor.at(lanes, (numbers[places], bits % LANE // WORD), masks)
    for own in np.split(lanes, numbers[ROWS::ROWS]):
        np.bitwise_xor.accumulate(own, out=own)
    return numbers.reshape(lane_count, ROWS), lanes


@leaf_kernel
def _row(table: _Table, row: int) -> Lane:
    return load(table.lanes, table.numbers[np.uint64(row)])


@leaf_kernel
def _allowing(table: _Table, owner: int, values: Array, column: int) -> Lane:
    start = STARTS[np.uint64(FIRST_POSITIONS[owner] + column)]
    return _row(table, start + values[np.uint64(column)] - MISSING)


@leaf_kernel
def _fits(primitives: Primitives, table: _Table, row: int, part: int) -> Lane:
    bits = _row(table, OF_KIND + part * KIND_COUNT + primitives.kinds[row])
    if any_set(bits):
        values = primitives.values[row]
        for column in range(COLUMN_COUNT):
            bits = bits & _allowing(table, part, values, column)
    return bits


@leaf_kernel
def _related(bits: Lane, table: _Table, owner: int, values: Array) -> Lane:
    """Those of the classes whose ranges on this pair allow its measurements."""
    rest = table.pair_columns[owner - AB]
    while rest:
        bits = bits & _allowing(table, owner, values, int(np.int64(trailing_zeros(rest))))
        rest &= rest - np.uint64(1)
    return bits


@leaf_kernel
def _match_parts(primitives: Primitives, table: _Table, rows: range, fits: Array) -> tuple[Lane, Lane]:
    """The classes that match by their first two parts alone, and those that then need more."""
    any_first = any_second = both = _row(table, NOTHING)
    for row in rows:
        first, second = _fits(primitives, table, row, A), _fits(primitives, table, row, B)
        store(fits[A], row - rows.start, first)
        store(fits[B], row - rows.start, second)
        both = both | any_first & second | any_second & first
        any_first, any_second = any_first | first, any_second | second
    is_settled = _row(table, ENDS_AT + B) & ~_row(table, RELATED)
    return any_first & _row(table, ENDS_AT + A) | both & is_settled, both & ~is_settled


@leaf_kernel
def _list_pairs(wanted: Lane, count: int, scratch: _Scratch) -> int:
    """List the pairs of primitives that fit the first two parts of a wanted class. Returns how many.

    Here and in `_measure`, a row is written and then counted or not, as a branch would be mispredicted.
    """
    fits, listed, seconds = scratch.fits, scratch.listed, scratch.unmeasured
    pair_count = second_count = 0
    for b in range(count):
        seconds[second_count] = b
        second_count += any_set(wanted & load(fits[B], b))
    for a in range(count):
        first = wanted & load(fits[A], a)
        for b in seconds[: second_count * any_set(first)]:
            listed[np.uint64(pair_count)] = a * MOST_PRIMITIVES + b
            pair_count += any_set(first & load(fits[B], b)) & (a != b)
    return pair_count


@leaf_kernel
def _measure(primitives: Primitives, rows: range, listed: Array, pairs: Array, unmeasured: Array) -> None:
    count = 0
    for pair in listed:
        unmeasured[np.uint64(count)] = pair
        count += pairs[_place(rows, pair), PAIR_COLUMN.bearing] == MISSING
    for pair in unmeasured[:count]:
        a, b = divmod(pair, MOST_PRIMITIVES)
        relate(primitives, rows.start + a, rows.start + b, pairs[_place(rows, pair)])


@leaf_kernel
def _place(rows: range, pair: int) -> np.uint64:
    return np.uint64(pair // MOST_PRIMITIVES * len(rows) + pair % MOST_PRIMITIVES)


@leaf_kernel
def _with_third(
    two: Lane, primitives: Primitives, table: _Table, rows: range, pair: int, fits: Array, pairs: Array
) -> Lane:
    """Those of the classes that some third primitive completes."""
    matched, (a, b) = _row(table, NOTHING), divmod(pair, MOST_PRIMITIVES)
    for c in range(len(rows)):
        three = two & load(fits, c) & ~matched
        if c != a and c != b:
            for owner, earlier in ((AC, a), (BC, b)):
                if table.pair_columns[owner - AB] and any_set(three):
                    values = pairs[_place(rows, earlier * MOST_PRIMITIVES + c)]
                    if values[PAIR_COLUMN.bearing] == MISSING:
                        relate(primitives, rows.start + earlier, rows.start + c, values)
                    three = _related(three, table, owner, values)
            matched = matched | three
    return matched


@leaf_kernel
def _match_lane(primitives: Primitives, table: _Table, glyph: int, scratch: _Scratch) -> Lane:
    rows, fits = range(primitives.starts[glyph], primitives.starts[glyph + 1]), scratch.fits
    matched, wanted = _match_parts(primitives, table, rows, fits)
    if not any_set(wanted):
        return matched
    pairs = scratch.pairs[scratch.pair_starts[glyph % GROUP] :]
    listed = scratch.listed[: _list_pairs(wanted, len(rows), scratch)]
    _measure(primitives, rows, listed, pairs, scratch.unmeasured)
    knows_thirds = False
    for pair in listed:
        two = wanted & load(fits[A], pair // MOST_PRIMITIVES) & load(fits[B], pair % MOST_PRIMITIVES)
        two = _related(two, table, AB, pairs[_place(rows, pair)])
        matched = matched | two & _row(table, ENDS_AT + B)
        if any_set(two & ~matched):
            for c in range(0 if knows_thirds else len(rows)):
                store(fits[C], c, _fits(primitives, table, rows.start + c, C))
            knows_thirds = True
            matched = matched | _with_third(two & ~matched, primitives, table, rows, pair, fits[C], pairs)
    return matched


@kernel
def _match(primitives: Primitives, tables: _Table, order: Array, first: int, stop: int, bits: Array) -> None:
    scratch = _Scratch(
        np.empty((C + 1, MOST_PRIMITIVES, LANE_WORDS), np.uint64),
        np.empty(MOST_PRIMITIVES**2, np.uint16),
        np.empty(MOST_PRIMITIVES**2, np.uint16),
        np.empty((GROUP * MOST_PRIMITIVES**2, PAIR_COLUMN_COUNT), np.int16),
        np.empty(GROUP, np.int64),
    )
    matched = np.empty(LANE_WORDS, np.uint64)
    for start in range(first, stop, GROUP):
        group = range(start, min(stop, start + GROUP))
        pairs = 0
        for glyph in group:
            scratch.pair_starts[glyph % GROUP] = pairs
            pairs += (primitives.starts[glyph + 1] - primitives.starts[glyph]) ** 2
        for pair in range(pairs):
            scratch.pairs[pair, PAIR_COLUMN.bearing] = MISSING
        for lane in range(len(tables.numbers)):
            table = _Table(tables.numbers[lane], tables.lanes, tables.pair_columns[lane])
            for glyph in group:
                store(matched, 0, _match_lane(primitives, table, glyph, scratch))
                for word in range(LANE_WORDS):
                    rest = matched[word]
                    while rest:
                        column = order[lane * LANE + word * WORD + np.int64(trailing_zeros(rest))]
                        bits[glyph, column // WORD] |= np.uint64(1) << np.uint64(column % WORD)
                        rest &= rest - np.uint64(1)
