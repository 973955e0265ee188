"""Timing functions and commands, on a chosen number of cores."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

Result = TypeVar("Result")
KB = (sys.executable, Path(__file__).resolve().parent.parent / "cli.py")


def timed(work: Callable[[], Result], runs: int = 1) -> tuple[float, Result]:
    """The seconds of the quickest run, and the last run's result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def kb(*arguments: str | Path) -> str:
    return output_of(*KB, *arguments)


def kb_seconds(*arguments: str | Path, runs: int = 1) -> float:
    return timed(lambda: kb(*arguments), runs)[0]


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Processes that start in the block get only this many."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, every)


def apart(count: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Run in a new process on that many cores, so that no library's threads remain from other work."""
    with cores(count), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def throwaway_home() -> Iterator[Path]:
    """A scratch folder, with the `KB_HOME` of this process and its commands inside it."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, KB_HOME=f"{scratch}/home"):
        os.environ.pop("NEO4J_URI", None)
        try:
            yield Path(scratch)
        finally:
            kb("db", "stop")
