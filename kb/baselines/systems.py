"""The systems that can be compared, by name. Each baseline takes rows of 28 x 28 pixels, from 0 to 255."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

from kb.baselines.histograms import OrientationHistograms, PixelPyramid
from kb.baselines.names import KERNELS, MAIN_SYSTEMS, NETWORKS, SYSTEMS
from kb.baselines.svm import IntersectionSVM, KernelSVM
from kb.baselines.tangent import TangentDistance
from kb.baselines.trees import RandomizedTrees
from kb.runtime.errors import KbError, UsageError
from kb.runtime.progress import log

Estimator = Any
"""A scikit-learn classifier."""

NO_TORCH = 'needs torch: install the extra with pip install ".[baselines]"'


def _pixels() -> Estimator:
    return FunctionTransformer(partial(np.multiply, 1 / 255, dtype=np.float32))


def _svm(features: Callable[[], Estimator], kernel: str) -> Estimator:
    # Rows of unit length let one gamma serve all features, and keep the fifth power in range.
    # The lecture's linear figures are those of rows left as they are.
    scaling = [] if kernel == "linear" else [Normalizer()]
    machine = IntersectionSVM() if kernel == "intersection" else KernelSVM(kernel)
    return make_pipeline(features(), *scaling, machine)


def _histograms(**settings: Any) -> Estimator:
    return make_pipeline(OrientationHistograms(**settings), IntersectionSVM())


def _perceptron() -> Estimator:
    return make_pipeline(_pixels(), MLPClassifier((300,), tol=1e-3, n_iter_no_change=5, max_iter=1000))


def _network(class_name: str) -> Estimator:
    from kb.baselines import lenet

    return getattr(lenet, class_name)()


BASELINES: dict[str, Callable[[], Estimator]] = {
    "nearest-neighbour": lambda: make_pipeline(_pixels(), KNeighborsClassifier(1)),
    **{
        f"{name}-{kernel}": partial(_svm, features, kernel)
        for name, features in (("pixels", _pixels), ("pyramid", PixelPyramid))
        for kernel in KERNELS
    },
    "histograms-linear": lambda: make_pipeline(OrientationHistograms(), Normalizer(), KernelSVM("linear")),
    "histograms-intersection": _histograms,
    "histograms-tap": partial(_histograms, derivative="tap"),
    "histograms-sobel": partial(_histograms, derivative="sobel"),
    "histograms-unsigned": partial(_histograms, signed=False),
    "tangent-distance": TangentDistance,
    "one-tree": partial(RandomizedTrees, trees=1, tries=300),
    "trees": RandomizedTrees,
    "perceptron": _perceptron,
    **{name: partial(_network, class_name) for name, class_name in NETWORKS.items()},
}


def baseline(name: str, seed: int = 0) -> Estimator:
    """A new, unfitted estimator."""
    _check(name, list(BASELINES))
    estimator = BASELINES[name]()
    seeded = [parameter for parameter in estimator.get_params() if parameter.endswith("random_state")]
    return estimator.set_params(**dict.fromkeys(seeded, seed))


def chosen_systems(names: Sequence[str]) -> list[str]:
    """No names stand for the main systems, and "all" for every one. Both leave out what is not installed."""
    for name in names:
        _check(name, [*SYSTEMS, "all"])
    if names and "all" not in names:
        return list(dict.fromkeys(names))
    systems = SYSTEMS if names else MAIN_SYSTEMS
    if find_spec("torch"):
        return list(systems)
    log.warning("Leaving out LeNet, which %s", NO_TORCH)
    return [name for name in systems if name not in NETWORKS]


def _check(name: str, allowed: Sequence[str]) -> None:
    if name not in allowed:
        raise UsageError(f"there is no system {name!r}; choose from {', '.join(allowed)}")
    if name in NETWORKS and not find_spec("torch"):
        raise KbError(f"{name} {NO_TORCH}")
