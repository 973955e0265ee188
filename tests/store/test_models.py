from support import contents

from kb.features.model_file import to_bytes


def test_export_delete_and_import_give_the_same_model_and_graph(kb, stocked, small_model, tmp_path):
    before = contents(stocked)
    assert kb("model", "export", "small", tmp_path / "small.json.gz").code == 0
    assert kb("model", "delete", "small").code == 0
    assert not {"Model", "FeatureClass", "Part", "PartType", "CandidateType", "VOTES"} & set(
        contents(stocked)
    )
    for _ in range(2):
        assert "Stored as small" in kb("model", "import", tmp_path / "small.json.gz").out
    assert contents(stocked) == before
    assert to_bytes(stocked.model("small")) == to_bytes(small_model)
    assert "small" in kb("model", "list").out


def test_a_taken_or_unknown_name_is_refused(kb, stocked, model_file):
    assert kb("model", "import", model_file, "--name", "small").failed_with("models never change")
    assert kb("train", "digits", "--name", "small").failed_with("models never change")
    assert kb("model", "delete", "other").failed_with("no stored model named 'other'")
    assert kb("evaluate", "bundled-test", "--model", "other").failed_with("stored models: small")


def test_a_model_outlives_its_dataset(kb, stocked):
    assert kb("dataset", "delete", "digits").code == 0
    assert kb("dataset", "list", "--format", "jsonl").out == ""
    assert stocked.query("identifies", {"label": "0"}, "small").rows
    assert "Accuracy: 9" in kb("evaluate", "bundled-test", "--model", "small").out


def test_stored_ranges_are_the_class_s(stocked, small_model):
    feature = next(each for each in small_model.classes if each.relations)
    key = {"class": feature.key}
    parts = stocked.query(
        "MATCH (:FeatureClass {key: $class})-[:HAS_PART]->(p) RETURN p ORDER BY p.position", key
    )
    pairs = stocked.query(
        "MATCH (:FeatureClass {key: $class})-->(a)-[r:CONSTRAINS]->(b) RETURN a.name + b.name AS name, r", key
    )
    stored = {row["p"]["name"]: row["p"] for row in parts} | {row["name"]: row["r"] for row in pairs}
    assert stored.keys() == feature.ranges.keys()
    for owner, ranges in feature.ranges.items():
        for each in ranges:
            assert (stored[owner][f"{each.name}_low"], stored[owner][f"{each.name}_high"]) == (
                each.low,
                each.high,
            )
