"""Messages and progress on standard error. The library is silent until `show_progress` is called."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("kb")

REDRAW_SECONDS = 0.1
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
    done, last_shown = 0, time.monotonic()
    with _display(description, total) as (show, interval):

        def advance(amount: int) -> None:
            nonlocal done, last_shown
            done += amount
            if time.monotonic() - last_shown > interval:
                last_shown = time.monotonic()
                show(done)

        yield advance


@contextmanager
def _display(description: str, total: int | None) -> Iterator[tuple[Callable[[int], None], float]]:
    """A function that shows how much is done, and the seconds to leave between its calls."""
    # A terminal has room for one bar.
    is_foremost = threading.current_thread() is threading.main_thread()
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty() and is_foremost):
        out_of = f" of {total:,}" if total else ""
        yield lambda done: log.info("%s: %s%s", description, f"{done:,}", out_of), QUIET_SECONDS
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # A bar that redrew itself would need a thread, which would take the GIL from the work.
    with Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True), REDRAW_SECONDS
