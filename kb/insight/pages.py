"""Self-contained HTML pages, and the pictures in them."""

from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from kb.image.images import png_address
from kb.insight.pictures import INK_OPACITY, KIND_STYLES, SIDE, Backdrop, Mark, Picture
from kb.insight.presentation import BADGE_RADIUS, PEN
from kb.runtime.outputs import Outputs
from kb.runtime.text import cell_text


@dataclass(frozen=True, repr=False)
class Page:
    """One HTML file that loads nothing from anywhere."""

    html: str
    inputs: tuple[Path, ...] = ()
    """The files that it was made from."""

    def save(self, path: str | Path, force: bool = False) -> None:
        """With `force`, it may replace a file that is not our own output, though never an input."""
        with Outputs(self.inputs, force).writing(path) as scratch:
            scratch.write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return f'<iframe srcdoc="{escape(self.html)}" style="width: 100%; height: 720px; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<Page: {len(self.html):,} characters of HTML>"


class Drawings:
    """Pictures as SVG. A backdrop is written once, in `definitions`, however many pictures use it."""

    def __init__(self) -> None:
        self._numbers: dict[Backdrop, int] = {}

    def svg(self, picture: Picture) -> Markup:
        number = self._numbers.setdefault(picture.backdrop, len(self._numbers))
        faded = f' opacity="{INK_OPACITY}"' * bool(picture.marks)
        marks = "".join(map(_path, picture.marks)) + "".join(
            _name(mark) for mark in picture.marks if mark.name
        )
        return Markup(
            f'<svg class="glyph" viewBox="0 0 {SIDE} {SIDE}"><use href="#g{number}"{faded}/>{marks}</svg>'
        )

    def definitions(self) -> Markup:
        addresses = [png_address(Image.fromarray(each.pixels)) for each in self._numbers]
        images = "".join(
            f'<image id="g{number}" width="{SIDE}" height="{SIDE}" href="{address}"/>'
            for number, address in enumerate(addresses)
        )
        return Markup(f'<svg width="0" height="0" aria-hidden="true"><defs>{images}</defs></svg>')


def _path(mark: Mark) -> str:
    points = [f"{x:.0f} {y:.0f}" for x, y in mark.points.tolist()]
    steps = "M" + " ".join(points) if mark.joined else "".join(f"M{point}h0" for point in points)
    return f'<path d="{steps}" stroke="{mark.colour}" stroke-width="{mark.width:g}"/>'


def _name(mark: Mark) -> str:
    x, y = mark.name_place.round().astype(int)
    return f'<circle cx="{x}" cy="{y}" r="6" fill="{mark.colour}"/><text x="{x}" y="{y}">{mark.name}</text>'


@cache
def templates(*packages: str) -> jinja2.Environment:
    """Ours, and those of other packages, which may use ours."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "kb.insight")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "thousands": "{:,}".format, "percent": "{:.1%}".format}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals |= {"kind_styles": KIND_STYLES, "pen": PEN, "radius": BADGE_RADIUS, "header": ""}
    return environment


def render(template: str, drawings: Drawings, **values: Any) -> Page:
    return Page(templates().get_template(template).render(drawings=drawings, draw=drawings.svg, **values))
