"""A model as a list of entries that can be edited, and the new model that an edited list gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.model import Model, Overlap, Seed, Validation
from kb.features.model_file import content_hash
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs


@dataclass(frozen=True)
class Entry:
    """One class with its numbers by label. A label that is left out has none."""

    feature: FeatureClass
    votes: dict[str, int]
    hits: dict[str, int]
    seed: Seed | None = None
    portrays: dict[str, int] = field(default_factory=dict)
    """Its rank in the portraits that it is in."""
    refusal_votes: tuple[int, ...] = ()
    only_refuses: bool = False

    @staticmethod
    def of(model: Model, position: int) -> "Entry":
        votes, hits = (
            dict(zip(model.labels, table[position].tolist(), strict=True))
            for table in (model.votes, model.validation.hits)
        )
        ranks = {label: own.index(position) for label, own in model.portraits.items() if position in own}
        return Entry(model.classes[position], votes, hits, model.seeds[position], ranks)

    def to_json(self) -> dict[str, Any]:
        """Without its hits, which are counted again when it returns to a model."""
        return {
            "class": self.feature.to_json(),
            "votes": self.votes,
            "seed": self.seed and list(self.seed),
            "portrays": self.portrays,
            "refusal_votes": list(self.refusal_votes),
            "only_refuses": self.only_refuses,
        }

    @staticmethod
    def from_json(row: dict[str, Any]) -> "Entry":
        return Entry(
            FeatureClass.from_json(row["class"]),
            row["votes"],
            {},
            row["seed"] and Seed(*row["seed"]),
            dict(row.get("portrays", {})),
            tuple(row.get("refusal_votes", ())),
            row.get("only_refuses", False),
        )


def entries(model: Model) -> list[Entry]:
    return [Entry.of(model, position) for position in range(len(model.classes))]


def derived(old: Model, kept: Sequence[Entry], new_labels: Sequence[str] = (), **provenance: Any) -> Model:
    """A model of these entries that names `old` as its parent. New labels start with a bias of 0."""
    labels, padding = (*old.labels, *new_labels), (0, len(new_labels))

    def table(rows: Sequence[dict[str, int]]) -> Array:
        return np.array([[row.get(label, 0) for label in labels] for row in rows], np.int64)

    position = {entry.feature: index for index, entry in enumerate(kept)}
    pairs = [(old.classes[each.first], old.classes[each.second], each.jaccard) for each in old.overlaps]
    inherited = {name: value for name, value in old.provenance.items() if name != "validation_accuracy"}
    return replace(
        old,
        name="corrected",
        labels=labels,
        classes=tuple(entry.feature for entry in kept),
        votes=table([entry.votes for entry in kept]),
        biases=np.pad(old.biases, padding),
        validation=replace(
            old.validation, glyphs=np.pad(old.validation.glyphs, padding), hits=table([e.hits for e in kept])
        ),
        seeds=tuple(entry.seed for entry in kept),
        overlaps=tuple(
            Overlap(position[first], position[second], jaccard)
            for first, second, jaccard in pairs
            if first in position and second in position
        ),
        portraits=_portraits(old, kept),
        provenance=inherited | provenance | {"parent": content_hash(old)},
    )


def _portraits(old: Model, kept: Sequence[Entry]) -> dict[str, tuple[int, ...]]:
    """A class that returns takes its old rank again, among those that had closed up."""
    had, found = set(old.classes), dict[str, list[int]]()
    for _, rank, label, index in sorted(
        (entry.feature not in had, rank, label, index)
        for index, entry in enumerate(kept)
        for label, rank in entry.portrays.items()
    ):
        found.setdefault(label, []).insert(rank, index)
    return {label: tuple(own) for label, own in found.items()}


def remeasured(model: Model, graphs: Graphs, labels: Sequence[str], on_training_data: bool = False) -> Model:
    """Count every class's hits again on these glyphs, so that new and old classes have comparable rates.

    A label with no glyph among them keeps its old counts.
    """
    positions = np.array([model.labels.index(label) if label in model.labels else -1 for label in labels])
    known, old = positions >= 0, model.validation
    matches = MemoryEngine(model.classes).match(graphs)[known]
    new = Validation.counted(matches, positions[known], len(model.labels), on_training_data)
    present = new.glyphs > 0
    return replace(
        model,
        validation=Validation(
            np.where(present, new.glyphs, old.glyphs),
            np.where(present, new.hits, old.hits),
            on_training_data or old.on_training_data,
        ),
    )
