from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption
from kb.commands.printing import print_grid, printable


def form(
    blank: Annotated[Path, typer.Argument(help="An image or a PDF of the form, with nothing filled in.")],
    out: Annotated[Path, typer.Option(metavar="FORM.toml", help="The template to write.")],
    page: Annotated[int, typer.Option(min=1, help="Which page of the blank.")] = 1,
    force: ForceOption = False,
) -> None:
    """Draft the template of a form, from its blank."""
    from kb import draft_form

    draft = draft_form(blank, out, page, force)
    rows = [[each.name, each.type, each.cells, list(each.box)] for each in draft.form.fields]
    print_grid(["field", "type", "cells", "box"], rows)
    print(printable(f"\nWrote {out}. Edit its names and types; {draft.picture} shows which field is which."))


def example(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Where to put it.")],
    force: ForceOption = False,
) -> None:
    """Write a small form to try: its blank, its template, filled sheets and their truth."""
    import shutil

    from kb.runtime.folders import EXAMPLE
    from kb.runtime.outputs import Outputs

    outputs = Outputs([EXAMPLE], force)
    copies = {folder / path.relative_to(EXAMPLE): path for path in sorted(EXAMPLE.rglob("*.*"))}
    for copy in copies:
        outputs.check_folder(copy.parent, [copy.name])
    for copy, path in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with outputs.writing(copy) as scratch:
            shutil.copyfile(path, scratch)
    print(printable(f"Try: kb recognize {folder / 'sheets'} --form {folder / 'form.toml'}"))
