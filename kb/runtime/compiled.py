"""Compiling hot loops, once for each installation."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numpy.typing import NDArray

from kb.runtime.errors import KbError
from kb.runtime.folders import cache_folder
from kb.runtime.progress import log

PACKAGE = Path(__file__).parent.parent
INLINED = ("runtime/compiled.py", "runtime/lanes.py", "image/levels.py", "shape/*.py")

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _kernel_folder() -> str:
    # numba notices a change only in a kernel's own file, but kernels everywhere inline the
    # functions and constants of these files. Naming the folder after that code keeps them fresh.
    sources = [source for pattern in INLINED for source in sorted(PACKAGE.glob(pattern))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return str(cache_folder() / "kernels" / digest[:12])


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait. Loading a kernel from the cache is no event."""

    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_spoken and started.data["dispatcher"].__module__.startswith("kb."):
            self.has_spoken = True
            log.info(
                "Compiling for this machine, which takes up to a minute. It is kept in %s", cache_folder()
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


def _compiled(function: Function, **options: bool) -> Function:
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _kernel_folder()
    try:
        return cast(Function, numba.njit(nogil=True, error_model="numpy", **options)(function))
    except RuntimeError as error:
        raise KbError(
            f"cannot write to {cache_folder()}; set KB_CACHE to a folder for compiled code"
        ) from error
    finally:
        numba.config.CACHE_DIR = previous


def kernel(function: Function) -> Function:
    """Compile on first call, cache the machine code, and release the GIL.

    A kernel may use the kernels and constants of its own file and of the `INLINED` files.
    """
    return _compiled(function, cache=True, _nrt=True)


def leaf_kernel(function: Function) -> Function:
    """A kernel that only kernels call and that allocates nothing.

    It skips reference counting on its arrays, which in a small function costs more than the work.
    """
    return _compiled(function, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
