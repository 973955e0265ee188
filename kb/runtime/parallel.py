"""Sharing work among threads, which suits kernels and queries, as they release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Outcome = TypeVar("Outcome", covariant=True)

AHEAD = 4
"""Items under way for each worker: enough that a slow one holds nobody up, few enough to bound memory."""
WORKER = "kb-worker"


class Pending(Protocol[Outcome]):
    def result(self) -> Outcome: ...


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(submitted: Iterable[Pending[Result]], workers: int) -> Iterator[Result]:
    """The results of work that is submitted as it is drawn, and is drawn only a little ahead."""
    waiting: deque[Pending[Result]] = deque()
    for pending in submitted:
        waiting.append(pending)
        if len(waiting) > AHEAD * workers:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def streamed(function: Callable[[Item], Result], items: Iterable[Item], threads: int = 0) -> Iterator[Result]:
    """Map lazily on all cores, and keep the order. Work that is shared out already is not shared again."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if (
        len(first) < 2
        or (cores := threads or core_count()) == 1
        or threading.current_thread().name.startswith(WORKER)
    ):
        yield from map(function, chain(first, rest))
        return
    pool = ThreadPoolExecutor(cores, WORKER)
    try:
        yield from in_order((pool.submit(function, item) for item in chain(first, rest)), cores)
    finally:
        pool.shutdown(cancel_futures=True)


def on_all_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(streamed(function, items))


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pieces of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
