import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import UPRIGHT, curve, digits, drawn

from kb.features.bindings import Measured
from kb.learn.presets import PAPER_SHAPE
from kb.shape.describe import describe
from kb.shape.found import MOST_PRIMITIVES
from kb.shape.measurements import (
    COLUMN,
    MISSING,
    ON_PAIR,
    ON_PRIMITIVE,
    STORED_ON_PAIR,
    STORED_ON_PRIMITIVE,
    Kind,
)
from kb.shape.relate import relations
from kb.shape.settings import ShapeSettings


def primitives(image, kind, shape=UPRIGHT):
    table = describe([image], shape).primitives
    return [type(COLUMN)(*row) for row in table.values[table.kinds == kind].tolist()]


def near(value, expected, within=12):
    return abs((value - expected + 180) % 360 - 180) <= within


def test_lines_point_down_or_right():
    (bar,) = primitives(drawn([(50, 90), (50, 10)]), Kind.LINE)
    (dash,) = primitives(drawn([(90, 50), (10, 50)]), Kind.LINE)
    assert (bar.direction, bar.tallness, bar.coverage, bar.start_degree, bar.turn) == (
        90,
        100,
        100,
        1,
        MISSING,
    )
    assert (dash.direction, dash.tallness) == (0, 0)


def test_an_arc_is_walked_clockwise():
    (arc,) = primitives(drawn(curve(30, 50, 40, -90, 90)), Kind.ARC)
    assert near(arc.direction, 90)
    assert near(arc.normal, 0)
    assert 110 <= arc.turn <= 180
    (mirrored,) = primitives(drawn(curve(70, 50, 40, 90, 270)), Kind.ARC)
    assert near(mirrored.direction, 270)
    assert near(mirrored.normal, 180)


def test_an_s_is_two_arcs_that_bulge_opposite_ways():
    arcs = primitives(drawn(curve(50, 30, 20, 330, 90) + curve(50, 70, 20, -90, 150)), Kind.ARC)
    upper, lower = sorted(arcs, key=lambda arc: arc.y)
    assert near(upper.normal, lower.normal + 180, within=30)


def test_a_ring_is_a_loop_with_one_outline_each_side_and_no_direction():
    ring = drawn(curve(50, 50, 35))
    (loop,) = primitives(ring, Kind.LOOP)
    assert (loop.turn, loop.direction, loop.coverage) == (360, MISSING, 100)
    assert loop.roundness >= 90
    assert [len(primitives(ring, kind)) for kind in (Kind.ARC, Kind.CONVEX, Kind.CONCAVE)] == [0, 1, 1]


def test_an_eight_has_two_loops_and_a_stroke_inside_a_hole_is_no_part_of_it():
    assert len(primitives(drawn(curve(50, 28, 21), curve(50, 72, 21)), Kind.LOOP)) == 2
    (loop,) = primitives(drawn(curve(50, 50, 40), [(50, 10), (50, 50)]), Kind.LOOP)
    assert loop.roundness >= 85


def test_a_straight_walk_passes_through_a_junction():
    lines = primitives(drawn([(50, 10), (50, 90)], [(10, 50), (90, 50)]), Kind.LINE)
    assert sorted(round(line.coverage / 25) for line in lines) == [1, 1, 1, 1, 2, 2]


def test_a_stem_below_a_loop():
    measured = Measured(describe([drawn(curve(50, 30, 20), [(50, 50), (50, 95)])], UPRIGHT), 0)
    lines = [index for index, kind in enumerate(measured.kinds) if kind == Kind.LINE]
    binding = measured.kinds.index(Kind.LOOP), max(lines, key=lambda line: measured.value((line,), "a", "y"))
    assert near(measured.value(binding, "ab", "bearing"), 90)
    assert near(measured.value(binding, "ab", "joint"), 90)
    assert near(measured.value(binding[::-1], "ab", "bearing"), 270)
    assert measured.value(binding, "ab", "joint_coverage") == 100
    assert measured.value(binding, "ab", "direction_difference") == MISSING


@pytest.mark.parametrize(("size", "pen"), [(30, 8), (300, 8), (2000, 8), (2000, 0.2)])
def test_size_and_pen_do_not_change_the_strokes(size, pen):
    across, down = sorted(
        primitives(drawn([(20, 10), (80, 10), (40, 90)], size=size, pen=pen), Kind.LINE),
        key=lambda line: line.length,
    )[-2:]
    assert near(across.direction, 0)
    assert near(down.direction, 117)


@given(st.integers(0, 999), st.integers(0, 40), st.integers(0, 40))
def test_place_changes_nothing_but_rounding(index, left, top):
    image = digits()[0][index]
    here, there = (
        describe([each], ShapeSettings()) for each in (image, np.pad(image, ((top, 3), (left, 5))))
    )
    assert np.array_equal(here.primitives.values, there.primitives.values)


def test_slant_is_removed_but_a_dash_is_not_sheared():
    stroke = max(
        primitives(drawn([(70, 10), (30, 90)]), Kind.LINE, ShapeSettings()), key=lambda line: line.length
    )
    assert near(stroke.direction, 90, within=4)
    (dash,) = primitives(drawn([(10, 52), (90, 48)]), Kind.LINE, ShapeSettings())
    assert near(dash.direction, 357, within=4)


def test_key_points_map_back_onto_the_ink():
    image = np.pad(drawn([(70, 10), (20, 60), (80, 65)], size=400), ((150, 0), (30, 0)))
    graphs = describe([image], ShapeSettings())
    xs, ys = np.rint(graphs.in_crop(0, graphs.vertices(0))).astype(int).T
    assert len(xs) >= 3
    assert image[ys, xs].all()


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=40)))
def test_every_measurement_of_any_image_is_on_its_scale(image):
    assert_on_scale(describe([image], ShapeSettings()))


def test_noise_is_bounded():
    noise = np.random.default_rng(0).integers(0, 256, (40, 48, 48), np.uint8)
    graphs = describe(list(noise), ShapeSettings())
    assert np.diff(graphs.primitives.starts).max() == MOST_PRIMITIVES
    assert_on_scale(graphs)


def assert_on_scale(graphs):
    pairs = relations(graphs.primitives, 0).reshape(-1, len(ON_PAIR))
    for values, declared in ((graphs.primitives.values, ON_PRIMITIVE), (pairs, ON_PAIR)):
        assert ((values >= MISSING) & (values <= [each.largest for each in declared])).all()


def test_a_batch_equals_its_glyphs_one_by_one():
    images = list(digits()[0][:600])
    batch, alone = describe(images, ShapeSettings()), describe(images[599:], ShapeSettings())
    assert np.array_equal(batch.primitives.values[batch.rows(599)], alone.primitives.values)
    assert np.array_equal(batch.edges(599), alone.edges(0))
    assert len(describe([], ShapeSettings())) == 0


def test_each_shape_has_a_name_of_its_own():
    assert ShapeSettings().name == "default-1"
    assert ShapeSettings(threshold=10, deslant=False).name == "deslant0-threshold10-1"


@pytest.mark.parametrize(
    ("shape", "sums"),
    [(ShapeSettings(), (657, 836_751, 12_196_898)), (PAPER_SHAPE, (429, 519_193, 5_878_380))],
)
def test_graphs_are_still_those_that_stored_glyphs_and_models_were_made_from(shape, sums):
    """The sums are from release 0.1.0. A step that changes them needs a new shape setting."""
    graphs = describe(list(digits()[0][::25]), shape)
    related = (relations(graphs.primitives, glyph) for glyph in range(len(graphs)))
    pairs = sum(each[..., : len(STORED_ON_PAIR)].sum() for each in related)
    values = graphs.primitives.values[:, : len(STORED_ON_PRIMITIVE)]
    assert (len(values), values.sum(), pairs) == sums
