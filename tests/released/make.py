"""How the files in 0.2.0/ were made. They are a record of that release, and are never made again.

    git worktree add ../release 8ca020a && ln -s ../cypher ../release/kb/cypher
    PYTHONPATH=../release python tests/released/make.py FOLDER

The digits are bundled ones, from MNIST. The shipped model takes no part.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import kb

LABELS = "0147"
GLYPHS_READ = 12
NODES = "MATCH (n) RETURN labels(n)[0] AS name, count(*) AS count ORDER BY name"
RELATIONSHIPS = "MATCH ()-[r]->() RETURN type(r) AS name, count(*) AS count ORDER BY name"
READ = (
    "MATCH (:Model {name: $model})-[r:READ]->(g:Glyph) "
    "RETURN g.source AS source, r.label AS label, r.confidence AS confidence, r.number AS number "
    "ORDER BY source"
)
DERIVED = "MATCH (new:Model)-[:DERIVED_FROM]->(old:Model) RETURN new.name AS new, old.name AS old"


def command(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, Path(kb.__file__).parents[1] / "cli.py", *arguments], check=True)


def digits(half: str, per_label: int) -> dict[str, np.ndarray]:
    with np.load(Path(kb.__file__).parent / "data" / f"bundled-{half}.npz") as arrays:
        images, labels = arrays["images"], arrays["labels"].astype(str)
    chosen = np.concatenate([np.flatnonzero(labels == label)[:per_label] for label in LABELS])
    return {"images": images[chosen], "labels": labels[chosen]}


def draw_inputs(scratch: Path) -> None:
    np.savez(scratch / "train.npz", **digits("train", 6))
    unseen = digits("test", GLYPHS_READ // len(LABELS))
    np.savez_compressed("glyphs.npz", **unseen)
    lines = [np.hstack(unseen["images"][places]) for places in ([6, 0, 9], [3, 10, 7])]
    page = Image.fromarray(255 - np.pad(np.vstack([np.pad(line, ((8, 8), (0, 0))) for line in lines]), 12))
    page.resize((2 * page.width, 2 * page.height)).save("page.png")


def train(scratch: Path) -> None:
    """In a database of its own, because the room that a run leaves behind would double the backup."""
    os.environ["KB_HOME"] = f"{scratch}/training"
    try:
        command("ingest", scratch / "train.npz", "--name", "digits")
        command("train", "digits", "--out", scratch / "trained.json")
    finally:
        command("db", "stop")


def fill(knowledge: kb.KnowledgeBase, scratch: Path) -> str:
    """Returns the key of the class that was disabled."""
    knowledge.ingest(scratch / "train.npz", "digits")
    knowledge.ingest("glyphs.npz", "unseen")
    assert knowledge.import_model(scratch / "trained.json", "trained").refusal
    knowledge.match("unseen", "trained")
    best = knowledge.query("identifies", {"label": "7"}, "trained")[0]["class"]
    correction = knowledge.correct(kb.Disable(best), model="trained")
    knowledge.keep(correction, "corrected")
    correction.save("corrected.json.gz")
    with knowledge.storing("read", "corrected") as take:
        take(knowledge.recognizer("corrected").read("page.png"))
    return best


def answers(knowledge: kb.KnowledgeBase, disabled: str) -> dict[str, object]:
    questions = [
        *((cypher, {}, "corrected") for cypher in (NODES, RELATIONSHIPS, READ, DERIVED)),
        ("identifies", {"label": "7", "limit": 3}, "trained"),
        ("identifies", {"label": "7", "limit": 3}, "corrected"),
        ("members", {"class": disabled}, "trained"),
        ("similar", {"glyph": "glyphs.npz#1", "limit": 3}, "corrected"),
        ("styles", {"label": "4"}, "trained"),
    ]
    readers = {name: kb.Recognizer(knowledge.model(name)) for name in ("trained", "corrected")}
    return {
        "disabled": disabled,
        "datasets": knowledge.datasets().rows,
        "glyphs": {
            name: [page.glyphs[0].to_json() for page in reader.read_all(["glyphs.npz"], single=True)]
            for name, reader in readers.items()
        },
        "page": readers["corrected"].read("page.png").text,
        "queries": [{"asked": asked, "rows": knowledge.query(*asked).rows} for asked in questions],
    }


def main(folder: Path) -> None:
    folder.mkdir()
    os.chdir(folder)
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        draw_inputs(Path(scratch))
        train(Path(scratch))
        os.environ["KB_HOME"] = f"{scratch}/home"
        try:
            with kb.KnowledgeBase.open() as knowledge:
                found = answers(knowledge, fill(knowledge, Path(scratch)))
        finally:
            command("db", "stop")
        Path("answers.json").write_text(json.dumps(found) + "\n")
        command("db", "backup", "store.dump")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
