"""Growing classes for lines: on the candidates that spell each text, and on their close rivals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kb.features.feature_class import FeatureClass, Range
from kb.features.model import LineReader
from kb.features.names import SIGNS
from kb.features.places import PLACE_COLUMNS, PLACE_WORDS
from kb.learn.lines.exercises import graphs_of
from kb.learn.lines.paths import Course, Drill, log_odds
from kb.learn.propose import Attempt, Booster, Growth, Proposal, Sample, Task
from kb.learn.sketch import LEAST_IMPROVEMENT
from kb.learn.vocabulary import Allowance, growth_beside
from kb.runtime.compiled import Array

WORDS = [Range(*ends, word) for word, ends in PLACE_WORDS.items()]
_COLUMNS, _LOWS, _HIGHS = np.array([(PLACE_COLUMNS[each.name], each.low, each.high) for each in WORDS]).T
PLACE_WORDS_A_CLASS = (0, 0, 1, 1, 2, 3)
"""At most: one of these, by chance."""
SOFTENING = 2.0
"""Scores are divided by this, so that narrow wins count as errors too."""
RIVAL = 0.02
"""The share of all paths that makes a candidate a rival."""
SPACES = 0.03
"""The share of the classes that look for spaces."""


@dataclass(frozen=True)
class PlacedGrowth(Growth):
    """A few words for the place of a mark, and then parts where they add to those."""

    truths: Array
    """[glyph, word]"""
    parts: Growth
    counts: tuple[int, ...] = PLACE_WORDS_A_CLASS

    def grown(self, sample: Sample, seed: int, random: np.random.Generator) -> Attempt | None:
        allowed, place, gain = (
            self.truths[seed] & (random.random(len(WORDS)) < self.share),
            list[Range](),
            0.0,
        )
        for _ in range(random.choice(self.counts)):
            truths = self.truths[sample.glyphs][:, allowed]
            lead, weight = np.array([sample.weights, np.abs(sample.weights)], np.float32) @ truths
            gains = np.maximum(lead, 0) ** 2 / (weight + sample.damping)
            if gains.max(initial=0) <= LEAST_IMPROVEMENT * gain:
                break
            word, is_kept, gain = (
                np.flatnonzero(allowed)[gains.argmax()],
                truths[:, gains.argmax()],
                float(gains.max()),
            )
            sample = sample._replace(glyphs=sample.glyphs[is_kept], weights=sample.weights[is_kept])
            place, allowed = [*place, WORDS[word]], allowed & (_COLUMNS[word] != _COLUMNS)
        shaped = self.parts.grown(sample, seed, random)
        if shaped and shaped.gain > LEAST_IMPROVEMENT**4 * gain:
            return shaped._replace(feature=replace(shaped.feature, place=tuple(place)))
        return Attempt(FeatureClass((), (), tuple(place)), gain, seed) if place else None


class Aligned(NamedTuple):
    """Candidates with the labels that their texts give them, and the reader's chances for each label."""

    task: Task
    spaces: Array
    """[candidate, 2]: the chance of a space before it, by its text and by the reader, or NaN."""


def aligned(reader: LineReader, course: Course, drills: Sequence[Drill]) -> Aligned:
    """The drills must have their crops."""
    follows, rows, labels, chances, spaces, start = (
        reader.follows / reader.model.temperature / SOFTENING,
        [],
        [],
        [],
        [],
        0,
    )
    for drill in drills:
        own, scores = drill.exercise, log_odds(reader, drill) / SOFTENING
        spelt, free = (each.shares for each in course.both(drill, scores, follows))
        wanted, given = spelt[:, :-1].sum(axis=1), free[:, :-1].sum(axis=1)
        is_right = spelt[:, :-1].max(axis=1) > 0.4
        is_rival = (wanted < 0.1 * given) & (given > RIVAL) | own.is_whole & (wanted < RIVAL)
        chosen = np.flatnonzero((is_right | is_rival) & spelt.any())
        rows.append(start + chosen)
        labels.append(np.where(is_right, spelt[:, :-1].argmax(axis=1), len(reader.model.labels) - 1)[chosen])
        chances.append(np.column_stack([free[:, :-1], 0 * given, np.maximum(0, 1 - given)])[chosen])
        can_follow = is_right & own.can_start & (own.span.starts > 0) & (spelt[:, -2] < 0.4)
        both = np.column_stack([spelt[:, -1] / (wanted + 1e-9), free[:, -1] / (given + 1e-9)])
        spaces.append(np.where(can_follow[:, None], both, np.nan)[chosen])
        start += len(own.places)
    graphs = graphs_of([drill.exercise for drill in drills], reader.model.shape, np.concatenate(rows))
    return Aligned(
        Task(graphs, np.concatenate(labels), np.log(np.concatenate(chances) + 1e-4)), np.concatenate(spaces)
    )


def proposals(
    reader: LineReader, lesson: Aligned, count: int, allowance: Allowance, random: np.random.Generator
) -> list[Proposal]:
    """About `count` new classes, more for the labels that are misread more. New part types serve signs."""
    (task, spaces), model = lesson, reader.model
    assert task.graphs.places is not None
    values = task.graphs.places[:, _COLUMNS]
    truths = (values >= _LOWS) & (values <= _HIGHS)
    is_present = np.isin(np.arange(len(model.labels)), task.labels)
    errors = (
        np.abs(np.eye(len(model.labels))[task.labels] - np.exp(task.scores)).sum(axis=0) ** 0.7 * is_present
    )
    signs = [label for label, name in enumerate(model.labels) if name in SIGNS and is_present[label]]
    parts = growth_beside(model, task, signs, allowance if signs else allowance._replace(more=0), random)
    booster = Booster(task)
    turns = random.choice(len(errors), count, p=errors / errors.sum()).tolist()
    booster.grow(turns, PlacedGrowth(truths, parts, at_once=50, learning_rate=0.15), random)
    found = booster.proposals
    rows = np.flatnonzero(~np.isnan(spaces[:, 0]))
    is_spaced, chances = spaces[rows, 0] > 0.5, spaces[rows, 1].clip(1e-4, 1 - 1e-4)
    if is_spaced.any():
        task = Task(
            task.graphs.taken(rows), is_spaced.astype(int), np.log(np.column_stack([1 - chances, chances]))
        )
        booster, parts = Booster(task), growth_beside(model, task, [], allowance._replace(more=0), random)
        booster.grow(
            [0, 1] * int(SPACES * count / 2), PlacedGrowth(truths[rows], parts, (2, 3), at_once=4), random
        )
        space = len(model.labels) - 2
        found += [
            replace(
                each, label=space, votes=np.eye(len(model.labels))[space] * (each.votes[1] - each.votes[0])
            )
            for each in booster.proposals
        ]
    old = set(model.classes)
    return list({each.feature: each for each in found if each.feature not in old}.values())
