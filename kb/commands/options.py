"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class TableFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="A model file, or a stored model's name. Default: the shipped model."
    ),
]
FormatOption = Annotated[
    TableFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
FormOption = Annotated[
    Path | None, typer.Option("--form", metavar="FORM.toml", help="Each page is a sheet of this form.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that kb did not write, or that was edited since.")
]
SingleOption = Annotated[bool, typer.Option("--single", help="Each image holds exactly one glyph.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Share the work among a Dask scheduler's workers.")
]
NameOption = Annotated[str | None, typer.Option(metavar="MODEL", help="A name that no stored model has.")]
OutOption = Annotated[Path | None, typer.Option(metavar="MODEL_FILE", help="Also write the model to a file.")]
QueriesOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="Selection queries in place of the usual ones."
    ),
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
SourceArgument = Annotated[
    str,
    typer.Argument(
        help="An IDX images file, an .npz, a pixel CSV, a folder per label, a folder with a labels.csv, "
        "a zip of these, or one of the names mnist, mnist-test, bundled and bundled-test."
    ),
]
OnOption = Annotated[
    str | None,
    typer.Option(
        "--on",
        metavar="GLYPHS",
        help="A stored dataset or a SOURCE to measure on. Default: the glyphs that the model has matched.",
    ),
]
