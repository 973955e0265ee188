"""The pictures of docs/accuracy.md, and the paper's figures 7 to 9 in docs/architecture.md."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from harness import MNIST_TRAIN, ROOT, Bench
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kb.datasets.sources import read_source
from kb.features.bindings import Measured
from kb.features.feature_class import FeatureClass
from kb.features.model import Model
from kb.runtime.compiled import Array
from kb.shape.describe import describe

PART_COLOURS = ("#d1495b", "#00798c")
SHOWN = 5


def draw_all(bench: Bench, found: Mapping[str, Any], paper: Model, chosen: Sequence[tuple[str, int]]) -> None:
    """`chosen` are labels with classes of the paper's model: one for 5, two for 2 and one for 3."""
    examples = read_source(bench.data / MNIST_TRAIN, per_class=100)
    crops = {label: [each.crop.pixels for each in examples if each.label == label] for label, _ in chosen}
    _save(_learning_curve(found), "learning-curve")
    _save(_classes(paper, chosen[:1], crops), "paper-figure-7")
    _save(_ranges(paper, paper.classes[chosen[0][1]], crops["5"]), "paper-figure-8")
    _save(_classes(paper, chosen[1:], crops), "paper-figure-9")


def _save(figure: Figure, name: str) -> None:
    figure.savefig(ROOT / "docs" / "images" / f"{name}.png", dpi=90, metadata={"Software": None})


def _learning_curve(found: Mapping[str, Any]) -> Figure:
    figure = Figure((6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    draws = {int(count): 100 - np.array(each) for count, each in found["few"].items()} | {
        6000: 100 - np.array([found["full"]])
    }
    axes.loglog(list(draws), [errors.mean() for errors in draws.values()], color=PART_COLOURS[1])
    for count, errors in draws.items():
        axes.plot([count] * len(errors), errors, "o", color=PART_COLOURS[1], alpha=0.6)
    axes.set(
        xlabel="examples of each digit",
        ylabel="error on MNIST test, %",
        title="The default preset: a dot for each draw",
    )
    axes.set_xticks(list(draws), [f"{count:,}" for count in draws])
    axes.set_yticks(ticks := [0.5, 1, 2, 5, 10, 20], map(str, ticks))
    axes.grid(alpha=0.3)
    return figure


def _classes(model: Model, chosen: Sequence[tuple[str, int]], crops: Mapping[str, list[Array]]) -> Figure:
    """A row for each class: its parts on some of its members, and what it matches of each digit."""
    figure = Figure((9, 2 * len(chosen)), layout="constrained")
    grid = figure.subplots(len(chosen), SHOWN + 1, squeeze=False, width_ratios=[1] * SHOWN + [2.5])
    for row, (label, position) in zip(grid, chosen, strict=True):
        feature, graphs = model.classes[position], describe(crops[label], model.shape)
        bindings = {glyph: Measured(graphs, glyph).best_binding(feature) for glyph in range(len(graphs))}
        members = [(glyph, binding) for glyph, binding in bindings.items() if binding]
        for axes in row[:SHOWN]:
            axes.set_axis_off()
        for axes, (glyph, binding) in zip(row[:SHOWN], members, strict=False):
            axes.imshow(crops[label][glyph], cmap="Greys", vmax=900, interpolation="bicubic")
            for index, colour in zip(binding, PART_COLOURS, strict=False):
                axes.plot(
                    *graphs.in_crop(glyph, graphs.points(graphs.rows(glyph)[index])).T,
                    "o-",
                    color=colour,
                    ms=3,
                    alpha=0.8,
                )
        row[-1].bar(model.labels, 100 * model.validation.hit_rates[position], color="#555")
        row[-1].set(ylim=(0, 100), ylabel="matched, %", title=f"{feature.structure} for {label}")
    return figure


def _ranges(model: Model, feature: FeatureClass, crops: list[Array]) -> Figure:
    graphs, turns, drops = describe(crops, model.shape), [], []
    for glyph in range(len(graphs)):
        measured = Measured(graphs, glyph)
        if binding := measured.best_binding(feature):
            turns.append(measured.value(binding, "a", "turn"))
            bearing, span = (
                np.radians(measured.value(binding, "ab", "bearing")),
                measured.value(binding, "ab", "span"),
            )
            drops.append(span * np.sin(bearing) / measured.value(binding, "a", "coverage"))
    figure = Figure((9, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    _spread(left, np.array(drops), "drop from the top arc's centre to the other's, over the top arc's length")
    _spread(right, np.array(turns), "turn of the top arc, degrees")
    left.legend(loc="upper left")
    return figure


def _spread(axes: Axes, values: Array, name: str) -> None:
    bins = np.histogram_bin_edges(values, 16).tolist()
    for some, colour in zip((values, values[:20]), PART_COLOURS[::-1], strict=True):
        axes.hist(some, bins, color=colour, alpha=0.7, label=f"{len(some)} examples")
        axes.vlines(
            [some.min(), some.max()],
            0,
            1,
            transform=axes.get_xaxis_transform(),
            colors=colour,
            linestyles="dashed",
        )
    axes.set_xlabel(name, fontsize=8)
