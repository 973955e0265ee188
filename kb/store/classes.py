"""Classes and part types as the rows that their nodes are made from."""

from collections.abc import Sequence
from typing import Any

from kb.features.cypher import own_query
from kb.features.english import english, type_name
from kb.features.feature_class import PART_NAMES, FeatureClass, Part, Range
from kb.features.model import Model
from kb.shape.settings import ShapeSettings
from kb.store.database import Row


def _ends(ranges: Sequence[Range]) -> dict[str, Any]:
    return {f"{each.name}_{end}": getattr(each, end) for each in ranges for end in ("low", "high")}


def _words(ranges: Sequence[Range]) -> dict[str, list[str]]:
    words = [each.word for each in ranges if each.word]
    return {"words": words} if words else {}


def spoken_for(model: Model) -> list[str | None]:
    """For each class, the label that it votes for most, if it also matches that one more than the rest.

    Every class has a vote for every label, so this is what ties a class, and its part types, to just one.
    """
    stands_out = model.validation.hit_rates > model.validation.false_alarm_rates
    return [
        model.labels[best] if stands_out[position, best] else None
        for position, best in enumerate(model.votes.argmax(axis=1).tolist())
    ]


def type_rows(vocabulary: Sequence[Part], shape: ShapeSettings) -> list[Row]:
    return [
        {
            "key": part.key,
            "position": position,
            "name": type_name(part),
            "kind": part.kind.word,
            "words": [each.word for each in part.ranges],
            "cypher": own_query(FeatureClass((part,)), shape),
        }
        | _ends(part.ranges)
        for position, part in enumerate(vocabulary)
    ]


def class_rows(
    classes: Sequence[FeatureClass], vocabulary: Sequence[Part], shape: ShapeSettings
) -> list[Row]:
    """The properties, parts, part types and constraints that a candidate and a feature class share."""
    positions = {part: position for position, part in enumerate(vocabulary)}
    return [
        {
            "properties": {
                "key": feature.key,
                "structure": feature.structure,
                "size": len(feature.parts),
                "frame_free": feature.frame_free,
                "cypher": own_query(feature, shape),
                "english": english(feature),
            }
            | _ends(feature.place),
            "parts": [
                {"position": position, "name": PART_NAMES[position], "kind": part.kind.word}
                | _ends(part.ranges)
                for position, part in enumerate(feature.parts)
            ],
            "types": [positions[part] for part in feature.parts if feature.is_worded],
            "constraints": [
                [each.first, each.second, _ends(each.ranges) | _words(each.ranges)]
                for each in feature.relations
            ],
        }
        for feature in classes
    ]
