"""Why one glyph was read as it was: as text, a page or a picture."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kb.features.matches import Engine
from kb.features.model import Model
from kb.image.crops import Crop
from kb.insight.presentation import Presentation
from kb.insight.terminal import explanation_text
from kb.runtime.compiled import Array
from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs

if TYPE_CHECKING:
    from kb.insight.pages import Page


def file_form(path: str | Path) -> str:
    """The form in which an explanation is saved under this name."""
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in ("png", "svg", "html", "htm"):
        raise UsageError(f"an explanation is saved as .png, .svg or .html; got {path}")
    return form


class Explanation(Presentation):
    """Print it, `save` it as a picture or a page, or let a notebook draw it.

    `inputs` are the files that it was made from.
    """

    def __init__(
        self,
        model: Model,
        engine: Engine,
        crop: Crop,
        image: Array | None = None,
        inputs: tuple[Path, ...] = (),
    ) -> None:
        super().__init__(model, engine, crop, image)
        self._inputs = inputs

    def text(self, width: int = 100) -> str:
        return explanation_text(self, width)

    def page(self) -> "Page":
        from kb.insight.pages import Drawings, render

        return replace(render("explanation.html", Drawings(), it=self), inputs=self._inputs)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a `.png`, `.svg` or `.html` file. With `force`, it may replace one that is not our output."""
        form = file_form(path)
        if form in ("html", "htm"):
            self.page().save(path, force)
        else:
            from kb.insight.figure import figure_bytes

            with Outputs(self._inputs, force).writing(path) as scratch:
                scratch.write_bytes(figure_bytes(self, form))

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Explanation: {self.headline}>"
