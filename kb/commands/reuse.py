from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, FormatOption, ModelOption, OnOption, TableFormat
from kb.commands.printing import print_table
from kb.runtime.errors import UsageError
from kb.runtime.progress import log
from kb.runtime.text import printable


class Analysis(StrEnum):
    VOCABULARY = "vocabulary"
    SERVES = "serves"
    PAIRS = "pairs"
    GROWTH = "growth"
    SIZES = "sizes"
    SHARED = "shared"
    SHARING = "sharing"
    PARTS = "parts"
    REDUNDANT = "redundant"
    SUBSUMED = "subsumed"
    COMMUNITIES = "communities"
    ECONOMY = "economy"
    TRANSFER = "transfer"
    ALPHABETS = "alphabets"


def reuse(
    analysis: Annotated[
        Analysis | None, typer.Argument(case_sensitive=False, help="Default: all that suit the model.")
    ] = None,
    model: ModelOption = None,
    form: FormatOption = TableFormat.TABLE,
    on: OnOption = None,
    across: Annotated[
        str | None, typer.Option(metavar="DATASET", help="A stored dataset of another alphabet.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most rows of a list. Default: 10 in a table, else all.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a CSV file of each, and network.graphml.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Show how a model's part types and classes are shared, repeated and reused."""
    from kb import KnowledgeBase
    from kb.api.inputs import inputs_of
    from kb.insight.reuse import file_names
    from kb.runtime.outputs import Outputs

    if analysis in (Analysis.TRANSFER, Analysis.ALPHABETS) and not across:
        raise UsageError(f"{analysis} needs --across DATASET")
    if out:
        Outputs(inputs_of(model, on), force).check_folder(out, file_names(across))
    with KnowledgeBase.open() as knowledge:
        found = knowledge.reuse(model, on, across)
        if out:
            print(printable("\n".join(f"Wrote {path}" for path in found.save(out, force))))
            return
        if form is TableFormat.TABLE:
            for name in [analysis] if analysis else found.telling:
                table = found.table(name, limit or 10)
                print(printable(f"{name}: {found.titles[name]}"))
                print_table(table.columns, table.rows) if table.rows else print("None")
                print()
        else:
            table = found.table(analysis, limit) if analysis else found.together(limit)
            print_table(table.columns, table.rows, form)
            log.info("Measured on %s", printable(str(found.sample)))
