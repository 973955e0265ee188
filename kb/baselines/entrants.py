"""A baseline and Stroke KB behind one interface, so that one piece of code times and scores both."""

import pickle
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from kb.api.recognizer import Recognizer
from kb.baselines import pixels
from kb.baselines.course import FRAMED, Course, Found
from kb.baselines.digits import Digits
from kb.baselines.scanning import voted
from kb.baselines.systems import Estimator
from kb.features.model import Model
from kb.features.model_file import to_bytes
from kb.image.crops import single_crops
from kb.learn.fit import fit
from kb.learn.presets import find_preset
from kb.runtime.compiled import Array


class Timed(NamedTuple):
    labels: Sequence[str]
    seconds: float


class Entrant(Protocol):
    def train(self, digits: Digits) -> float:
        """Returns the CPU seconds that it took."""

    def classify(self, course: Course, test: str) -> Timed: ...

    def find(self, course: Course) -> list[list[Found]]:
        """The glyphs of each multi-digit scene."""

    def size(self) -> int:
        """Bytes of the saved model, uncompressed."""


def stopwatch() -> Callable[[], float]:
    """CPU time, summed over threads, so that other work on the machine counts little."""
    start = time.process_time()
    return lambda: time.process_time() - start


@lru_cache(maxsize=16)
def _rows(source: Digits | Course, cropped: bool, framed: bool = False) -> tuple[Array, float]:
    """What baselines see of some digits or of a course's windows, and the seconds that each is charged."""
    images = source.images if isinstance(source, Digits) else list(source.windows)
    if cropped and framed:
        images = [pixels.unframed(image) for image in images]
    framing = pixels.cropped if cropped else pixels.as_given
    framing(images[:1])  # Loads the compiled code.
    elapsed = stopwatch()
    return framing(images), elapsed()


class BaselineEntrant:
    def __init__(self, estimator: Estimator, cropped: bool) -> None:
        self._estimator, self._cropped = estimator, cropped

    def train(self, digits: Digits) -> float:
        rows, seconds = _rows(digits, self._cropped)
        elapsed = stopwatch()
        self._estimator.fit(rows, digits.labels)
        return seconds + elapsed()

    def classify(self, course: Course, test: str) -> Timed:
        rows, seconds = _rows(course.single[test], self._cropped, framed=test == FRAMED)
        self._estimator.predict(rows[:1])
        elapsed = stopwatch()
        return Timed(self._estimator.predict(rows).tolist(), seconds + elapsed())

    def find(self, course: Course) -> list[list[Found]]:
        rows, _ = _rows(course, self._cropped)
        labels = iter(self._estimator.predict(rows).tolist() if len(rows) else [])
        return [
            [Found(voted(place, labels), place.x, place.y) for place in found] for found in course.scanned
        ]

    def size(self) -> int:
        return len(pickle.dumps(self._estimator))


class OurEntrant:
    """Trains without a database, and so without selection. A trained model needs no `train`."""

    def __init__(self, seed: int, model: Model | None = None) -> None:
        self._seed = seed
        if model:
            self._recognizer = Recognizer(model)

    def train(self, digits: Digits) -> float:
        elapsed = stopwatch()
        crops = [crop.pixels for crop in single_crops(digits.images)]
        self._recognizer = Recognizer(fit(crops, digits.labels.tolist(), find_preset("default"), self._seed))
        return elapsed()

    def classify(self, course: Course, test: str) -> Timed:
        images = course.single[test].images
        self._recognizer.classify(images[:1])
        elapsed = stopwatch()
        if test == FRAMED:
            # Only page reading tells a frame from the glyph inside it.
            return Timed([self._recognizer.read(image).text for image in images], elapsed())
        return Timed(self._recognizer.classify(images), elapsed())

    def find(self, course: Course) -> list[list[Found]]:
        return [
            [
                Found(glyph.label, glyph.box[0] + glyph.box[2] / 2, glyph.box[1] + glyph.box[3] / 2)
                for glyph in self._recognizer.read(scene.image).glyphs
                if glyph.label is not None
            ]
            for scene in course.scenes
        ]

    def size(self) -> int:
        return len(to_bytes(self._recognizer.model))
