from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ModelOption, OnOption
from kb.runtime.files import check_writable
from kb.runtime.text import printable


def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    model: ModelOption = None,
    on: OnOption = None,
) -> None:
    """Write one HTML page on a model: its classes on real glyphs, their reuse, and its errors."""
    from kb import KnowledgeBase

    check_writable(out)
    with KnowledgeBase.open() as knowledge:
        knowledge.report(model, on).save(out)
    print(printable(f"Wrote {out}"))
