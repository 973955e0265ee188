"""An explanation in plain characters, which survive pipes, logs and any terminal."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from textwrap import indent, wrap

import numpy as np

from kb.insight.pictures import KIND_STYLES, SIDE, Picture
from kb.insight.presentation import Presentation
from kb.runtime.compiled import Array
from kb.runtime.text import printable

COLUMNS, ROWS = 20, 10
"""Of one picture. A character is about twice as high as wide, and four pictures fit in 80 columns."""


def sketch(picture: Picture) -> list[str]:
    grid = np.full((ROWS, COLUMNS), " ")

    def plot(points: Array, character: str) -> None:
        x, y = np.clip(points * (COLUMNS, ROWS) // SIDE, 0, (COLUMNS - 1, ROWS - 1)).astype(int).T
        grid[y, x] = character

    backdrop = picture.backdrop
    ink = np.argwhere(backdrop.crop > backdrop.crop.max() // 2)[:, ::-1]
    plot(backdrop.placed(ink), ".")
    for mark in picture.marks:
        plot(mark.points, mark.character)
        for start, end in pairwise(mark.points) if mark.joined else ():
            plot(np.linspace(start, end, 2 * COLUMNS), mark.character)
    return ["".join(row) for row in grid]


def _side_by_side(blocks: Sequence[Sequence[str]]) -> str:
    rows = zip_longest(*blocks, fillvalue="")
    return "\n".join("".join(cell.ljust(COLUMNS) for cell in row).rstrip() for row in rows)


def _sum(explanation: Presentation) -> str:
    rows = explanation.table
    width = max(len(cell) for row in rows for cell in row[1:]) + 2
    return "\n".join(
        name.ljust(COLUMNS) + "".join(cell.rjust(width) for cell in cells) for name, *cells in rows
    )


def explanation_text(explanation: Presentation, width: int) -> str:
    def beside(picture: Picture, *paragraphs: str) -> str:
        lines = [line for each in paragraphs for line in wrap(each, max(30, width - COLUMNS - 1))]
        return _side_by_side([sketch(picture), [f" {line}" for line in lines]])

    legend = "  ".join(f"{character} {kind.word}" for kind, (_, character, _) in KIND_STYLES.items())
    stages = [[f"  {name}", *sketch(picture)] for name, picture in explanation.stages.items()]
    blocks = [explanation.headline, f"{_side_by_side(stages)}\n{legend.rjust(len(stages) * COLUMNS)}"]
    if key := explanation.key_stroke:
        blocks.append(beside(explanation.picture([key.stroke]), str(key)))
    for title, reasons in explanation.sections.items():
        blocks.append(f"== {title} ==")
        for reason in reasons:
            words = explanation.caption(reason), reason.english, "; ".join(map(str, reason.checks))
            blocks.append(
                f"{beside(explanation.picture(reason.strokes), *words)}\n{indent(reason.cypher, '    ')}"
            )
    ending = "\n".join(wrap(f"{explanation.headline} {explanation.summary}", width))
    return printable("\n\n".join([*blocks, "== The sum ==", _sum(explanation), ending]))
