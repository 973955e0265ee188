"""Amit, Geman and Wilder's tags: coarse codes for the 4 x 4 patches along the edge of the ink.

A small tree of pixel questions sorts the patches, and each of its nodes is a tag. So a patch has
one tag at each depth, from "ink on the left" down to a particular corner.
"""

import cv2
import numpy as np

from kb.runtime.compiled import Array, kernel

PATCH = 4
DEPTH = 5
TAGS = 2 ** (DEPTH + 1) - 2
GRID = 16
"""Places are kept on a grid of this side, so that a set of them is four 64-bit words."""
WORDS = GRID * GRID // 64
INK_LEVEL = 0.4
CENTRE = sum(1 << (PATCH * y + x) for y in (1, 2) for x in (1, 2))
"""The bits of a patch's middle four pixels."""
ENLARGED = 48
"""Pixels a side. At MNIST's own size a patch spans a whole stroke, and tells little about its edge."""
HEADINGS = 8
SECTOR = 50
"""Degrees round a heading, so that neighbouring sectors just overlap."""
REACHES = ((1, 3), (3, 6), (6, 24))
"""The least and greatest distance of a relation, in cells of the grid."""


def patches(images: Array) -> Array:
    """The patch round each pixel corner, a bit a pixel; 0 unless its middle holds both ink and paper."""
    ink = [
        cv2.resize(image, (ENLARGED, ENLARGED), interpolation=cv2.INTER_CUBIC) > INK_LEVEL for image in images
    ]
    padded = np.pad(ink, ((0, 0), (2, 2), (2, 2))).astype(np.uint16)
    side = padded.shape[1] - PATCH + 1
    codes = np.zeros((len(images), side, side), np.uint16)
    for bit in range(PATCH * PATCH):
        y, x = divmod(bit, PATCH)
        codes |= padded[:, y : y + side, x : x + side] << bit
    middle = codes & CENTRE
    return codes * ((middle != 0) & (middle != CENTRE))


def learn_questions(codes: Array) -> Array:
    """For each inner node of the tag tree, in heap order, the pixel that splits its patches most evenly."""
    distinct, counts = np.unique(codes[codes > 0], return_counts=True)
    pixels = distinct[:, None].astype(int) >> np.arange(PATCH * PATCH) & 1
    questions, nodes = np.zeros(2**DEPTH - 1, np.int64), np.zeros(len(distinct), int)
    for node in range(len(questions)):
        here = nodes == node
        questions[node] = np.abs(counts[here] @ (2 * pixels[here] - 1)).argmin()
        nodes[here] = 2 * node + 1 + pixels[here, questions[node]]
    return questions


@kernel
def tag_places(codes: Array, questions: Array) -> Array:
    """[image, tag, word]: where on the grid each tag occurs."""
    count, side, _ = codes.shape
    places = np.zeros((count, TAGS, WORDS), np.uint64)
    for image in range(count):
        for y in range(side):
            for x in range(side):
                code, node = codes[image, y, x], 0
                if code:
                    word, bit = divmod(y * GRID // side * GRID + x * GRID // side, 64)
                    for _ in range(DEPTH):
                        node = 2 * node + 1 + (code >> questions[node] & 1)
                        places[image, node - 1, word] |= np.uint64(1) << np.uint64(bit)
    return places


def relation_regions() -> Array:
    """[relation, place, word]: the places that lie towards a compass heading, and within a reach.

    Relations 2n and 2n + 1 are opposites.
    """
    ys, xs = np.divmod(np.arange(GRID * GRID), GRID)
    offsets = (xs - xs[:, None]) + 1j * (ys - ys[:, None])
    regions = [
        (np.abs(np.angle(sense * offsets / heading)) <= np.radians(SECTOR / 2))
        & (least <= np.abs(offsets))
        & (np.abs(offsets) <= greatest)
        for least, greatest in REACHES
        for heading in np.exp(2j * np.pi * np.arange(HEADINGS // 2) / HEADINGS)
        for sense in (1, -1)
    ]
    return np.packbits(regions, axis=-1, bitorder="little").view("<u8")
