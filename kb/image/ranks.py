"""Quantiles. NumPy's take tens of microseconds to check their arguments, and a page needs hundreds."""

from collections.abc import Sequence

import numpy as np

from kb.runtime.compiled import Array

Values = Array | Sequence[float]


def quantile(values: Values, share: float) -> float:
    ordered = np.sort(values)
    rank, rest = divmod(share * (len(ordered) - 1), 1)
    low, high = float(ordered[int(rank)]), float(ordered[int(rank) + (rest > 0)])
    return low + (high - low) * rest if rest < 0.5 else high - (high - low) * (1 - rest)


def median(values: Values) -> float:
    return quantile(values, 0.5)


def weighted_quantile(values: Values, share: float, weights: Values) -> float:
    """The smallest value that, with those below it, has this share of the weight."""
    order = np.argsort(values, kind="stable")
    totals = np.asarray(weights, float)[order].cumsum()
    return float(values[order[(totals / totals[-1]).searchsorted(share)]])
