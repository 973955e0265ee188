"""Messages and progress on standard error. The library is silent until `show_progress` is called."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("kb")

QUIET_SECONDS = 10.0
"""Between progress lines when standard error is a file, where a bar cannot redraw itself."""


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up on each call, since a progress bar replaces the stream while it is drawn.
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_progress() -> None:
    """Print what Stroke KB is doing, as the command line does."""
    log.handlers = [_StandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done."""
    # A terminal has room for one bar.
    is_foremost = threading.current_thread() is threading.main_thread()
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty() and is_foremost:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        ) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    done, last_said = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_said
        done += amount
        if time.monotonic() - last_said > QUIET_SECONDS:
            log.info("%s: %s%s", description, f"{done:,}", f" of {total:,}" if total else "")
            last_said = time.monotonic()

    yield advance
