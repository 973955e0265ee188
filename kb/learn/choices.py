"""Weighing every choice for one part of a worded class at once. A *choice* is a word or a part type.

The classes that are grown are *stars*: the first part is the hub, and each relation runs from it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.features.feature_class import Range
from kb.runtime.compiled import Array, kernel, leaf_kernel
from kb.runtime.parallel import on_all_cores, spans
from kb.shape.graphs import Primitives
from kb.shape.measurements import COLUMNS, MEASUREMENTS, MISSING, PAIR_COLUMN_COUNT, Kind
from kb.shape.relate import relate

BITS = 64
HUB = 0
ONE, NONE = np.uint64(1), np.uint64(0)
VALUES = np.arange(MISSING, max(measurement.largest for measurement in MEASUREMENTS.values()) + 1)


class Star(NamedTuple):
    parts: Array
    """[part, bits]: the choices that its primitive must satisfy."""
    links: Array
    """[part]: the bits of the relations that must hold from the hub to it."""


def packed(flags: Array) -> Array:
    """The last axis as bits."""
    padded = np.pad(flags, [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % BITS)])
    return np.ascontiguousarray(np.packbits(padded, axis=-1, bitorder="little")).view(np.uint64)


def unpacked(bits: Array) -> Array:
    return np.unpackbits(bits.view(np.uint8), axis=-1, bitorder="little").view(bool)


def allowing(choices: Sequence[Sequence[Range]], column_count: int) -> Array:
    """[column, value - MISSING, bits]: the choices that allow it."""
    allowed = np.ones((column_count, len(VALUES), len(choices)), bool)
    for choice, ranges in enumerate(choices):
        for bounds in ranges:
            sides = bounds.low <= VALUES, (bounds.high >= VALUES) & (VALUES != MISSING)
            inside = np.logical_or(*sides) if bounds.wraps else np.logical_and(*sides)
            allowed[COLUMNS[bounds.name], :, choice] = inside
    return packed(allowed)


def satisfied(
    primitives: Primitives, choices: Sequence[Sequence[Range]], kinds: Sequence[Sequence[Kind]]
) -> Array:
    """[primitive, bits]: the choices that it satisfies. Each choice is open to some kinds only."""
    by_value = allowing(choices, primitives.values.shape[1])
    by_kind = packed(np.array([[kind in some for some in kinds] for kind in Kind]))
    found = np.empty((len(primitives.kinds), by_kind.shape[1]), np.uint64)
    on_all_cores(
        lambda span: _satisfy(primitives, by_value, by_kind, *span, found), spans(len(found), 100_000)
    )
    return found


@kernel
def _satisfy(
    primitives: Primitives, by_value: Array, by_kind: Array, start: int, stop: int, found: Array
) -> None:
    for row in range(start, stop):
        for block in range(found.shape[1]):
            bits = by_kind[primitives.kinds[row], block]
            for column in range(len(by_value)):
                bits &= by_value[column, np.uint64(primitives.values[row, column] - MISSING), block]
            found[row, block] = bits


class Evidence(NamedTuple):
    primitives: Primitives
    choices: Array
    """As `satisfied` gives them."""
    relations: Array
    """As `allowing` gives them."""


@leaf_kernel
def _fitting(choices: Array, start: int, stop: int, wanted: Array) -> np.uint64:
    """A bit for each of a glyph's primitives that has all the wanted choices."""
    fits = ~NONE >> np.uint64(BITS - (stop - start)) if stop > start else NONE
    for block in range(len(wanted)):
        if wanted[block]:
            for row in range(start, stop):
                fits &= ~(
                    np.uint64(choices[row, block] & wanted[block] != wanted[block]) << np.uint64(row - start)
                )
    return fits


@leaf_kernel
def _links(evidence: Evidence, first: int, second: int, pair: Array) -> np.uint64:
    relate(evidence.primitives, first, second, pair)
    bits = ~NONE
    for column in range(PAIR_COLUMN_COUNT):
        bits &= evidence.relations[column, np.uint64(pair[column] - MISSING), 0]
    return bits


@leaf_kernel
def _linked(
    evidence: Evidence, start: int, hub: int, fits: np.uint64, wanted: np.uint64, pair: Array
) -> np.uint64:
    """Those of the fitting primitives that the hub has the wanted relations to."""
    rest = fits = fits & ~(ONE << np.uint64(hub))
    while rest and wanted:
        other = int(np.int64(trailing_zeros(rest)))
        rest &= rest - ONE
        if _links(evidence, start + hub, start + other, pair) & wanted != wanted:
            fits ^= ONE << np.uint64(other)
    return fits


@leaf_kernel
def _gather(evidence: Evidence, glyph: int, star: Star, part: int, found: Array, pair: Array) -> np.uint64:
    """Add to `found[relation]` the choices of each primitive that this part binds. Returns the relations."""
    start, stop = evidence.primitives.starts[glyph], evidence.primitives.starts[glyph + 1]
    choices, count, relations = evidence.choices, len(star.links), NONE
    hubs = _fitting(choices, start, stop, star.parts[HUB])
    if not hubs:
        return relations
    # A part that the class lacks binds anything, even past the glyph's own primitives.
    seconds = _fitting(choices, start, stop, star.parts[1]) if count > 1 else ~NONE
    thirds = _fitting(choices, start, stop, star.parts[2]) if count > 2 else ~NONE
    while hubs and seconds and thirds:
        hub = int(np.int64(trailing_zeros(hubs)))
        hubs &= hubs - ONE
        own, other = (thirds, seconds) if part == 2 else (seconds, thirds)
        if count > 2:
            other = _linked(evidence, start, hub, other, star.links[1 if part == 2 else 2], pair)
        if not other & (other - ONE):
            own = own & ~other if other else NONE
        if part == HUB:
            if count == 1 or _linked(evidence, start, hub, own, star.links[1], pair):
                relations = ONE
                for block in range(found.shape[1]):
                    found[0, block] |= choices[start + hub, block]
            continue
        own &= ~(ONE << np.uint64(hub))
        while own:
            row = start + int(np.int64(trailing_zeros(own)))
            own &= own - ONE
            links = _links(evidence, start + hub, row, pair)
            if links & star.links[part] == star.links[part]:
                relations |= links
                while links:
                    for block in range(found.shape[1]):
                        found[trailing_zeros(links), block] |= choices[row, block]
                    links &= links - ONE
    return relations


@kernel
def weighed(
    evidence: Evidence, glyphs: Array, weights: Array, star: Star, part: int, link_count: int
) -> tuple[Array, int]:
    """[positive or negative, relation, choice]: the weight of the glyphs that match if the part adds both.

    With it, the first glyph of positive weight that matches as it is, or -1.
    """
    blocks, member = evidence.choices.shape[1], -1
    sums = np.zeros((2, link_count, blocks * BITS), np.float32)
    found, pair = np.zeros((link_count, blocks), np.uint64), np.empty(PAIR_COLUMN_COUNT, np.int16)
    for index, glyph in enumerate(glyphs):
        relations = _gather(evidence, glyph, star, part, found, pair)
        side, weight = np.uint8(weights[index] < 0), np.float32(abs(weights[index]))
        if member < 0 and relations and not side:
            member = glyph
        while relations:
            link = trailing_zeros(relations)
            relations &= relations - ONE
            own = sums[side, link]
            for block in range(blocks):
                rest, found[link, block] = found[link, block], NONE
                while rest:
                    own[np.uint64(block * BITS) + trailing_zeros(rest)] += weight
                    rest &= rest - ONE
    return sums, member
