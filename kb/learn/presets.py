"""Presets: shape settings, a way to propose and select classes, and a decision rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from kb.features.feature_class import Part
from kb.features.model import Model, Rule
from kb.learn.boosted import free_proposals, worded_proposals
from kb.learn.compact import compact_proposals
from kb.learn.occasion import Occasion
from kb.learn.paper import paper_proposals
from kb.learn.propose import Proposal
from kb.runtime.errors import KbError, UsageError
from kb.shape.settings import ShapeSettings

QUICK_SHARE = 0.2
"""Of the default's copies and classes, that the quick preset makes. Growing costs their product."""


@dataclass(frozen=True)
class Preset:
    name: str
    shape: ShapeSettings
    copies: Callable[[int], int]
    """How many perturbed copies to make, given the number of examples."""
    propose: Callable[[Occasion], list[Proposal]]
    selection: str = "train"
    """The folder of `cypher/` that holds its selection queries."""
    rule: Rule = Rule.VOTES
    hiding: bool = True
    """Whether the refit hides matches, which pays only where there are classes to spare."""
    refuses: bool = False
    """Whether it also learns "not a glyph", with which pages read better."""
    most_validation: int = 2000
    holds_out: bool = True
    """False if a label's classes never see other labels, whose examples can then all measure false alarms."""
    is_worded: bool = True
    vocabulary: tuple[Part, ...] = ()
    """If there are any, the only part types that it may use."""


def _default_copies(examples: int) -> int:
    # The fewer the examples, the more copies of each: 600 at 10 examples, 60 at 1,000 and 8 at 60,000.
    return int(1900 * examples**0.5)


def _quick_copies(examples: int) -> int:
    return int(QUICK_SHARE * _default_copies(examples))


PAPER_SHAPE = ShapeSettings(size=200, deslant=False, threshold=10, inside_ink=True, outline=False)
"""§7.1: the ink of an MNIST digit spans 20 px, and is enlarged tenfold."""

PRESETS = {
    preset.name: preset
    for preset in (
        Preset("default", ShapeSettings(), _default_copies, partial(worded_proposals, 1), refuses=True),
        Preset(
            "quick",
            ShapeSettings(),
            _quick_copies,
            partial(worded_proposals, QUICK_SHARE),
            most_validation=1000,
        ),
        Preset("compact", ShapeSettings(), _quick_copies, compact_proposals, "train/compact", hiding=False),
        Preset("precise", ShapeSettings(), _default_copies, free_proposals, refuses=True, is_worded=False),
        Preset(
            "paper",
            PAPER_SHAPE,
            lambda _: 0,
            paper_proposals,
            "train/paper",
            Rule.COVERAGE,
            holds_out=False,
            is_worded=False,
        ),
    )
}


def find_preset(
    name: str,
    any_rotation: bool = False,
    keep_slant: bool = False,
    refusal: bool = True,
    lender: Model | None = None,
) -> Preset:
    """With a `lender`, it keeps to that model's part types."""
    if name not in PRESETS:
        raise UsageError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    preset = PRESETS[name]
    if lender and not lender.vocabulary:
        raise KbError(f"{lender.name} has no vocabulary to lend: its classes are of free ranges")
    if lender and not preset.is_worded:
        raise UsageError(f"the preset {name} learns free ranges, so it cannot keep to a vocabulary")
    deslant = preset.shape.deslant and not (keep_slant or any_rotation)
    return replace(
        preset,
        refuses=preset.refuses and refusal,
        vocabulary=lender.vocabulary if lender else (),
        shape=replace(preset.shape, deslant=deslant, any_rotation=any_rotation),
    )
