import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import ForceOption, FormOption, ModelOption, SchedulerOption, SingleOption
from kb.commands.printing import printable
from kb.runtime.errors import UsageError
from kb.runtime.progress import log, progress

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
    XLSX = "xlsx"


def recognize(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Images, PDFs, folders, or IDX and .npz stacks.")
    ],
    model: ModelOption = None,
    single: SingleOption = False,
    engine: Annotated[
        EngineName, typer.Option(help="Where classes are matched. Both give the same result.")
    ] = EngineName.MEMORY,
    form: FormOption = None,
    style: Annotated[
        ReadingFormat | None,
        typer.Option(
            "--format", case_sensitive=False, help="Default: as --out is named, csv for a form, or text."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results here. xlsx needs it.")
    ] = None,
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
        str | None, typer.Option(metavar="NAME", help="Store what was read, as a batch and as a dataset.")
    ] = None,
    scheduler: SchedulerOption = None,
    force: ForceOption = False,
) -> None:
    """Read the numbers in images."""
    from kb import Recognizer
    from kb.api.references import model_outside_store, referred_form
    from kb.image.stacks import is_stack_file
    from kb.reading.batches import image_files
    from kb.reading.export import Take, format_of, printer, saving
    from kb.reading.options import Options
    from kb.reading.overlay_folder import OverlayFolder
    from kb.reading.review import Review
    from kb.runtime.outputs import Outputs

    options = Options(single, tuple(map(parsed_region, region or ())), min_confidence, referred_form(form))
    names = [field.name for field in options.form.fields] if options.form else None
    chosen = format_of(out, style) if out else style or ("csv" if form else "text")
    if chosen == ReadingFormat.XLSX and not out:
        raise UsageError("a workbook is a file; name it with --out FILE.xlsx")
    if review and review.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--review takes the name of an .html file to write; got {review}")
    outputs = Outputs([*paths, model, *(options.form.files if options.form else ())], force)
    outputs.check(review, out)
    tally = Review(review is not None, "field" if form else "number")
    takers: list[Take] = [_say_error, tally.add]
    if not out:
        takers.append(printer(sys.stdout, chosen, names, len(paths) > 1 or paths[0].is_dir()))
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
            takers += (
                [] if store is None else [stack.enter_context(knowledge.storing(store, found, options.form))]
            )
        recognizer = knowledge.recognizer(found) if engine is EngineName.CYPHER else Recognizer.load(found)
        log.info("Model: %s", recognizer.model.name)
        is_stack = paths[0].is_file() and is_stack_file(paths[0])
        files = sum(1 for _ in image_files(paths, skip))
        advance = stack.enter_context(progress("Reading", None if is_stack else files))
        takers += [stack.enter_context(saving(out, chosen, names, outputs))] if out else []
        images = bool(overlay or review or store or chosen == ReadingFormat.XLSX)
        for reading in recognizer.read_all(
            paths, single, options.regions, min_confidence, scheduler, images, options.form
        ):
            for take in takers:
                take(reading)
            advance(is_stack or reading.page == 1)
    if review:
        tally.save(review, outputs)
    log.info("%s", tally)
    if tally.failed:
        raise typer.Exit(1)


def _say_error(reading: "Reading") -> None:
    if reading.error:
        log.error("kb: %s", printable(reading.error))


def parsed_region(text: str) -> "Region":
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError as error:
        raise UsageError(f"a region is four fractions, such as 0,0.5,1,0.5; got {text!r}") from error
    return x, y, width, height
