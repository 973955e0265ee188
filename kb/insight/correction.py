"""What a change to a model does to its readings."""

from dataclasses import dataclass
from pathlib import Path

from kb.classify.evaluation import Evaluation
from kb.features.model import Model
from kb.features.model_file import save_model
from kb.insight.sample import Sample
from kb.store.results import Table


@dataclass(frozen=True, repr=False)
class Correction:
    """A new model beside the one that it was made from, both scored on the same glyphs."""

    old: Model
    model: Model
    sample: Sample
    before: Evaluation
    after: Evaluation
    inputs: tuple[Path, ...]
    """The files that it was made from."""

    @staticmethod
    def scored(old: Model, new: Model, sample: Sample, inputs: tuple[Path, ...]) -> "Correction":
        return Correction(old, new, sample, sample.evaluation(old), sample.evaluation(new), inputs)

    @property
    def changed(self) -> Table:
        """The glyphs that the two models read differently."""
        rows = zip(self.sample.names, self.sample.labels, self.before.read, self.after.read, strict=True)
        return Table.of(["glyph", "label", "before", "after"], (row for row in rows if row[2] != row[3]))

    @property
    def by_label(self) -> Table:
        before, after = self.before.by_label, self.after.by_label
        rows = ([label, score.glyphs, score.right, after[label].right] for label, score in before.items())
        return Table.of(["label", "glyphs", "right_before", "right_after"], rows)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the new model to a file. With `force`, it may replace one that is not our own output."""
        save_model(self.model, Path(path), force, self.inputs)

    def __repr__(self) -> str:
        changed = self.changed
        fixed, broken = (sum(row[when] == row["label"] for row in changed) for when in ("after", "before"))
        return "".join(f"{note[0].upper()}{note[1:]}\n" for note in self.model.provenance["changes"]) + (
            f"Accuracy on {self.sample}: {self.before.accuracy:.2%} before, {self.after.accuracy:.2%} after "
            f"({fixed:,} put right, {broken:,} put wrong)"
        )

    def _repr_html_(self) -> str:
        return self.by_label.html(repr(self))
