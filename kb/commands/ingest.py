from typing import Annotated

import typer

from kb.commands.options import SchedulerOption, SeedOption, SourceArgument
from kb.commands.printing import printable
from kb.runtime.progress import log

MOST_LISTED = 10


def ingest(
    source: SourceArgument,
    name: Annotated[str, typer.Option(metavar="DATASET", help="The dataset to create or add to.")],
    per_class: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take a draw of N for each label.")
    ] = None,
    seed: SeedOption = 0,
    text: Annotated[
        str | None, typer.Option(help="What is written on SOURCE, a photographed sheet; | ends a line.")
    ] = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Store labelled glyphs and their graphs in the knowledge base."""
    from kb import KnowledgeBase
    from kb.datasets.sources import stream_source

    examples = stream_source(source, per_class, seed, text)
    with KnowledgeBase.open() as knowledge:
        result = knowledge.ingest(examples, name, scheduler=scheduler)
    for item, old, new in result.relabelled[:MOST_LISTED]:
        log.info(printable(f"Relabelled {item}: {old} is now {new}"))
    for item in result.blank[:MOST_LISTED]:
        log.warning(printable(f"Left out {item}: it holds no ink"))
    blank = f", {len(result.blank):,} blank" if result.blank else ""
    print(
        f"{name}: {result.added:,} added, {result.unchanged:,} already there, "
        f"{len(result.relabelled):,} relabelled{blank}"
    )
