"""Thinning ink to a skeleton one pixel wide, and following that skeleton's branches.

Images here are flat, row after row, with a blank border. A pixel's eight neighbours are numbered
anticlockwise from the right, so the even ones share a side with it.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.runtime.compiled import Array, kernel, leaf_kernel


def _links() -> Array:
    """The neighbours that a pixel is joined to (§7.2): a diagonal only if no side leads there too."""
    table = np.arange(256, dtype=np.uint8)
    for side in range(0, 8, 2):
        table[table >> side & 1 == 1] &= 255 - (1 << side + 1) - (1 << (side + 7) % 8)
    return table


LINKS = _links()
LINK_COUNT = np.bitwise_count(np.arange(256, dtype=np.uint8))
STEP_X = np.array([1, 1, 0, -1, -1, -1, 0, 1])
STEP_Y = np.array([0, -1, -1, -1, 0, 1, 1, 1])


@leaf_kernel
def _neighbours(image: Array, pixel: int, side: int) -> int:
    byte = 0
    for bit in range(8):
        byte |= image[pixel + STEP_Y[bit] * side + STEP_X[bit]] << bit
    return byte


@leaf_kernel
def _sweep(image: Array, side: int, way: int, thinner: Array) -> np.uint8:
    """One pass of Guo and Hall's (1989) rule, from one side or the other. Nonzero if it removed a pixel.

    It has no branches, so the compiler does many pixels at once.
    """
    first, ahead, above = side + 1, way, -way * side
    middle, target = image[first:], thinner[first:]
    right, up, left, down = (
        image[first + ahead :],
        image[first + above :],
        image[first - ahead :],
        image[first - above :],
    )
    up_right, up_left = image[first + above + ahead :], image[first + above - ahead :]
    down_left, down_right = image[first - above - ahead :], image[first - above + ahead :]
    removed = np.uint8(0)
    for pixel in range(len(image) - 2 * first):
        n0, n1, n2, n3 = right[pixel], up_right[pixel], up[pixel], up_left[pixel]
        n4, n5, n6, n7 = left[pixel], down_left[pixel], down[pixel], down_right[pixel]
        pieces = np.uint8((~n0 & (n1 | n2)) + (~n2 & (n3 | n4)) + (~n4 & (n5 | n6)) + (~n6 & (n7 | n0)))
        pairs = min(
            np.uint8((n0 | n1) + (n2 | n3) + (n4 | n5) + (n6 | n7)),
            np.uint8((n1 | n2) + (n3 | n4) + (n5 | n6) + (n7 | n0)),
        )
        sheltered = n0 & (n1 | n2 | ~n7)
        gone = np.uint8(middle[pixel] & ~sheltered & (pieces == 1) & (pairs >> 1 == 1))
        target[pixel] = middle[pixel] ^ gone
        removed = np.uint8(removed | gone)
    return removed


@kernel
def thin(image: Array, side: int) -> Array:
    """Thin a flat uint8 image of zeros and ones in place, and return the pixels that remain."""
    spare = np.zeros(len(image), np.uint8)
    while _sweep(image, side, 1, spare) | _sweep(spare, side, -1, image):
        pass
    return marked(image)


@kernel
def marked(image: Array) -> Array:
    """Where a flat uint8 image of zeros and ones has its ones. It reads eight pixels at a time."""
    pixels, count, whole = np.empty(len(image), np.int64), 0, len(image) // 8 * 8
    words = image[:whole].view(np.uint64)
    for word in range(len(words)):
        rest = words[word]
        while rest:
            pixels[count] = 8 * word + np.int64(trailing_zeros(rest)) // 8
            count += 1
            rest &= rest - np.uint64(1)
    for pixel in range(whole, len(image)):
        pixels[count] = pixel
        count += image[pixel]
    return pixels[:count]


@kernel
def branches(image: Array, side: int, pixels: Array) -> tuple[Array, Array, Array]:
    """Split a skeleton at its ends and junctions.

    Returns every branch's pixels in one array, where each branch starts in it, and each pixel's
    degree. A ring with no junction starts and ends at its top pixel. A dot is a branch of one pixel.
    """
    unwalked = np.zeros(len(image), np.uint8)
    degrees = np.zeros(len(image), np.uint8)
    for pixel in pixels:
        if image[pixel]:
            unwalked[pixel] = LINKS[_neighbours(image, pixel, side)]
            degrees[pixel] = LINK_COUNT[unwalked[pixel]]
    path = np.empty(8 * len(pixels), np.int64)
    starts = np.zeros(4 * len(pixels) + 1, np.int64)
    count = length = 0
    for on_rings in (False, True):
        for first in pixels:
            if not image[first] or (degrees[first] == 2) != on_rings:
                continue
            is_dot = degrees[first] == 0
            while unwalked[first] or is_dot:
                pixel, is_dot = first, False
                path[length] = pixel
                length += 1
                while unwalked[pixel]:
                    bit = np.int64(trailing_zeros(unwalked[pixel]))
                    unwalked[pixel] ^= 1 << bit
                    pixel += STEP_Y[bit] * side + STEP_X[bit]
                    unwalked[pixel] ^= 1 << (bit + 4) % 8
                    path[length] = pixel
                    length += 1
                    if degrees[pixel] != 2:
                        break
                count += 1
                starts[count] = length
    return path, starts[: count + 1], degrees
