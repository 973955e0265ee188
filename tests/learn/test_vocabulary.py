"""Growing worded classes, selecting part types, portraits, and corrections in words."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bundled, contents, digit_graphs, some_digits

from kb import AddClass, Disable, Enable, KbError, Recognizer, SetRange
from kb.features.english import english, type_name
from kb.features.matcher import MemoryEngine
from kb.features.model_file import from_bytes, shipped_model, to_bytes
from kb.features.phrases import EXAMPLE, class_from_english
from kb.image.crops import single_crops
from kb.learn.correct import corrected
from kb.learn.propose import Sample
from kb.learn.sketch import Menu
from kb.learn.worded import TypeGrowth, WordGrowth
from kb.shape.describe import describe


def glyphs(per_label):
    images, labels = some_digits(per_label, "test")
    return [crop.pixels for crop in single_crops(images)], labels


def all_votes(model):
    refusal = model.refusal
    return (
        dict(zip(model.classes, model.votes.tolist(), strict=True)),
        dict(zip(refusal.classes, refusal.votes.tolist(), strict=True)),
        {label: [model.classes[each] for each in own] for label, own in model.portraits.items()},
    )


@settings(max_examples=80)
@given(st.integers(0, 2**32), st.booleans())
def test_a_sketch_gains_what_its_class_matches(small_model, seed, from_words):
    graphs, random = digit_graphs(), np.random.default_rng(seed)
    weights = random.choice([-3.0, -1.0, 1.0, 2.0], len(graphs))
    if from_words:
        growth = WordGrowth(Menu.of_words(graphs), (0, 1, 1, 0, 2, 2))
    else:
        growth = TypeGrowth(Menu.of_types(graphs, small_model.vocabulary), 1.0, share=0.1)
    if attempt := growth.best(Sample(graphs, np.arange(len(graphs)), weights, 1.0), random):
        matched = MemoryEngine([attempt.feature]).match(graphs).dense()[:, 0]
        assert attempt.feature.is_worded and matched[attempt.seed] and weights[attempt.seed] > 0
        assert attempt.gain == pytest.approx(
            weights[matched].sum() ** 2 / (np.abs(weights[matched]).sum() + 1)
        )


@given(st.lists(st.integers(0, 19), min_size=1, max_size=6))
def test_taken_graphs_are_those_of_the_same_glyphs(chosen):
    images = some_digits(2)[0]
    taken, fresh = (
        digit_graphs().taken(np.array(chosen)),
        describe(list(images[chosen]), digit_graphs().shape),
    )
    for ours, theirs in zip(
        [*taken.primitives, *taken.simplified], [*fresh.primitives, *fresh.simplified], strict=True
    ):
        assert np.array_equal(ours, theirs)


def test_parts_are_shared_and_are_nodes(stocked, small_model):
    assert all(feature.is_worded for feature in small_model.classes)
    uses = Counter(part for feature in small_model.classes for part in feature.parts)
    assert np.median(list(uses.values())) >= 3
    rows = stocked.query(
        "MATCH (:Model)-[:USES]->(t:PartType)<-[:IS_A]-(:Part)<-[:HAS_PART]-(:FeatureClass) "
        "RETURN t.key AS key, t.name AS name, count(*) AS uses"
    )
    assert {tuple(row.values()) for row in rows} == {(p.key, type_name(p), n) for p, n in uses.items()}
    stocked.delete_model("small")
    assert not {"PartType", "CandidateType", "Part"} & set(contents(stocked))


def test_a_query_drops_a_part_type_with_its_classes_and_a_frozen_vocabulary_gains_none(
    kb, knowledge, model_file, small_model, tmp_path
):
    knowledge.ingest(bundled(tmp_path / "few.npz", 5, labels="147"), "few")
    (tmp_path / "lines.cypher").write_text(
        "MATCH (:Run {kb_id: $run})-[:USES]->(t:CandidateType {kind: 'line'}) RETURN t"
    )
    assert kb("train", "few", "--name", "lent", "--vocabulary", model_file, "--queries", tmp_path).code == 0
    model = knowledge.model("lent")
    assert set(model.vocabulary) < set(small_model.vocabulary) and model.selection[0].dropped > 0
    assert not any("line" in feature.structure for feature in model.classes)
    assert (
        np.mean(Recognizer(model).classify((unseen := some_digits(20, "test", "147"))[0]) == unseen[1]) > 0.85
    )
    assert kb("train", "few", "--vocabulary", "shipped", "--preset", "precise").failed_with("free ranges", 2)


def test_each_portrait_finds_most_of_its_digit_and_few_others():
    model, (crops, labels) = shipped_model(), glyphs(100)
    matrix = MemoryEngine(model.classes).match(describe(crops, model.shape)).dense()
    for label, positions in model.portraits.items():
        found = matrix[:, list(positions)].any(axis=1)
        assert (
            len(positions) <= 4
            and found[labels == label].mean() > 0.8
            and found[labels != label].mean() < 0.03
        )


def test_disabling_reaches_the_refusal_and_the_portrait_and_enabling_undoes_it(small_model):
    portrayed = small_model.classes[small_model.portraits["5"][0]]
    shared = next(feature for feature in small_model.classes[100:] if len(set(feature.parts)) == 2)
    first, second = shared.parts
    own = small_model.refusal.classes[-1]
    changes = [portrayed.key, own.key, type_name(first), second.key]
    without = corrected(small_model, [*map(Disable, changes)], [], [])
    assert not {portrayed, own, shared} & {*without.classes, *without.refusal.classes}
    assert not {first, second} & set(without.vocabulary)
    assert portrayed not in all_votes(without)[2].get("5", [])

    saved = from_bytes(to_bytes(without), "saved", "saved")
    assert shared not in corrected(saved, [Enable(type_name(first))], *glyphs(1)).classes
    with pytest.raises(KbError, match="has disabled the part type"):
        corrected(saved, [Enable(shared.key)], [], [])
    assert all_votes(corrected(saved, [*map(Enable, changes[::-1])], *glyphs(1))) == all_votes(small_model)


def test_a_class_is_added_in_words_and_a_range_of_its_own_frees_it(small_model, tmp_path):
    (tmp_path / "nine.toml").write_text(f'label = 9\nwords = "{EXAMPLE}"')
    assert AddClass.read(tmp_path / "nine.toml") == AddClass.parse(f"9: {EXAMPLE}")
    model = corrected(small_model, [AddClass(EXAMPLE, "9", 50)], *glyphs(10))
    assert english(model.classes[-1]) == "A loop in the upper half, above a long upright line."
    assert set(class_from_english(EXAMPLE).parts) <= set(model.vocabulary)
    assert model.labels[model.validation.hits[-1].argmax()] == "9"

    old = small_model.classes[0]
    freed = corrected(small_model, [SetRange(old.key, "a", "y", (0, 99))], *glyphs(1))
    assert not freed.classes[-1].is_worded and "99%" in english(freed.classes[-1])
    assert old not in freed.refusal.classes and freed.classes[-1] in freed.refusal.classes


def test_what_is_not_known_gets_the_nearest(small_model):
    name = type_name(small_model.vocabulary[0])
    with pytest.raises(KbError, match=f"nearest are '{name}'"):
        corrected(small_model, [Disable(f"{name}x")], [], [])
    with pytest.raises(KbError, match="choose from 0, 1"):
        corrected(replace(small_model, refusal=None), [AddClass(EXAMPLE, "nine")], [], [])
