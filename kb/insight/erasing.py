"""Rubbing each piece out of a glyph in turn."""

from collections.abc import Sequence

import numpy as np

from kb.runtime.compiled import Array


def without_each(crop: Array, pieces: Sequence[Array]) -> list[Array]:
    """For each piece, the crop less the ink that lies nearer to it than to any other."""
    from scipy.spatial import KDTree

    inked, owners = np.nonzero(crop), np.full(crop.shape, -1, np.int8)
    nearest = KDTree(np.concatenate(pieces)).query(np.column_stack(inked[::-1]))[1]
    owners[inked] = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])[nearest]
    return [crop * (owners != index) for index in range(len(pieces))]
