"""Why glyphs were read as they were: as text, a page or a picture."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.features.matches import Engine
from kb.features.model import Model
from kb.image.crops import Crop
from kb.insight.line_account import LineAccount
from kb.insight.presentation import Presentation, title
from kb.insight.terminal import explanation_text
from kb.reading.reading import GlyphReading, Number
from kb.runtime.errors import KbError, UsageError
from kb.runtime.outputs import Outputs
from kb.runtime.text import printable

if TYPE_CHECKING:
    from kb.insight.pages import Page


def file_form(path: str | Path) -> str:
    """The form in which an explanation is saved under this name."""
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in ("png", "svg", "html", "htm"):
        raise UsageError(f"an explanation is saved as .png, .svg or .html; got {path}")
    return form


class _Shown(ABC):
    """One glyph's explanation or a page's. Either is a sequence of explanations."""

    _inputs: tuple[Path, ...]

    @property
    @abstractmethod
    def _each(self) -> Sequence["Explanation"]: ...

    @property
    def _titled(self) -> Sequence[tuple[str, Presentation, LineAccount | None]]:
        """A number of several marks is accounted for before the first of them that is shown."""
        titled, last = [], None
        for position, why in enumerate(self, 1):
            line = why.line if why.number is not last and why.number and len(why.number.glyphs) > 1 else None
            titled.append((title(why, position, len(self)), why, line))
            last = why.number
        return titled

    def __iter__(self) -> Iterator["Explanation"]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    def __getitem__(self, index: int) -> "Explanation":
        return self._each[index]

    def texts(self, width: int = 100, details: bool = False) -> Iterator[str]:
        """Each glyph's text, as it is worked out."""
        return (explanation_text(*each, width, details) for each in self._titled)

    def text(self, width: int = 100, details: bool = False) -> str:
        """With `details`, also the stages, and the classes with their keys, ranges and Cypher."""
        return "\n\n".join(self.texts(width, details))

    def page(self) -> "Page":
        from kb.insight.pages import Drawings, render

        page = render("explanation.html", Drawings(), glyphs=self._titled)
        return replace(page, inputs=self._inputs)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a `.png`, `.svg` or `.html` file. With `force`, it may replace one that is not our output."""
        form = file_form(path)
        if not len(self):
            raise KbError(f"there is nothing to draw: {self}")
        if form in ("html", "htm"):
            self.page().save(path, force)
        else:
            from kb.insight.figure import figure_bytes

            with Outputs(self._inputs, force).writing(path) as scratch:
                scratch.write_bytes(figure_bytes(self._titled, form))

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def __str__(self) -> str:
        return self.text()


class Explanation(Presentation, _Shown):
    """Of one glyph. Print it, `save` it as a picture or a page, or let a notebook draw it.

    `inputs` are the files that it was made from.
    """

    def __init__(
        self,
        model: Model,
        engine: Engine,
        glyph: GlyphReading | Crop,
        inputs: tuple[Path, ...] = (),
        number: Number | None = None,
    ) -> None:
        super().__init__(model, engine, glyph)
        self._inputs, self.number = inputs, number

    @property
    def line(self) -> LineAccount | None:
        """The cuts and the second reading of the number that it is in."""
        return LineAccount(self.number) if self.number else None

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"number": self.line and self.line.to_json()}

    @property
    def _each(self) -> Sequence["Explanation"]:
        return [self]

    def __repr__(self) -> str:
        return f"<Explanation: {self.headline}>"


class Explanations(_Shown):
    """Of a page's glyphs, in reading order. Each is worked out when it is first wanted."""

    def __init__(
        self, explanations: Sequence[Explanation], inputs: tuple[Path, ...] = (), verdict: str = ""
    ) -> None:
        """A field of a form has a `verdict`, which is all there is to say of one with no glyphs."""
        self._explanations, self._inputs, self.verdict = explanations, inputs, verdict

    def texts(self, width: int = 100, details: bool = False) -> Iterator[str]:
        return chain([printable(self.verdict)] if self.verdict else [], super().texts(width, details))

    @property
    def _each(self) -> Sequence[Explanation]:
        return self._explanations

    @property
    def headline(self) -> str:
        return f"Explained {len(self):,} glyphs."

    def to_json(self) -> list[dict[str, Any]]:
        return [why.to_json() for why in self]

    def __repr__(self) -> str:
        return f"<Explanations of {len(self):,} glyphs>"
