"""Teaching a model new labels from a few examples.

The old classes get a vote for each new label, and a few new classes vote for the new labels alone.
No old vote changes, so a glyph that is not read as a new label is scored as before.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kb.datasets.sources import Example
from kb.features.matcher import MemoryEngine
from kb.features.model import Model, Rule, Seed
from kb.image.crops import digest
from kb.learn.derive import Entry, derived, entries, remeasured
from kb.learn.examples import COPIES_A_LABEL, pool
from kb.learn.portraits import portraits
from kb.learn.propose import Booster, Task
from kb.learn.vocabulary import Allowance, growth_beside
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.shape.describe import describe
from kb.shape.graphs import Graphs

COPIES = 500
"""Perturbed copies of each label, old or new."""
CLASSES_A_LABEL, TYPES_A_LABEL = 100, 8
MOST_OLD_GLYPHS = 2000
SHRINKAGE = 3.0
"""The weight of the squared votes, in log odds, against the loss. It spreads a label over many classes."""


def labels_to_teach(model: Model, examples: Sequence[Example]) -> list[str]:
    if model.rule is not Rule.VOTES:
        raise KbError(f"{model.name} decides by {model.rule}, and teaching fits votes; use `kb train`")
    for example in examples:
        if example.crop.is_blank or example.label is None:
            raise KbError(f"{example.source} has no {'ink' if example.label else 'label'}")
    new_labels = sorted({str(example.label) for example in examples} - set(model.labels))
    if not new_labels:
        raise KbError(f"{model.name} knows every label of these examples; `kb train` learns from more glyphs")
    return new_labels


def taught(
    model: Model, examples: Sequence[Example], crops: Sequence[Array], labels: Sequence[str], seed: int = 0
) -> Model:
    """The model with the examples' new labels. The labelled `crops` show what its old labels look like."""
    new_labels = labels_to_teach(model, examples)
    old = [(crop, label) for crop, label in zip(crops, labels, strict=True) if label in model.labels]
    if not old:
        raise KbError(f"teaching needs glyphs of the labels that {model.name} knows; name some with --on")
    given = sorted(((e.crop.pixels, str(e.label)) for e in examples), key=lambda glyph: digest(glyph[0]))
    glyphs, known = given + old[:MOST_OLD_GLYPHS], len(model.labels)
    names, random = [*model.labels, *new_labels], np.random.default_rng(seed)
    pixels, targets = [crop for crop, _ in glyphs], np.array([names.index(label) for _, label in glyphs])
    lesson = pool(pixels, targets, np.arange(len(glyphs)), COPIES * len(set(targets)), model.shape, random)

    matches = MemoryEngine(model.classes).match(lesson.graphs)
    log_odds = (matches.summed(model.votes) + model.biases) / model.temperature
    task = Task(lesson.graphs, lesson.labels, np.pad(log_odds, ((0, 0), (0, len(new_labels)))))
    turns, allowance = (
        list(range(known, len(names))),
        Allowance(TYPES_A_LABEL * len(new_labels), model.vocabulary),
    )
    growth, booster = growth_beside(model, task, turns, allowance, random), Booster(task)
    booster.grow(turns * CLASSES_A_LABEL, replace(growth, at_once=4), random)
    old_classes = set(model.classes)
    grown = [
        Entry(
            each.feature,
            {},
            {},
            Seed(names[each.label], digest(pixels[lesson.sources[each.seed]]), each.seed >= lesson.originals),
        )
        for each in booster.proposals
        if each.feature not in old_classes
    ]
    note = f"taught {', '.join(new_labels)} from {len(examples):,} examples, with {len(grown):,} new classes"
    new = derived(model, entries(model) + grown, new_labels, changes=[note])
    matrix = MemoryEngine(new.classes).match(lesson.graphs).dense()
    weights = np.rint(model.temperature * _new_weights(matrix, log_odds, lesson.labels, len(new_labels)))
    new = replace(
        new,
        votes=np.hstack([new.votes[:, :known], weights[:-1].astype(np.int64)]),
        biases=np.append(model.biases, weights[-1].astype(np.int64)),
        portraits={
            **new.portraits,
            **portraits(new.classes, lesson, {turn: names[turn] for turn in turns}, random),
        },
    )
    fresh = pool(
        pixels,
        targets,
        np.flatnonzero(targets >= known),
        COPIES_A_LABEL * len(new_labels),
        model.shape,
        random,
    )
    graphs = Graphs.joined([describe([crop for crop, _ in old], model.shape), fresh.graphs])
    return remeasured(new, graphs, [label for _, label in old] + [names[i] for i in fresh.labels], True)


def _new_weights(matrix: Array, old_log_odds: Array, labels: Array, count: int) -> Array:
    """Softmax regression for `count` new labels, against old scores that stay. The last row is the biases."""
    from scipy import optimize, sparse, special

    features = sparse.csr_array(np.pad(matrix, ((0, 0), (0, 1)), constant_values=True), dtype=np.float64)
    any_old = special.logsumexp(old_log_odds, axis=1, keepdims=True)
    wanted = np.eye(count + 1)[np.maximum(labels - old_log_odds.shape[1] + 1, 0)]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, count)
        likelihoods = special.log_softmax(np.hstack([any_old, features @ weights]), axis=1)
        gradient = features.T @ (np.exp(likelihoods) - wanted)[:, 1:] + 2 * SHRINKAGE * weights
        return SHRINKAGE * (flat @ flat) - (wanted * likelihoods).sum(), gradient.ravel()

    start = np.zeros(features.shape[1] * count)
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x.reshape(
        -1, count
    )
