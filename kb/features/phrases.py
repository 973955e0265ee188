"""Reading a worded class or a part type from its English. It undoes `kb.features.english`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from kb.features.english import type_name
from kb.features.feature_class import PART_NAMES, FeatureClass, Part, Range, Relation
from kb.features.words import MOST_WORDS, NOUNS, PART_WORDS, RELATION_WORDS, UNRELATED, WORDS
from kb.runtime.errors import UsageError
from kb.runtime.nearest import nearest

ARTICLES = ("a", "an")
_KINDS = {noun: kind for kind, noun in NOUNS.items()}
_RELATIONS = {word.bounds.word for word in RELATION_WORDS} | {UNRELATED}
_PHRASES = sorted([*WORDS, *_KINDS, *ARTICLES, "and", UNRELATED], key=len, reverse=True)
_NEXT = re.compile(rf"({'|'.join(map(re.escape, _PHRASES))})(?![\w-])[ ,]*")
EXAMPLE = "a loop in the upper half, above a long upright line"


def _phrases(text: str) -> Iterator[str]:
    """The longest phrase that is known, again and again."""
    rest = re.sub(r"to the (left|right) of", r"\1 of", " ".join(text.lower().split())).strip(" .,")
    while rest:
        if not (found := _NEXT.match(rest)):
            unknown = _unknown_start(rest)
            raise UsageError(f"{unknown!r} is not a word; {nearest(unknown, [*WORDS, *_KINDS])}")
        yield found[1]
        rest = rest[found.end() :]


def _unknown_start(text: str) -> str:
    """Up to the next comma, or the next phrase that is known."""
    first, *others = text.partition(",")[0].split()
    count = next((at for at in range(len(others)) if _NEXT.match(" ".join(others[at:]))), len(others))
    return " ".join([first, *others[:count]])


def _ranges(words: Sequence[str]) -> tuple[Range, ...]:
    by_measurement: dict[str, Range] = {}
    for bounds in (WORDS[word].bounds for word in words):
        if (earlier := by_measurement.setdefault(bounds.name, bounds)) != bounds:
            raise UsageError(f"{earlier.word!r} and {bounds.word!r} both describe {bounds.name}; keep one")
    return tuple(by_measurement.values())


def _part(phrases: Sequence[str]) -> Part:
    nouns, words = [each for each in phrases if each in _KINDS], [each for each in phrases if each in WORDS]
    if len(nouns) != 1:
        raise UsageError(
            f"each part is one of {', '.join(_KINDS)}, with a relation between two, as in {EXAMPLE!r}"
        )
    if len(words) > MOST_WORDS:
        raise UsageError(f"a part takes at most {MOST_WORDS} words; got {', '.join(words)}")
    kind = _KINDS[nouns[0]]
    for word in words:
        if kind not in WORDS[word].kinds:
            suited = [each.bounds.word for each in PART_WORDS if kind in each.kinds]
            raise UsageError(f"{word!r} describes no {nouns[0]}; {nearest(word, suited)}")
    return Part(kind, _ranges(words))


def class_from_english(text: str) -> FeatureClass:
    """Such as `a loop in the upper half, above a long upright line`. Relations run from the first part."""
    parts, links = [list[str]()], [list[str]()]
    for phrase in _phrases(text):
        if phrase in _RELATIONS and parts[-1]:
            parts.append([])
            links.append([])
        if phrase != "and":
            (links if phrase in _RELATIONS else parts)[-1].append(phrase)
    if links[0] or len(parts) > len(PART_NAMES):
        raise UsageError(f"a class starts with a part, and has at most {len(PART_NAMES)}, as in {EXAMPLE!r}")
    relations = [
        Relation(0, position, _ranges([word for word in words if word != UNRELATED]))
        for position, words in enumerate(links[1:], 1)
    ]
    return FeatureClass(tuple(map(_part, parts)), tuple(relations))


def find_type(reference: str, vocabulary: Sequence[Part]) -> Part:
    """The part type with this key or name. Its words may come in any order, and with an article."""

    names = {type_name(part): part for part in vocabulary}
    if found := names.get(reference) or next((part for part in vocabulary if part.key == reference), None):
        return found
    with suppress(UsageError):
        part, *others = class_from_english(reference).parts
        if part in vocabulary and not others:
            return part
    raise UsageError(f"there is no part type {reference!r}; {nearest(reference, names)}")
