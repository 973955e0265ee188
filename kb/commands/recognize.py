import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import ForceOption, ModelOption, SchedulerOption, SingleOption
from kb.commands.printing import printable
from kb.runtime.errors import UsageError
from kb.runtime.progress import log, progress
from kb.runtime.spreadsheet import write_rows

if TYPE_CHECKING:
    from kb.reading.options import Region
    from kb.reading.reading import Reading

SKIPPED_NAMED = 5
"""The rest are only counted."""


class EngineName(StrEnum):
    MEMORY = "memory"
    CYPHER = "cypher"


class ReadingFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"


def recognize(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Images, PDFs, folders, or IDX and .npz stacks.")
    ],
    model: ModelOption = None,
    single: SingleOption = False,
    engine: Annotated[
        EngineName, typer.Option(help="Where classes are matched. Both give the same result.")
    ] = EngineName.MEMORY,
    form: Annotated[ReadingFormat, typer.Option("--format", case_sensitive=False)] = ReadingFormat.TEXT,
    region: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,W,H", help="A part to read, in fractions of the page. Repeatable."),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="0..1", help="Refuse glyphs that are less sure.")
    ] = 0.0,
    overlay: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Draw each reading over its page.")
    ] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Show the crops to check, least sure first.")
    ] = None,
    store: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Put what was read in the knowledge base.")
    ] = None,
    scheduler: SchedulerOption = None,
    force: ForceOption = False,
) -> None:
    """Read the numbers in images."""
    from kb import Recognizer
    from kb.api.references import model_outside_store
    from kb.image.stacks import is_stack_file
    from kb.reading.batches import image_files
    from kb.reading.options import Options
    from kb.reading.overlay_folder import OverlayFolder
    from kb.reading.review import Review
    from kb.runtime.outputs import Outputs

    options = Options(single, tuple(map(parsed_region, region or ())), min_confidence)
    if review and review.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--review takes the name of an .html file to write; got {review}")
    outputs = Outputs([*paths, model], force)
    outputs.check(review)
    tally = Review(with_pictures=review is not None)
    takers = [_printer(form, name_files=len(paths) > 1 or paths[0].is_dir()), tally.add]
    if overlay:
        overlays = OverlayFolder(overlay, outputs)
        overlays.check(image_files(paths))
        takers.append(overlays.add)
    found = model_outside_store(model) or model

    def skip(path: Path) -> None:
        tally.skipped += 1
        if tally.skipped <= SKIPPED_NAMED:
            log.info("Skipping %s", printable(str(path)))

    with ExitStack() as stack:
        if engine is EngineName.CYPHER or store is not None:
            from kb import KnowledgeBase

            knowledge = stack.enter_context(KnowledgeBase.open())
            takers += [] if store is None else [stack.enter_context(knowledge.storing(store, found))]
        recognizer = knowledge.recognizer(found) if engine is EngineName.CYPHER else Recognizer.load(found)
        log.info("Model: %s", recognizer.model.name)
        is_stack = paths[0].is_file() and is_stack_file(paths[0])
        files = sum(1 for _ in image_files(paths, skip))
        advance = stack.enter_context(progress("Reading", None if is_stack else files))
        images = bool(overlay or review)
        for reading in recognizer.read_all(paths, single, options.regions, min_confidence, scheduler, images):
            for take in takers:
                take(reading)
            advance(is_stack or reading.page == 1)
    if review:
        tally.save(review, outputs)
    log.info("%s", tally)
    if tally.failed:
        raise typer.Exit(1)


def parsed_region(text: str) -> "Region":
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError as error:
        raise UsageError(f"a region is four fractions, such as 0,0.5,1,0.5; got {text!r}") from error
    return x, y, width, height


def _printer(form: ReadingFormat, name_files: bool) -> Callable[["Reading"], None]:
    from kb.reading.tables import CSV_COLUMNS, TSV_COLUMNS, csv_rows, tsv_rows

    pages = 0

    def show(reading: "Reading") -> None:
        nonlocal pages
        pages += 1
        if reading.error:
            log.error("kb: %s", printable(reading.error))
        if form is ReadingFormat.JSONL:
            print(json.dumps(reading.to_json()))
        elif form is ReadingFormat.CSV:
            write_rows(sys.stdout, [*[CSV_COLUMNS] * (pages == 1), *csv_rows(reading)])
        elif form is ReadingFormat.TSV:
            write_rows(sys.stdout, [*[TSV_COLUMNS] * (pages == 1), *tsv_rows(reading, pages)], "\t")
        elif name_files or not reading.error:
            for line in printable(reading.text).split("\n"):
                print(f"{printable(str(reading.file))}\t" * name_files + line)
        if name_files:
            sys.stdout.flush()

    return show
