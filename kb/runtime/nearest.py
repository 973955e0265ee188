"""Suggesting what a name that is not known might have been meant as."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process, utils

SUGGESTIONS = 3
FEW = 12
"""So many names are all shown."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A clause for a message, such as `the nearest are 'upright', 'upright line'`."""
    names = list(dict.fromkeys(known))
    if len(names) <= FEW:
        return f"choose from {', '.join(names)}" if names else "there are none"
    found = process.extract(
        name, names, scorer=fuzz.ratio, processor=utils.default_process, limit=SUGGESTIONS
    )
    return f"the nearest are {', '.join(repr(each) for each, _, _ in found)}"
