"""A worded class in the making, and the menu that its parts are chosen from."""

from collections.abc import Sequence

import numpy as np

from kb.features.feature_class import FeatureClass, Part, Range, Relation
from kb.features.words import PART_WORDS, RELATION_WORDS
from kb.learn.choices import BITS, HUB, Evidence, Star, allowing, satisfied, unpacked, weighed
from kb.learn.propose import Attempt, Sample
from kb.runtime.compiled import Array
from kb.shape.graphs import Graphs
from kb.shape.measurements import PAIR_COLUMN_COUNT, Kind

LEAST_IMPROVEMENT = 1.02
"""Factor on the gain. A word that adds less fits noise, and makes the class harder to read."""
MOST_RELATION_WORDS = 2
LINKS: list[tuple[Range, ...]] = [(), *((word.bounds,) for word in RELATION_WORDS)]
"""The relations to choose from. The first is none."""
_RELATIONS = allowing(LINKS, PAIR_COLUMN_COUNT)
LINK_MEASUREMENTS = np.array([link[0].name if link else "" for link in LINKS])

Choices = tuple[int, ...]


class Menu:
    """Choices, and which of them each primitive of some glyphs satisfies."""

    def __init__(
        self, graphs: Graphs, ranges: Sequence[tuple[Range, ...]], kinds: Sequence[Sequence[Kind]]
    ) -> None:
        self._graphs, self._ranges, self._kinds = graphs, ranges, kinds
        self.evidence = Evidence(graphs.primitives, satisfied(graphs.primitives, ranges, kinds), _RELATIONS)
        self.measurements = np.array([each[0].name if each else "" for each in ranges])

    @staticmethod
    def of_words(graphs: Graphs) -> "Menu":
        """The first choices are the kinds themselves, in order."""
        ranges = [*(() for _ in Kind), *((word.bounds,) for word in PART_WORDS)]
        return Menu(graphs, ranges, [*([kind] for kind in Kind), *(word.kinds for word in PART_WORDS)])

    @staticmethod
    def of_types(graphs: Graphs, types: Sequence[Part]) -> "Menu":
        return Menu(graphs, [each.ranges for each in types], [[each.kind] for each in types])

    def __len__(self) -> int:
        return len(self._ranges)

    def of_glyph(self, glyph: int) -> Array:
        """[primitive, choice]: whether it satisfies it."""
        rows = self._graphs.rows(glyph)
        return unpacked(self.evidence.choices[rows.start : rows.stop])[:, : len(self)]

    def part(self, choices: Choices) -> Part:
        ranges = tuple(bounds for choice in choices for bounds in self._ranges[choice])
        return Part(self._kinds[choices[0]][0], ranges)


class Sketch:
    """Each step keeps its best choice only if that raises the gain, and says whether it did."""

    def __init__(
        self, menu: Menu, sample: Sample, parts: Sequence[Choices], links: Array | None = None
    ) -> None:
        """`links` is a factor on the gain of each of `LINKS`."""
        self._menu, self.sample = menu, sample
        self._link_factors = (
            np.where(LINK_MEASUREMENTS != "", 1 / LEAST_IMPROVEMENT, 1) if links is None else links
        )
        self.parts, self._links = list(parts), list[Choices]([()] * len(parts))
        self.gain = 0.0

    def choose(self, part: int, allowed: Array, kept: Choices = (), least: float = LEAST_IMPROVEMENT) -> bool:
        """Give a part, old or next, the `kept` choices and the best other, with its best relation."""
        parts, links = [*self.parts], [*self._links]
        parts[part : part + 1], links[part : part + 1] = [kept], [()]
        gains = self._gains(parts, links, part) * allowed
        liked = gains if part == HUB else gains * self._link_factors[:, None]
        link, choice = divmod(int(liked.argmax()), len(self._menu))
        if gains[link, choice] <= least * self.gain:
            return False
        parts[part], links[part] = (*kept, choice), (link,) * bool(link)
        self.parts, self._links, self.gain = parts, links, float(gains[link, choice])
        return True

    def add_part(self, kept: Choices) -> None:
        """Whether or not it pays. The next step then need only gain something."""
        self.parts, self._links, self.gain = [*self.parts, kept], [*self._links, ()], 0.0

    def add_word(
        self, part: int, allowed: Array, kept: Choices = (), least: float = LEAST_IMPROVEMENT
    ) -> bool:
        """From a menu of words, to those that it has or else to the `kept`. A measurement takes one word."""
        measurements, kept = self._menu.measurements, kept or self.parts[part]
        is_free = (measurements[:, None] != measurements[[*kept]]).all(axis=1)
        return self.choose(part, allowed & is_free, kept, least)

    def add_relation(self, part: int, least: float) -> bool:
        if len(self._links[part]) == MOST_RELATION_WORDS:
            return False
        gains = self._gains(self.parts, self._links, part)[:, self.parts[part][0]]
        gains[np.isin(LINK_MEASUREMENTS, LINK_MEASUREMENTS[[0, *self._links[part]]])] = 0
        if gains.max() <= least * self.gain:
            return False
        self._links[part], self.gain = (*self._links[part], int(gains.argmax())), float(gains.max())
        return True

    def simplify(self, least: float) -> None:
        """Drop each word, and a last part, that raises the gain by less than this factor."""

        def take(parts: list[Choices]) -> None:
            if least * (gain := self._gain_of(parts)) > self.gain:
                self.parts, self._links, self.gain = parts, self._links[: len(parts)], gain

        for part, (_, *words) in enumerate(self.parts):
            for word in words:
                fewer = tuple(choice for choice in self.parts[part] if choice != word)
                take([*self.parts[:part], fewer, *self.parts[part + 1 :]])
        take(self.parts[:-1] or self.parts)

    @property
    def false_alarms(self) -> float:
        """The share of the negative weight that it matches."""
        matched = self._weighed(self.parts, self._links, HUB)[0][1, 0, self.parts[HUB][0]]
        return float(matched / -np.minimum(self.sample.weights, 0).sum())

    def _gain_of(self, parts: Sequence[Choices]) -> float:
        return float(self._gains(parts, self._links[: len(parts)], HUB)[0, parts[HUB][0]])

    def reweigh(self, sample: Sample) -> None:
        self.sample = sample
        self.gain = self._gain_of(self.parts)

    def attempt(self) -> Attempt | None:
        if not self.gain:
            return None
        relations = [
            Relation(HUB, part, tuple(bounds for link in links for bounds in LINKS[link]))
            for part, links in enumerate(self._links)
            if links
        ]
        feature = FeatureClass(tuple(map(self._menu.part, self.parts)), tuple(relations))
        return Attempt(feature, self.gain, self._weighed(self.parts, self._links, HUB)[1])

    def _gains(self, parts: Sequence[Choices], links: Sequence[Choices], part: int) -> Array:
        """[relation, choice]: the gain if the part adds both."""
        more, fewer = self._weighed(parts, links, part)[0][:, :, : len(self._menu)]
        return np.maximum(more - fewer, 0) ** 2 / (more + fewer + self.sample.damping)

    def _weighed(self, parts: Sequence[Choices], links: Sequence[Choices], part: int) -> tuple[Array, int]:
        evidence, (_, glyphs, weights, _) = self._menu.evidence, self.sample
        star = Star(
            np.zeros((len(parts), evidence.choices.shape[1]), np.uint64),
            np.array([sum(1 << link for link in own) for own in links], np.uint64),
        )
        for bits, choices in zip(star.parts, parts, strict=True):
            for choice in choices:
                bits[choice // BITS] |= np.uint64(1 << choice % BITS)
        return weighed(evidence, glyphs, weights, star, part, 1 if part == HUB else len(LINKS))
