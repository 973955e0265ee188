"""Rewrite the tables and the plot of docs/accuracy.md, measuring whatever has not been saved.

DATA holds the folders mnist, usps, photos and cheques.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from harness import MNIST_TEST, MNIST_TRAIN, ROOT, publish

from kb import Recognizer, show_progress
from kb.baselines.comparison import Comparison
from kb.baselines.course import CLEAN, TESTS, Course
from kb.baselines.digits import Digits
from kb.baselines.names import MAIN_SYSTEMS, OURS, SYSTEMS
from kb.baselines.pages import Pages, page_trials
from kb.baselines.plot import save_plot
from kb.baselines.results import PageTrial, Results, Trial
from kb.baselines.tables import Row, page_rows, trial_rows

SAVED = ROOT / "benchmarks" / "comparison.jsonl"
PLOT = ROOT / "docs" / "images" / "comparison.png"
IN_THE_HEADINGS = ("examples", "folder")
FIRST, MNIST, USPS = "MNIST, first 1,000", "MNIST", "USPS"
ALLOWED = {FIRST: 2.0, MNIST: 0.4, USPS: 0.4}
"""Points by which a measured error may differ from the published one and still reproduce it."""


class Published(NamedTuple):
    system: str
    training: str
    error: float


PUBLISHED = [
    Published("pixels-linear", FIRST, 15.38),
    Published("pixels-intersection", FIRST, 13.29),
    Published("pixels-polynomial", FIRST, 7.41),
    Published("pixels-rbf", FIRST, 8.10),
    Published("pyramid-linear", FIRST, 14.84),
    Published("pyramid-intersection", FIRST, 9.02),
    Published("pyramid-polynomial", FIRST, 7.71),
    Published("pyramid-rbf", FIRST, 6.57),
    Published("nearest-neighbour", MNIST, 3.0),
    Published("histograms-intersection", MNIST, 0.79),
    Published("one-tree", MNIST, 7.0),
    Published("trees", MNIST, 0.8),
    Published("lenet-5", MNIST, 0.8),
    Published("lenet-modern", MNIST, 0.4),
    Published("histograms-intersection", USPS, 3.4),
    Published("tangent-distance", USPS, 2.5),
]


def reproduction_row(published: Published, trials: Sequence[Trial]) -> Row:
    as_given, cropped = (round(100 * (1 - trial.accuracy[CLEAN]), 2) for trial in trials)
    within = [
        round(abs(error - published.error), 2) <= ALLOWED[published.training] for error in (as_given, cropped)
    ]
    return {
        "system": published.system,
        "trained on": published.training,
        "published error %": published.error,
        "as given %": as_given,
        "cropped %": cropped,
        "reproduced": "yes" if within[0] else "only cropped" if within[1] else "no",
    }


def best_modes(trials: Sequence[PageTrial]) -> list[PageTrial]:
    """Each engine once, in the mode that reads the most files exactly."""
    engines = groupby(trials, lambda trial: trial.system.removesuffix("-line"))
    return [max(modes, key=lambda trial: trial.exact) for _, modes in engines]


def publish_rows(
    name: str, rows: Sequence[Row], higher: Sequence[str] = (), lower: Sequence[str] = ()
) -> None:
    """In the columns where `higher` or `lower` is better, a figure that beats our row's is bold."""
    ours = next((row for row in rows if row["system"] == OURS), {})

    def cell(column: str, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or "came trained"
        text = f"{value:,.2f}" if column.endswith(("%", "MB")) else f"{value:,}"
        beats = (column in higher and value > ours[column]) or (column in lower and value < ours[column])
        return f"**{text}**" if beats else text

    columns = [column for column in rows[0] if column not in IN_THE_HEADINGS]
    publish("accuracy.md", name, columns, [[cell(column, row[column]) for column in columns] for row in rows])


def main(
    data: Path,
    again: Annotated[list[str] | None, typer.Option(help="A system to measure again. Repeatable.")] = None,
    model: Annotated[Path | None, typer.Option(help="Ours, already trained on all of MNIST.")] = None,
) -> None:
    show_progress()
    results = Results(SAVED, again or [])
    trained = Recognizer.load(model).model if model else None
    train, test = (Digits.load(data / name) for name in (MNIST_TRAIN, MNIST_TEST))
    usps_train, usps_test = (Digits.load(data / "usps" / f"{half}.npz") for half in ("train", "test"))
    whole = Comparison(Course(test, usps_test), results)
    clean, postal = (Comparison(Course(digits, scene_digits=0), results) for digits in (test, usps_test))

    settings = {FIRST: (clean, train[:1000]), MNIST: (whole, train), USPS: (postal, usps_train)}
    reproduced = []
    for published in PUBLISHED:
        comparison, draw = settings[published.training]
        reproduced.append(reproduction_row(published, comparison.trials(draw, [published.system])))
    full, thousand = whole.trials(train, MAIN_SYSTEMS, trained), whole.trials(train.per_class(100), SYSTEMS)
    few = [trial for count in (1, 10) for trial in clean.trials(train.per_class(count), MAIN_SYSTEMS)]
    publish_rows("published", reproduced)
    for name, trials in (("full", full), ("thousand", thousand)):
        publish_rows(name, trial_rows(trials), higher=[f"{test} %" for test in TESTS])
    for name in ("photos", "cheques"):
        rows = page_rows(best_modes(page_trials(Pages.load(data / name), results)))
        publish_rows(name, rows, higher=["exact %"], lower=["digit error %"])
    save_plot([trial for trial in (*few, *thousand, *full) if trial.system in MAIN_SYSTEMS], PLOT, force=True)


if __name__ == "__main__":
    typer.run(main)
