"""How a model's part types and classes are reused: among labels, together, and in other alphabets."""

from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from kb.classify.evaluation import Evaluation
from kb.classify.scores import view_scores
from kb.features.english import english
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.insight import network
from kb.insight.economy import SIZES, best_first, reduced
from kb.insight.hierarchy import Hierarchy, transfer
from kb.insight.sample import Sample
from kb.runtime.compiled import Array
from kb.runtime.errors import UsageError
from kb.runtime.outputs import Outputs
from kb.shape.describe import describe
from kb.shape.graphs import Graphs
from kb.store.database import Database
from kb.store.glyphs import read_glyphs
from kb.store.queries import library
from kb.store.results import Table, ask

MOST_GLYPHS = 2000
"""Comparing every two classes takes time in proportion, and more glyphs change little."""
EVERY_ROW = 2**31 - 1
ON_PART_TYPES = ("vocabulary", "serves", "pairs", "growth", "sizes", "transfer")
"""The analyses that have nothing to say of a model of free ranges."""


def _titles(sample: str, across: str | None) -> dict[str, str]:
    shared_from = f"{network.SHARED_FROM:.0%}"
    titles = {
        "vocabulary": "the part types, with how many classes use each and the labels that it mainly serves",
        "serves": "for each part type, how many of its classes speak for each label",
        "pairs": "part types that occur together in a class",
        "growth": "how the vocabulary grows as labels are added one at a time",
        "sizes": f"accuracy with only the most used part types, in one view on half of {sample}: "
        "with the votes as trained, and refitted on the other half",
        "shared": f"classes that hit {shared_from} or more of two or more labels",
        "sharing": "how many classes each two labels share",
        "parts": "parts that recur across classes, with any free ranges rounded",
        "redundant": "classes that match nearly the same validation glyphs",
        "subsumed": "classes of which another is a wider form",
        "communities": f"classes that fire together, on {sample}",
        "economy": f"how few classes keep how much accuracy, chosen on half of {sample} "
        "and scored in one view on the other half",
    }
    foreign = {
        "transfer": f"how much of {across} needs no new part: new votes are fitted on half of it, "
        "and scored on the other half",
        "alphabets": f"the classes that single out each label of {across}",
    }
    return titles | (foreign if across else {})


def file_names(across: str | None) -> list[str]:
    """What `Reuse.save` writes: a table for each analysis, and then the network."""
    return [*(f"{name}.csv" for name in _titles("", across)), "network.graphml"]


class Reuse:
    """The analyses that `titles` names. Each is made when asked for, so keep the knowledge base open."""

    def __init__(
        self,
        database: Database,
        model: Model,
        sample: Sample,
        across: str | None = None,
        inputs: tuple[Path, ...] = (),
    ) -> None:
        self._database, self.model, self._across, self._inputs = database, model, across, inputs
        self.sample = sample.head(MOST_GLYPHS)

    @property
    def titles(self) -> dict[str, str]:
        """What each analysis shows, by its name."""
        return _titles(str(self.sample), self._across)

    @property
    def telling(self) -> list[str]:
        """The analyses that suit the model. With a vocabulary, `parts` would only repeat it."""
        idle = ("parts",) if self.model.is_worded else ON_PART_TYPES
        return [name for name in self.titles if name not in idle]

    def table(self, name: str, limit: int | None = None) -> Table:
        """One analysis. `limit` cuts the lists short, but not the curves or the labels' matrix."""
        match name:
            case "serves":
                return self.hierarchy.serves(limit)
            case "growth":
                return self._ask(name)
            case "sizes":
                return self.hierarchy.sizes(self.matrix)
            case "transfer" if self._across:
                foreign = Sample.of(self._across, read_glyphs(self._database, [self._across]))
                return transfer(self.model, foreign.head(MOST_GLYPHS))
            case "sharing":
                return self._sharing()
            case "economy":
                return self._economy
            case "communities":
                return self._communities(limit)
            case "alphabets" if self._across:
                return self._ask(name, dataset=self._across)
            case _ if name in self.titles:
                return self._ask(name, limit=limit or EVERY_ROW)
        raise UsageError(f"there is no analysis {name!r}; choose from {', '.join(self.titles)}")

    def together(self, limit: int | None = None) -> Table:
        """The analyses that suit the model in one table, whose first column names them."""
        # A matrix has labels for columns, so its cells come as rows.
        as_rows = {"sharing": {}, "serves": {"limit": limit or EVERY_ROW}}
        tables = {
            name: self._ask(name, **as_rows[name]) if name in as_rows else self.table(name, limit)
            for name in self.telling
        }
        blank = dict.fromkeys(["analysis", *(column for each in tables.values() for column in each.columns)])
        return Table(
            list(blank), [blank | {"analysis": name} | row for name in tables for row in tables[name]]
        )

    def save(self, folder: str | Path, force: bool = False) -> list[Path]:
        """Write each analysis as CSV, and the network as GraphML. Returns the files.

        With `force`, they may replace files that are not our own output.
        """
        outputs, names = Outputs(self._inputs, force), file_names(self._across)
        outputs.check_folder(Path(folder), names)
        Path(folder).mkdir(parents=True, exist_ok=True)
        *tables, graphml = (Path(folder, name) for name in names)
        for file in tables:
            self.table(file.stem).save(file, force=force)
        with outputs.writing(graphml) as scratch:
            nx.write_graphml(self.network, scratch)
        return [*tables, graphml]

    def _ask(self, name: str, **arguments: Any) -> Table:
        return ask(self._database, library()[name], {"model": self.model.name, **arguments})

    @cached_property
    def sharing(self) -> Array:
        """[label, label]: how many classes both share, in the order of the model's labels."""
        counts = {(row["label"], row["other"]): row["classes"] for row in self._ask("sharing")}
        labels = self.model.labels
        return np.array([[counts.get((label, other), 0) for other in labels] for label in labels])

    def _sharing(self) -> Table:
        # No label is empty, so none can take the first column's name.
        columns, rows = ["", *self.model.labels], zip(self.model.labels, self.sharing.tolist(), strict=True)
        return Table.of(columns, ([label, *counts] for label, counts in rows))

    @cached_property
    def graphs(self) -> Graphs:
        return describe(self.sample.crops, self.model.shape)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.model, self.sample, self.graphs)

    @cached_property
    def matrix(self) -> Array:
        """[glyph, class]: which classes the sample's glyphs match, in the plain view."""
        return MemoryEngine(self.model.classes).match(self.graphs).dense()

    @cached_property
    def _together(self) -> nx.Graph:
        return network.firing_together(self.matrix)

    @cached_property
    def communities(self) -> list[list[int]]:
        """Groups of the classes' positions."""
        return network.communities(self._together)

    @cached_property
    def network(self) -> nx.Graph:
        return network.reuse_network(self.model, self._together, self.communities)

    def _communities(self, limit: int | None) -> Table:
        rates, rows = self.model.validation.hit_rates, []
        for number, members in enumerate(self.communities[:limit], 1):
            mean, central = rates[members].mean(axis=0), self.model.classes[members[0]]
            hit = [index for index in np.argsort(-mean, kind="stable") if mean[index] >= mean.max() / 2]
            labels = [self.model.labels[index] for index in hit]
            rows.append([number, len(members), labels, len(self.sample), central.key, english(central)])
        return Table.of(["community", "classes", "fires_on", "rests_on", "class", "english"], rows)

    @cached_property
    def _order(self) -> list[int]:
        chosen = self.sample.half(0)
        return best_first(self.model, self.matrix[chosen], [self.sample.labels[index] for index in chosen])

    def reduced(self, size: int) -> Model:
        """The model of the best `size` classes, as the economy table scores it."""
        if size < 1:
            raise UsageError(f"a model needs at least one class; got {size}")
        return reduced(self.model, self._order[:size])

    @cached_property
    def _economy(self) -> Table:
        held, total = self.sample.halves()[1], len(self.model.classes)
        graphs, rows = describe(held.crops, self.model.shape), []
        for model in [*(self.reduced(size) for size in SIZES if size < total), self.model]:
            _, scores = view_scores(model, MemoryEngine(model.classes), graphs)
            evaluation = Evaluation(held.labels, [model.labels[best] for best in scores.argmax(axis=1)])
            rows.append([len(model.classes), evaluation.accuracy, len(held)])
        return Table.of(["classes", "accuracy", "rests_on"], rows)

    def _repr_html_(self) -> str:
        return "".join(self.table(name, 5).html(self.titles[name]) for name in self.telling)

    def __repr__(self) -> str:
        return f"<Reuse of {self.model.name}: {', '.join(self.titles)}>"
