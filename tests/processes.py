"""The `kb` command as a process of its own, which a test can stop at a chosen step."""

import os
import subprocess
import sys
import time

from outcome import Outcome

HEEDS_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
"""A test run in the background would otherwise pass on its deafness to it."""
PAUSING = """
import importlib, itertools, sys
from kb.commands.app import main
from kb.store import database

database.RETRY_SECONDS = 1  # or a killed server would be waited for
module, _, name = sys.argv[1].rpartition(".")
module, calls = importlib.import_module(module), itertools.count(1)
step = getattr(module, name)

def pausing(*arguments, **options):
    if next(calls) == int(sys.argv[2]):
        print("paused", flush=True)
        sys.stdin.readline()
    return step(*arguments, **options)

setattr(module, name, pausing)
main(sys.argv[3:])
"""


def started(*arguments, script="from kb.commands.app import main; main()", **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A user's output is buffered, and so fails later than unbuffered output does.
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", HEEDS_CTRL_C + script, *map(str, arguments)]
    return subprocess.Popen(command, text=True, env=settings, **pipes | options)


def paused(step, call, *arguments):
    """The command, just before that call of the function `step`. `finished` lets it go on."""
    process = started(step, call, *arguments, script=PAUSING)
    assert process.stdout.readline() == "paused\n", process.communicate()
    return process


def finished(process):
    out, err = process.communicate("\n", timeout=300)
    return Outcome(process.returncode, out, err)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
