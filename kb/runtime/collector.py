"""Python's garbage collector, in a process that is ours."""

import atexit
import gc


def spare_the_collector() -> None:
    """Starting makes a million objects and no garbage, and looking for some takes a third of a short run."""
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)
