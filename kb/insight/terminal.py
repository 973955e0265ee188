"""An explanation in plain characters, which survive pipes, logs and any terminal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from textwrap import fill, indent, wrap

import numpy as np

from kb.insight.line_account import LineAccount
from kb.insight.pictures import KIND_STYLES, SIDE, Mark, Picture
from kb.insight.presentation import PEN, Presentation
from kb.runtime.compiled import Array
from kb.runtime.text import printable

SMALL, LARGE = 20, 36
"""Columns of a picture. Four small ones fit in 80, and in a large one each piece has several characters."""
NARROWEST = 30
"""Columns of prose, however narrow the terminal."""


def sketch(picture: Picture, columns: int = SMALL) -> list[str]:
    rows = columns // 2  # A character is about twice as high as wide.
    grid = np.full((rows, columns), " ")

    def plot(points: Array, character: str) -> None:
        x, y = np.clip(points * (columns, rows) // SIDE, 0, (columns - 1, rows - 1)).astype(int).T
        grid[y, x] = character

    backdrop = picture.backdrop
    ink = np.argwhere(backdrop.crop > backdrop.crop.max() // 2)[:, ::-1]
    plot(backdrop.placed(ink), ".")
    for mark in picture.marks:
        plot(mark.points, mark.character)
        for start, end in pairwise(mark.points) if mark.joined else ():
            plot(np.linspace(start, end, 2 * columns), mark.character)
    return ["".join(row) for row in grid]


def _side_by_side(blocks: Sequence[Sequence[str]]) -> str:
    rows = zip_longest(*blocks, fillvalue="")
    return "\n".join("".join(cell.ljust(SMALL) for cell in row).rstrip() for row in rows)


def _pieces(why: Presentation) -> str:
    # The points of a piece are closer together than characters are, so they need no joining.
    marks = [Mark(each.points, each.colour, str(each.number), PEN, joined=False) for each in why.drawn[::-1]]
    rows = sketch(Picture(why.backdrop, tuple(marks)), LARGE)
    return "\n".join(row.rstrip() for row in rows).strip("\n")


def _sum(why: Presentation, width: int) -> str:
    digits = max(len(f"{row.share:+,}") for row in why.rows)
    return "\n".join(
        fill(
            printable(row.english),
            width,
            initial_indent=f"{row.number:>2}  {row.share:>+{digits},}  ",
            subsequent_indent=" " * (digits + 6),
        )
        for row in why.rows
    )


def _details(why: Presentation, width: int) -> Iterator[str]:
    legend = "  ".join(f"{character} {kind.word}" for kind, (_, character, _) in KIND_STYLES.items())
    stages = [[f"  {name}", *sketch(picture)] for name, picture in why.stages.items()]
    yield f"{_side_by_side(stages)}\n{legend.rjust(len(stages) * SMALL)}"
    yield fill(why.note, width)
    for heading, reason in why.details:
        words = why.caption(reason), reason.english, "; ".join(map(str, reason.checks))
        lines = [f" {line}" for each in words for line in wrap(each, max(NARROWEST, width - SMALL - 1))]
        card = _side_by_side([sketch(why.picture(reason.strokes)), lines])
        yield f"== {heading} ==\n{card}\n{indent(reason.cypher, '    ')}"


def explanation_text(
    title: str, why: Presentation, line: LineAccount | None, width: int, details: bool
) -> str:
    width = max(NARROWEST, width)
    blocks = [fill(line.paragraph, width), line.sketch(width)] if line else []
    blocks += [title, _pieces(why), fill(printable(why.paragraph), width), _sum(why, width)]
    return printable("\n\n".join([*blocks, *(_details(why, width) if details else ())]))
