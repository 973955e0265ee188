from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Annotated, Any

import typer

from kb.commands.options import FormatOption, ModelOption, TableFormat
from kb.commands.printing import print_table
from kb.runtime.errors import KbError, UsageError
from kb.runtime.progress import log
from kb.runtime.text import printable


def query(
    name_or_cypher: Annotated[
        str | None,
        typer.Argument(help="A library query, a .cypher file, or Cypher. With none, lists the library."),
    ] = None,
    model: ModelOption = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A parameter; repeat for more.")
    ] = None,
    form: FormatOption = TableFormat.TABLE,
    write: Annotated[bool, typer.Option("--write", help="Allow the query to change the database.")] = False,
    show: Annotated[
        bool, typer.Option("--show", help="Print it with its values filled in, for Browser or cypher-shell.")
    ] = False,
) -> None:
    """Ask the knowledge base a question."""
    from kb.store.queries import find_query

    if name_or_cypher is None:
        _list_library(form)
        return
    if malformed := [pair for pair in param or [] if "=" not in pair]:
        raise UsageError(f"--param takes KEY=VALUE; got {malformed[0]!r}")
    find_query(name_or_cypher)

    from kb.api.questions import Questions
    from kb.store.database import WriteRefused

    parameters = dict(pair.split("=", 1) for pair in param or [])
    with Questions.open() as knowledge:
        if show:
            # Cypher may be indented with tabs, which must not be printed as escapes.
            pieces = knowledge.script(name_or_cypher, parameters, model).split("\t")
            print("\t".join(map(printable, pieces)))
        elif write:
            # Its rows are true only once it has committed, so they are not streamed.
            table = knowledge.query(name_or_cypher, parameters, model, write=True)
            _print_rows(table.columns, iter(table), form, table.changes)
        else:
            try:
                knowledge.stream(
                    name_or_cypher, partial(_print_rows, form=form, changes={}), parameters, model
                )
            except WriteRefused as error:
                raise KbError("the query writes; pass --write to allow that") from error


def _print_rows(
    columns: Sequence[str], rows: Iterator[Mapping[str, Any]], form: TableFormat, changes: Mapping[str, int]
) -> None:
    first = list(islice(rows, 1))
    print_table(columns, chain(first, rows), form)
    if changed := [f"{count:,} {what.replace('_', ' ')}" for what, count in changes.items() if count]:
        log.info(", ".join(changed))
    elif not first:
        log.info("No rows")


def _list_library(form: TableFormat) -> None:
    from kb.store.queries import library

    rows = [
        {
            "query": name,
            "parameters": [
                each.name if each.default is None else f"{each.name}={each.default}"
                for each in known.parameters.values()
                if each.name not in ("model", "shape")
            ],
            "answers": known.summary,
        }
        for name, known in library().items()
    ]
    print_table(["query", "parameters", "answers"], rows, form)
