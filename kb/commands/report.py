from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, ModelOption, OnOption
from kb.runtime.text import printable


def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    model: ModelOption = None,
    on: OnOption = None,
    force: ForceOption = False,
) -> None:
    """Write one HTML page on a model: its portraits, part types, classes and errors, on real glyphs."""
    from kb import KnowledgeBase
    from kb.api.inputs import inputs_of
    from kb.runtime.outputs import Outputs

    Outputs(inputs_of(model, on), force).check(out)
    with KnowledgeBase.open() as knowledge:
        knowledge.report(model, on).save(out, force)
    print(printable(f"Wrote {out}"))
