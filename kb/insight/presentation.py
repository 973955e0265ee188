"""The words and pictures that every form of an explanation is made of."""

from collections.abc import Iterable
from functools import cached_property

from kb.classify.views import PLAIN
from kb.features.matches import Engine
from kb.features.model import Model, Rule
from kb.image.crops import Crop
from kb.insight.account import Account
from kb.insight.pictures import Backdrop, Picture, marked, stages
from kb.insight.reasons import Reason, Stroke
from kb.runtime.compiled import Array


class Presentation(Account):
    """`image` is the grey source image that the crop was cut from. With none, the crop is drawn on."""

    def __init__(self, model: Model, engine: Engine, crop: Crop, image: Array | None = None) -> None:
        super().__init__(model, engine, crop)
        self._image = image

    @property
    def headline(self) -> str:
        sure = "over 99.9%" if self.confidence > 0.999 else f"{self.confidence:.1%}"
        return f"Read as {self.label} ({sure} sure). The runner-up is {self.runner_up}."

    @property
    def summary(self) -> str:
        if self.share_shown is None:
            cause = "The two labels tie" if self._matched.any() else "No class matches"
            return f"{cause}, so the answer is only the first label in the model's order."
        share = f"The classes shown carry {self.share_shown:.0%} of the margin of {self.score.lead:,}."
        if self.model.rule is Rule.COVERAGE:
            return (
                f"{share} Only a label's best class counts: 100 for each percent of coverage, and its vote."
            )
        return share + f" Votes and biases are summed over {self.views} views of the glyph." * (
            self.views > 1
        )

    @property
    def sections(self) -> dict[str, list[Reason]]:
        """The classes under their headings, the strongest first."""
        groups = {
            f"For {self.label}": [reason for reason in self.reasons if reason.lead > 0],
            f"For the runner-up, {self.runner_up}": [each for each in self.reasons[::-1] if each.lead < 0],
            "The nearest miss": [self.nearest_miss] if self.nearest_miss else [],
        }
        return {title: reasons for title, reasons in groups.items() if reasons}

    def caption(self, reason: Reason) -> str:
        votes = f"{reason.vote:+,} for {self.label}, {reason.runner_up_vote:+,} for {self.runner_up}"
        if not reason.views:
            return f"{reason.key} would have voted {votes}"
        views = f", in {reason.views} of {self.views} views" * (self.views > 1)
        return f"{reason.key}: {votes}{views}" + f" (drawn as in: {reason.view})" * (
            reason.view != PLAIN.name
        )

    @property
    def table(self) -> list[tuple[str, ...]]:
        """The sum as rows of text, from its heading to the score."""
        return [
            ("", self.label, self.runner_up, "lead"),
            *(
                (line.name, *(f"{n:+,}" for n in (*line[1:], line.lead)))
                for line in [*self.lines, self.score]
            ),
        ]

    @cached_property
    def _backdrop(self) -> Backdrop:
        return Backdrop.of(self.crop, self._image)

    @cached_property
    def stages(self) -> dict[str, Picture]:
        return stages(self._backdrop, self.seen[0])

    def picture(self, strokes: Iterable[Stroke]) -> Picture:
        return marked(self._backdrop, strokes)
