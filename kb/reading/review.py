"""What a person should look at after a batch: a tally, and a page of the doubtful crops."""

import base64
import heapq
from dataclasses import dataclass
from pathlib import Path

from kb.reading.entries import entries_of
from kb.reading.reading import Reading
from kb.runtime.folders import PACKAGE_DATA
from kb.runtime.outputs import Outputs

MOST_SHOWN = 2000
"""The least sure are kept, so that memory and the page stay small in any batch."""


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
    def __init__(self, with_pictures: bool = True, noun: str = "number") -> None:
        self.files = self.numbers = self.to_check = self.empty = self.failed = self.skipped = 0
        self._noun = noun
        self._with_pictures, self._doubts = with_pictures, list[tuple[float, int, Doubt]]()

    def __str__(self) -> str:
        counts = (self.files, "file"), (self.numbers, self._noun)
        parts = [f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts]
        mishaps = (self.empty, "empty"), (self.failed, "failed"), (self.skipped, "skipped")
        parts += [f"{self.to_check:,} to check", *(f"{count:,} {word}" for count, word in mishaps if count)]
        return ", ".join(parts)

    def add(self, reading: Reading) -> None:
        self.files += reading.page == 1
        self.failed += reading.error is not None
        if reading.size is None or reading.error:
            return
        self.numbers += len(reading.fields or reading.numbers)
        self.empty += not (reading.numbers or reading.fields)
        if not (reading.needs_review and self._with_pictures):
            doubts = sum(each.needs_review for each in (reading.fields or {}).values() or reading.numbers)
            self.to_check += doubts + bool(reading.doubt)
            return
        page = entries_of(reading)
        for entry in page.entries:
            if entry.needs_review:
                place = f"{entry.place} {entry.problem or ''}".strip()
                self._note(reading, place, entry.text, entry.confidence, entry.picture)
        if page.doubt:
            self._note(reading, f"the page {page.doubt}", reading.text, 0.0, page.picture)

    def _note(
        self, reading: Reading, place: str, text: str, confidence: float, picture: bytes | None
    ) -> None:
        self.to_check += 1
        address = f"data:image/jpeg;base64,{base64.b64encode(picture or b'').decode()}"
        doubt = Doubt(reading.file, reading.page, place, text, confidence, address)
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
