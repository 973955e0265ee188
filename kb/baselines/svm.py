"""Support vector machines with the lecture's four kernels, one for each label against the rest."""

import numpy as np
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC

from kb.baselines.classifier import BATCH, ScoringClassifier
from kb.baselines.intersection import LEVELS, intersections, looked_up, lookup_tables
from kb.runtime.compiled import Array
from kb.runtime.parallel import spans

KERNELS = ("linear", "polynomial", "rbf")
DEGREE = 5
FIRST_ROUND = 3000
"""Examples in the first working set. Half as many may join it in each round."""
MARGIN_SLACK = 0.01
"""An example this little inside the margin is left out: ten times LIBSVM's own tolerance."""
WELL_OUTSIDE = 1.2
"""A margin at which an example is unlikely to become a support vector, and leaves the working set."""


class KernelSVM(ScoringClassifier):
    """A linear, polynomial (x.y + 1)^5 or RBF machine.

    LIBSVM solves the problem on a working set, which takes in the examples that violate the margin
    until none is left. That is the solution on all examples, without their kernel matrix.
    """

    def __init__(self, kernel: str = "rbf", C: float = 10.0, gamma: float = 1.0) -> None:
        self.kernel, self.C, self.gamma = kernel, C, gamma

    def _encoded(self, rows: Array) -> Array:
        return np.asarray(rows, np.float32)

    def _kernel(self, first: Array, second: Array) -> Array:
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS)}; got {self.kernel!r}")
        if self.kernel == "rbf":
            return rbf_kernel(first, second, self.gamma)
        return first @ second.T if self.kernel == "linear" else polynomial_kernel(first, second, DEGREE, 1, 1)

    def _keep(self, support: Array, weights: Array) -> None:
        if self.kernel == "linear":
            # The sum over support vectors folds into one vector for each label.
            support, weights = self._encoded(weights.T @ support), np.eye(weights.shape[1])
        self.support_, self.weights_ = support, weights

    def _sums(self, encoded: Array) -> Array:
        return self._kernel(encoded, self.support_) @ self.weights_

    def _scores(self, rows: Array) -> Array:
        return self._sums(self._encoded(rows)) + self.intercept_

    def _fit(self, rows: Array, labels: Array) -> None:
        rows = self._encoded(rows)
        signs = np.where(labels[:, None] == np.arange(len(self.classes_)), 1, -1)
        spread = np.linspace(0, len(rows) - 1, min(len(rows), FIRST_ROUND)).astype(int)
        working = np.union1d(spread, np.unique(labels, return_index=True)[1])
        inside = np.zeros(signs.shape, bool)
        inside[working] = True
        dropped = np.zeros_like(inside)
        while True:
            self._solve(rows, signs, inside)
            sums = np.vstack([self._sums(rows[start:stop]) for start, stop in spans(len(rows), BATCH)])
            margins = signs * (sums + self.intercept_)
            violating = ~inside & (margins < 1 - MARGIN_SLACK)
            if not violating.any():
                return
            # An example leaves only once, so the rounds must end.
            leaving = inside & ~dropped & (margins > WELL_OUTSIDE)
            inside, dropped = inside & ~leaving, dropped | leaving
            worst = np.argsort(np.where(violating, margins, np.inf), axis=0)[: FIRST_ROUND // 2]
            for label, chosen in enumerate(worst.T):
                inside[chosen, label] |= violating[chosen, label]

    def _solve(self, rows: Array, signs: Array, inside: Array) -> None:
        weights, self.intercept_ = np.zeros(signs.shape), np.zeros(signs.shape[1])
        for label in range(signs.shape[1]):
            working = np.flatnonzero(inside[:, label])
            if label == 0 or (inside[:, label] != inside[:, label - 1]).any():
                matrix = self._kernel(rows[working], rows[working])
            machine = SVC(C=self.C, kernel="precomputed").fit(matrix, signs[working, label])
            weights[working[machine.support_], label] = machine.dual_coef_[0]
            self.intercept_[label] = machine.intercept_[0]
        used = weights.any(axis=1)
        self.support_count_ = int(used.sum())
        self._keep(rows[used], weights[used])


class IntersectionSVM(KernelSVM):
    """A machine with the intersection kernel, for features that are not negative.

    They are rounded to 256 levels, up to the largest value in training. With `fast`, scoring reads
    tables and its cost does not grow with the support vectors; the scores are the same.
    """

    def __init__(self, C: float = 10.0, fast: bool = True) -> None:
        self.C, self.fast = C, fast

    def _fit(self, rows: Array, labels: Array) -> None:
        self.step_ = float(rows.max()) / (LEVELS - 1) or 1.0
        super()._fit(rows, labels)

    def _encoded(self, rows: Array) -> Array:
        if rows.min() < 0:
            raise ValueError("Negative values in data: the intersection kernel compares histograms")
        return np.rint(np.minimum(rows / self.step_, LEVELS - 1)).astype(np.uint8, order="C")

    def _kernel(self, first: Array, second: Array) -> Array:
        return self.step_ * intersections(first, second)

    def _keep(self, support: Array, weights: Array) -> None:
        if self.fast:
            self.tables_ = lookup_tables(support, self.step_ * weights).astype(np.float32)
        else:
            self.support_, self.weights_ = support, weights

    def _sums(self, encoded: Array) -> Array:
        return looked_up(self.tables_, encoded) if self.fast else super()._sums(encoded)
