"""Rebuild the model that ships in the package. docs/shipped-model.md says what DATA holds.

python scripts/build_shipped_model.py DATA          trains in the current knowledge base
python scripts/build_shipped_model.py DATA MODEL    keeps that file's classes, and learns only the refusal
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kb import KnowledgeBase, show_progress
from kb.datasets.pages import struck_out
from kb.datasets.sources import BUNDLED, Example, read_source
from kb.features.model import Model
from kb.features.model_file import load_model, save_model
from kb.features.names import SHIPPED_FILE
from kb.image.crops import digest, single_crop, single_crops
from kb.image.stacks import read_stack
from kb.learn.neighbours import cut_rows
from kb.learn.refusal import cut_up, with_refusal
from kb.runtime.compiled import Array
from kb.synthetic.styles import other_marks, styled_digits

SOURCES = {
    "mnist": "mnist/train-images-idx3-ubyte.gz",
    "usps": "usps/train.npz",
    "hwd1000": "hwd1000/hwd1000.npz",
    "pen": "pen",
}
PER_STYLE = 130
CUT_ROWS = 11_000
"""Of touching digits. What the search cuts out of them has ragged edges, and is learned as digits too."""
LETTERS = list("acde")
"""The others either look like digits, or are kept for testing."""
TURNED = {1: "234579", 2: "347", 3: "234579"}
"""By quarter turns, the digits that are then no digits. Refusing them shows which way up a page is."""
MIRRORED = {0: "47", 1: "347"}
"""The same by the axis of a flip. They add to the few marks by real hands that are no digits."""
LARGEST_BYTES = 2_000_000


def pixels(images: Array) -> list[Array]:
    return [crop.pixels for crop in single_crops(images) if not crop.is_blank]


def learn_digits(
    data: Path, written: Sequence[Example], drawn: Sequence[Example], bundled: set[str]
) -> Model:
    both = [*written, *drawn]
    whole = cut_rows([example.crop.pixels for example in both], CUT_ROWS, np.random.default_rng(0)).whole
    cuts = [
        Example(both[index].label, single_crop(np.pad(ink, 8)), f"cut#{n}")
        for n, (index, ink) in enumerate(whole)
    ]
    with KnowledgeBase.open() as knowledge:
        for name, source in SOURCES.items():
            knowledge.ingest(data / source, name)
        knowledge.ingest(drawn, "styles")
        knowledge.ingest(cuts, "cuts")
        unbundled = f"NOT g.digest IN {json.dumps(sorted(bundled))}"
        model = knowledge.train(*SOURCES, "styles", "cuts", where=unbundled, refusal=False)
    return replace(model, provenance={**model.provenance, "where": "not a bundled digit"})


def learn_refusal(model: Model, data: Path, examples: Sequence[Example]) -> Model:
    letters, random = read_stack(data / "letters/emnist_a_to_m.npz"), np.random.default_rng(0)
    written_letters = pixels(letters.images[np.isin(letters.labels or [], LETTERS)])
    others = written_letters + pixels(other_marks(PER_STYLE // 2))
    for turns, digits in TURNED.items():
        upright = [example.crop.pixels for example in examples[:1000] if str(example.label) in digits]
        others += [np.ascontiguousarray(np.rot90(crop, turns)) for crop in upright]
    others += [
        np.ascontiguousarray(np.rot90(crop, 1 + 2 * (n % 2))) for n, crop in enumerate(written_letters)
    ]
    for axis, digits in MIRRORED.items():
        chosen = [example.crop.pixels for example in examples[::5] if str(example.label) in digits]
        others += [np.ascontiguousarray(np.flip(crop, axis)) for crop in chosen]
    # A struck 1 or 7 is a crossed 7.
    others += [
        struck_out(each.crop.pixels, random) for each in examples[1000:2200] if each.label not in ("1", "7")
    ]
    crops = [example.crop.pixels for example in examples]
    refused = ["EMNIST letters a, c, d and e", "drawn marks", "turned, mirrored and struck-out glyphs"]
    return replace(
        with_refusal(model, crops, cut_up(crops, random), others, random),
        provenance={**model.provenance, "refused": refused},
    )


def main(data: Path, earlier: Path | None = None) -> None:
    show_progress()
    bundled = {digest(example.crop.pixels) for name in BUNDLED for example in read_source(name)}
    written = [
        example
        for source in SOURCES.values()
        for example in read_source(data / source, per_class=2000)
        if digest(example.crop.pixels) not in bundled
    ]
    images, labels = styled_digits(PER_STYLE)
    drawn = [
        Example(label, crop, f"style#{n}")
        for n, (label, crop) in enumerate(zip(labels, single_crops(images), strict=True))
    ]
    model = load_model(earlier) if earlier else learn_digits(data, written, drawn, bundled)
    save_model(learn_refusal(model, data, [*written, *drawn]), SHIPPED_FILE, force=True)
    if SHIPPED_FILE.stat().st_size > LARGEST_BYTES:
        sys.exit(f"{SHIPPED_FILE} is larger than {LARGEST_BYTES:,} bytes")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
