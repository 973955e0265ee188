from pathlib import Path
from typing import Annotated

import typer

from kb.baselines.names import MAIN_SYSTEMS, SYSTEMS
from kb.commands.options import ForceOption, FormatOption, SeedOption, TableFormat
from kb.commands.printing import print_table
from kb.runtime.errors import UsageError
from kb.runtime.progress import log

# Click would wrap a paragraph at its hyphens, and leaves one alone that starts with \b.
EPILOG = "\b\nSystems:\n" + "\n".join(f"  {name}{' (main)' * (name in MAIN_SYSTEMS)}" for name in SYSTEMS)


def compare(
    train: Annotated[
        str, typer.Option(metavar="SOURCE", help="An IDX file, an .npz, or a name such as mnist.")
    ] = "bundled",
    test: Annotated[
        str, typer.Option(metavar="SOURCE", help="The clean digits, also put into the scenes.")
    ] = "bundled-test",
    usps: Annotated[str | None, typer.Option(metavar="SOURCE", help="The USPS test digits.")] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="One of those below, or 'all'. Repeatable. Default: the main ones."
        ),
    ] = None,
    per_class: Annotated[
        list[int] | None, typer.Option(min=1, metavar="N", help="Train on N of each label. Repeatable.")
    ] = None,
    first: Annotated[
        list[int] | None,
        typer.Option(min=2, metavar="N", help="Train on the first N. Repeatable. With neither, on all."),
    ] = None,
    scenes: Annotated[
        int, typer.Option(min=0, max=2000, metavar="N", help="Digits in each kind of scene.")
    ] = 500,
    pages: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="Photos or cheques, with a labels.csv. Repeatable."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", metavar="MODEL", help="A trained model, for our row of the largest draw and for pages."
        ),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Plot error against examples.")] = None,
    results: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save each row here, and reuse the rows that it holds."),
    ] = None,
    seed: SeedOption = 0,
    form: FormatOption = TableFormat.TABLE,
    force: ForceOption = False,
) -> None:
    """Train the classic recognizers and ours on the same digits, and test them side by side."""
    from kb import Recognizer
    from kb.api.inputs import inputs_of
    from kb.baselines.comparison import Comparison
    from kb.baselines.course import Course
    from kb.baselines.digits import Digits
    from kb.baselines.pages import Pages, page_trials
    from kb.baselines.plot import check_plot_path, save_plot
    from kb.baselines.results import Results
    from kb.baselines.systems import chosen_systems
    from kb.baselines.tables import page_rows, trial_rows
    from kb.runtime.outputs import Outputs

    if pages and form is TableFormat.CSV:
        raise UsageError("--pages adds a second table, which CSV cannot hold; use --format jsonl")
    inputs = inputs_of(model, train, test, usps, *pages or [])
    # A results file is added to, whoever wrote it, and `Results` refuses any other kind.
    Outputs(inputs, force=True).check(plot, results)
    if plot:
        check_plot_path(plot)
        Outputs(inputs, force).check(plot)
    systems, saved = chosen_systems(system or []), Results(results)
    folders = [Pages.load(folder) for folder in pages or []]
    trained = Recognizer.load(model).model if model else None
    if trained or folders:
        log.info("Model: %s", Recognizer.load(trained).model.name)
    draws = Digits.load(train).draws(per_class or [], first or [], seed)
    comparison = Comparison(
        Course(Digits.load(test), Digits.load(usps) if usps else None, scenes, seed), saved
    )

    trials = [
        trial
        for draw in draws
        for trial in comparison.trials(draw, systems, trained if draw is draws[-1] else None)
    ]
    rows = trial_rows(trials)
    print_table(list(rows[0]), rows, form)
    if plot:
        save_plot(trials, plot, force)
    if rows := page_rows([trial for folder in folders for trial in page_trials(folder, saved, trained)]):
        print(end="\n" if form is TableFormat.TABLE else "")
        print_table(list(rows[0]), rows, form)
