"""The table of a class in the making: a row for each binding that still passes, with its measurements."""

from typing import NamedTuple

import numpy as np

from kb.features.feature_class import MEASURED
from kb.runtime.compiled import Array, kernel, leaf_kernel
from kb.shape.graphs import Primitives
from kb.shape.measurements import MISSING, PAIR_COLUMN_COUNT, STORED_ON_PAIR, STORED_ON_PRIMITIVE
from kb.shape.relate import relate

OPPOSITE = 180
"""Directions are shifted so that the seed's lands here, and ranges round it then never wrap."""

# A draft's table has these columns for its first one, two or three parts. Free ranges can tell a start
# from an end, and so need only the stored measurements.
COLUMNS = [(owner, measurement) for owner, measurement in MEASURED if not measurement.sources]
PART_WIDTH, PAIR_WIDTH = len(STORED_ON_PRIMITIVE), len(STORED_ON_PAIR)
LARGEST = np.array([measurement.largest for _, measurement in COLUMNS])
WRAPS = np.array([measurement.wraps for _, measurement in COLUMNS])
FRAME_FREE = np.array([measurement.frame_free for _, measurement in COLUMNS])


class Bindings(NamedTuple):
    owners: Array
    """Each binding's glyph, by its position in the sample."""
    rows: Array
    """[binding, part]: the primitive."""
    table: Array


@leaf_kernel
def _place(values: Array, count: int, shifts: Array, column: int, target: Array) -> None:
    """Copy measurements into a row of the table from that column on, turning the directions."""
    own_shifts, own_target = shifts[column:], target[column:]
    for index in range(count):
        turned = np.int16(values[index] + own_shifts[index])
        turned = np.int16(turned - 360) if (own_shifts[index] > 0) & (turned >= 360) else turned
        own_target[index] = values[index] if values[index] == MISSING else turned


@leaf_kernel
def _passes(table: Array, row: int, bounds: Array, start: int, stop: int) -> bool:
    """Whether a row keeps the bounds on the columns from `start` to `stop`."""
    passes = True
    for index in range(len(bounds)):
        column = bounds[index, 0]
        if start <= column < stop:
            passes &= (bounds[index, 1] <= table[row, column]) & (table[row, column] <= bounds[index, 2])
    return passes


@leaf_kernel
def _extend(
    primitives: Primitives,
    glyphs: Array,
    old: Bindings,
    seed_row: int,
    shifts: Array,
    bounds: Array,
    new: Bindings,
    pair: Array,
) -> int:
    (owners, rows, table), kind, parts = new, primitives.kinds[seed_row], old.rows.shape[1]
    old_width, pairs_from, width = old.table.shape[1], old.table.shape[1] + PART_WIDTH, table.shape[1]
    count = 0
    for binding in range(len(old.owners)):
        owner, earlier = old.owners[binding], old.table[binding]
        for row in range(primitives.starts[glyphs[owner]], primitives.starts[glyphs[owner] + 1]):
            usable, values = primitives.kinds[row] == kind and (owner > 0 or row == seed_row), table[count]
            for part in range(parts):
                rows[count, part] = old.rows[binding, part]
                usable &= old.rows[binding, part] != row
            if not usable:
                continue
            _place(primitives.values[row], PART_WIDTH, shifts, old_width, values)
            if not _passes(table, count, bounds, old_width, pairs_from):
                continue
            for part in range(parts):
                relate(primitives, old.rows[binding, part], row, pair)
                _place(pair, PAIR_WIDTH, shifts, pairs_from + part * PAIR_WIDTH, values)
            for column in range(old_width):
                values[column] = earlier[column]
            owners[count], rows[count, parts] = owner, row
            count += _passes(table, count, bounds, pairs_from, width)
    return count


@kernel
def extended(
    primitives: Primitives, glyphs: Array, old: Bindings, seed_row: int, shifts: Array, bounds: Array
) -> Bindings:
    """Pair each binding with every unbound primitive of the new kind that keeps the bounds."""
    kind, parts, old_width = primitives.kinds[seed_row], old.rows.shape[1], old.table.shape[1]
    pairs_from, pair = old_width + PART_WIDTH, np.empty(PAIR_COLUMN_COUNT, np.int16)
    room, width = 1, pairs_from + parts * PAIR_WIDTH
    for owner in old.owners:
        for row in range(primitives.starts[glyphs[owner]], primitives.starts[glyphs[owner] + 1]):
            room += primitives.kinds[row] == kind
    owners, rows, table = (
        np.empty(room, np.int64),
        np.empty((room, parts + 1), np.int64),
        np.empty((room, width), np.int16),
    )
    for column in range(old_width, width):
        part, measurement = divmod(column - pairs_from, PAIR_WIDTH)
        if part >= 0 and measurement == 0:
            relate(primitives, old.rows[0, part], seed_row, pair)
        seed = pair[measurement] if part >= 0 else primitives.values[seed_row, column - old_width]
        shifts[column] = (OPPOSITE - seed) % 360 * WRAPS[column]
    count = _extend(primitives, glyphs, old, seed_row, shifts, bounds, Bindings(owners, rows, table), pair)
    return Bindings(owners[:count], rows[:count], table[:count])


@kernel
def restricted(old: Bindings, bounds: Array) -> Bindings:
    """The bindings that keep those of the bounds that are on their columns."""
    width, kept, count = old.table.shape[1], np.empty(len(old.owners) + 1, np.int64), 0
    for binding in range(len(old.owners)):
        kept[count] = binding
        count += _passes(old.table, binding, bounds, 0, width)
    new = Bindings(
        np.empty(count, np.int64),
        np.empty((count, old.rows.shape[1]), np.int64),
        np.empty((count, width), np.int16),
    )
    for binding in range(count):
        earlier = np.uint64(kept[binding])
        new.owners[binding] = old.owners[earlier]
        for part in range(old.rows.shape[1]):
            new.rows[binding, part] = old.rows[earlier, part]
        for column in range(width):
            new.table[binding, column] = old.table[earlier, column]
    return new
