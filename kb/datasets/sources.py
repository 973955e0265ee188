"""Reading any SOURCE as labelled glyphs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from kb.datasets.pixel_tables import read_pixel_table
from kb.datasets.tables import read_labels_table
from kb.datasets.wrappings import is_table_file, labels_table, unwrapped, visible
from kb.image.crops import Crop, single_crop, single_crops
from kb.image.images import image_files_in, load_pages
from kb.image.stacks import PART, Stack, at_full_scale, is_stack_file, read_stack
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.files import download
from kb.runtime.folders import PACKAGE_DATA, cache_folder
from kb.runtime.progress import progress

BUNDLED = {"bundled": "bundled-train.npz", "bundled-test": "bundled-test.npz"}
MNIST_URL = "https://ossci-datasets.s3.amazonaws.com/mnist"
DOWNLOADS = {
    "mnist": {
        "train-images-idx3-ubyte.gz": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        "train-labels-idx1-ubyte.gz": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    },
    "mnist-test": {
        "t10k-images-idx3-ubyte.gz": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        "t10k-labels-idx1-ubyte.gz": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    },
}
"""The images file and its labels, with their SHA-256."""


@dataclass(frozen=True)
class Example:
    label: str | None
    """None for a glyph that was read, and never labelled."""
    crop: Crop
    source: str
    """Where it came from, without the folders above the source."""

    @property
    def item(self) -> str:
        """The source less its folders, so that a file moved to another label is still the same glyph."""
        return self.source.rpartition("/")[2]


def read_source(
    source: str | Path, per_class: int | None = None, seed: int = 0, text: str | None = None
) -> list[Example]:
    return list(stream_source(source, per_class, seed, text))


def stream_source(
    source: str | Path, per_class: int | None = None, seed: int = 0, text: str | None = None
) -> Iterable[Example]:
    """The glyphs of a source, in its order; with `per_class`, a seeded draw of that many of each label.

    With `text`, the source is one photographed sheet on which that is written.
    """
    if text is not None:
        sheet = located(source)
        return _drawn(_read_sheet(sheet, text, sheet.name), per_class, seed)
    path, part = _opened(source)
    if path.is_dir():
        return _read_folder(path, per_class, seed)
    if is_stack_file(path):
        return _stack_examples(path, read_stack(path, part=part), per_class, seed)
    if is_table_file(path):
        return _stack_examples(path, read_pixel_table(path), per_class, seed)
    raise KbError(
        f"{path} is not a source: give an IDX images file, an .npz, a pixel CSV, a folder, a zip, "
        "or a sheet and its text"
    )


def split_part(source: str | Path) -> tuple[str | Path, str | None]:
    """The source's name, and the part of it that an ending such as `:test` asks for."""
    name, _, ending = str(source).rpartition(":")
    return (name, ending) if name and PART.fullmatch(ending) and not Path(source).exists() else (source, None)


def _opened(source: str | Path) -> tuple[Path, str | None]:
    name, part = split_part(source)
    path, part = unwrapped(located(name), part)
    if part and path.suffix.lower() != ".npz":
        raise KbError(f"{name} has no part {part!r}")
    return path, part


def located(source: str | Path) -> Path:
    name = str(source)
    if Path(source).exists():
        return Path(source)
    if name in BUNDLED:
        return PACKAGE_DATA / BUNDLED[name]
    if name in DOWNLOADS:
        mirror = os.environ.get("KB_MNIST_MIRROR") or MNIST_URL
        return download("MNIST", mirror, DOWNLOADS[name], cache_folder() / "mnist")[0]
    raise KbError(f"{source} does not exist, and is none of the names {', '.join([*BUNDLED, *DOWNLOADS])}")


def draw(labels: Sequence[str], per_class: int | None, seed: int) -> list[int]:
    """With the same seed, a larger draw contains a smaller one."""
    if per_class is None:
        return list(range(len(labels)))
    if per_class < 1:
        raise KbError(f"the number for each label must be at least 1; got {per_class}")
    drawn: dict[str, list[int]] = {}
    for index in np.random.default_rng(seed).permutation(len(labels)).tolist():
        drawn.setdefault(labels[index], []).append(index)
    return sorted(index for indices in drawn.values() for index in indices[:per_class])


def _stack_examples(path: Path, stack: Stack, per_class: int | None, seed: int) -> list[Example]:
    if stack.labels is None:
        raise KbError(
            f"{path} has no labels: an .npz needs an array 'labels' or 'y', an IDX file its labels beside it"
        )
    if "" in stack.labels:
        raise KbError(f"{path}: image {stack.labels.index('') + 1} has an empty label")
    chosen, name = draw(stack.labels, per_class, seed), path.name.removesuffix(".gz")
    return [
        Example(stack.labels[index], crop, f"{name}#{index + 1}")
        for index, crop in zip(chosen, single_crops(stack.images[chosen]), strict=True)
    ]


def _read_sheet(path: Path, text: str, name: str) -> list[Example]:
    """The glyphs of one photographed sheet, labelled by the text that is written on it."""
    from kb.datasets.sheets import sheet_glyphs

    first, *others = islice(load_pages(path), 2)
    if others:
        raise KbError(f"{path} has several pages, and a text describes one")
    glyphs = sheet_glyphs(first, text, str(path))
    return [Example(label, crop, f"{name}#{place}") for place, (label, crop) in enumerate(glyphs, 1)]


def page_texts(source: str | Path) -> list[tuple[Path, str]]:
    """Each file and what is written on it, if the source is a folder whose labels.csv has a `text` column."""
    path, _ = _opened(source)
    table = labels_table(path) if path.is_dir() else None
    heading, labelled = _listed_files(table) if table else ("", [])
    return [(path / name, text) for name, text in labelled] if heading == "text" else []


def _read_folder(folder: Path, per_class: int | None, seed: int) -> Iterable[Example]:
    table = labels_table(folder)
    heading, listed = _listed_files(table) if table else ("label", _files_by_folder(folder))
    labelled = [(name, label) for name, label in listed if label]
    if not labelled:
        raise KbError(f"{folder} has no labelled images: it needs a folder for each label, or a labels.csv")
    has_sheets = heading == "text" and any(len(text) > 1 for _, text in labelled)
    if has_sheets:
        return _drawn(list(_read_files(folder, labelled, has_sheets)), per_class, seed)
    if per_class is not None:
        labelled = [labelled[index] for index in draw([label for _, label in labelled], per_class, seed)]
    return _read_files(folder, labelled, has_sheets)


def _read_files(folder: Path, labelled: Sequence[tuple[str, str]], has_sheets: bool) -> Iterator[Example]:
    with progress("Reading images", len(labelled)) as advance:
        for name, label in labelled:
            if has_sheets and len(label) > 1:
                yield from _read_sheet(folder / name, label, name)
            else:
                for page, image in enumerate(load_pages(folder / name), 1):
                    yield Example(
                        label, single_crop(at_full_scale(image)), name if page == 1 else f"{name}#{page}"
                    )
            advance(1)


def _drawn(examples: Sequence[Example], per_class: int | None, seed: int) -> list[Example]:
    return [examples[index] for index in draw([str(example.label) for example in examples], per_class, seed)]


def _files_by_folder(folder: Path) -> list[tuple[str, str]]:
    return [
        (path.relative_to(folder).as_posix(), label.name)
        for label in visible(folder)
        if label.is_dir()
        for path in image_files_in(label)
        if not any(part.startswith(".") for part in path.relative_to(label).parts)
    ]


def _listed_files(table: Path) -> tuple[str, list[tuple[str, str]]]:
    """The labels' heading, and each file with its label.

    Only files inside the folder can be named. Letter case matters only where it tells two apart.
    """
    present = {
        (Path(folder).relative_to(table.parent) / name).as_posix()
        for folder, _, names in os.walk(table.parent)
        for name in names
    }
    by_lower_case: dict[str, list[str]] = {}
    for name in present:
        by_lower_case.setdefault(name.lower(), []).append(name)
    heading, rows = read_labels_table(table)
    labels: dict[str, str] = {}
    for line, written, label in rows:
        name = written.replace("\\", "/").removeprefix("./")
        found = [name] if name in present else by_lower_case.get(name.lower(), [])
        if len(found) != 1:
            raise KbError(f"{table}, line {line}: there is no file {written!r} in {table.parent}")
        if labels.setdefault(found[0], label) != label:
            raise KbError(
                f"{table}, line {line}: {written} is labelled both {labels[found[0]]!r} and {label!r}"
            )
    return heading, sorted(labels.items())


def crops_by_label(examples: Iterable[Example]) -> dict[str, list[Array]]:
    crops: dict[str, list[Array]] = {}
    for example in examples:
        if not example.crop.is_blank:
            crops.setdefault(str(example.label), []).append(example.crop.pixels)
    return crops
