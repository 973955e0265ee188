"""What a person should look at after a batch: a tally, and a page of the doubtful crops."""

import heapq
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from kb.image.crops import Box
from kb.image.images import png_address
from kb.reading.reading import Reading
from kb.runtime.folders import PACKAGE_DATA
from kb.runtime.outputs import Outputs

MOST_SHOWN = 2000
"""The least sure are kept, so that memory and the page stay small in any batch."""
THUMBNAIL = (480, 160)


@dataclass(frozen=True)
class Doubt:
    file: str | None
    page: int
    place: str
    text: str
    confidence: float
    picture: str
    """A `data:` address."""


class Review:
    def __init__(self, with_pictures: bool = True) -> None:
        self.files = self.numbers = self.to_check = self.empty = self.failed = self.skipped = 0
        self._with_pictures, self._doubts = with_pictures, list[tuple[float, int, Doubt]]()

    def __str__(self) -> str:
        counts = (self.files, "file"), (self.numbers, "number")
        parts = [f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts]
        mishaps = (self.empty, "empty"), (self.failed, "failed"), (self.skipped, "skipped")
        parts += [f"{self.to_check:,} to check", *(f"{count:,} {word}" for count, word in mishaps if count)]
        return ", ".join(parts)

    def add(self, reading: Reading) -> None:
        self.files += reading.page == 1
        self.numbers += len(reading.numbers)
        self.failed += reading.error is not None
        if reading.size is None or reading.error:
            return
        for number in reading.numbers:
            if number.needs_review:
                place = f"line {number.line}, column {number.column}"
                self._note(reading, place, number.text, number.confidence, number.box)
        self.empty += not reading.numbers
        if reading.doubt:
            self._note(reading, f"the page {reading.doubt}", reading.text, 0.0, (0, 0, *reading.size))

    def _note(self, reading: Reading, place: str, text: str, confidence: float, box: Box) -> None:
        self.to_check += 1
        if not self._with_pictures or reading.image is None:
            return
        x, y, width, height = box
        room = min(width, height) // 4
        crop = reading.image[max(0, y - room) : y + height + room, max(0, x - room) : x + width + room]
        picture = Image.fromarray(np.rot90(crop, reading.turned // 90))
        picture.thumbnail(THUMBNAIL)
        doubt = Doubt(reading.file, reading.page, place, text, confidence, png_address(picture))
        keep = heapq.heappush if len(self._doubts) < MOST_SHOWN else heapq.heappushpop
        keep(self._doubts, (-confidence, -self.to_check, doubt))

    @property
    def doubts(self) -> list[Doubt]:
        """The least sure first."""
        return [doubt for *_, doubt in sorted(self._doubts, reverse=True)]

    def save(self, path: Path, outputs: Outputs) -> None:
        """As one HTML file that works offline."""
        from jinja2 import Template

        template = Template((PACKAGE_DATA / "review.html").read_text(encoding="utf-8"), autoescape=True)
        with outputs.writing(path) as scratch:
            scratch.write_text(template.render(review=self), encoding="utf-8", errors="replace")
