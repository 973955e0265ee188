"""What the benchmarks share: the data folder, saved results, and the tables in the docs."""

import argparse
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kb.image.stacks import read_stack
from kb.runtime.compiled import Array

ROOT = Path(__file__).resolve().parent.parent
MNIST_TRAIN, MNIST_TEST = "mnist/train-images-idx3-ubyte.gz", "mnist/t10k-images-idx3-ubyte.gz"


class Bench:
    """Runs named steps, and keeps each one's figures, so that a run that was stopped goes on where it was."""

    def __init__(self, name: str, description: str | None) -> None:
        parser = argparse.ArgumentParser(
            description=description, formatter_class=argparse.RawTextHelpFormatter
        )
        parser.add_argument("data", type=Path, help="the data folder")
        parser.add_argument("steps", nargs="*", help="run only these steps, and run them afresh")
        parser.add_argument(
            "--saved",
            type=Path,
            default=ROOT / "build" / "benchmarks",
            help="where results and models are kept",
        )
        arguments = parser.parse_args()
        self.data: Path = arguments.data
        self.saved: Path = arguments.saved / name
        self._only = arguments.steps
        self.saved.mkdir(parents=True, exist_ok=True)

    def run(self, steps: Sequence[Callable[["Bench"], Mapping[str, Any]]]) -> dict[str, Any] | None:
        """All the figures, or None if some step has not been run yet."""
        files = [self.saved / f"{step.__name__}.json" for step in steps]
        for step, file in zip(steps, files, strict=True):
            if step.__name__ in self._only or not (self._only or file.exists()):
                file.write_text(json.dumps(step(self), default=float))
                print(step.__name__, file.read_text(), flush=True)
        if not all(file.exists() for file in files):
            return None
        return {name: value for file in files for name, value in json.loads(file.read_text()).items()}

    def stack(self, name: str) -> tuple[Array, list[str]]:
        return _stack(self.data / name)


@cache
def _stack(path: Path) -> tuple[Array, list[str]]:
    stack = read_stack(path)
    return stack.images, list(stack.labels or ())


def percent(flags: Sequence[Any] | Array) -> float:
    return round(100 * float(np.mean(flags)), 2)


def publish(page: str, name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Print a table, and put it after the line `<!-- table: NAME -->` of a docs page."""
    lines = [columns, ["---"] * len(columns), *rows]
    table = "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)
    print(table)
    path, mark = ROOT / "docs" / page, f"<!-- table: {name} -->\n"
    text, count = re.subn(rf"{mark}(\|.*\n)*", lambda _: mark + table, path.read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit(f"{path} needs the line {mark}")
    path.write_text(text, encoding="utf-8")
