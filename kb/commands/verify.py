from dataclasses import asdict
from typing import Annotated

import typer

from kb.commands.options import ModelOption
from kb.commands.printing import print_table
from kb.runtime.errors import KbError
from kb.runtime.progress import log

MOST_LISTED = 20


def verify(
    model: ModelOption = None,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most stored glyphs to compare on.")
    ] = 1000,
) -> None:
    """Check that Cypher and the in-memory matcher agree on stored glyphs."""
    from kb import KnowledgeBase
    from kb.api.references import model_outside_store

    reference = model_outside_store(model) or model
    with KnowledgeBase.open() as knowledge:
        found = knowledge.model(reference)
        log.info("Model: %s", found.name)
        result = knowledge.verify(found, limit)
    compared = f"{result.classes:,} classes on {result.glyphs:,} glyphs"
    if result.disagreements:
        rows = [asdict(each) for each in result.disagreements[:MOST_LISTED]]
        print_table(list(rows[0]), rows)
        raise KbError(f"{len(result.disagreements):,} disagreements among {compared}")
    print(f"Own queries, the bulk query and the matcher agree: {compared}, {result.matches:,} matches")
