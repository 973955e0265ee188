"""Long work, each piece in a process of its own, so that pages stay quick and it can be stopped at once."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import psutil


class Job:
    """It runs a task of `kb.web.tasks`, which ends when this process does."""

    def __init__(self, task: str, **arguments: Any) -> None:
        self.status, self.error, self.result, self.is_running = "Starting", "", dict[str, Any](), True
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kb.web.tasks"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # A pool that is cancelled would warn of its locks, which it then clears away.
            env=os.environ | {"PYTHONWARNINGS": "ignore"},
        )
        self.tell({"task": task, **arguments})
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, message: object) -> None:
        with suppress(OSError, ValueError):
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _listen(self) -> None:
        with suppress(OSError), self._process as process:
            for line in process.stdout or ():
                vars(self).update(json.loads(line))
        if not (self.result or self.error):
            self.error = "It stopped before it had finished."
        self.is_running = False

    def cancel(self) -> None:
        if not self.is_running:
            return
        self.error = "It was cancelled."
        with suppress(psutil.Error):
            psutil.Process(self._process.pid).kill()
        self._process.wait()
        self.is_running = False
