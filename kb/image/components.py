"""Masks, and their connected components."""

from typing import NamedTuple

import cv2
import numpy as np

from kb.runtime.compiled import Array, kernel


class Components(NamedTuple):
    labels: Array
    """For each pixel. The paper is 0, and has the first row of each of the others."""
    boxes: Array
    """x, y, width and height."""
    areas: Array


def above(image: Array, level: float) -> Array:
    """The uint8 mask of the pixels above a level. A whole number spares NumPy converting them all."""
    return (image > int(level)).view(np.uint8)


def components(mask: Array) -> Components:
    """`mask` is uint8. OpenCV's own statistics visit the paper too, which is far slower."""
    count, labels = cv2.connectedComponents(mask)
    return Components(labels, *_measured(labels, count))


@kernel
def _measured(labels: Array, count: int) -> tuple[Array, Array]:
    boxes, areas = np.zeros((count, 4), np.int64), np.zeros(count, np.int64)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label:
                box = boxes[label]
                right = max(box[0] + box[2], x + 1)
                if areas[label] == 0:
                    box[0], box[1] = x, y
                box[0] = min(box[0], x)
                box[2], box[3] = right - box[0], y + 1 - box[1]
                areas[label] += 1
    return boxes, areas
