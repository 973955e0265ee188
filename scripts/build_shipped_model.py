"""Rebuild the model that ships in the package. docs/architecture.md says what DATA holds.

python scripts/build_shipped_model.py DATA          trains in the current knowledge base
python scripts/build_shipped_model.py DATA MODEL    keeps that file's classes, and learns only to read lines
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from kb import KnowledgeBase, show_progress
from kb.datasets.sources import BUNDLED, Example, read_source
from kb.features.model import OTHER, Model
from kb.features.model_file import load_model, save_model
from kb.features.names import SHIPPED_FILE, SIGNS
from kb.image.crops import digest, single_crops
from kb.learn.lines.rounds import Round, School, first_reader
from kb.learn.selection import select_on_copies
from kb.runtime.compiled import Array
from kb.store.queries import own_queries
from kb.synthetic.lines import drawn_line
from kb.synthetic.stock import Stock, stock_of
from kb.synthetic.styles import styled_digits

SOURCES = {
    "mnist": "mnist/train-images-idx3-ubyte.gz",
    "usps": "usps/train.npz",
    "hwd1000": "hwd1000/hwd1000.npz",
    "pen": "pen",
}
SWISS_WRITERS = range(12)
"""The other three are kept for testing."""
PER_STYLE = 80
LETTERS = list("acde")
"""The others either look like digits, or are kept for testing."""
PRINT = "urw-base35 liberation2 dejavu-core dejavu-extra freefont-ttf open-sans crosextra-carlito"
PRINT += " crosextra-caladea inconsolata comic-neue"
HANDS = "dkg-handwriting breip bwht dancingscript ecolier-court femkeklaver humor-sans kaushanscript kristi"
HANDS += " rufscript sjfonts tomsontalks"
"""Debian's packages, less their `fonts-`."""
NO_DIGITS = ("Math", "Symbol", "D05", "Z003", "ExtraLight")
"""In the names of fonts that have none, or none that a form would be printed in."""
HELD_LINES = 1200
ROUNDS = (
    Round(range(1200, 2700), classes=0, epochs=4, step=0.006),
    Round(range(2700, 6700), classes=1400, epochs=3, step=0.005, types=35),
    Round(range(6700, 13_700), classes=1400, epochs=3, step=0.004, types=20),
    Round(range(13_700, 22_700), classes=1400, epochs=3, step=0.004),
    Round(range(22_700, 58_700), classes=800, epochs=4, step=0.003),
    Round(range(58_700, 88_700), classes=900, epochs=4, step=0.0025),
    Round(range(88_700, 124_700), classes=600, epochs=3, step=0.0025),
    Round(range(124_700, 160_700), classes=400, epochs=3, step=0.002),
)
"""Each has lines of its own, by their seeds."""
RARER_OTHERS = 30
"""Votes. Letters are drawn more often than they stand among numbers, so that their kinds are learned."""
LARGEST_BYTES = 2_000_000


def examples(name: str, images: Array, labels: Iterable[object]) -> list[Example]:
    pairs = enumerate(zip(labels, single_crops(images), strict=True))
    return [Example(str(label), crop, f"{name}#{number}") for number, (label, crop) in pairs]


def chosen(path: Path, column: str, values: Sequence[object]) -> list[Example]:
    stack = np.load(path)
    is_chosen = np.isin(stack[column], np.array(values))
    return examples(path.parent.name, stack["images"][is_chosen], stack["labels"][is_chosen])


def fonts(packages: str) -> list[Path]:
    listed = subprocess.check_output(
        ["dpkg", "-L", *(f"fonts-{name}" for name in packages.split())], text=True
    )
    files = [Path(line) for line in listed.splitlines() if line.endswith((".ttf", ".otf"))]
    return sorted(file for file in files if not any(word in file.name for word in NO_DIGITS))


def learn_digits(
    knowledge: KnowledgeBase, sources: Mapping[str, Path | list[Example]], bundled: set[str]
) -> Model:
    for name, source in sources.items():
        knowledge.ingest(source, name)
    model = knowledge.train(*sources, where=f"NOT g.digest IN {json.dumps(sorted(bundled))}", refusal=False)
    return replace(model, provenance={**model.provenance, "where": "not a bundled digit"})


def stock(data: Path, swiss: Sequence[Example], bundled: set[str]) -> Stock:
    def glyphs(some: Iterable[Example]) -> list[tuple[str, Array]]:
        inked = (each for each in some if not each.crop.is_blank)
        return [
            (str(each.label), each.crop.pixels) for each in inked if digest(each.crop.pixels) not in bundled
        ]

    mnist, *others = (glyphs(read_source(data / source, per_class=4000)) for source in SOURCES.values())
    mixed = [*(glyph for own in others for glyph in own), *mnist[::4]]
    letters = [crop for _, crop in glyphs(chosen(data / "letters/emnist_a_to_m.npz", "labels", LETTERS))]
    return stock_of([mnist, mixed, glyphs(swiss)], letters, fonts(PRINT), fonts(HANDS))


def learn_lines(knowledge: KnowledgeBase, model: Model, glyphs: Stock) -> Model:
    select = partial(select_on_copies, knowledge.database, own_queries("train/lines"))
    school = School(partial(drawn_line, glyphs), range(HELD_LINES), select, np.random.default_rng(0))
    model = replace(model, lines=first_reader(model, SIGNS))
    for turn in ROUNDS:
        model = school.after(model, turn, is_open=turn is ROUNDS[0])
    return with_rarer_others(school.portrayed(school.calibrated(model)))


def with_rarer_others(model: Model) -> Model:
    assert model.lines
    own = model.lines.model
    biases = own.biases - RARER_OTHERS * np.equal(own.labels, OTHER)
    return replace(model, lines=replace(model.lines, model=replace(own, biases=biases)))


def main(data: Path, earlier: Path | None = None) -> None:
    show_progress()
    bundled = {digest(example.crop.pixels) for name in BUNDLED for example in read_source(name)}
    swiss = chosen(data / "swiss/swiss.npz", "writer", SWISS_WRITERS)
    with KnowledgeBase.open() as knowledge:
        if earlier:
            model = replace(load_model(earlier), lines=None)
        else:
            drawn = {"swiss": swiss, "styles": examples("styles", *styled_digits(PER_STYLE))}
            model = learn_digits(
                knowledge, {name: data / each for name, each in SOURCES.items()} | drawn, bundled
            )
        save_model(learn_lines(knowledge, model, stock(data, swiss, bundled)), SHIPPED_FILE, force=True)
    if SHIPPED_FILE.stat().st_size > LARGEST_BYTES:
        sys.exit(f"{SHIPPED_FILE} is larger than {LARGEST_BYTES:,} bytes")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
