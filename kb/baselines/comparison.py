"""Training systems on the same draw, and putting them through the same tests."""

import hashlib
from collections.abc import Iterable

from kb.baselines.course import CLEAN, SEVERAL, Course, scene_accuracy
from kb.baselines.digits import Digits
from kb.baselines.entrants import BaselineEntrant, Entrant, OurEntrant
from kb.baselines.names import OURS
from kb.baselines.results import Results, Trial
from kb.baselines.systems import baseline
from kb.classify.evaluation import Evaluation
from kb.features.model import Model
from kb.runtime.errors import KbError
from kb.runtime.progress import log


class Comparison:
    """
    >>> comparison = Comparison(Course(Digits.load("bundled-test")))
    >>> trials = comparison.trials(Digits.load("bundled").per_class(10), ["trees", "stroke-kb"])
    """

    def __init__(self, course: Course, results: Results | None = None) -> None:
        self.course, self._results = course, results or Results()

    def trials(self, draw: Digits, systems: Iterable[str], model: Model | None = None) -> list[Trial]:
        """Two for each baseline, without our cropping and with it, and one for ours."""
        return [
            self.trial(draw, system, cropped, model if system == OURS else None)
            for system in systems
            for cropped in ((True,) if system == OURS else (False, True))
        ]

    def trial(self, draw: Digits, system: str, cropped: bool, model: Model | None = None) -> Trial:
        """A trained `model` stands in for ours, and is measured whatever has been saved."""
        if len(set(draw.labels)) < 2:
            raise KbError(f"training needs two or more labels; the {len(draw):,} drawn have only one")

        def measure() -> Trial:
            log.info("%s%s, %s examples", system, ", cropped" * cropped, f"{len(draw):,}")
            seed = self.course.seed
            entrant = (
                OurEntrant(seed, model)
                if system == OURS
                else BaselineEntrant(baseline(system, seed), cropped)
            )
            examples = model.provenance.get("glyphs", 0) if model else len(draw)
            seconds = None if model else round(entrant.train(draw), 3)
            accuracy, rate = self._tested(entrant)
            return Trial(system, cropped, examples, accuracy, seconds, rate, entrant.size())

        key = hashlib.sha256(repr((system, cropped, draw.digest(), self.course.identity)).encode())
        return self._results.get(key.hexdigest()[:16], Trial, measure, again=model is not None)

    def _tested(self, entrant: Entrant) -> tuple[dict[str, float], float]:
        """The accuracy on each test, and the clean glyphs read in a second."""
        course = self.course
        answers = {test: entrant.classify(course, test) for test in course.single}
        accuracy = {
            test: Evaluation(digits.labels.tolist(), answers[test].labels).accuracy
            for test, digits in course.single.items()
        }
        if course.scenes:
            accuracy[SEVERAL] = scene_accuracy(course.scenes, entrant.find(course))
        return accuracy, round(len(course.clean) / answers[CLEAN].seconds)
