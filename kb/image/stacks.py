"""Stacks of images in one file: IDX, as MNIST uses, and NumPy's `.npz`."""

import gzip
import math
import struct
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

IDX_BYTES = b"\x00\x00\x08"
"""How an IDX file of unsigned bytes begins. The next byte is its number of dimensions."""
MOST_BYTES = 4_000_000_000
DAMAGE = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, struct.error)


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


def read_stack(path: Path, with_labels: bool = True) -> Stack:
    images, labels = _read_npz(path) if path.suffix.lower() == ".npz" else (_read_idx(path), None)
    if images.ndim == 2 and math.isqrt(images.shape[1]) ** 2 == images.shape[1]:
        images = images.reshape(len(images), *2 * [math.isqrt(images.shape[1])])
    if images.ndim == 4 and 1 in (images.shape[1], images.shape[3]):
        images = images[..., 0] if images.shape[3] == 1 else images[:, 0]
    if images.ndim not in (3, 4) or images.size == 0 or images.dtype.kind not in "biuf":
        raise KbError(
            f"{path} must hold images as N x height x width numbers; it holds {images.shape} {images.dtype}"
        )
    if not with_labels:
        return Stack(images, None)
    if labels is None and (beside := _labels_beside(path)):
        labels = _read_idx(beside)
    if labels is not None and labels.shape not in ((len(images),), (len(images), 1)):
        raise KbError(f"{path} has {len(images):,} images, but its labels have the shape {labels.shape}")
    return Stack(images, None if labels is None else [_label(label) for label in labels.ravel().tolist()])


def _label(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _labels_beside(path: Path) -> Path | None:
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
            _check_size(path, size)
            content = file.read(size + 1)
    except DAMAGE as error:
        raise _unreadable(path, error) from error
    if len(content) != size:
        state = "is truncated" if len(content) < size else "has extra data"
        raise KbError(f"{path} {state}: its header promises {size:,} bytes of {shape}")
    return np.frombuffer(content, np.uint8).reshape(shape)


def _read_npz(path: Path) -> tuple[Array, Array | None]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            names = {name.lower(): name for name in arrays.files}
            if "images" not in names:
                raise KbError(
                    f"{path} needs an array named 'images'; it has {', '.join(arrays.files) or 'none'}"
                )
            return arrays[names["images"]], arrays[names["labels"]] if "labels" in names else None
    except DAMAGE as error:
        if "pickle" in str(error):
            raise KbError(f"{path} holds Python objects; save its arrays as numbers or strings") from error
        raise _unreadable(path, error) from error


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise KbError(f"{path} holds {size:,} bytes, past the limit of {MOST_BYTES // 10**9} GB for one file")


def _unreadable(path: Path, error: Exception) -> KbError:
    if isinstance(error, OSError) and error.strerror:
        return KbError(f"cannot read {path}: {error.strerror}")
    return KbError(f"{path} is truncated or damaged: {error}")
