"""The kernels' quick arithmetic, held to the plain kind."""

import math

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from kb.shape.frame import resample
from kb.shape.geometry import whole_direction


def test_directions_round_as_atan2_does():
    directions = numba.njit(lambda steps: [whole_direction(dx, dy) for dx, dy in steps], error_model="numpy")
    angles = np.radians(np.arange(0, 360, 0.5)[:, None] + [-3e-3, -1e-4, 1e-4, 3e-3, 0.2]).ravel()
    steps = np.vstack(
        [np.column_stack([np.cos(angles), np.sin(angles)]), np.mgrid[-9:10, -9:10].reshape(2, -1).T]
    )
    assert directions(steps) == [int(math.degrees(math.atan2(dy, dx)) + 360.5) % 360 for dx, dy in steps]


@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 9))
def test_resampling_is_bilinear_and_blank_outside(seed, height, width):
    random = np.random.default_rng(seed)
    image, (ys, xs) = random.integers(0, 256, (height, width), np.uint8), random.uniform(-3, 12, (2, 200))
    expected = map_coordinates(image.astype(float), [ys, xs], order=1, mode="grid-constant")
    resample(image, xs, ys, 1.0, found := np.empty(200, np.uint8))
    assert np.abs(found - expected).max() <= 0.5 + 1e-9
