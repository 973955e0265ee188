"""Adapting a model to a user's own lines, from their transcripts alone."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kb.features.model import DIRT, OTHER, LineReader, Model, Rule, Validation
from kb.features.model_file import content_hash, shipped_model
from kb.features.names import SIGNS
from kb.learn.lines.paths import Course
from kb.learn.lines.rounds import Round, School, Selector
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.synthetic.lines import Transcript, warped

FEWEST_LINES, LONGEST_TEXT = 20, 200
COPIES, MOST_COPIES = (3, 6), (3500, 7000)
"""For each round: of each line, the line itself among them, and in all. Only the first grows classes."""
STAGED = 20
"""Candidates of each label that selection sees."""
UNBELIEVABLE = 14.0
"""In nats: the surprise at a text, for a reader that has been fitted on the other lines."""
CLASSES_A_LINE, MOST_CLASSES = 0.5, 700
EPOCHS, STEP = 3, 0.003


@dataclass(frozen=True, eq=False)
class _Copies:
    lines: Sequence[Transcript]
    seed: int

    def __call__(self, number: int) -> Transcript:
        copy, line = divmod(number, len(self.lines))
        return warped(self.lines[line], (self.seed, number)) if copy else self.lines[line]


def plain_text(text: str) -> str:
    """With one space for each run of spaces and line ends."""
    return re.sub(r"[\s|]+", " ", text).strip()


def readable(model: Model) -> set[str]:
    return {*_with_own_labels(model).model.labels, " "}


def check_transcripts(model: Model, texts: Sequence[str], names: Sequence[str]) -> None:
    if len(texts) < FEWEST_LINES:
        raise KbError(
            f"adapting needs {FEWEST_LINES} or more different lines with their text; got {len(texts)}"
        )
    known = readable(model)
    for text, name in zip(texts, names, strict=True):
        if len(text) > LONGEST_TEXT:
            raise KbError(f"{name} has more than {LONGEST_TEXT} characters; adapt on lines, not pages")
        if lacking := sorted(set(text) - known):
            raise KbError(
                f"{model.name} lacks {' '.join(lacking)}, as in {name}; it reads "
                f"{' '.join(sorted(each for each in known if len(each.strip()) == 1))}. "
                "Write ? for any other mark, or add a label with `kb teach`"
            )


def adapted(
    model: Model, lines: Sequence[Transcript], held: int, select: Selector, seed: int
) -> tuple[Model, list[int]]:
    """With the positions of the lines that it did not believe. The first `held` select and calibrate."""
    random, written = np.random.default_rng(seed), set("".join(line.text for line in lines))
    optional = [sign for sign in SIGNS if sign not in written and sign not in model.labels]
    school = School(_Copies(lines, seed), range(held), select, random, optional, STAGED)
    new = replace(model, lines=_with_own_labels(model))
    log.info("Checking the transcripts")
    doubted = _unbelievable(new, school, len(lines))
    believed = np.setdiff1d(np.arange(held, len(lines)), doubted)
    if len(believed) < (len(lines) - held) / 2:
        raise KbError(
            f"only {len(believed):,} of {len(lines) - held:,} texts fit their images; check labels.csv"
        )
    classes, first_copy = min(MOST_CLASSES, int(CLASSES_A_LINE * len(believed)) + 20), 1
    for turn, (wanted, most) in enumerate(zip(COPIES, MOST_COPIES, strict=True)):
        log.info("Round %d of %d", turn + 1, len(COPIES))
        copies = [0, *range(first_copy, first_copy := first_copy + min(wanted - 1, most // len(believed)))]
        sources = random.permutation([copy * len(lines) + line for copy in copies for line in believed])
        new = school.after(new, Round(sources[:most].tolist(), 0 if turn else classes, EPOCHS, STEP))
    provenance = {"parent": content_hash(model), "changes": [f"adapted to {len(believed):,} lines"]}
    return replace(school.calibrated(new), provenance={**model.provenance, **provenance}), doubted


def _unbelievable(model: Model, school: School, count: int) -> list[int]:
    """Each half of the lines is judged by a reader that has been fitted on the other."""
    assert model.lines
    course = Course(model.lines, school.optional)
    drills = list(course.drills(school.exercises(model, range(count))))
    surprises = dict.fromkeys(range(count), np.inf)
    for shown, judged in ((drills[::2], drills[1::2]), (drills[1::2], drills[::2])):
        reader = course.refit(model.lines, shown, EPOCHS, STEP, school.random)
        surprises.update(
            zip([each.exercise.source for each in judged], course.surprises(reader, judged), strict=True)
        )
    return [line for line, surprise in surprises.items() if surprise > UNBELIEVABLE]


def _with_own_labels(model: Model) -> LineReader:
    """Its reader, or the shipped one, with the model's votes for each label that is borrowed."""
    reader = model.lines or shipped_model().lines
    assert reader
    base = reader.model
    own = [label for label in model.labels if not (model.lines and label in base.labels)]
    if not own:
        return reader
    if model.shape != base.shape or model.rule is not Rule.VOTES or {OTHER, DIRT} & set(own):
        raise KbError(
            f"{model.name} cannot be adapted: that needs the shapes and the votes of the default preset, "
            f"with neither --any-rotation nor --keep-slant, and no label {OTHER!r} or {DIRT!r}"
        )
    kept = [each for each in base.labels if each not in own and (model.lines or not each.isdigit())]
    classes = tuple(dict.fromkeys([*base.classes, *model.classes]))
    table = np.pad(np.vstack([base.biases, base.votes]), ((0, len(classes) - len(base.classes)), (0, 0)))
    columns = dict(zip(base.labels, table.T, strict=True))
    any_digit = np.mean(
        [columns[each] for each in string.digits if each in columns] or [0 * table[:, 0]], axis=0
    )
    rows = {feature: row for row, feature in enumerate(classes, 1)}
    given = np.zeros((len(table), len(model.labels)))
    given[[0, *(rows[feature] for feature in model.classes)]] = np.vstack([model.biases, model.votes])
    given = (given - given.mean(axis=1, keepdims=True)) * base.temperature / model.temperature
    for label in own:
        columns[label] = (columns.get(label, any_digit) + any_digit + given[:, model.labels.index(label)]) / 2
    table = np.rint(np.column_stack([columns[label] for label in [*own, *kept]])).astype(np.int64)
    unmeasured = Validation(0 * table[0], 0 * table[1:], False)
    labels, seeds = (*own, *kept), (None,) * len(classes)
    new = Model(
        "lines", base.shape, labels, classes, table[1:], table[0], base.temperature, unmeasured, seeds
    )
    return replace(reader, model=new)
