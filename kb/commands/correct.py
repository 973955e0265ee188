from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import ForceOption, ModelOption, OnOption, SeedOption, SourceArgument
from kb.commands.printing import print_table
from kb.runtime.errors import UsageError
from kb.runtime.text import printable

if TYPE_CHECKING:
    from kb import KnowledgeBase
    from kb.insight.correction import Correction

CHANGES_SHOWN = 10

NameOption = Annotated[str | None, typer.Option(metavar="MODEL", help="Keep the new model under this name.")]
OutOption = Annotated[Path | None, typer.Option(metavar="MODEL_FILE", help="Write the new model to a file.")]


def correct(
    model: ModelOption = None,
    disable: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS|TYPE", help="Take a class out, or every class of a part type."),
    ] = None,
    enable: Annotated[list[str] | None, typer.Option(metavar="CLASS|TYPE", help="Put one back.")] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="CLASS:a.turn=150..300", help="Set a range; =any drops it."),
    ] = None,
    add: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Add the class of a TOML or JSON file.")
    ] = None,
    add_words: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'LABEL: WORDS'",
            help="Add a class, as in '9: a loop in the upper half, above a long upright line'.",
        ),
    ] = None,
    on: OnOption = None,
    name: NameOption = None,
    out: OutOption = None,
    force: ForceOption = False,
) -> None:
    """Try changes to a model's classes, and see the effect. Only --name or --out keeps them."""
    from kb.api.inputs import inputs_of
    from kb.learn.correct import AddClass, Change, Disable, Enable, SetRange
    from kb.runtime.outputs import Outputs

    Outputs(inputs_of(model, on, *add or []), force).check(out)
    changes: list[Change] = [
        *map(Enable, enable or []),
        *map(SetRange.parse, ranges or []),
        *map(AddClass.read, add or []),
        *map(AddClass.parse, add_words or []),
        *map(Disable, disable or []),
    ]
    if not changes:
        raise UsageError("name at least one change: --disable, --enable, --range, --add or --add-words")
    _try(lambda knowledge: knowledge.correct(*changes, model=model, on=on), name, out, force)


def teach(
    source: SourceArgument,
    model: ModelOption = None,
    on: OnOption = None,
    seed: SeedOption = 0,
    name: NameOption = None,
    out: OutOption = None,
    force: ForceOption = False,
) -> None:
    """Teach a model new labels from a few examples of each. Only --name or --out keeps them."""
    from kb.api.inputs import inputs_of
    from kb.datasets.sources import read_source
    from kb.runtime.outputs import Outputs

    Outputs(inputs_of(model, on, source), force).check(out)
    examples = read_source(source)
    _try(lambda knowledge: knowledge.teach(examples, model, on, seed), name, out, force)


def _try(
    change: Callable[["KnowledgeBase"], "Correction"], name: str | None, out: Path | None, force: bool
) -> None:
    from kb import KnowledgeBase
    from kb.store.models import check_new_name

    with KnowledgeBase.open() as knowledge:
        if name is not None:
            check_new_name(knowledge.database, name)
        correction = change(knowledge)
        print(printable(str(correction)), flush=True)
        if changed := correction.changed:
            print()
            print_table(changed.columns, changed.rows[:CHANGES_SHOWN])
            print(f"and {len(changed) - CHANGES_SHOWN:,} more\n" * (len(changed) > CHANGES_SHOWN))
        if out:
            correction.save(out, force)
            print(printable(f"Wrote {out}"))
        if name is not None:
            print(f"Stored as {knowledge.keep(correction, name).name}")
        if name is None and not out:
            print("Nothing was kept. To keep it, add --name MODEL or --out FILE.")
