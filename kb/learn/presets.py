"""Presets: shape settings, a way to propose and select classes, and a decision rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kb.features.matches import EngineMaker
from kb.features.model import Rule
from kb.learn.compact import compact_proposals
from kb.learn.examples import Pool
from kb.learn.paper import paper_proposals
from kb.learn.propose import Booster, Growth, Proposal
from kb.learn.signatures import signatures
from kb.runtime.errors import UsageError
from kb.shape.settings import ShapeSettings

QUICK_SHARE = 0.2
"""Of the default's copies and classes, that the quick preset makes. Growing costs their product."""


@dataclass(frozen=True)
class Preset:
    name: str
    shape: ShapeSettings
    copies: Callable[[int], int]
    """How many perturbed copies to make, given the number of examples."""
    propose: Callable[[Pool, int, np.random.Generator, EngineMaker], list[Proposal]]
    """Takes the pool, the number of labels, a generator, and the maker of the run's engine."""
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


def _default_copies(examples: int) -> int:
    # The fewer the examples, the more copies of each: 600 at 10 examples, 60 at 1,000 and 8 at 60,000.
    return int(1900 * examples**0.5)


def _quick_copies(examples: int) -> int:
    return int(QUICK_SHARE * _default_copies(examples))


def _boosted_proposals(
    effort: float, pool: Pool, label_count: int, random: np.random.Generator, make_engine: EngineMaker
) -> list[Proposal]:
    # At full effort, 2,000 at 1,000 examples and 6,800 at 60,000. Beyond that, more classes stop helping.
    count = max(int(effort * 270 * pool.originals**0.3), 30 * label_count)
    booster = Booster(pool.graphs, pool.labels, np.zeros((len(pool.labels), label_count)))
    # A pass over a large pool costs much the same for any number of classes up to about this many.
    growth = Growth(at_once=min(60, max(20, count // 1000 * 10)))
    booster.add(
        signatures(pool, label_count, 2 + int(effort**2 * pool.originals**0.5 / 5), random),
        growth.learning_rate,
    )
    booster.grow((np.arange(count) % label_count).tolist(), growth, random)
    return booster.proposals


PAPER_SHAPE = ShapeSettings(size=200, deslant=False, threshold=10, inside_ink=True, outline=False)
"""§7.1: the ink of an MNIST digit spans 20 px, and is enlarged tenfold."""

PRESETS = {
    preset.name: preset
    for preset in (
        Preset("default", ShapeSettings(), _default_copies, partial(_boosted_proposals, 1), refuses=True),
        Preset(
            "quick",
            ShapeSettings(),
            _quick_copies,
            partial(_boosted_proposals, QUICK_SHARE),
            most_validation=1000,
        ),
        Preset("compact", ShapeSettings(), _default_copies, compact_proposals, "train/compact", hiding=False),
        Preset(
            "paper", PAPER_SHAPE, lambda _: 0, paper_proposals, "train/paper", Rule.COVERAGE, holds_out=False
        ),
    )
}


def find_preset(
    name: str, any_rotation: bool = False, keep_slant: bool = False, refusal: bool = True
) -> Preset:
    if name not in PRESETS:
        raise UsageError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    preset = PRESETS[name]
    deslant = preset.shape.deslant and not (keep_slant or any_rotation)
    return replace(
        preset,
        refuses=preset.refuses and refusal,
        shape=replace(preset.shape, deslant=deslant, any_rotation=any_rotation),
    )
