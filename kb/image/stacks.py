"""Stacks of images in one file: IDX, as MNIST uses, and NumPy's `.npz`."""

import gzip
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.progress import log
from kb.runtime.text import printable

IDX_BYTES = b"\x00\x00\x08"
"""How an IDX file of unsigned bytes begins. The next byte is its number of dimensions."""
MOST_BYTES = 4_000_000_000
DAMAGE = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, struct.error)
FEW_LEVELS = 32
"""Pixels that go no higher are on a scale of their own, such as 0 to 7 or 0 to 16, and not just dark."""
ARRAY_NAMES = {"images": "labels", "image": "label", "x": "y", "data": "target", "arr_0": "arr_1"}
"""Of images and their labels: ours, and those of Keras, scikit-learn and `numpy.savez`."""
PART = re.compile(r"train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|dev")
"""The names of the parts that a data set is split into."""


@dataclass(frozen=True)
class Stack:
    images: Array
    labels: list[str] | None


def is_stack_file(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith((".npz", "ubyte", ".idx")) or path.name.lower().endswith(".gz"):
        return not name.endswith((".csv", ".tsv", ".txt"))
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(IDX_BYTES)) == IDX_BYTES


def read_stack(path: Path, with_labels: bool = True, part: str | None = None) -> Stack:
    """`part` chooses among the arrays of an `.npz` that holds, say, `x_train` and `x_test`."""
    images, labels = _read_npz(path, part) if path.suffix.lower() == ".npz" else (_read_idx(path), None)
    if images.ndim == 2 and math.isqrt(images.shape[1]) ** 2 == images.shape[1]:
        images = images.reshape(len(images), *2 * [math.isqrt(images.shape[1])])
    if images.ndim == 4 and 1 in (images.shape[1], images.shape[3]):
        images = images[..., 0] if images.shape[3] == 1 else images[:, 0]
    if images.ndim not in (3, 4) or images.size == 0 or images.dtype.kind not in "biuf":
        raise KbError(
            f"{path} must hold images as N x height x width numbers; it holds {images.shape} {images.dtype}"
        )
    images = at_full_scale(images)
    if with_labels and labels is None and (beside := labels_beside(path)):
        labels = _read_idx(beside)
    if not with_labels or labels is None:
        return Stack(images, None)
    if labels.ndim == 2 and labels.shape[0] == len(images) and labels.shape[1] > 1:
        if not is_one_hot(labels):
            raise KbError(f"{path} has {labels.shape[1]} labels an image, and they are not one 1 among 0s")
        labels = labels.argmax(axis=1)
    if labels.shape not in ((len(images),), (len(images), 1)):
        raise KbError(f"{path} has {len(images):,} images, but its labels have the shape {labels.shape}")
    return Stack(images, [_label(label) for label in labels.ravel().tolist()])


def at_full_scale(images: Array) -> Array:
    """Pixels of few grey levels stretched to reach 255. Any others are returned as they are."""
    brightest = float(images.max())
    if not 0 < brightest <= FEW_LEVELS or images.min() < 0:
        return images
    return np.rint(images * np.float32(255 / max(1, brightest))).astype(np.uint8)


def is_one_hot(rows: Array) -> bool:
    return rows.dtype.kind in "biuf" and bool(np.isin(rows, (0, 1)).all() and (rows.sum(axis=1) == 1).all())


def chosen_part(source: Path, parts: Collection[str], wanted: str | None) -> str:
    """The wanted part, or else the training one. Parts are never pooled, which would train on the test."""
    names = ", ".join(sorted(parts))
    if wanted is not None:
        if wanted not in parts:
            raise KbError(f"{source.name} has no part {wanted!r}" + f"; it has {names}" * bool(names))
        return wanted
    chosen = min(parts, key=lambda part: (not part.startswith("train"), part))
    if len(parts) > 1:
        other = min(set(parts) - {chosen})
        log.warning(
            printable(
                f"{source.name} holds {names}: reading {chosen}. End a SOURCE with :{other} for that part"
            )
        )
    return chosen


def _label(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def labels_beside(path: Path) -> Path | None:
    name = path.name.lower().removesuffix(".gz")
    wanted = name.replace("images", "labels").replace("idx3", "idx1")
    found = [
        other for other in path.parent.iterdir() if other.name.lower().removesuffix(".gz") == wanted != name
    ]
    return min(filter(Path.is_file, found), default=None)


def _read_idx(path: Path) -> Array:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            if file.read(len(IDX_BYTES)) != IDX_BYTES:
                raise KbError(f"{path} is not an IDX file of unsigned bytes")
            (dimensions,) = struct.unpack("B", file.read(1))
            shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
            size = math.prod(shape)
            check_size(path, size)
            content = file.read(size + 1)
    except DAMAGE as error:
        raise unreadable(path, error) from error
    if len(content) != size:
        state = "is truncated" if len(content) < size else "has extra data"
        raise KbError(f"{path} {state}: its header promises {size:,} bytes of {shape}")
    return np.frombuffer(content, np.uint8).reshape(shape)


def _read_npz(path: Path, part: str | None) -> tuple[Array, Array | None]:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            images, labels = _array_names(path, arrays.files, part)
            return arrays[images], arrays[labels] if labels else None
    except DAMAGE as error:
        if "pickle" in str(error):
            raise KbError(f"{path} holds Python objects; save its arrays as numbers or strings") from error
        raise unreadable(path, error) from error


def _array_names(path: Path, names: Sequence[str], part: str | None) -> tuple[str, str | None]:
    by_part: dict[str, dict[str, str]] = {}
    for name in names:
        found = PART.search(name.lower())
        by_part.setdefault(found[0] if found else "", {})[PART.sub("", name.lower()).strip("_")] = name
    usable = {each: roles for each, roles in by_part.items() if roles.keys() & ARRAY_NAMES}
    if not usable:
        raise KbError(f"{path} needs an array named 'images' or 'x'; it has {', '.join(names) or 'none'}")
    roles = usable["" if "" in usable and not part else chosen_part(path, usable.keys() - {""}, part)]
    images = next(name for name in ARRAY_NAMES if name in roles)
    labels = (roles[name] for name in (ARRAY_NAMES[images], *ARRAY_NAMES.values()) if name in roles)
    return roles[images], next(labels, None)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise KbError(f"{path} holds {size:,} bytes, past the limit of {MOST_BYTES // 10**9} GB for one file")


def unreadable(path: Path, error: Exception) -> KbError:
    if isinstance(error, OSError) and error.strerror:
        return KbError(f"cannot read {path}: {error.strerror}")
    return KbError(f"{path} is truncated or damaged: {error}")
