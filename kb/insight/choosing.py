"""The classes that are one click from a worded class: with a word, a kind or a part more or less."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from kb.features.english import english, type_name
from kb.features.feature_class import PART_NAMES, FeatureClass, Part, Range, Relation
from kb.features.words import MOST_WORDS, NOUNS, PART_WORDS, RELATION_WORDS, WORDS
from kb.shape.measurements import Kind


class Choice(NamedTuple):
    name: str
    words: str | None
    """The English of the class that it leads to. None if the part has all the words that it may."""
    part: int
    is_chosen: bool = False


def choices(feature: FeatureClass, at: int) -> dict[str, list[Choice]]:
    """Under their headings, for the part at that position."""
    parts = list(feature.parts)
    links = [(), *(feature.ranges.get(f"a{name}", ()) for name in PART_NAMES[1 : len(parts)])]
    own = parts[at]

    def with_part(part: Part, link: tuple[Range, ...] = links[at]) -> str:
        return _english([*parts[:at], part, *parts[at + 1 :]], [*links[:at], link, *links[at + 1 :]])

    found = {"Parts": list(_of_parts(parts, links, at))}
    found["Kind"] = [
        Choice(
            noun,
            with_part(Part(kind, tuple(each for each in own.ranges if kind in WORDS[each.word].kinds))),
            at,
            kind is own.kind,
        )
        for kind, noun in NOUNS.items()
    ]
    if at:
        found["How the first part lies to it"] = [
            Choice(bounds.word, with_part(own, _toggled(links[at], bounds)), at, bounds in links[at])
            for bounds, _ in RELATION_WORDS
        ]
    for name, words in groupby(
        (each.bounds for each in PART_WORDS if own.kind in each.kinds), lambda each: each.name
    ):
        found[name.replace("_", " ").capitalize()] = [
            Choice(
                bounds.word,
                with_part(replace(own, ranges=ranges)) if len(ranges) <= MOST_WORDS else None,
                at,
                bounds in own.ranges,
            )
            for bounds in words
            for ranges in [_toggled(own.ranges, bounds)]
        ]
    return found


def _of_parts(parts: list[Part], links: list[tuple[Range, ...]], at: int) -> Iterator[Choice]:
    for position, part in enumerate(parts):
        yield Choice(
            f"{PART_NAMES[position]}: {type_name(part)}", _english(parts, links), position, position == at
        )
    if len(parts) < len(PART_NAMES):
        yield Choice("Add a part", _english([*parts, Part(Kind.LINE)], [*links, ()]), len(parts))
    if at:
        yield Choice(
            f"Remove part {PART_NAMES[at]}",
            _english(parts[:at] + parts[at + 1 :], links[:at] + links[at + 1 :]),
            0,
        )


def _toggled(ranges: tuple[Range, ...], bounds: Range) -> tuple[Range, ...]:
    """A word takes the place of any other on its measurement."""
    others = tuple(each for each in ranges if each.name != bounds.name)
    return others if bounds in ranges else (*others, bounds)


def _english(parts: list[Part], links: list[tuple[Range, ...]]) -> str:
    relations = (Relation(0, position, ranges) for position, ranges in enumerate(links) if position)
    return english(FeatureClass(tuple(parts), tuple(relations)))
