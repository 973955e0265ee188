from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import ForceOption, FormatOption, TableFormat
from kb.commands.printing import print_table
from kb.runtime.errors import UsageError
from kb.runtime.progress import log

app = typer.Typer(help="List, export, import and delete models.", no_args_is_help=True)


@app.command("list")
def list_models(form: FormatOption = TableFormat.TABLE) -> None:
    """List the stored models."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        table = knowledge.models()
    print_table(table.columns, table.rows, form)


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A stored model's name.")],
    file: Annotated[Path | None, typer.Argument(help="The file to write; .gz is gzipped.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The same, as an option.")] = None,
    force: ForceOption = False,
) -> None:
    """Write a stored model to a file, which works without the database."""
    from kb import Recognizer
    from kb.api.inputs import inputs_of
    from kb.features.model_file import save_model
    from kb.runtime.outputs import Outputs

    target = file or out
    if target is None or (file and out):
        raise UsageError("name one file to write")
    Outputs(inputs_of(model), force).check(target)
    found = Recognizer.load(model).model
    log.info("Model: %s", found.name)
    save_model(found, target, force)
    print(f"Wrote {target}")


@app.command("import")
def import_model(
    file: Path,
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
) -> None:
    """Store the model of a file, so that queries can see it."""
    from kb import KnowledgeBase
    from kb.features.model_file import load_model

    loaded = load_model(file)
    with KnowledgeBase.open() as knowledge:
        model = knowledge.import_model(loaded, name)
    print(f"Stored as {model.name}: {len(model.classes):,} classes")


@app.command()
def delete(model: Annotated[str, typer.Argument(help="A stored model's name.")]) -> None:
    """Delete a stored model and its classes."""
    from kb import KnowledgeBase

    with KnowledgeBase.open() as knowledge:
        knowledge.delete_model(model)
    print(f"Deleted {model}")
