"""A model's classes, its refusal's among them, while a person changes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kb.features.english import type_name
from kb.features.feature_class import FeatureClass, Part, part_types
from kb.features.model import Model
from kb.learn.derive import Entry, derived, entries
from kb.runtime.errors import KbError


class Amendment:
    """Each class is here once, by its key, so a change reaches every vote that it has."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.entries = {entry.feature.key: entry for entry in entries(model)}
        if refusal := model.refusal:
            for feature, votes in zip(refusal.classes, refusal.votes.tolist(), strict=True):
                entry = self.entries.get(feature.key, Entry(feature, {}, {}, only_refuses=True))
                self.entries[feature.key] = replace(entry, refusal_votes=tuple(votes))
        self.disabled: dict[str, Any] = dict(model.provenance.get("disabled", {}))
        try:
            self.disabled_types = [
                Part.from_json(each) for each in model.provenance.get("disabled_types", [])
            ]
        except (AttributeError, TypeError, ValueError) as error:
            raise KbError(f"the record of {model.name}'s disabled part types is damaged: {error}") from error
        self._renamed: dict[str, str] = {}

    @property
    def vocabulary(self) -> tuple[Part, ...]:
        return part_types(entry.feature for entry in self.entries.values())

    def has(self, key: str) -> bool:
        return self._renamed.get(key, key) in self.entries

    def find(self, key: str) -> Entry:
        """A class answers to its old key too, so that one correction can change several of its ranges."""
        if not self.has(key):
            state = "has disabled the" if key in self.disabled else "has no"
            raise KbError(f"{self.model.name} {state} class {key!r}")
        return self.entries[self._renamed.get(key, key)]

    def put(self, entry: Entry, instead_of: str | None = None) -> None:
        key = entry.feature.key
        if there := self.entries.get(key):
            if not there.only_refuses or entry.only_refuses:
                raise KbError(f"{self.model.name} has that class already, as {key}")
            entry = replace(entry, refusal_votes=there.refusal_votes)
        if barred := self._barred(entry.feature):
            raise KbError(f"{self.model.name} has disabled the part type {type_name(barred[0])!r}")
        if instead_of:
            del self.entries[self.find(instead_of).feature.key]
            self._renamed[instead_of] = key
        self.entries[key] = entry
        self.disabled.pop(key, None)

    def disable(self, entry: Entry, for_its_type: bool = False) -> None:
        del self.entries[entry.feature.key]
        self.disabled[entry.feature.key] = entry.to_json() | {"for_its_type": for_its_type}

    def disabled_entry(self, key: str) -> Entry:
        try:
            return Entry.from_json(self.disabled[key])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise KbError(f"the record of the disabled class {key} is damaged: {error}") from error

    def using(self, part: Part) -> list[Entry]:
        return [entry for entry in self.entries.values() if part in part_types([entry.feature])]

    def freed(self) -> Iterator[Entry]:
        """The classes that were disabled for a part type, and now have none that is disabled."""
        for key in list(self.disabled):
            entry = self.disabled_entry(key)
            if self.disabled[key].get("for_its_type") and not self._barred(entry.feature):
                yield entry

    def _barred(self, feature: FeatureClass) -> list[Part]:
        return [part for part in part_types([feature]) if part in self.disabled_types]

    def amended(self, notes: Sequence[str]) -> Model:
        own = [entry for entry in self.entries.values() if not entry.only_refuses]
        if not own:
            raise KbError("a model needs at least one class")
        types = [part.to_json() for part in self.disabled_types]
        new = derived(self.model, own, changes=list(notes), disabled=self.disabled, disabled_types=types)
        refusing = [entry for entry in self.entries.values() if entry.refusal_votes]
        if not (new.refusal and refusing):
            return replace(new, refusal=None)
        classes, votes = tuple(each.feature for each in refusing), [each.refusal_votes for each in refusing]
        return replace(new, refusal=replace(new.refusal, classes=classes, votes=np.array(votes)))
