"""Corrections by hand: disable or enable a class, change a range, or add a class. The old model stays."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from kb.classify.scores import COVERAGE_POINTS
from kb.datasets.tables import ENCODINGS
from kb.features.feature_class import FeatureClass
from kb.features.model import Model, Rule
from kb.learn.derive import Entry, derived, entries, remeasured
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError, UsageError
from kb.shape.describe import describe

LARGEST_VOTE = 1_000_000
"""Far beyond any score, and small enough that sums of votes fit 32 bits."""
RANGE_TEXT = re.compile(r"(\w+):([abc]{1,2})\.(\w+)=(?:(\d+)\.\.(\d+)|any)")


class _Draft:
    """A model's classes, by key, while they are being changed."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.entries = {entry.feature.key: entry for entry in entries(model)}
        self.disabled: dict[str, Any] = dict(model.provenance.get("disabled", {}))
        self._renamed: dict[str, str] = {}

    def find(self, key: str) -> Entry:
        """A class answers to its old key too, so that one correction can change several of its ranges."""
        if (current := self._renamed.get(key, key)) not in self.entries:
            state = "has disabled the" if key in self.disabled else "has no"
            raise KbError(f"{self.model.name} {state} class {key!r}")
        return self.entries[current]

    def put(self, entry: Entry, instead_of: str | None = None) -> None:
        key = entry.feature.key
        if key in self.entries:
            raise KbError(f"{self.model.name} has that class already, as {key}")
        if instead_of:
            del self.entries[self.find(instead_of).feature.key]
            self._renamed[instead_of] = key
        self.entries[key] = entry
        self.disabled.pop(key, None)


@dataclass(frozen=True)
class Disable:
    """Take a class out. The new model remembers it, so that `Enable` can put it back."""

    key: str

    def apply(self, draft: _Draft) -> str:
        entry = draft.entries.pop(draft.find(self.key).feature.key)
        draft.disabled[entry.feature.key] = entry.to_json()
        return f"disabled {entry.feature.key}"


@dataclass(frozen=True)
class Enable:
    key: str

    def apply(self, draft: _Draft) -> str:
        if self.key not in draft.disabled:
            known = ", ".join(draft.disabled) or "none"
            raise KbError(f"{draft.model.name} has no disabled class {self.key!r}; disabled: {known}")
        try:
            entry = Entry.from_json(draft.disabled[self.key])
        except (KeyError, TypeError, ValueError) as error:
            raise KbError(f"the record of the disabled class {self.key} is damaged: {error}") from error
        draft.put(entry)
        return f"enabled {self.key}"


@dataclass(frozen=True)
class SetRange:
    """Set a range on a part or pair, such as `a` or `ab`, or drop it with no `ends`. The votes stay."""

    key: str
    owner: str
    measurement: str
    ends: tuple[int, int] | None

    @staticmethod
    def parse(text: str) -> "SetRange":
        if not (found := RANGE_TEXT.fullmatch(text.replace(" ", ""))):
            raise UsageError(
                f"a range looks like CLASS:a.turn=150..300 or CLASS:ab.bearing=any; got {text!r}"
            )
        return SetRange(found[1], found[2], found[3], (int(found[4]), int(found[5])) if found[4] else None)

    def apply(self, draft: _Draft) -> str:
        entry = draft.find(self.key)
        document = entry.feature.to_json()
        if not all(letter in document for letter in self.owner):
            raise KbError(f"the class {self.key} is {entry.feature.structure}, so it has no {self.owner}")
        if self.ends:
            document.setdefault(self.owner, {})[self.measurement] = list(self.ends)
        elif document.get(self.owner, {}).pop(self.measurement, None) is None:
            raise KbError(f"the class {self.key} has no range on {self.owner}.{self.measurement}")
        feature = _feature(document, f"the class {self.key}")
        draft.put(replace(entry, feature=feature, hits={}), instead_of=self.key)
        return f"changed {self.owner}.{self.measurement} of {self.key}, which is now {feature.key}"


@dataclass(frozen=True)
class AddClass:
    """A class of one's own that votes for one label; by default, as strongly as the strongest class."""

    feature: FeatureClass
    label: str
    vote: int | None = None

    @staticmethod
    def read(path: str | Path) -> "AddClass":
        """From TOML or JSON: a `label`, perhaps a `vote`, and a table for each part and pair."""
        text = str(from_bytes(Path(path).read_bytes(), cp_isolation=ENCODINGS, threshold=1.0).best() or "")
        try:
            document = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise KbError(f"{path} is not valid TOML or JSON: {error}") from error
        label, vote = document.pop("label", None), document.pop("vote", None)
        if type(label) not in (str, int):
            raise KbError(f'{path} must name, before its parts, the label to vote for, as in label = "7"')
        return AddClass(_feature(document, str(path)), str(label), vote)

    def apply(self, draft: _Draft) -> str:
        model = draft.model
        if self.label not in model.labels:
            raise KbError(f"{model.name} has no label {self.label!r}; `kb teach` adds one")
        vote = int(model.votes.max()) if self.vote is None else self.vote
        if type(vote) is not int or abs(vote) > LARGEST_VOTE:
            raise KbError(f"a vote is a whole number of at most {LARGEST_VOTE:,} either way; got {vote!r}")
        if model.rule is Rule.COVERAGE and not 0 < vote < COVERAGE_POINTS:
            raise KbError(
                f"{model.name} decides by coverage, so a vote is 1 to {COVERAGE_POINTS - 1}; got {vote}"
            )
        draft.put(Entry(self.feature, {self.label: vote}, {}))
        return f"added {self.feature.key}, which votes {vote:+} for {self.label}"


Change = Disable | Enable | SetRange | AddClass


def _feature(document: dict[str, Any], origin: str) -> FeatureClass:
    for owner, ranges in document.items():
        if not isinstance(ranges, dict):
            raise KbError(f"{origin}: {owner!r} is not a label, a vote, a part or a pair")
        for name, ends in ranges.items():
            if name == "kind":
                ranges[name] = str(ends).strip().lower()  # Cypher spells it with a capital
            elif not isinstance(ends, list) or list(map(type, ends)) != [int, int]:
                raise KbError(
                    f"{origin}: {owner}.{name} must be two whole numbers, as in [10, 40]; got {ends!r}"
                )
    try:
        return FeatureClass.from_json(document)
    except (ValueError, TypeError) as error:
        raise KbError(f"{origin}: {error}") from error


def corrected(
    model: Model, changes: Sequence[Change], crops: Sequence[Array], labels: Sequence[str]
) -> Model:
    """The model with the changes made in order. If a class is new, rates are measured on the glyphs."""
    if not changes:
        raise UsageError("name at least one change: a class to disable, enable or add, or a range to set")
    draft = _Draft(model)
    notes = [change.apply(draft) for change in changes]
    if not draft.entries:
        raise KbError("a model needs at least one class")
    new = derived(model, list(draft.entries.values()), changes=notes, disabled=draft.disabled)
    if set(new.classes) <= set(model.classes):
        return new
    return remeasured(new, describe(crops, model.shape), labels)
