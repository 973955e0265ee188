"""Each class's own Cypher, the bulk query and the in-memory matcher are one definition of membership."""

import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bundled, contents, feature_classes, worded_classes

from kb.features.matcher import MemoryEngine
from kb.shape.describe import describe
from kb.shape.settings import ShapeSettings
from kb.store.glyphs import ensure_graphs, read_glyphs
from kb.store.verify import verify


def test_random_classes_with_wrapped_ranges_and_values_on_a_bound(knowledge, tmp_path):
    knowledge.ingest(bundled(tmp_path / "two.npz", 2), "digits")
    glyphs = read_glyphs(knowledge.database, None)
    ensure_graphs(knowledge.database, glyphs, ShapeSettings(threshold=30))
    tried, matches = [], []

    @settings(max_examples=40)
    @given(st.lists(feature_classes() | worded_classes(), min_size=4, max_size=8))
    def agree(classes):
        result = verify(knowledge.database, classes, ShapeSettings(), glyphs)
        assert result.disagreements == []
        tried.extend(classes)
        matches.append(result.matches / (len(classes) * len(glyphs)))

    agree()
    assert 0.1 < np.mean(matches) < 0.9
    assert any(each.wraps for feature in tried for ranges in feature.ranges.values() for each in ranges)
    assert any(each.measurement.sources for f in tried for ranges in f.ranges.values() for each in ranges)
    assert any("bc" in feature.ranges for feature in tried)


def test_verify_passes_and_then_notices_a_changed_measurement(kb, stocked):
    assert kb("verify", "--model", "small", "--limit", 30).code == 0
    stocked.query("MATCH (p:Arc) SET p.y = 100 - p.y", write=True)
    assert kb("verify", "--model", "small", "--limit", 30).failed_with("disagreements")


def test_verify_fails_if_it_compared_nothing(kb, model_file, knowledge):
    assert kb("verify", "--model", model_file).failed_with("nothing was compared")


def test_a_stored_class_s_cypher_runs_as_it_is(stocked, small_model):
    (stored,) = stocked.query("MATCH (c:FeatureClass {position: 0}) RETURN c.cypher AS cypher")
    graphs = describe([glyph.crop for glyph in read_glyphs(stocked.database, None)], small_model.shape)
    assert (
        len(stocked.query(stored["cypher"]))
        == MemoryEngine(small_model.classes[:1]).match(graphs).dense().sum()
        > 0
    )


def test_both_engines_print_the_same_and_store_nothing(kb, model_file, knowledge, tmp_path):
    unseen = bundled(tmp_path / "unseen.npz", 6, half="test")
    memory, cypher = (
        kb("recognize", unseen, "--single", "--model", model_file, "--format", "jsonl", "--engine", engine)
        for engine in ("memory", "cypher")
    )
    assert (memory.code, cypher.code) == (0, 0)
    assert memory.out == cypher.out
    assert [json.loads(line)["page"] for line in memory.out.splitlines()] == list(range(1, 61))
    assert contents(knowledge) == {}
