"""Refitting the votes of the classes that remain, and calibrating the confidence."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.classify.scores import probabilities
from kb.features.matches import WORD, Matches
from kb.features.model import VOTES_A_LOG_ODD
from kb.runtime.compiled import Array, kernel
from kb.runtime.lanes import in_lanes, load, store

EPOCHS = 6
STEP = 0.03
"""The first step size. It falls in a straight line to zero."""
GENTLE_FROM = 80_000
"""Glyphs."""
NEGLIGIBLE = 1e-3
"""A glyph whose residual is smaller than this is skipped."""


def gentle_step(glyphs: int) -> float:
    """For worded classes. They share their parts and so err together, which long steps would overfit."""
    return STEP * min(1.0, (GENTLE_FROM / glyphs) ** 0.5)


def refit(
    matches: Matches,
    labels: Array,
    label_count: int,
    random: np.random.Generator,
    hiding: bool = True,
    offsets: Array | None = None,
    step: float = STEP,
) -> tuple[Array, Array]:
    """Votes and biases, by softmax regression in which each glyph hides a random half of its matches.

    Hiding them spreads the answer over many classes, so that it survives a stroke written differently.
    A model of few classes has none to spare, and is fitted without `hiding`. `offsets` are log odds
    [glyph, label] that the votes add to.
    """
    start = in_lanes(np.zeros((1, label_count)) if offsets is None else offsets, np.float32)
    lanes = in_lanes(np.zeros((matches.class_count + 1, label_count)), np.float32)
    for epoch in range(EPOCHS):
        shown = random.integers(0, 2**64, (4099, matches.bits.shape[1]), np.uint64)
        shown |= np.uint64(0 if hiding else 2**64 - 1)
        steps = step * np.linspace(1 - epoch / EPOCHS, 1 - (epoch + 1) / EPOCHS, len(labels))
        _descend(
            matches.bits, shown, labels, random.permutation(len(labels)), steps, start, lanes, label_count
        )
    weights = np.hstack(list(lanes))[:, :label_count]
    # With every match shown, each counts half as much. The last row is the bias, which is never hidden.
    votes, biases = weights[:-1] / (1 + hiding), weights[-1]
    return np.rint(VOTES_A_LOG_ODD * votes).astype(np.int64), np.rint(VOTES_A_LOG_ODD * biases).astype(
        np.int64
    )


def calibrate(scores: Array, labels: Array) -> float:
    """The temperature at which one-view scores best predict the labels of held-out glyphs.

    As in Platt's method, the targets allow for one more error than was seen, so a small
    validation set that is read perfectly does not make every reading certain.
    """
    doubt = 1 / (len(labels) + 2)
    own = np.arange(len(labels)), labels
    rivals = scores.astype(np.float64)
    rivals[own] = -np.inf
    rival = own[0], rivals.argmax(axis=1)

    def loss(temperature: float) -> float:
        likelihoods = np.log(probabilities(scores, temperature) + 1e-300)
        return float(-((1 - doubt) * likelihoods[own] + doubt * likelihoods[rival]).mean())

    return round(float(min(VOTES_A_LOG_ODD * np.geomspace(0.25, 64, 97), key=loss)), 1)


@kernel
def _descend(
    bits: Array,
    shown: Array,
    labels: Array,
    order: Array,
    steps: Array,
    start: Array,
    weights: Array,
    label_count: int,
) -> None:
    """`start` and `weights` are in lanes. A `start` of one row serves every glyph."""
    lanes, rows, width = weights.shape
    active, scores = np.empty(rows, np.int64), np.zeros(lanes * width, np.float32)
    for turn, glyph in enumerate(order):
        active[0], count = rows - 1, 1
        for word in range(bits.shape[1]):
            rest = bits[glyph, word] & shown[turn % len(shown), word]
            while rest:
                active[count] = word * WORD + np.int64(trailing_zeros(rest))
                count += 1
                rest &= rest - np.uint64(1)
        highest, total = -np.inf, 0.0
        for lane in range(lanes):
            summed = load(start[lane], glyph % start.shape[1])
            for row in active[:count]:
                summed = summed + load(weights[lane], row)
            store(scores, lane, summed)
        for label in range(label_count):
            highest = max(highest, scores[label])
        for label in range(label_count):
            scores[label] = np.exp(max(scores[label] - highest, -30.0))
            total += scores[label]
        if scores[labels[glyph]] < (1 - NEGLIGIBLE) * total:
            for label in range(label_count):
                scores[label] = steps[turn] * ((label == labels[glyph]) - scores[label] / total)
            for lane in range(lanes):
                for row in active[:count]:
                    store(weights[lane], row, load(weights[lane], row) + load(scores, lane))
