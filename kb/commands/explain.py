import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, FormOption, ModelOption, SingleOption
from kb.commands.recognize import parsed_region
from kb.runtime.errors import UsageError
from kb.runtime.text import printable

WIDEST = 120
"""Columns. Longer lines of prose are hard to read."""


def explain(
    image: Annotated[Path | None, typer.Argument(help="An image, or a stack.")] = None,
    model: ModelOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .png, .svg or .html.")] = None,
    page: Annotated[int, typer.Option(min=1, help="Which page, or which image of a stack.")] = 1,
    at: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only this glyph of the page, in reading order.")
    ] = None,
    single: SingleOption = False,
    region: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,W,H", help="A part to read, in fractions of the page. Repeatable."),
    ] = None,
    glyph: Annotated[
        str | None, typer.Option(metavar="KEY", help="In place of an image: a stored glyph's key or source.")
    ] = None,
    form: FormOption = None,
    field: Annotated[str | None, typer.Option(metavar="NAME", help="Only this field of the form.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each glyph.")] = False,
    details: Annotated[
        bool,
        typer.Option("--details", help="Also print the stages, and classes with keys, ranges and Cypher."),
    ] = False,
    force: ForceOption = False,
) -> None:
    """Say why each glyph is read as it is."""
    import kb
    from kb.api.inputs import inputs_of
    from kb.insight.explanation import file_form
    from kb.runtime.outputs import Outputs

    if out:
        file_form(out)
        Outputs(inputs_of(model, image), force).check(out)
    if image and not glyph:
        explanation = kb.explain(
            image, model, page, at, single, [parsed_region(each) for each in region or ()], form, field
        )
    elif glyph and not image:
        if region or page > 1 or at is not None or form or field:
            raise UsageError("--page, --at, --region and --form choose within an IMAGE, not a stored glyph")
        with kb.KnowledgeBase.open() as knowledge:
            explanation = knowledge.explain(glyph, model)
    else:
        raise UsageError("name an IMAGE, or else a stored glyph with --glyph")
    if out:
        explanation.save(out, force)
    if as_json:
        for each in explanation:
            print(json.dumps(each.to_json()), flush=True)
    elif out:
        print(printable(f"{explanation.headline}\nWrote {out}"))
    else:
        width = min(WIDEST, shutil.get_terminal_size().columns)
        for index, text in enumerate(explanation.texts(width, details)):
            print("\n" * (index > 0) + text, flush=True)
