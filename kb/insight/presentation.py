"""The words and pictures that every form of an explanation is made of."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kb.classify.views import PLAIN
from kb.features.english import english, with_article
from kb.features.model import Rule
from kb.features.names import SIGNS
from kb.insight.account import Account
from kb.insight.pictures import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    SIDE,
    SKY,
    VERMILION,
    Backdrop,
    Picture,
    marked,
    stages,
)
from kb.insight.reasons import Reason, Stroke
from kb.runtime.compiled import Array

COLOURS = (VERMILION, BLUE, GREEN, ORANGE, PURPLE, SKY, "#332288", "#7a6a00")
PEN, BADGE_RADIUS, BADGE_REACH = 3.2, 3.6, 7.5
"""In a picture's units: a piece's width, the disc of its number, and how far off the piece that stands."""
WORTH_SAYING = 0.25
"""The paragraph names another piece only if its share is this much of the greatest."""
SAID_WITH_A_VOWEL = "8aefhilmnorsx"
"""Characters whose names take "an"."""


class Drawn(NamedTuple):
    """A piece of ink in a picture's units."""

    number: int
    colour: str
    points: Array
    badge: Array
    """Where its number is written."""


class Row(NamedTuple):
    """A line of the sum. The prior's and the margin's have no number."""

    number: str
    colour: str
    english: str
    share: int


def quoted(label: str) -> str:
    """A bare sign would get lost among a sentence's own."""
    return f'"{label}"' if label in SIGNS else label


def _one(label: str) -> str:
    if label in SIGNS:
        return f"a {quoted(label)}"
    if len(label) > 1:
        return with_article(label)
    return f"{'an' if label.lower() in SAID_WITH_A_VOWEL else 'a'} {label}"


class Presentation(Account):
    @property
    def headline(self) -> str:
        if self.label is None:
            return f"Refused. The nearest label is {self.best}, and the runner-up is {self.runner_up}."
        sure = "over 99.9%" if self.confidence > 0.999 else f"{self.confidence:.1%}"
        return f"Read as {quoted(self.label)} ({sure} sure). The runner-up is {quoted(self.runner_up)}."

    @property
    def paragraph(self) -> str:
        refusal = "This mark was not taken for a glyph, so what follows is only its best reading. "
        return refusal * (self.label is None) + " ".join(self._sentences())

    def _sentences(self) -> Iterable[str]:
        if self.margin < 0:
            yield f"Taken alone it is more like {_one(self.runner_up)}, but the best path reads it so."
            return
        if not self.margin:
            cause = "The two labels tie" if self._matched.any() else "No class matches"
            yield f"{cause}, so the answer is only the first of them in the model's order."
            return
        first, last = self.ink[0], self.ink[-1]
        verdict = f"A{_one(self.best)[1:]} and not {_one(self.runner_up)}, mostly because"
        least = WORTH_SAYING * max(first.share, self.prior)
        if self.prior > first.share:
            yield f"{verdict} {self._prior_cause}"
            if first.share >= least:
                yield f"Of the ink, most comes from {first.english} (1)."
        else:
            yield f"{verdict} of {first.english} (1)."
            if (without := self.key_stroke.read_without) is not None:
                yield f"Without that piece it reads as {_one(without)}."
            if len(self.ink) > 1 and self.ink[1].share >= least:
                yield f"Next comes {self.ink[1].english} (2)."
        if -last.share >= least:
            yield f"The best case for {_one(self.runner_up)} is {last.english} ({len(self.ink)})."

    @property
    def _prior_cause(self) -> str:
        place, context = self.place_share, self.glyph.context
        if place >= max(context, self.prior - place - context, 1):
            return f"of its place in the line: it is {english(self.best_place).lower()}"
        if context > self.prior - place - context:
            return "of what stands before and after it."
        return "the model leans that way before it sees any ink."

    @property
    def rows(self) -> list[Row]:
        """The pieces and the prior, and last the margin that they add up to."""
        of_line = {
            "its size and place in the line": self.place_share,
            "the rest of the line": self.glyph.context,
        }
        return [
            *(Row(str(at + 1), COLOURS[at], piece.english, piece.share) for at, piece in enumerate(self.ink)),
            *(Row("", "", cause, share) for cause, share in of_line.items() if self.glyph.place is not None),
            Row("", "", "the prior, before any ink", self.prior - sum(of_line.values())),
            Row("", "", f"the margin of {self.best} over {self.runner_up}", self.margin),
        ]

    @cached_property
    def backdrop(self) -> Backdrop:
        return Backdrop.of_pixels(self.glyph.crop)

    @cached_property
    def drawn(self) -> list[Drawn]:
        """Each number stands beside the middle of its piece, as clear as it can of the rest."""
        lines = [self.backdrop.placed(piece.points) for piece in self.ink]
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        ring = BADGE_REACH * np.column_stack([np.cos(angles), np.sin(angles)])
        taken, drawn = np.concatenate(lines), []
        for index, line in enumerate(lines):
            spots = np.clip(line[len(line) // 2] + ring, BADGE_RADIUS + 1, SIDE - BADGE_RADIUS - 1)
            badge = spots[np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1).argmax()]
            taken = np.concatenate([taken, badge + ring * BADGE_RADIUS / BADGE_REACH])
            drawn.append(Drawn(index + 1, COLOURS[index], line, badge))
        return drawn

    @property
    def note(self) -> str:
        """How the classes' votes were counted."""
        if self.model.rule is Rule.COVERAGE:
            return "Only a label's best class counts: 100 for each percent of coverage, and its vote."
        summed = f" Votes and the prior are summed over {self.views} views of the glyph." * (self.views > 1)
        return f"Classes that match: {self._matched.any(axis=0).sum():,}.{summed}"

    @property
    def details(self) -> list[tuple[str, Reason]]:
        """The classes behind the fold, each under its heading."""
        numbers: dict[str, list[str]] = {}
        for number, piece in enumerate(self.ink, 1):
            if piece.strongest is not None:
                numbers.setdefault(self.model.classes[piece.strongest].key, []).append(str(number))
        reasons = {reason.key: reason for reason in self.reasons}
        found = [
            (f"Gave most to piece{'s' * (len(own) > 1)} {', '.join(own)}", reasons[key])
            for key, own in numbers.items()
        ]
        return [*found, ("The nearest miss", self.nearest_miss)] if self.nearest_miss else found

    def caption(self, reason: Reason) -> str:
        votes = f"{reason.vote:+,} for {self.best}, {reason.runner_up_vote:+,} for {self.runner_up}"
        if not reason.views:
            return f"{reason.key} would have voted {votes}"
        views = f", in {reason.views} of {self.views} views" * (self.views > 1)
        return f"{reason.key}: {votes}{views}" + f" (drawn as in: {reason.view})" * (
            reason.view != PLAIN.name
        )

    @cached_property
    def stages(self) -> dict[str, Picture]:
        return stages(self.backdrop, self.seen[0])

    def picture(self, strokes: Iterable[Stroke]) -> Picture:
        return marked(self.backdrop, strokes)


def title(why: Presentation, number: int, count: int) -> str:
    """The headline, and which glyph it is where a page has several."""
    x, y, *_ = why.box
    return f"Glyph {number} of {count}, at ({x}, {y}). " * (count > 1) + why.headline
