import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import UPRIGHT, curve, digit_graphs, drawn, feature_classes, worded_classes

from kb.features.bindings import Measured
from kb.features.feature_class import FeatureClass, Part
from kb.features.matcher import MemoryEngine
from kb.features.matches import Matches
from kb.shape.describe import describe
from kb.shape.measurements import Kind


@settings(max_examples=25)
@given(st.lists(feature_classes() | worded_classes(), min_size=1, max_size=6), st.sampled_from([1, 30, 600]))
def test_the_bit_tables_agree_with_trying_every_binding(classes, repeats):
    graphs = digit_graphs()
    tried = [
        [bool(Measured(graphs, glyph).bindings(feature)) for feature in classes]
        for glyph in range(len(graphs))
    ]
    assert np.array_equal(MemoryEngine(classes * repeats).match(graphs).dense(), np.tile(tried, repeats))


def test_parts_bind_distinct_primitives():
    graphs = describe([drawn(curve(50, 50, 35)), drawn(curve(50, 28, 21), curve(50, 72, 21))], UPRIGHT)
    loops = [FeatureClass((Part(Kind.LOOP),) * count) for count in (1, 2, 3)]
    assert MemoryEngine(loops).match(graphs).dense().tolist() == [[True, False, False], [True, True, False]]


def test_the_best_binding_has_most_coverage():
    graphs = describe([drawn([(20, 10), (20, 90), (50, 90)])], UPRIGHT)
    (index,) = Measured(graphs, 0).best_binding(FeatureClass((Part(Kind.LINE),)))
    assert np.ptp(graphs.points(index)[:, 1]) > 35


@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=140)), st.integers(1, 140), st.integers(1, 40)
)
def test_packed_matches_behave_as_the_matrix(matrix, voters, labels):
    votes = np.random.default_rng(0).integers(-500, 500, (min(voters, matrix.shape[1]), labels))
    matches = Matches.from_dense(matrix)
    assert np.array_equal(matches.dense(), matrix)
    assert np.array_equal(matches.summed(votes), matrix[:, :voters] @ votes)
