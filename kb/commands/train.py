from typing import Annotated

import typer

from kb.commands.options import ForceOption, NameOption, OutOption, QueriesOption, SeedOption
from kb.runtime.progress import log


def train(
    datasets: Annotated[list[str], typer.Argument(metavar="DATASET...", help="The datasets to learn from.")],
    name: NameOption = None,
    preset: Annotated[
        str, typer.Option(metavar="default|quick|compact|precise|paper", help="How to propose classes.")
    ] = "default",
    where: Annotated[
        str | None,
        typer.Option(metavar="PREDICATE", help="Cypher on the glyph g, such as \"g.label <> '0'\"."),
    ] = None,
    queries: QueriesOption = None,
    vocabulary: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Use only this model's part types; `shipped` is the shipped model."
        ),
    ] = None,
    any_rotation: Annotated[
        bool, typer.Option("--any-rotation", help="Learn glyphs however they are turned.")
    ] = False,
    keep_slant: Annotated[
        bool, typer.Option("--keep-slant", help="For alphabets in which slant tells labels apart.")
    ] = False,
    refuse: Annotated[
        list[str] | None,
        typer.Option(metavar="DATASET", help="Marks that pages should refuse, such as letters."),
    ] = None,
    refusal: Annotated[bool, typer.Option(help="Also learn what is no glyph. Only pages need it.")] = True,
    seed: SeedOption = 0,
    out: OutOption = None,
    force: ForceOption = False,
) -> None:
    """Learn feature classes from stored glyphs, and store them as a model."""
    from kb import KnowledgeBase
    from kb.features.model_file import save_model
    from kb.learn.presets import find_preset
    from kb.runtime.outputs import Outputs

    find_preset(preset)
    Outputs([queries, vocabulary], force).check(out)
    with KnowledgeBase.open() as knowledge:
        model = knowledge.train(
            *datasets,
            name=name,
            preset=preset,
            where=where,
            queries=queries,
            seed=seed,
            any_rotation=any_rotation,
            keep_slant=keep_slant,
            refuse=refuse or (),
            refusal=refusal,
            vocabulary=vocabulary,
        )
    log.info("Model: %s", model.name)
    if out:
        save_model(model, out, force)
    types = f", over {len(model.vocabulary)} part types" * bool(model.vocabulary)
    print(f"{model.name}: {len(model.classes):,} classes for {len(model.labels)} labels{types}")
    for step in model.selection:
        print(f"  {step.name} dropped {step.dropped:,}")
    caveat = ", which include training glyphs or copies of them" if model.validation.on_training_data else ""
    print(
        f"Validation accuracy: {model.provenance['validation_accuracy']:.1%} "
        f"of {model.validation.glyphs.sum():,} glyphs{caveat}"
    )
