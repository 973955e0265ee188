import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, ModelOption
from kb.runtime.errors import UsageError
from kb.runtime.text import printable

WIDEST = 120
"""Columns. Longer lines of prose are hard to read."""


def explain(
    image: Annotated[Path | None, typer.Argument(help="An image, or a stack.")] = None,
    model: ModelOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .png, .svg or .html.")] = None,
    page: Annotated[int, typer.Option(min=1, help="Which page, or which image of a stack.")] = 1,
    at: Annotated[int, typer.Option(min=1, metavar="N", help="Which glyph of a page, in reading order.")] = 1,
    glyph: Annotated[
        str | None, typer.Option(metavar="KEY", help="In place of an image: a stored glyph's key or source.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the explanation as JSON.")] = False,
    force: ForceOption = False,
) -> None:
    """Say why a glyph is read as it is."""
    import kb
    from kb.api.inputs import inputs_of
    from kb.insight.explanation import file_form
    from kb.runtime.outputs import Outputs

    if out:
        file_form(out)
        Outputs(inputs_of(model, image), force).check(out)
    if image and not glyph:
        explanation = kb.explain(image, model, page, at)
    elif glyph and not image:
        with kb.KnowledgeBase.open() as knowledge:
            explanation = knowledge.explain(glyph, model)
    else:
        raise UsageError("name an IMAGE, or else a stored glyph with --glyph")
    if out:
        explanation.save(out, force)
    if as_json:
        print(json.dumps(explanation.to_json()))
    elif out:
        print(printable(f"{explanation.headline}\nWrote {out}"))
    else:
        print(explanation.text(min(WIDEST, shutil.get_terminal_size().columns)))
