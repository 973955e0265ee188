"""Sharing work among copies of this process, for work that holds the GIL too long for threads."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any

from kb.runtime.errors import KbError
from kb.runtime.parallel import WORKER, Item, Result, core_count, in_order, streamed

FEWEST = 4
"""Items that are worth the forks."""
_function: Callable[[Any], Any]
"""A worker's own."""


def forked(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map lazily on all cores, and keep the order. Where a fork is not safe, it uses threads.

    The first item is done here, so that the workers start with all that it loads.
    """
    rest = iter(items)
    first = list(islice(rest, FEWEST))
    if len(first) < FEWEST or core_count() == 1 or not _may_fork():
        yield from streamed(function, chain(first, rest))
        return
    yield function(first.pop(0))
    # The caller has run since, and may have started a thread.
    yield from (_in_workers if _may_fork() else streamed)(function, chain(first, rest))


def _may_fork() -> bool:
    """Another thread might hold a lock that nobody would release in the copy."""
    return (
        sys.platform == "linux"
        and threading.active_count() == 1
        and not multiprocessing.current_process().daemon
    )


def _in_workers(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    import cv2
    from joblib import cpu_count

    # Each worker takes memory, so this count also heeds a container's quota.
    workers = cpu_count()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker, (function,))
    try:
        # OpenCV's own threads must not be running either. The first job makes the forks.
        threads = cv2.getNumThreads()
        cv2.setNumThreads(1)
        pool.submit(int)
        cv2.setNumThreads(threads)
        yield from in_order((pool.submit(_work, item) for item in items), workers)
    except BrokenProcessPool as error:
        raise KbError("a worker process was killed; has the machine enough memory?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function, threading.current_thread().name = function, WORKER
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(item: Any) -> Any:
    return _function(item)
