"""How few classes keep how much accuracy. The classes keep their votes; nothing is fitted again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kb.classify.scores import probabilities
from kb.features.model import Model
from kb.learn.derive import Entry, derived
from kb.runtime.compiled import Array

SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000)
GROWTH = 0.05
"""Each round adds this share of the classes so far, and at least one."""


def best_first(model: Model, matrix: Array, labels: Sequence[str]) -> list[int]:
    """The classes' positions, each next the one whose votes best mend the errors of those before it.

    `matrix` is [glyph, class], for glyphs with these labels.
    """
    columns, wanted = matrix.astype(np.float32), np.array(labels)[:, None] == np.array(model.labels)
    votes = (model.votes - model.votes.mean(axis=1, keepdims=True)).astype(np.float32)
    scores, order = np.zeros(wanted.shape, np.float32), list[int]()
    while len(order) < len(votes):
        # A few classes give small scores, so the temperature follows their spread.
        residuals = (wanted - probabilities(scores, float(scores.std()) / 2 + 1)).astype(np.float32)
        gains = (columns.T @ residuals * votes).sum(axis=1)
        gains[order] = -np.inf
        count = min(1 + int(GROWTH * len(order)), len(votes) - len(order))
        chosen = np.argsort(-gains, kind="stable")[:count]
        scores += columns[:, chosen] @ votes[chosen]
        order += chosen.tolist()
    return order


def reduced(model: Model, positions: Sequence[int]) -> Model:
    """The model of these classes alone. Its biases shrink with the share of the classes that remain."""
    kept = [Entry.of(model, position) for position in sorted(positions)]
    new = derived(model, kept, changes=[f"kept {len(kept):,} of {len(model.classes):,} classes"])
    return replace(new, biases=model.biases * len(kept) // len(model.classes))
