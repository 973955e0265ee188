"""Corrections by hand: disable or enable a class or a part type, change a range, or add a class."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kb.classify.scores import COVERAGE_POINTS
from kb.features.english import type_name
from kb.features.feature_class import FeatureClass
from kb.features.model import Model, Rule, line_model
from kb.features.phrases import EXAMPLE, class_from_english, find_type
from kb.learn.amendment import Amendment
from kb.learn.derive import Entry, remeasured
from kb.runtime.compiled import Array
from kb.runtime.decoding import decoded
from kb.runtime.errors import KbError, UsageError
from kb.runtime.nearest import nearest
from kb.shape.describe import describe

LARGEST_VOTE = 1_000_000
"""Far beyond any score, and small enough that sums of votes fit 32 bits."""
KEY = re.compile("[0-9a-f]+")
RANGE_TEXT = re.compile(r"(\w+):([abc]{1,2}|g)\.(\w+)=(?:(\d+)\.\.(\d+)|any)")


@dataclass(frozen=True)
class Disable:
    """Take out a class, by its key, or every class of a part type, by its key or name. `Enable` undoes it."""

    key: str

    def apply(self, draft: Amendment) -> str:
        is_type = any(part.key == self.key for part in draft.vocabulary)
        if draft.has(self.key) or (KEY.fullmatch(self.key) and not is_type) or not draft.vocabulary:
            draft.disable(entry := draft.find(self.key))
            return f"disabled {entry.feature.key}"
        part = find_type(self.key, draft.vocabulary)
        users = draft.using(part)
        for entry in users:
            draft.disable(entry, for_its_type=True)
        draft.disabled_types.append(part)
        return f"disabled the part type {type_name(part)!r}, and its {len(users):,} classes"


@dataclass(frozen=True)
class Enable:
    key: str

    def apply(self, draft: Amendment) -> str:
        if self.key in draft.disabled:
            draft.put(draft.disabled_entry(self.key))
            return f"enabled {self.key}"
        if not draft.disabled_types:
            raise KbError(
                f"{draft.model.name} has no disabled class {self.key!r}; {nearest(self.key, draft.disabled)}"
            )
        draft.disabled_types.remove(part := find_type(self.key, draft.disabled_types))
        freed = list(draft.freed())
        for entry in freed:
            draft.put(entry)
        return f"enabled the part type {type_name(part)!r}, and {len(freed):,} classes"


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

    def apply(self, draft: Amendment) -> str:
        entry = draft.find(self.key)
        # With a range of its own, the class is no longer what its words say.
        document = {
            owner: {name: value if name == "kind" else value[:2] for name, value in ranges.items()}
            for owner, ranges in entry.feature.to_json().items()
        }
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

    feature: FeatureClass | str
    """A class, or its words."""
    label: str
    vote: int | None = None

    @staticmethod
    def parse(text: str) -> "AddClass":
        label, _, words = text.rpartition(":")
        if not label.strip():
            raise UsageError(f"name the label before the words, as in '9: {EXAMPLE}'; got {text!r}")
        return AddClass(class_from_english(words), label.strip())

    @staticmethod
    def read(path: str | Path) -> "AddClass":
        """From TOML or JSON: a `label`, perhaps a `vote`, and `words` or a table for each part and pair."""
        text = decoded(Path(path).read_bytes()) or ""
        try:
            document = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise KbError(f"{path} is not valid TOML or JSON: {error}") from error
        label, vote = document.pop("label", None), document.pop("vote", None)
        if type(label) not in (str, int):
            raise KbError(f'{path} must name, before its parts, the label to vote for, as in label = "7"')
        if set(document) == {"words"}:
            return AddClass(class_from_english(str(document["words"])), str(label), vote)
        return AddClass(_feature(document, str(path)), str(label), vote)

    def apply(self, draft: Amendment) -> str:
        model = draft.model
        if self.label not in model.labels:
            known = nearest(self.label, model.labels)
            raise KbError(f"{model.name} has no label {self.label!r}; {known}; `kb teach` adds one")
        vote = int(model.votes.max()) if self.vote is None else self.vote
        if type(vote) is not int or abs(vote) > LARGEST_VOTE:
            raise KbError(f"a vote is a whole number of at most {LARGEST_VOTE:,} either way; got {vote!r}")
        if model.rule is Rule.COVERAGE and not 0 < vote < COVERAGE_POINTS:
            raise KbError(
                f"{model.name} decides by coverage, so a vote is 1 to {COVERAGE_POINTS - 1}; got {vote}"
            )
        feature = class_from_english(self.feature) if isinstance(self.feature, str) else self.feature
        draft.put(Entry(feature, {self.label: vote}, {}))
        return f"added {feature.key}, which votes {vote:+} for {self.label}"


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
    drafts = [Amendment(model), *([Amendment(line_model(model))] if model.lines else [])]
    notes = [_applied(change, drafts) for change in changes]
    new = drafts[0].amended(notes)
    if model.lines:
        new = replace(new, lines=replace(model.lines, model=drafts[1].amended(notes)))
    if set(new.classes) <= set(model.classes):
        return new
    return remeasured(new, describe(crops, model.shape), labels)


def _applied(change: Change, drafts: Sequence[Amendment]) -> str:
    """To the model and to its line reader. A class, part type or label need be in only one of them."""
    notes, errors = [], []
    for draft in drafts:
        try:
            notes.append(change.apply(draft))
        except KbError as error:
            errors.append(error)
    if not notes:
        raise errors[0]
    return notes[0]
