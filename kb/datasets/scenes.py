"""The paper's test scenes, made from small glyph images such as MNIST's. The same seed gives the same scenes.

Images in and out are uint8, with bright ink on black.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from kb.image.crops import Box
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError

ENLARGED = 280
INK_LEVEL = 0.1 * 255
"""§7.5 enlarges each image to 280 px, and takes what is above a tenth of full ink."""
PLACING_TRIES = 1000
GAP_WIDTH = 2.0
"""Of a cut through a stroke, in pixels of the source image: about the width of an MNIST stroke."""


@dataclass(frozen=True)
class Scene:
    image: Array
    boxes: list[Box]
    """Round each glyph's ink."""
    labels: list[str]


def single_glyph_scenes(images: Array, labels: Sequence[str], seed: int = 0) -> Iterator[Scene]:
    """§7.5: each image at 84 to 560 px, anywhere on 1000 x 1000."""
    return _scenes(images, labels, 1, (84, 560), 1000, seed)


def multi_glyph_scenes(
    images: Array, labels: Sequence[str], per_scene: int, seed: int = 0
) -> Iterator[Scene]:
    """§7.6: the images in turn, at 81 to 1000 px and apart, on 2000 x 2000."""
    return _scenes(images, labels, per_scene, (81, 1000), 2000, seed)


def _scenes(
    images: Array, labels: Sequence[str], per_scene: int, sizes: tuple[int, int], side: int, seed: int
) -> Iterator[Scene]:
    random = np.random.default_rng(seed)
    for start in range(0, len(images), per_scene):
        scene = Scene(np.zeros((side, side), np.uint8), [], list(labels[start : start + per_scene]))
        taken: list[Box] = []
        for image in images[start : start + per_scene]:
            x, y, size, _ = place = _free_square(taken, sizes, side, random)
            taken.append(place)
            binary = _resized(image, ENLARGED).point(lambda value: 255 * (value > INK_LEVEL))
            ink = binary.resize((size, size), Image.Resampling.NEAREST)
            scene.image[y : y + size, x : x + size] = ink
            left, top, right, bottom = ink.getbbox() or (0, 0, 0, 0)
            scene.boxes.append((x + left, y + top, right - left, bottom - top))
        yield scene


def _resized(image: Array, side: int) -> Image.Image:
    return Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC)


def _free_square(taken: Sequence[Box], sizes: tuple[int, int], side: int, random: np.random.Generator) -> Box:
    """The size is drawn again with the place, so a crowded scene gets smaller glyphs."""
    for _ in range(PLACING_TRIES):
        size = int(random.integers(*sizes, endpoint=True))
        x, y = random.integers(0, side - size, 2, endpoint=True).tolist()
        if all(x + size <= u or u + own <= x or y + size <= v or v + own <= y for u, v, own, _ in taken):
            return x, y, size, size
    raise KbError(f"there is no room for more than {len(taken)} glyphs in a scene")


def with_frames(images: Array) -> Array:
    """§5.1: a frame, two pixels wide, round each image. The image is padded so that they never touch."""
    padded = np.pad(images, ((0, 0), (2, 2), (2, 2)))
    return np.pad(padded, ((0, 0), (2, 2), (2, 2)), constant_values=255)


def with_gaps(images: Array, share: float = 0.15, seed: int = 0) -> Array:
    """§6.2: strokes cut right through, at random places on the ink, until that share of the ink is gone."""
    random = np.random.default_rng(seed)
    damaged = images.copy()
    for image in damaged:
        ys, xs = np.nonzero(image > image.max() / 2)
        wanted = (1 - share) * image.sum()
        for point in random.permutation(len(xs)):
            if image.sum() <= wanted:
                break
            if image[ys[point], xs[point]]:
                image[_cut(image.shape, xs - xs[point], ys - ys[point], xs[point], ys[point])] = 0
    return damaged


def _cut(shape: tuple[int, ...], dx: Array, dy: Array, x: int, y: int) -> Array:
    """A bar across the stroke through (x, y), whose ink lies at the offsets (dx, dy)."""
    near = np.hypot(dx, dy) <= 2 * GAP_WIDTH
    angle = np.arctan2(2 * (dx * dy)[near].sum(), (dx**2 - dy**2)[near].sum()) / 2
    rows, columns = np.ogrid[-y : shape[0] - y, -x : shape[1] - x]
    along = columns * np.cos(angle) + rows * np.sin(angle)
    across = rows * np.cos(angle) - columns * np.sin(angle)
    return (along > -GAP_WIDTH / 2) & (along <= GAP_WIDTH / 2) & (np.abs(across) <= 2 * GAP_WIDTH)


def turned(images: Array, seed: int = 0) -> Array:
    """§6.5: each image turned by any angle, with room for its corners."""
    angles = np.random.default_rng(seed).uniform(0, 360, len(images))
    room = max(images.shape[1:]) // 4
    padded = np.pad(images, ((0, 0), (room, room), (room, room)))
    return np.stack(
        [
            np.asarray(Image.fromarray(image).rotate(angle, Image.Resampling.BICUBIC))
            for image, angle in zip(padded, angles, strict=True)
        ]
    )
