import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage.morphology import closing, footprint_rectangle

from kb.image.shade import bare_paper


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=30)), st.integers(0, 7))
def test_bare_paper_is_the_closing_on_which_stored_digests_rest(grey, reach):
    square = footprint_rectangle((2 * reach + 1,) * 2, decomposition="separable")
    assert np.array_equal(bare_paper(grey, 2 * reach + 0.5), closing(grey, square))
