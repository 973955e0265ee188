"""The columns of a ruled table."""

from collections.abc import Sequence

import numpy as np

from kb.image.ranks import median
from kb.page.straight import Straight
from kb.runtime.compiled import Array

NARROWEST_COLUMN = 2.2
"""In heights of the writing. Narrower cells are boxes or squared paper, with one digit in each."""


def table_columns(xs: Array, ys: Array, rules: Sequence[Straight], height: float) -> list[int]:
    """The column, from 1, of each glyph's centre in one line. Nothing if the line is in no table."""
    y = median(ys)
    upright = [
        rule for rule in rules if rule.is_upright and rule.along[0] - height <= y <= rule.along[-1] + height
    ]
    upright.sort(key=lambda rule: rule.at(y))
    # A double rule is one border.
    is_last = np.diff([rule.at(y) for rule in upright], append=np.inf) > height / 2
    upright = [rule for rule, last in zip(upright, is_last, strict=True) if last]
    is_wide = np.pad(np.diff([rule.at(y) for rule in upright]) > NARROWEST_COLUMN * height, 1)
    borders = [rule for index, rule in enumerate(upright) if is_wide[index : index + 2].any()]
    if not borders:
        return []
    # A table with no left border has a first column all the same: its level rules start further left.
    starts = [float(rule.along[0]) for rule in rules if not rule.is_upright]
    first = borders[0].at(y)
    is_open = xs[0] < first or (bool(starts) and first - median(starts) > NARROWEST_COLUMN * height)
    return [
        int(is_open) + sum(rule.at(y) < x for rule in borders)
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
    ]
