"""A field of a form, and the checks on what is written in it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import re2

from kb.features.model import OTHER
from kb.forms.kinds import KINDS, NO, TICK, digits
from kb.image.crops import Box
from kb.line.expected import Expectation, Run, Shape

THOUSANDS = re.compile(r"[-+]?\d{1,3}( \d{3})+([.,]\d*)?")


@lru_cache(512)
def compiled(pattern: str) -> Any:
    """RE2 never backtracks, so no pattern can take long. It raises `re2.error` at one that would need to."""
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


@dataclass(frozen=True)
class Field:
    name: str
    box: Box
    """In the blank's pixels."""
    type: str = "text"
    cells: int | None = None
    min: Any = None
    max: Any = None
    """Like `min`, one of the type's meanings."""
    pattern: str | None = None
    choices: tuple[str, ...] = ()
    required: bool = False

    @property
    def expectation(self) -> Expectation:
        shapes: tuple[Shape, ...] = KINDS[self.type].shapes
        if self.choices and self.type in ("digits", "text"):
            shapes = tuple(tuple(map(Run, choice.replace(" ", ""))) for choice in self.choices)
        elif self.cells and self.type == "digits":
            shapes = ((digits(self.cells, self.cells),),)
        elif self.cells and self.type in ("date", "time"):
            # Its separators may be printed.
            shapes += tuple((digits(count, count),) for count in ((6, 8) if self.type == "date" else (3, 4)))
        return Expectation((*shapes, ()), self.objection, ".," if self.type == "decimal" else "")

    def tidied(self, text: str) -> str:
        """Without the spaces that mean nothing: between cells, groups of digits, and round signs."""
        if self.cells or self.type in ("digits", "date", "time") or THOUSANDS.fullmatch(text):
            return text.replace(" ", "")
        return re.sub(r"(?<!\d) | (?!\d)", "", text)

    def objection(self, text: str) -> str | None:
        """Why a text cannot be right, in words that follow the field's name."""
        if text == OTHER:
            return "is struck out or unreadable"
        if not text or (self.type == TICK and text == NO):
            return "is required" if self.required else None
        kind, plain = KINDS[self.type], text.replace(" ", "")
        if not (meanings := kind.meanings(text)):
            return f"is not {kind.noun}"
        if self.cells and (
            len(plain) != self.cells if self.type == "digits" else self._length(plain) > self.cells
        ):
            return f"does not fit its {self.cells} cells"
        if self.min is not None and not (meanings := [each for each in meanings if each >= self.min]):
            return f"is below {self.min}"
        if self.max is not None and not (meanings := [each for each in meanings if each <= self.max]):
            return f"is above {self.max}"
        if self.pattern and not any(map(compiled(self.pattern).fullmatch, (text, plain))):
            return "does not match its pattern"
        if self.choices and not any(self._is_same(plain, meanings, choice) for choice in self.choices):
            return "is not one of its choices"
        return None

    @staticmethod
    def _length(text: str) -> int:
        """A sign may stand between two cells."""
        return sum(map(str.isalnum, text))

    def _is_same(self, plain: str, meanings: list[Any], choice: str) -> bool:
        if self.type in ("digits", "text"):
            return plain == choice.replace(" ", "")
        return not set(meanings).isdisjoint(KINDS[self.type].meanings(choice))
