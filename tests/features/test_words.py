import json
import re

import pytest
from hypothesis import given
from support import UPRIGHT, curve, drawn, worded_classes

from kb import KbError
from kb.features.english import english, type_name
from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.features.model_file import shipped_model, to_bytes
from kb.features.phrases import EXAMPLE, class_from_english, find_type
from kb.features.words import MOST_WORDS, PART_WORDS, RELATION_WORDS, WORDS
from kb.shape.describe import describe


def test_no_word_is_declared_twice():
    assert len(WORDS) == len(PART_WORDS) + len(RELATION_WORDS)


@given(worded_classes())
def test_the_english_is_the_whole_definition(feature):
    assert class_from_english(english(feature)) == feature == FeatureClass.from_json(feature.to_json())
    assert not re.search(r"\d|\bnot?\b", english(feature))


@pytest.mark.parametrize(
    ("text", "strokes", "others"),
    [
        (EXAMPLE, [curve(50, 22, 17), [(50, 39), (50, 95)]], [curve(50, 78, 17), [(50, 61), (50, 5)]]),
        ("a hollow opening left", [curve(40, 50, 35, -90, 90)], [curve(60, 50, 35, 90, 270)]),
        ("an arc bulging up", [curve(50, 60, 35, 180, 360)], [curve(50, 40, 35, 0, 180)]),
        ("a long rising line", [[(10, 90), (90, 10)]], [[(10, 10), (90, 90)]]),
        (
            "a long line with a free end",
            [[(50, 10), (50, 90)]],
            [[(10, 10), (90, 10), (90, 90), (10, 90), (10, 10)]],
        ),
        (
            "a long upright line, end to end with a long level line",
            [[(15, 10), (15, 90), (90, 90)]],
            [[(50, 10), (50, 90)], [(10, 50), (90, 50)]],
        ),
        (
            "a loop, below and to the right of a long line",
            [[(8, 5), (8, 60)], curve(70, 75, 20)],
            [[(92, 5), (92, 60)], curve(30, 75, 20)],
        ),
    ],
)
def test_words_mean_what_they_say(text, strokes, others):
    graphs = describe([drawn(*strokes), drawn(*others)], UPRIGHT)
    assert MemoryEngine([class_from_english(text)]).match(graphs).dense()[:, 0].tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a long uprihgt line", "'uprihgt' is not a word; the nearest are 'upright'"),
        ("a loop, abve a line", "nearest are 'above'"),
        ("an upright loop", "'upright' describes no loop"),
        ("a long short line", "both describe length"),
        ("a loop a line", "with a relation between two"),
        ("a long tall narrow upright line", "at most 3 words"),
        ("above a loop", "starts with a part"),
        ("a loop, above", "each part is one of"),
        ("", "each part is one of"),
    ],
)
def test_a_bad_sentence_is_refused_by_cause(text, cause):
    with pytest.raises(KbError, match=cause):
        class_from_english(text)


def test_a_type_is_found_by_key_or_words_and_never_by_a_likeness():
    (part,) = class_from_english("a line reaching left keeping left").parts
    assert find_type(part.key, [part]) == find_type("A LINE, keeping left and reaching left.", [part]) == part
    with pytest.raises(KbError, match=type_name(part)):
        find_type("line reaching left", [part])


def test_the_shipped_model_can_be_read():
    model = shipped_model()
    sentences = [
        english(feature) for feature in (*model.classes, *(model.refusal or model.lines.model).classes)
    ]
    assert len(model.vocabulary) <= 400 and all(len(part.ranges) <= MOST_WORDS for part in model.vocabulary)
    assert not any(re.search(r"\d|\bnot\b", sentence) for sentence in sentences)
    assert sorted(len(sentence.split()) for sentence in sentences)[len(sentences) // 2] <= 20
    assert sorted(model.portraits) == sorted(model.labels)
    assert set(json.loads(to_bytes(model))["vocabulary"]) >= {
        type_name(p) for p in model.vocabulary if p.ranges
    }
