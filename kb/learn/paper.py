"""The paper's way to propose classes (§3.4, §7.5, §7.7): whole features, with min-max ranges.

Take a feature that covers most of an example. Search the other examples of its label for it,
allowing large perturbations (§3.2). Set each range to the least and greatest value found, and
propose that class and wider ones.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from kb.features.bindings import Binding, Measured
from kb.features.feature_class import PART_NAMES, FeatureClass
from kb.learn.occasion import Occasion
from kb.learn.propose import Proposal
from kb.runtime.compiled import Array
from kb.shape.measurements import MEASUREMENTS, MISSING, Kind

FEATURES_A_LABEL = 40
LEAST_COVERAGE = 0.9
"""Of the example that a feature is taken from."""
ON_PART = ("turn", "direction", "normal", "first_direction", "last_direction", "roundness")
ON_PAIR = ("bearing", "distance", "span", "length_ratio", "turn_ratio", "joint", "direction_difference")
"""The measurements of §7.4, and the shape of a loop (§6.4). Coverage comes with them."""
SEARCHES = ((35, 75), (60, 75), (85, 82), (45, 90), (60, 98))
"""Degrees by which a direction may differ in a search, and the percent of a glyph that must be covered.

A spur or a flourish takes up the rest of many glyphs, but a 0 is known only by having no rest.
"""
WIDENINGS = (0.0, 0.15)
"""Shares of a range's width that are added at each end."""
MARGIN = 0.2
"""The same, for the ends that the widest variant keeps."""
LEAST_WORTH = 0.5
"""Glyphs of other labels that an end must keep out for each member that it loses."""
STRAYS = 0.02
"""Share of the members at each end of a range that the widest variant may leave out, as wrongly bound."""

Ends = tuple[int, int]


def paper_proposals(occasion: Occasion) -> list[Proposal]:
    pool, label_count, random, make_engine, _ = occasion
    measured = [Measured(pool.graphs, glyph) for glyph in range(len(pool.graphs))]
    seeds: dict[FeatureClass, int] = {}
    for label in range(label_count):
        for seed in np.resize(
            random.permutation(np.flatnonzero(pool.labels == label)), FEATURES_A_LABEL
        ).tolist():
            if features := _features(measured[seed]):
                binding = features[random.integers(len(features))]
                seeds |= {_search(measured[seed], binding, *search): seed for search in SEARCHES}
    found = make_engine(list(seeds)).bind(pool.graphs)
    proposals: dict[FeatureClass, Proposal] = {}
    for position, (search, seed) in enumerate(seeds.items()):
        label = int(pool.labels[seed])
        members = [
            (measured[glyph], best)
            for glyph in np.flatnonzero(pool.labels == label).tolist()
            if (best := measured[glyph].best(found[glyph].get(position, ())))
        ]
        rivals = [
            (glyph, measured[glyph], each)
            for glyph in np.flatnonzero(pool.labels != label).tolist()
            for each in found[glyph].get(position, ())
        ]
        variants = [min_max_class(search.kinds, members, widening) for widening in WIDENINGS if members]
        for feature in [*variants, *_widest(search, members, rivals)]:
            proposals.setdefault(feature, Proposal(feature, label, seed, np.eye(label_count)[label]))
    return list(proposals.values())


def _features(glyph: Measured) -> list[Binding]:
    """Each primitive that covers enough of the glyph alone, and each pair that needs both to."""
    indices = [index for index, kind in enumerate(glyph.kinds) if kind <= Kind.LOOP]
    whole = [index for index in indices if glyph.coverage((index,)) > LEAST_COVERAGE]
    parts = sorted(
        set(indices) - set(whole), key=lambda index: (-glyph.kinds[index], glyph.value((index,), "a", "y"))
    )
    pairs = [pair for pair in combinations(parts, 2) if glyph.coverage(pair) > LEAST_COVERAGE]
    return [*((index,) for index in whole), *pairs]


def _measurements(parts: int) -> Iterator[tuple[str, str]]:
    yield from ((owner, name) for owner in PART_NAMES[:parts] for name in ON_PART)
    if parts == 1:
        yield "a", "coverage"
    else:
        yield from (("ab", name) for name in (*ON_PAIR, "joint_coverage"))


def _class(kinds: Sequence[Kind], ranges: dict[tuple[str, str], Ends]) -> FeatureClass:
    """Ends may lie off their scale. A range that allows every value is left out."""
    document: dict[str, dict[str, object]] = {
        owner: {"kind": kind.word} for owner, kind in zip(PART_NAMES, kinds, strict=False)
    }
    for (owner, name), (low, high) in ranges.items():
        measurement = MEASUREMENTS[name]
        if not measurement.wraps:
            low, high = max(0, low), min(measurement.largest, high)
        if high - low < measurement.largest:
            document.setdefault(owner, {})[name] = [end % (measurement.largest + 1) for end in (low, high)]
    return FeatureClass.from_json(document)


def _search(glyph: Measured, binding: Binding, angle: int, coverage: int) -> FeatureClass:
    """The feature under large perturbations of the basic measurements of §3.4.1 and §3.4.2."""
    ranges = {}
    for owner, name in _measurements(len(binding)):
        value = glyph.value(binding, owner, name)
        if value == MISSING:
            continue
        if name in ("direction", "bearing"):
            ranges[owner, name] = value - angle, value + angle
        elif name == "turn":
            ranges[owner, name] = value - 2 * angle, value + 2 * angle
        elif name == "length_ratio":
            ranges[owner, name] = int(value / (1 + angle / 30)), int(value * (1 + angle / 30))
        elif name.endswith("coverage"):
            ranges[owner, name] = coverage, 100
    return _class([Kind(glyph.kinds[index]) for index in binding], ranges)


def min_max_class(
    kinds: Sequence[Kind], members: Sequence[tuple[Measured, Binding]], widening: float
) -> FeatureClass:
    """§7.7: the class whose ranges just hold these members, widened by a share of each range."""
    ranges = {}
    for owner, name in _measurements(len(kinds)):
        values = sorted(glyph.value(binding, owner, name) for glyph, binding in members)
        if values[0] == MISSING:
            continue
        low, high = values[0], values[-1]
        if MEASUREMENTS[name].wraps:
            # Round a circle, the range is whatever the widest gap between values leaves.
            after = int(np.diff(values, prepend=high - 360).argmax())
            low, high = values[after], values[after - 1] + 360 * (after > 0)
        margin = round(widening * (high - low))
        ranges[owner, name] = low - margin, high + margin
    return _class(kinds, ranges)


def _widest(
    search: FeatureClass,
    members: Sequence[tuple[Measured, Binding]],
    rivals: Sequence[tuple[int, Measured, Binding]],
) -> list[FeatureClass]:
    """§7.7 widens each end by an amount of its own. Here one stays only if it keeps other labels out.

    A min-max end loses about one new glyph in as many as it was learned from, so fewer ends find more.
    """
    if len(members) < 10:
        return []
    names = list(_measurements(len(search.parts)))
    own, others = (
        np.array([[glyph.value(binding, *name) for name in names] for *_, glyph, binding in some]).reshape(
            -1, len(names)
        )
        for some in (members, rivals)
    )
    owners = np.array([glyph for glyph, *_ in rivals], int)
    ranges = {
        (owner, each.name): (each.low, each.high + 360 * each.wraps)
        for owner, some in search.ranges.items()
        for each in some
    }
    options = []
    for column, name in enumerate(names):
        if MISSING in own[:, column]:
            continue
        start = 0
        if MEASUREMENTS[name[1]].wraps:
            angles = np.radians(own[:, column])
            middle = round(np.degrees(np.arctan2(np.sin(angles).sum(), np.cos(angles).sum())))
            start = ranges[name][0] if name in ranges else middle - 180
            own[:, column], others[:, column] = (
                (each[:, column] - start) % 360 + start for each in (own, others)
            )
        low, high = ranges.get(name, (start, start + MEASUREMENTS[name[1]].largest))
        for share in (0, STRAYS, 2 * STRAYS):
            least, most = np.quantile(own[:, column], [share, 1 - share])
            margin = MARGIN * (most - least)
            options += [
                (column, max(low, int(least - margin)), high),
                (column, low, min(high, round(most + margin))),
            ]
    while options:
        worths = [
            _worth(own[:, column], others[:, column], owners, low, high) for column, low, high in options
        ]
        if max(worths) < LEAST_WORTH:
            break
        column, low, high = options[int(np.argmax(worths))]
        old = ranges.get(names[column], (low, high))
        ranges[names[column]] = max(low, old[0]), max(low, old[0], min(high, old[1]))
        inside = (low <= others[:, column]) & (others[:, column] <= high)
        own, others, owners = (
            own[(low <= own[:, column]) & (own[:, column] <= high)],
            others[inside],
            owners[inside],
        )
    return [_class(search.kinds, ranges)]


def _worth(own: Array, others: Array, owners: Array, low: int, high: int) -> float:
    """The glyphs of other labels that a range keeps out, for each member that it loses and one more."""
    kept_out = len(set(owners)) - len(set(owners[(low <= others) & (others <= high)]))
    return kept_out / (1 + np.count_nonzero((own < low) | (own > high)))
