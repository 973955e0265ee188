"""The account of one reading. It is the decision itself: shares and prior add up to the margin."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kb.classify.decide import Decisions, decide
from kb.classify.scores import coverage_scores, view_scores
from kb.classify.views import PLAIN, seen_in
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.matches import Engine
from kb.features.model import OTHER, Model, Rule
from kb.image.crops import Crop
from kb.insight.cutting import STEP, cut
from kb.insight.erasing import without_each
from kb.insight.naming import kind_of, names
from kb.insight.reasons import Reason, Seen, Stroke
from kb.insight.sharing import Match, Sharing, piece_weights
from kb.line.scoring import SECOND_LOOKS
from kb.reading.reading import GlyphReading, glyph_readings
from kb.runtime.compiled import Array

MISSES_TRIED = 50
"""The nearest miss is sought among this many of the classes that would favour the runner-up most."""


class Score(NamedTuple):
    answer: int
    runner_up: int


class InkPiece(NamedTuple):
    share: int
    """Of the margin. It is negative if the piece speaks for the runner-up."""
    english: str
    points: Array
    """A polyline, (x, y) in the pixels of the glyph's crop."""
    strongest: int | None
    """The position in the model of the class that gave it most."""


class KeyStroke(NamedTuple):
    piece: InkPiece
    read_without: str | None
    """The answer once it is erased. None if that stays the same, or if no other piece is left."""


class Account:
    """The numbers of an explanation. `engine` must hold the model's classes.

    `glyph` is a reading that this model gave, or a crop to read alone.
    """

    def __init__(self, model: Model, engine: Engine, glyph: GlyphReading | Crop) -> None:
        self.model, self._engine = model, engine
        if isinstance(glyph, Crop):
            (glyph,) = glyph_readings(decide(model, engine, [glyph.pixels]), [glyph])
        self.glyph = glyph
        self.label, self.best, self.runner_up = glyph.label, glyph.best, glyph.runner_up
        self.confidence, self.views, self.box = glyph.confidence, glyph.views, glyph.box
        self._contenders = [model.labels.index(glyph.best), model.labels.index(glyph.runner_up)]

    @cached_property
    def decisions(self) -> Decisions:
        # On a page of very many doubtful marks each had one view, where alone it would get more.
        return self._decided(self.glyph.crop, self.views > 1)

    def _decided(self, crop: Array, looks_again: bool) -> Decisions:
        if self.glyph.place is None:
            return decide(self.model, self._engine, [crop], np.inf if looks_again else -1)
        made = Decisions.begun(self.model, self._engine, [crop], self.glyph.place[None])
        made.look(SECOND_LOOKS, np.array([looks_again]))
        return made

    @property
    def score(self) -> Score:
        return Score(*np.add(self.decisions.scores[0, self._contenders], (self.glyph.context, 0)).tolist())

    @property
    def margin(self) -> int:
        return self.score.answer - self.score.runner_up

    @property
    def _biases(self) -> Array:
        biases = self.model.biases[self._contenders] * self.views * (self.model.rule is Rule.VOTES)
        return biases + np.array([self.glyph.context, 0])

    @cached_property
    def _leads_of_place(self) -> dict[int, int]:
        """By position, of the classes that match and have no parts."""
        matched = np.flatnonzero(self._matched.any(axis=0)).tolist()
        return {at: int(self._counted[at] @ (1, -1)) for at in matched if not self.model.classes[at].parts}

    @property
    def place_share(self) -> int:
        """The part of the prior that comes from the mark's size and place alone."""
        return sum(self._leads_of_place.values())

    @property
    def best_place(self) -> FeatureClass:
        """The class that gave most of that."""
        return self.model.classes[max(self._leads_of_place, key=self._leads_of_place.__getitem__)]

    @property
    def prior(self) -> int:
        """The part of the margin that no stroke gave. In a line, it includes place and neighbours."""
        return int(self._biases[0] - self._biases[1]) + self.place_share

    @cached_property
    def seen(self) -> list[Seen]:
        """The glyph in each view, the plain one first."""
        return [Seen(look.graphs, 0, look.view.name) for look in self.decisions.looks]

    @cached_property
    def _matched(self) -> Array:
        """[view, class]"""
        return np.array([look.matches.dense()[0] for look in self.decisions.looks])

    @cached_property
    def _counted(self) -> Array:
        """[class, 2]: what each class adds to the scores of the answer and the runner-up."""
        votes = self.model.votes[:, self._contenders]
        if self.model.rule is Rule.VOTES:
            return votes * self._matched.sum(axis=0)[:, None]
        # Only the last view matched anything, and only a label's best class counts.
        counted, matched = np.zeros_like(votes), np.flatnonzero(self._matched[-1])
        for side in range(2 if len(matched) else 0):
            engine = MemoryEngine([self.model.classes[position] for position in matched])
            _, scores = coverage_scores(np.diag(votes[matched, side]), engine, self.seen[-1].graphs)
            counted[matched[scores.argmax()], side] = scores.max()
        return counted

    def _matches(self) -> Iterator[Match]:
        by_votes = self.model.rule is Rule.VOTES
        votes = self.model.votes[:, self._contenders] if by_votes else self._counted
        leads = votes[:, 0] - votes[:, 1]
        for seen, matched in list(zip(self.seen, self._matched, strict=True))[0 if by_votes else -1 :]:
            for position in np.flatnonzero(matched & (leads != 0)).tolist():
                feature = self.model.classes[position]
                bindings = seen.measured.bindings(feature)
                if not by_votes and (widest := seen.measured.best(bindings)):
                    bindings = [widest]
                if feature.parts:
                    yield Match(position, feature, seen, bindings, int(leads[position]))

    def _weights(self, pieces: list[Array]) -> Array:
        crops, place = [self.glyph.crop, *without_each(self.glyph.crop, pieces)], self.glyph.place
        graphs = seen_in(
            [PLAIN], crops, self.model.shape, None if place is None else np.tile(place, (len(crops), 1))
        )
        matches, scores = view_scores(self.model, self._engine, graphs)
        margins = scores[:, self._contenders] @ (1, -1)
        return piece_weights(matches.dense()[1:].T, margins[0] - margins[1:])

    @cached_property
    def ink(self) -> list[InkPiece]:
        """At most eight pieces, the greatest share first."""
        graphs, crop = self.seen[0].graphs, self.glyph.crop
        size = max(crop.shape) - 2 * self.glyph.rim
        pieces = cut(graphs.in_crop(0, graphs.vertices(0)), graphs.edges(0), size)
        # A dot has no edges.
        pieces = pieces or [np.tile((np.array(crop.shape[::-1]) - 1) / 2, (2, 1))]
        sharing = Sharing(pieces, list(self._matches()), self._weights(pieces), STEP * size)
        skeleton = np.concatenate(pieces)
        ink: list[InkPiece] = []
        for index, share in sorted(enumerate(sharing.shares), key=lambda each: -each[1]):
            taken = {piece.english for piece in ink}
            name = next(
                each for each in names(pieces[index], sharing.givers(index), skeleton) if each not in taken
            )
            ink.append(InkPiece(share, name, pieces[index], sharing.strongest_class(index)))
        return ink

    @cached_property
    def key_stroke(self) -> KeyStroke:
        """The piece with the greatest share, and what the rest reads as."""
        first, *others = self.ink
        if not others:
            return KeyStroke(first, None)
        rest = without_each(self.glyph.crop, [piece.points for piece in self.ink])[0]
        scores = self._decided(rest, True).scores[0]
        if self.glyph.place is not None:
            scores = scores[: self.model.labels.index(OTHER)].astype(float)
            scores[self._contenders[0]] += self.glyph.context * (1 + len(SECOND_LOOKS)) / self.views
        label = self.model.labels[scores.argmax()]
        return KeyStroke(first, None if label == self.best else label)

    @cached_property
    def _shown(self) -> list[int]:
        positions = dict.fromkeys(piece.strongest for piece in self.ink if piece.strongest is not None)
        return sorted(positions, key=lambda each: self._counted[each, 1] - self._counted[each, 0])

    @cached_property
    def reasons(self) -> list[Reason]:
        """The class that gave most to each piece, by its vote for the answer less that for the runner-up."""
        return [self._reason(position) for position in self._shown]

    def _reason(self, position: int) -> Reason:
        views, feature = np.flatnonzero(self._matched[:, position]), self.model.classes[position]
        seen = self.seen[views[0]]
        binding = seen.measured.best_binding(feature)
        assert binding
        return seen.reason(feature, binding, self._counted[position], len(views))

    @cached_property
    def nearest_miss(self) -> Reason | None:
        """Of the classes that would favour the runner-up most, the one that came closest to matching."""
        votes, plain = self.model.votes[:, self._contenders], self.seen[0]
        leads = np.where(self._matched.any(axis=0), 0, votes[:, 0] - votes[:, 1])
        least, nearest = np.inf, None
        for position in np.argsort(leads, kind="stable")[:MISSES_TRIED]:
            if leads[position] < 0 and (closest := plain.closest(self.model.classes[position], least)):
                least, nearest = closest[0], (self.model.classes[position], closest[1], votes[position])
        return plain.reason(*nearest, 0) if nearest else None

    @property
    def share_shown(self) -> float | None:
        """The share of the margin that `reasons` carry. None in a tie."""
        return sum(reason.lead for reason in self.reasons) / self.margin if self.margin else None

    def to_json(self) -> dict[str, Any]:
        placed, (key, read_without) = self.glyph.in_source, self.key_stroke
        return {
            "label": self.label,
            "best": self.best,
            "runner_up": self.runner_up,
            "confidence": self.confidence,
            "box": list(self.box),
            "views": self.views,
            "margin": self.margin,
            "prior": self.prior,
            "ink": [
                {"share": share, "english": english, "points": placed(points).round(1).tolist()}
                for share, english, points, _ in self.ink
            ],
            "key_stroke": Stroke("", kind_of(key.points), key.points).to_json(placed)
            | {"read_without": read_without},
            "classes": [reason.to_json(placed) for reason in self.reasons],
            "rest": np.delete(self._counted, self._shown, axis=0).sum(axis=0).tolist(),
            "bias": self._biases.tolist(),
            "score": list(self.score),
            "share_shown": self.share_shown,
            "nearest_miss": self.nearest_miss and self.nearest_miss.to_json(placed),
        }
