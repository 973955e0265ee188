"""Compiling hot loops, and running them on every core."""

import hashlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

from kb.folders import cache_folder

PACKAGE = Path(__file__).parent

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _kernel_folder() -> str:
    # numba notices a change only in a kernel's own file, but kernels everywhere inline the
    # functions and constants of kb.shape. Naming the folder after that code keeps them fresh.
    sources = [PACKAGE / "compiled.py", PACKAGE / "lanes.py", *sorted((PACKAGE / "shape").glob("*.py"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return str(cache_folder() / "kernels" / digest[:12])


def _compiled(function: Function, **options: bool) -> Function:
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _kernel_folder()
    try:
        return cast(Function, numba.njit(nogil=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = previous


def kernel(function: Function) -> Function:
    """Compile on first call, cache the machine code, and release the GIL.

    A kernel may use the kernels and constants of its own file and of `kb.shape` and `kb.lanes`.
    """
    return _compiled(function, cache=True, _nrt=True)


def leaf_kernel(function: Function) -> Function:
    """A kernel that only kernels call and that allocates nothing.

    It skips reference counting on its arrays, which in a small function costs more than the work.
    """
    return _compiled(function, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in threads and keep the order."""
    pending = list(items)
    if len(pending) < 2:
        return [function(item) for item in pending]
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(function, pending))


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pieces of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
