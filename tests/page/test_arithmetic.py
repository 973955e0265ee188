"""Our quick quantiles and components, held to the libraries' slower ones."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kb.image.components import components
from kb.image.ranks import quantile, weighted_quantile


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 50)), min_size=1), st.floats(0.01, 1))
def test_quantiles(pairs, share):
    values, weights = zip(*pairs, strict=True)
    assert quantile(values, share) == pytest.approx(np.quantile(values, share))
    assert weighted_quantile(values, share, weights) == np.quantile(
        values, share, weights=weights, method="inverted_cdf"
    )


@given(
    arrays(
        np.uint8,
        array_shapes(min_dims=2, max_dims=2, max_side=12),
        elements=st.integers(0, 1),
        fill=st.nothing(),
    )
)
def test_components(mask):
    _, boxes, areas = components(mask)
    assert (
        np.column_stack([boxes, areas])[1:].tolist() == cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
    )
