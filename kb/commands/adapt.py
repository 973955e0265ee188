from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import (
    ForceOption,
    FormOption,
    ModelOption,
    NameOption,
    OutOption,
    QueriesOption,
    SeedOption,
)
from kb.commands.printing import print_grid


def adapt(
    source: Annotated[
        Path,
        typer.Argument(
            help="A folder of lines with a labels.csv, one of forms with a truth.csv, or a batch."
        ),
    ],
    model: ModelOption = None,
    name: NameOption = None,
    out: OutOption = None,
    queries: QueriesOption = None,
    seed: SeedOption = 0,
    form: FormOption = None,
    force: ForceOption = False,
) -> None:
    """Make a new model that reads your own lines better, from their texts alone."""
    from kb import KnowledgeBase
    from kb.api.inputs import inputs_of
    from kb.features.model_file import save_model
    from kb.runtime.outputs import Outputs

    Outputs(inputs_of(model, source, queries, form), force).check(out)
    with KnowledgeBase.open() as knowledge:
        made = knowledge.adapt(source, model, name, queries, seed, form)
    if out:
        save_model(made.model, out, force)
    print(f"Stored as {made.model.name}" + f", and wrote {out}" * bool(out))
    print(f"On the lines that were held back:\n  before: {made.before}\n  after:  {made.after}")
    if made.after.right < made.before.right:
        print("The old model read more of them, so keep to it unless other lines show a gain.")
    if doubted := made.doubted:
        print(f"\nTranscripts that it could not believe, and left out: {len(doubted.given):,}")
        print_grid(
            ["file", "given", "read"], list(zip(doubted.names, doubted.given, doubted.read, strict=True))
        )
