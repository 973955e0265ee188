"""The Neo4j server that Stroke KB runs for itself, as a detached process with its files in `KB_HOME`."""

import json
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from kb.runtime.errors import KbError
from kb.runtime.files import replacing
from kb.runtime.progress import log
from kb.store.java import NEO4J_VERSION, administer, jars, java_command, java_environment
from kb.store.server_settings import LOOPBACK, local_settings, memory_share

USERNAME = "neo4j"
START_SECONDS = 600
"""Recovery after a crash replays the transaction log, which can take minutes."""
STOP_SECONDS = 45
"""On a full disk it would try for ever. Killing it loses nothing, since the next start replays its log."""
STARTED = "Started."
"""What Neo4j logs once it takes connections."""
# Windows has no sessions. There, these flags keep the console's Ctrl-C and its closing from the server.
if sys.platform == "win32":
    DETACHED = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    DETACHED = 0


@dataclass(frozen=True)
class Running:
    pid: int
    bolt_port: int
    http_port: int | None
    ready: bool = False

    @property
    def uri(self) -> str:
        return f"bolt://{LOOPBACK}:{self.bolt_port}"

    @property
    def browser_url(self) -> str:
        return (
            f"http://{LOOPBACK}:{self.http_port}/browser/?dbms=bolt://{USERNAME}@{LOOPBACK}:{self.bolt_port}"
        )


class LocalServer:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "neo4j"
        self.password_file = self.folder / "password"
        self.log_file = self.folder / "server.log"
        self._state_file = self.folder / "server.json"
        self._users = home / "users"
        self._lock = FileLock(home / "server.lock")

    @property
    def password(self) -> str:
        return self.password_file.read_text().strip()

    def running(self) -> Running | None:
        state = self._recorded()
        # After a crash or a reboot, the recorded number may belong to any program.
        with suppress(psutil.Error):
            if state and f"--home-dir={self.folder}" in psutil.Process(state.pid).cmdline():
                return state
        return None

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep other commands from starting, stopping or beginning to use the server."""
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._lock:
            yield

    def use(self) -> tuple[Running, BaseFileLock]:
        """Start the server if need be. It cannot be stopped until the returned lock is released."""
        with self.exclusively():
            state = self.start()
            self._users.mkdir(exist_ok=True)
            self._is_used()
            lease = FileLock(self._users / f"{secrets.token_hex(8)}.lock", thread_local=False)
            lease.acquire()
            return state, lease

    def start(self, with_browser: bool = False) -> Running:
        """Return once the server takes connections. Turning the browser on restarts it."""
        with self.exclusively():
            state = self.running()
            if state and with_browser and state.http_port is None:
                jars("browser")
                self.stop()
                state = None
            state = state or self._launch(with_browser)
            return state if state.ready else self._wait_until_ready(state)

    def stop(self) -> bool:
        """False if it was not running."""
        with self.exclusively():
            state = self.running()
            if state is None:
                return False
            if self._is_used():
                raise KbError("another command is using the local Neo4j; try again when it has finished")
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(state.pid)
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while process.is_running() and (
                    process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
                ):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.05)
            return True

    def prepare(self, password: str | None = None) -> None:
        """Make the server's folder and give it a password, unless that is done."""
        if self.password_file.exists():
            return
        if (self.folder / "data" / "databases" / "system").exists():
            raise KbError(f"the local Neo4j's password file {self.password_file} is missing")
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._configure(bolt_port=0, http_port=None)
        with replacing(self.password_file) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(password or secrets.token_hex(16))
            # "@" makes the tool read its argument from the file, which keeps it out of the process list.
            administer(
                self.folder, "set the local Neo4j's password", "dbms", "set-initial-password", f"@{scratch}"
            )

    def _is_used(self) -> bool:
        """Whether any lease is held. Those of finished commands are cleared away."""
        used = False
        for lease in self._users.glob("*.lock"):
            try:
                with FileLock(lease, timeout=0):
                    pass
                lease.unlink(missing_ok=True)
            except Timeout:
                used = True
        return used

    def _configure(self, bolt_port: int, http_port: int | None) -> None:
        for name in ("conf", "import"):
            (self.folder / name).mkdir(exist_ok=True)
        lines = [f"{name}={value}\n" for name, value in local_settings(bolt_port, http_port).items()]
        (self.folder / "conf" / "neo4j.conf").write_text("# Rewritten at every start.\n" + "".join(lines))

    def _launch(self, with_browser: bool) -> Running:
        jar_folders = [jars("server"), *([jars("browser")] if with_browser else [])]
        log.info(
            "Starting Neo4j %s in %s. It keeps running; `kb db stop` stops it.", NEO4J_VERSION, self.home
        )
        self.prepare()
        previous = self._recorded()
        bolt_port = _free_port(previous.bolt_port if previous else 0)
        http_port = _free_port(0) if with_browser else None
        self._configure(bolt_port, http_port)
        command = java_command(
            jar_folders,
            f"-Xmx{memory_share(1 / 4, 1024, 6144)}",
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self.folder}",
            f"--config-dir={self.folder / 'conf'}",
            "--console-mode",
        )
        with self.log_file.open("wb") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=java_environment(self.folder),
                start_new_session=True,
                creationflags=DETACHED,
            )
        # It outlives this process on purpose, so Popen must not warn that nobody waited for it.
        process.returncode = 0
        return self._record(Running(process.pid, bolt_port, http_port))

    def _wait_until_ready(self, state: Running) -> Running:
        deadline = time.monotonic() + START_SECONDS
        while STARTED not in (output := self.log_file.read_text(errors="replace")):
            time.sleep(0.05)
            if self.running() is None or time.monotonic() > deadline:
                causes = [line for line in output.splitlines() if line.startswith(("Caused by", "Error"))]
                cause = f": {causes[-1].removeprefix('Caused by: ')}" if causes else ""
                raise KbError(f"the local Neo4j did not start{cause}; see {self.log_file}")
        return self._record(replace(state, ready=True))

    def _record(self, state: Running) -> Running:
        with replacing(self._state_file) as scratch:
            scratch.write_text(json.dumps(asdict(state)))
        return state

    def _recorded(self) -> Running | None:
        try:
            return Running(**json.loads(self._state_file.read_text()))
        except (FileNotFoundError, ValueError, TypeError):
            return None


def _free_port(preferred: int) -> int:
    """The preferred port if it is free, so that the address outlasts a restart; else any."""
    try:
        probe = socket.create_server((LOOPBACK, preferred))
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return int(probe.getsockname()[1])
