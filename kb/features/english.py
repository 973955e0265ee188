"""A feature class as a plain sentence. That of a worded class is its whole definition."""

from functools import lru_cache

from kb.features.feature_class import PART_NAMES, PLACE, FeatureClass, Part, Range
from kb.features.words import COMPASS, NOUNS, UNRELATED, WORDS
from kb.shape.measurements import Kind

FREE_NOUNS = {
    Kind.LINE: "a line",
    Kind.ARC: "an arc",
    Kind.LOOP: "a loop",
    Kind.CONVEX: "a convex stretch of outline",
    Kind.CONCAVE: "a concave stretch of outline",
}
ADVERBS = ("very ", "nearly ", "gently ")
_PLACES = {name: place for place, name in enumerate(WORDS)}


def _in_order(ranges: tuple[Range, ...]) -> list[str]:
    return sorted((bounds.word for bounds in ranges), key=lambda word: _PLACES.get(word, len(_PLACES)))


@lru_cache(4096)
def type_name(part: Part) -> str:
    """Such as `long upright line reaching the bottom`: adjectives, the noun, then phrases."""
    words = _in_order(part.ranges)
    adjectives = [word for word in words if " " not in word or word.startswith(ADVERBS)]
    return " ".join([*adjectives, NOUNS[part.kind], *(word for word in words if word not in adjectives)])


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _in_words(feature: FeatureClass) -> str:
    place = [f"a mark that is {_listed([each.word for each in feature.place])}"] if feature.place else []
    return ", with ".join([*place, *([_parts_in_words(feature)] if feature.parts else [])])


def _parts_in_words(feature: FeatureClass) -> str:
    hub, *others = (with_article(type_name(part)) for part in feature.parts)
    links = [" and ".join(_in_order(feature.ranges.get(pair, ()))) or UNRELATED for pair in ("ab", "ac")]
    clauses = ", and ".join(f"{link} {other}" for link, other in zip(links, others, strict=False))
    return f"{hub}, {clauses}" if others else hub


def range_text(bounds: Range) -> str:
    """Such as `at most 40%`, or `340° to 20°`."""
    measurement = bounds.measurement
    low, high = f"{bounds.low}{measurement.unit}", f"{bounds.high}{measurement.unit}"
    if bounds.low == bounds.high:
        return low
    if measurement.wraps or (bounds.low > 0 and bounds.high < measurement.largest):
        return f"{low} to {high}"
    return f"at most {high}" if bounds.low == 0 else f"at least {low}"


def _clause(owner: str, bounds: Range) -> str:
    amount = range_text(bounds)
    if bounds.measurement.wraps and bounds.name != "direction_difference":
        sweep = (bounds.high - bounds.low) % 360
        middle = bounds.low + sweep / 2
        # A range of most of the circle is easier to picture by what it leaves out.
        prefix, heading = ("not ", middle + 180) if sweep > 200 else ("roughly ", middle)
        amount = f"{prefix}{COMPASS[round(heading / 45) % 8]} ({amount})"
    return bounds.measurement.phrase.format(amount, first=owner[0], second=owner[-1])


def _listed(clauses: list[str]) -> str:
    return clauses[0] if len(clauses) == 1 else f"{', '.join(clauses[:-1])} and {clauses[-1]}"


def _in_numbers(feature: FeatureClass) -> str:
    pieces = []
    for owner, ranges in feature.ranges.items():
        clauses = [_clause(owner, bounds) for bounds in ranges]
        if len(owner) == 2 or owner == PLACE:
            pieces.append("a mark that " * (owner == PLACE) + _listed(clauses))
            continue
        noun = FREE_NOUNS[feature.kinds[PART_NAMES.index(owner)]] + (
            f" ({owner})" if len(feature.parts) > 1 else ""
        )
        pieces.append(f"{noun} that {_listed(clauses)}" if clauses else noun)
    return "; ".join(pieces)


def english(feature: FeatureClass) -> str:
    sentence = _in_words(feature) if feature.is_worded else _in_numbers(feature)
    return f"{sentence[0].upper()}{sentence[1:]}."
