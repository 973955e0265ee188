"""Compiling hot loops, once for each installation."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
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


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """A process waits for a kernel that another is compiling, and loads one without starting the compiler."""

    has_spoken = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        if found := self._load_overload(signature, context):
            return found
        from filelock import FileLock

        if not _SharedCache.has_spoken:
            _SharedCache.has_spoken = True
            log.info(
                "Compiling for this machine, which takes about half a minute. It is kept in %s",
                cache_folder(),
            )
        self._lock = FileLock(Path(self.cache_path) / f"{self._py_func.__name__}.lock")
        self._lock.acquire()
        if found := self._load_overload(signature, context):
            self._lock.release()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        finally:
            self._lock.release()


def _compiled(function: Function, **options: bool) -> Any:
    return numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)


def is_first_use(work: str) -> bool:
    """True once for each kind of work, in each installation."""
    try:
        (Path(_kernel_folder()) / work).touch(exist_ok=False)
    except OSError:
        return False
    return True


def kernel(function: Function) -> Function:
    """Compile on first call, cache the machine code, and release the GIL.

    A kernel may use the kernels and constants of its own file and of the `INLINED` files.
    """
    dispatcher = _compiled(function, _nrt=True)
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _kernel_folder()
    try:
        dispatcher._cache = _SharedCache(function)
    except RuntimeError as error:
        raise KbError(
            f"cannot write to {cache_folder()}; set KB_CACHE to a folder for compiled code"
        ) from error
    finally:
        numba.config.CACHE_DIR = previous
    return cast(Function, dispatcher)


def inner_kernel(function: Function) -> Function:
    """A kernel that only kernels call. It compiles sooner, with no way in from Python."""
    return cast(Function, _compiled(function, _nrt=True, no_cpython_wrapper=True))


def leaf_kernel(function: Function) -> Function:
    """A kernel that only kernels call and that allocates nothing.

    It skips reference counting on its arrays, which in a small function costs more than the work.
    """
    return cast(Function, _compiled(function, _nrt=False, forceinline=True, no_cpython_wrapper=True))
