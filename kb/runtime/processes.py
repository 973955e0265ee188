"""Sharing work with loky's worker processes, for work that holds the GIL too long for threads.

Loky starts fresh interpreters that do not import the user's script, so it suits any system, a notebook, and
a script with no `__main__` guard. A worker needs a second to start, so this process does a share of the work,
and workers wait a while for the next call.
"""

import hashlib
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from functools import lru_cache, partial
from itertools import chain, islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from kb.runtime.collector import spare_the_collector
from kb.runtime.errors import KbError
from kb.runtime.parallel import WORKER, Item, Result, streamed

Shared = TypeVar("Shared", bound=Hashable)

FEWEST = 12
"""Items that are worth a worker's start. Fewer are done before it is ready."""
IDLE_SECONDS = 60
"""After which a worker ends, and gives back its memory."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
"""Every core has a process already."""

_held: dict[bytes, Any] = {}
"""In a worker: the latest shared value, by its digest."""


class _NotHeld(Exception):
    """The worker has yet to be sent the shared value."""


def in_processes(
    function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
) -> Iterator[Result]:
    """Map lazily on all cores, and keep the order.

    `shared`, such as a model, must never change. It travels to each worker once.
    """
    rest = iter(items)
    first = list(islice(rest, FEWEST))
    is_long, rest = len(first) == FEWEST, chain(iter(first), rest)
    del first  # Pages can be large.
    # A daemon, such as a worker of the user's own pool, may start no processes.
    if not is_long or multiprocessing.current_process().daemon or not (workers := _spare_cores()):
        yield from streamed(partial(function, shared), rest)
        return
    (digest, packed), (pool, _) = _packed(shared), _pool(workers, os.getpid())
    here = threading.Lock()

    def work(item: Item) -> Result:
        if here.acquire(blocking=False):
            try:
                return function(shared, item)
            finally:
                here.release()
        try:
            return pool.submit(_work, function, item, digest).result()
        except _NotHeld:
            return pool.submit(_work, function, item, digest, packed).result()

    try:
        for _ in range(workers):
            pool.submit(_hold, digest, packed)
        # While the workers start, this compiles whatever they would all have compiled at once.
        yield function(shared, next(rest))
        # A thread for each process, and one whose item waits for the next worker to be free.
        yield from streamed(work, rest, threads=workers + 2)
    except BrokenExecutor as error:
        _pool.cache_clear()
        raise KbError("a worker process was killed; has the machine enough memory?") from error


def _spare_cores() -> int:
    """Each worker takes memory, so this count also heeds a container's quota."""
    from joblib import cpu_count

    return cpu_count() - 1


@lru_cache(1)
def _packed(shared: Hashable) -> tuple[bytes, bytes]:
    packed = pickle.dumps(shared)
    return hashlib.sha256(packed).digest(), packed


@lru_cache(1)
def _pool(workers: int, owner: int) -> tuple[Executor, Connection]:
    """The pool of the process `owner`, and the end of a pipe whose closing ends its workers."""
    # Not loky's own reusable executor, which joblib takes for its own, and scikit-learn with it.
    from joblib.externals.loky import ProcessPoolExecutor

    theirs, ours = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        workers, timeout=IDLE_SECONDS, initializer=_become_worker, initargs=(theirs,), env=ONE_THREAD
    )
    return pool, ours


def _become_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.current_thread().name = WORKER
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    spare_the_collector()


def _end_with(lifeline: Connection) -> None:
    """A parent that is killed says nothing, and its workers would keep its output open."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)


def _hold(digest: bytes, packed: bytes | None) -> None:
    if digest not in _held:
        if packed is None:
            raise _NotHeld
        _held.clear()
        _held[digest] = pickle.loads(packed)


def _work(
    function: Callable[[Any, Item], Result], item: Item, digest: bytes, packed: bytes | None = None
) -> Result:
    _hold(digest, packed)
    return function(_held[digest], item)
