"""An *exercise*: a transcript made ready to learn from, as a lattice and the symbols that it must spell."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from kb.classify.views import PLAIN, STRETCHES, THRESHOLDS, View
from kb.features.matcher import MemoryEngine
from kb.features.model import Model
from kb.line.lattice import Lattice, Span
from kb.line.reader import FIRM, opened, whole_pieces
from kb.line.scoring import Scorer
from kb.line.strip import FIRST_X, TOP, Setting
from kb.page.layout import rows_of
from kb.page.pieces import RIM
from kb.page.sheet import Approach, Sheet
from kb.runtime.compiled import Array
from kb.runtime.errors import PageTooFull
from kb.runtime.parallel import spans
from kb.runtime.processes import in_processes
from kb.runtime.progress import progress
from kb.shape.describe import describe
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings
from kb.synthetic.lines import Transcript

WIDE_OPEN = 0.06
"""The share of lines in which even firm pieces are cut, so that the model keeps learning why not to."""
AMONG_OTHERS = 0.15
"""The share that is measured as if its page had larger or smaller writing too."""
WHOLE_TEXT = 0.97
"""The share of the known writing that one line must hold. A text that the page has parted teaches nothing."""
KEPT = 0.88
"""The share of it that must be left on the page."""
VIEWS = (*[PLAIN] * 6, *STRETCHES, *THRESHOLDS)
"""A line is seen in one of these, by chance."""
A_JOB = 25
"""Transcripts."""


class Exercise(NamedTuple):
    source: int
    """The number of its transcript."""
    text: str
    span: Span
    is_whole: Array
    """For each candidate, whether it is one whole piece."""
    can_skip: Array
    may_skip: Array
    """The same, on a path that spells the text."""
    can_start: Array
    places: Array
    crops: list[Array]
    view: View


@dataclass(frozen=True, eq=False)
class _Preparer:
    model: Model
    transcript: Callable[[int], Transcript]
    is_open: bool

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.model, MemoryEngine)

    def exercises(self, sources: Sequence[int]) -> list[Exercise]:
        found: list[Exercise] = []
        for source in sources:
            with suppress(PageTooFull):
                found += self._exercises(source)
        return found

    def _exercises(self, source: int) -> Iterator[Exercise]:
        (image, text, writing), random = self.transcript(source), np.random.default_rng([source, 1])
        sheet, view = Sheet(image, Approach()), VIEWS[random.integers(len(VIEWS))]
        if not sheet.lines or (writing is not None and _has_lost(sheet, writing)):
            return
        usual = sheet.usual_height * (
            np.exp(random.uniform(-1, 2.2)) if random.random() < AMONG_OTHERS else 1
        )
        wholes = whole_pieces(sheet.lines, Setting(sheet.shape, sheet.rules, usual), self._scorer)
        replaced = opened(wholes, np.inf if self.is_open or random.random() < WIDE_OPEN else FIRM + 1)
        lattices = [replaced.get(line) or whole for line, whole in enumerate(wholes.lattices)]
        if writing is None:
            rows = rows_of([[piece.box for piece in each.strip.pieces] for each in lattices], sheet.rules)
            in_order = [lattices[index] for row in rows for index in row]
            yield _exercise(
                source, text, in_order, np.concatenate([each.can_skip for each in in_order]), view
            )
            return
        held = [
            _writing_in(whole, range(len(whole)), writing, sheet.scale)[0].sum() for whole in wholes.lattices
        ]
        for lattice, share in zip(lattices, np.array(held) / max(1e-9, sum(held)), strict=True):
            if share >= WHOLE_TEXT or not share:
                may_skip = lattice.can_skip.copy()
                written, inked = _writing_in(lattice, np.flatnonzero(may_skip), writing, sheet.scale)
                may_skip[lattice.can_skip] = written < 0.6 * inked
                yield _exercise(source, text if share else "", [lattice], may_skip, view)


def _has_lost(sheet: Sheet, writing: Array) -> bool:
    """Whether a point or stroke went with the paper or a rule. The text would then teach guessing."""
    kept = np.zeros(np.add(sheet.shape, 2 * RIM), np.uint8)
    for piece in sheet.pieces:
        x, y, width, height = piece.box
        kept[y : y + height + 2 * RIM, x : x + width + 2 * RIM] |= piece.pixels
    is_kept = cv2.resize(kept[RIM:-RIM, RIM:-RIM], writing.shape[::-1])[writing] > 0
    strokes = cv2.connectedComponents(writing.view(np.uint8))[1][writing]
    is_gone = (np.bincount(strokes, is_kept) == 0) & (np.bincount(strokes) > 2)
    return bool(is_gone.any() or is_kept.mean() < KEPT)


def _writing_in(lattice: Lattice, candidates: Iterable[int], writing: Array, scale: float) -> Array:
    """[2, candidate]: how many of the page's pixels of ink are writing, and how many it has."""
    counts, scale = [], scale / lattice.strip.scale
    for candidate in candidates:
        crop, extent = lattice.crops[candidate], lattice.extents[candidate]
        points = (np.argwhere(crop > crop.max() // 2) - 0.5 + extent[[TOP, FIRST_X]]) * scale
        ys, xs = points.astype(int).clip(0, np.array(writing.shape) - 1).T
        counts.append((writing[ys, xs].sum() * scale**2, len(ys) * scale**2))
    return np.array(counts).reshape(-1, 2).T


def _exercise(source: int, text: str, lattices: Sequence[Lattice], may_skip: Array, view: View) -> Exercise:
    offsets = np.cumsum([0, *(each.span.stops[-1] for each in lattices)])
    span = Span(*np.hstack([np.add(each.span, at) for each, at in zip(lattices, offsets, strict=False)]))
    pieces, can_skip, can_start, places = (
        np.concatenate([getattr(each, name) for each in lattices])
        for name in ("pieces", "can_skip", "can_start", "places")
    )
    crops = [crop for each in lattices for crop in each.crops]
    return Exercise(source, text, span, pieces >= 0, can_skip, may_skip, can_start, places, crops, view)


def exercises(
    model: Model, transcript: Callable[[int], Transcript], sources: Sequence[int], is_open: bool = False
) -> Iterator[Exercise]:
    """The model's reader says which pieces need cutting, unless all are to be left open."""
    jobs = [sources[slice(*span)] for span in spans(len(sources), A_JOB)]
    with progress("Cutting up lines", len(sources)) as advance:
        for job, some in zip(
            jobs, in_processes(_Preparer.exercises, _Preparer(model, transcript, is_open), jobs), strict=True
        ):
            advance(len(job))
            yield from some


def graphs_of(some: Sequence[Exercise], shape: ShapeSettings, chosen: Array | None = None) -> Graphs:
    """Of all their candidates, or of the `chosen` rows among those."""
    crops = list(chain.from_iterable(each.crops for each in some))
    rows = np.arange(len(crops)) if chosen is None else chosen
    settings = [
        (each.view.threshold(shape), shape.tolerance * each.view.tolerance_factor, each.view.stretch)
        for each in some
    ]
    thresholds, tolerances, stretches = np.repeat(settings, [len(each.places) for each in some], axis=0)[
        rows
    ].T
    graphs = describe([crops[row] for row in rows.tolist()], shape, thresholds, tolerances, 0, stretches)
    return Graphs(
        shape, graphs.primitives, graphs.simplified, np.concatenate([each.places for each in some])[rows]
    )
