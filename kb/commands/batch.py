from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, FormatOption, TableFormat
from kb.commands.printing import print_table, printable

app = typer.Typer(help="List, export, resume and delete stored batches.", no_args_is_help=True)
BatchArgument = Annotated[str, typer.Argument(help="A stored batch's name.")]


@app.command("list")
def list_batches(form: FormatOption = TableFormat.TABLE) -> None:
    """List the batches, with how much of each is checked."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        table = knowledge.batches()
    print_table(table.columns, table.rows, form)


@app.command()
def export(
    batch: BatchArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .xlsx or .jsonl file to write.")],
    force: ForceOption = False,
) -> None:
    """Write a batch with its corrections. It says which values a person checked."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        knowledge.batch(batch).export(out, force)
    print(printable(f"Wrote {out}"))


@app.command()
def resume(batch: BatchArgument) -> None:
    """Read the files that were dropped on the workbench, and are still waiting."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        print(f"Read {knowledge.resume(batch):,} files")


@app.command()
def delete(batch: BatchArgument) -> None:
    """Delete a batch, with its pictures and its corrections."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        knowledge.delete_batch(batch)
    print(printable(f"Deleted {batch}"))
