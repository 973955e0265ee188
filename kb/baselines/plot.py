"""The plot of error against the number of training examples."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from kb.baselines.course import CLEAN
from kb.baselines.names import OURS
from kb.baselines.results import Trial
from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs

SUFFIXES = (".png", ".svg", ".pdf")
MARKERS = "osD^v<>"
LEAST_ERROR = 0.01
"""Percent. A logarithmic axis has no place for zero."""


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"the plot's name must end in one of {', '.join(SUFFIXES)}; got {path}")


def error_plot(trials: Sequence[Trial]) -> Figure:
    """A panel for each input of the baselines. Ours is the same line in both."""
    figure = Figure((11, 4.8), dpi=110, layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for panel, cropped in zip(panels, (False, True), strict=True):
        for index, system in enumerate(dict.fromkeys(trial.system for trial in trials)):
            points = sorted(
                (trial.examples, max(LEAST_ERROR, 100 * (1 - trial.accuracy[CLEAN])))
                for trial in trials
                if trial.system == system and (trial.cropped == cropped or system == OURS)
            )
            colour, width = ("black", 2.5) if system == OURS else (colormaps["tab10"](index % 10), 1.2)
            marker = MARKERS[index % len(MARKERS)]
            panel.loglog(*zip(*points, strict=True), marker=marker, ms=4, c=colour, lw=width, label=system)
        panel.set_title("Baselines with our cropping" if cropped else "Baselines on the images as given")
        panel.set_xlabel("training examples")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter(NullFormatter())
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("error on clean digits, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def save_plot(trials: Sequence[Trial], path: Path, force: bool = False) -> None:
    check_plot_path(path)
    with Outputs(force=force).writing(path) as scratch:
        error_plot(trials).savefig(scratch, format=path.suffix[1:])
