"""Sharing work among the workers of a Dask scheduler."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from importlib.util import find_spec
from typing import Any

from kb.runtime.errors import KbError, UsageError
from kb.runtime.parallel import Item, Result, in_order
from kb.runtime.progress import log

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
"""How long to wait for a first worker."""


def on_dask(function: Callable[[Item], Result], items: Iterable[Item], address: str) -> Iterator[Result]:
    """Map lazily and keep the order. What a worker was doing when it died is done again by another."""
    with _connected(address) as client:
        from distributed import KilledWorker

        # The function, which may hold a model, travels once. Unlike scattered data, a task's result
        # outlives its workers. `partial` hides the arguments from Dask, which would take lists apart.
        sent = client.submit(partial(_itself, function), pure=False)
        submitted = (client.submit(partial(_applied, item), sent, pure=False) for item in items)
        try:
            yield from in_order(submitted, max(1, sum(client.nthreads().values())))
        except KilledWorker as error:
            raise KbError(
                f"one batch stopped several workers of {address}; have they enough memory?"
            ) from error
        except CancelledError as error:
            raise KbError(f"lost the scheduler {address}") from error
        except ImportError as error:
            raise KbError(f"the workers of {address} need this release of Stroke KB: {error}") from error


def _connected(address: str) -> Any:
    if not address.strip():
        raise UsageError("a scheduler's address looks like tcp://host:8786; got nothing")
    if not find_spec("distributed"):
        raise KbError("a scheduler needs Dask: install Stroke KB with its `dask` extra")
    from distributed import Client

    # It would log tracebacks of the failures that are reported here in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KbError(f"cannot reach a Dask scheduler at {address!r}: {error}") from error
    try:
        if not client.nthreads():
            log.info("Waiting for a worker to join %s", address)
            client.wait_for_workers(1, WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise KbError(f"the scheduler {address} has no workers") from error
    return client


def _itself(function: Callable[[Item], Result]) -> Callable[[Item], Result]:
    return function


def _applied(item: Item, function: Callable[[Item], Result]) -> Result:
    return function(item)
