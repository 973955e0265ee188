"""From the marks on a best path to glyphs with their evidence."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from kb.classify.decide import decide
from kb.features.model import OTHER
from kb.image.crops import Crop, enclosing
from kb.line.reader import MOST_CLOSE
from kb.line.scoring import Scored, Scorer
from kb.line.words import Mark, Word
from kb.reading.reading import GlyphReading, Number, evidence, glyph_readings

RIM = 1.0
"""Pixels round a candidate's ink."""


def glyphs_of(marks: Sequence[Mark], scorer: Scorer) -> list[GlyphReading]:
    """Some other mark has no label, and its `best` is the label that came nearest."""
    other, found = scorer.alphabet.other, dict[int, GlyphReading]()
    rankings = [_ranking(mark, other) for mark in marks]

    def source(index: int) -> tuple[bool, int]:
        return rankings[index][0] < scorer.borrowed, id(marks[index].scored)

    for (is_borrowed, _), group in groupby(sorted(range(len(marks)), key=source), source):
        indices = list(group)
        own, scored = [marks[index] for index in indices], marks[indices[0]].scored
        if is_borrowed:
            glyphs = _named_by_the_model(own, scored, scorer)
        else:
            glyphs = _named_by_the_reader(own, scored, scorer, [rankings[index] for index in indices])
        found.update(zip(indices, glyphs, strict=True))
    return [
        replace(found[index], label=None if mark.symbol == other else found[index].best, rim=RIM)
        for index, mark in enumerate(marks)
    ]


def number_of(word: Word, read: Sequence[GlyphReading], least: float, line: int, column: int) -> Number:
    """A glyph that is less sure than `least` is refused."""
    glyphs = tuple(each if each.confidence >= least else replace(each, label=None) for each in read)
    # The model's own classes have the last word on a label that the reader has not learned.
    chance = min(word.chance, *(glyph.confidence * (glyph.label is not None) for glyph in glyphs))
    text, box = "".join(glyph.label or OTHER for glyph in glyphs), enclosing([glyph.box for glyph in glyphs])
    second, its_chance = word.second or (None, 0.0)
    return Number(line, column, text, box, glyphs, round(chance, 4), second, round(its_chance, 4))


def _ranking(mark: Mark, other: int) -> list[int]:
    """The labels, from the path's own."""
    order = np.argsort(-mark.shares[:other], kind="stable").tolist()
    return sorted(order, key=lambda symbol: symbol != mark.symbol)


def _named_by_the_model(marks: Sequence[Mark], scored: Scored, scorer: Scorer) -> list[GlyphReading]:
    assert scorer.borrower
    judge, crops = scorer.borrower.judge, [Crop(scored.decisions.crops[mark.row], mark.box) for mark in marks]
    decisions = decide(judge.model, judge.engine, [crop.pixels for crop in crops], MOST_CLOSE)
    return [
        replace(
            glyph,
            confidence=round(glyph.confidence * min(1.0, float(mark.shares[: scorer.borrowed].sum())), 4),
        )
        for glyph, mark in zip(glyph_readings(decisions, crops), marks, strict=True)
    ]


def _named_by_the_reader(
    marks: Sequence[Mark], scored: Scored, scorer: Scorer, rankings: Sequence[list[int]]
) -> list[GlyphReading]:
    made, first, rows = scored.decisions, scorer.borrowed, np.array([mark.row for mark in marks])
    assert made.places is not None
    pairs = []
    for mark, (own, *_) in zip(marks, rankings, strict=True):
        # A label on no path that counted is still ranked by its votes.
        rivals = np.lexsort([made.scores[mark.row, : scorer.alphabet.other - first], mark.shares[first:-2]])
        pairs.append((own - first, int(rivals[rivals != own - first][-1])))
    answers, runners_up = np.array(pairs).T.copy()
    glyphs = []
    for mark, (answer, second), classes in zip(
        marks, pairs, evidence(made, rows, answers, runners_up), strict=True
    ):
        (share, rival), views = mark.shares[[first + answer, first + second]], int(made.views[mark.row])
        lead = np.log(share / rival) * views * made.model.temperature if share and rival else None
        margin = made.scores[mark.row, answer] - made.scores[mark.row, second]
        best, runner_up = made.model.labels[answer], made.model.labels[second]
        glyphs.append(
            GlyphReading(
                best,
                round(min(1.0, float(share)), 4),
                mark.box,
                best,
                runner_up,
                classes,
                made.crops[mark.row],
                views,
                place=made.places[mark.row].copy(),
                context=0 if lead is None else round(lead - margin),
            )
        )
    return glyphs
