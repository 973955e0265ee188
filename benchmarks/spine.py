"""Whether Neo4j and memory agree, whether a seed fixes a model, and how long the demo takes.

It runs the `kb` command in a throwaway home, and rewrites the table of docs/database.md.
"""

from pathlib import Path
from typing import Any

import numpy as np
from harness import MNIST_TEST, Bench, publish
from timing import kb, kb_seconds, throwaway_home

COUNTS = "MATCH (n) RETURN count(n) AS nodes, COUNT { ()-->() } AS relationships"


def spine(bench: Bench) -> dict[str, Any]:
    with throwaway_home() as scratch:
        seconds = kb_seconds("demo")
        verified = kb("verify", "--model", "demo").strip()
        np.savez(stack := Path(scratch, "unseen.npz"), images=bench.stack(MNIST_TEST)[0][:1000])
        before = kb("query", COUNTS)
        memory, cypher = (
            kb("recognize", stack, "--single", "--model", "demo", "--format", "jsonl", "--engine", engine)
            for engine in ("memory", "cypher")
        )
        is_unchanged = kb("query", COUNTS) == before
        kb("model", "export", "demo", first := Path(scratch, "first.json"))
        kb("train", "bundled", "--no-refusal", "--out", second := Path(scratch, "second.json"))
        is_repeatable = first.read_bytes() == second.read_bytes()
    same = sum(one == other for one, other in zip(memory.splitlines(), cypher.splitlines(), strict=True))
    return {
        "rows": [
            ["`kb demo` in a new home, compiled code cached", f"{seconds:.0f} s"],
            ["`kb verify` on its model", verified],
            [
                "identical `jsonl` records from both engines, for 1,000 images that are not stored",
                f"{same:,}",
            ],
            ["nodes and relationships unchanged by that", "yes" if is_unchanged else "no"],
            ["training again with the same seed gives the same file", "yes" if is_repeatable else "no"],
        ]
    }


if __name__ == "__main__":
    if figures := Bench("spine", __doc__).run([spine]):
        publish("database.md", "spine", ["check", "result"], figures["rows"])
