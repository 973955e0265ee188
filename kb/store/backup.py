"""Backing up and restoring the local database. Both need the server stopped, and restart it if it ran."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kb.runtime.errors import KbError
from kb.runtime.outputs import Outputs
from kb.store.java import administer
from kb.store.local_server import LocalServer

DATABASE = "neo4j"
DUMP = f"{DATABASE}.dump"


@contextmanager
def _stopped(server: LocalServer) -> Iterator[None]:
    with server.exclusively():
        state = server.running()
        server.stop()
        try:
            yield
        finally:
            if state:
                server.start(with_browser=state.http_port is not None)


def backup(server: LocalServer, target: Path, force: bool = False) -> None:
    outputs = Outputs([server.folder], force)
    outputs.check(target)
    if not (server.folder / "data" / "databases" / DATABASE).exists():
        raise KbError(f"there is no local database in {server.home} to back up")
    with server.exclusively(), tempfile.TemporaryDirectory(dir=server.home) as scratch:
        was_running = server.running() is not None
        # A database that was killed cannot be dumped until a start has recovered it.
        server.start()
        if not was_running:
            server.stop()
        with _stopped(server):
            administer(
                server.folder, "back up the database", "database", "dump", DATABASE, f"--to-path={scratch}"
            )
        with outputs.writing(target) as partial:
            shutil.move(Path(scratch) / DUMP, partial)


def restore(server: LocalServer, source: Path) -> Path | None:
    """Replace the database with a backup. Returns a `KB_HOME` that holds the one replaced, if any."""
    if not source.is_file():
        raise KbError(f"there is no backup file {source}")
    with server.exclusively(), tempfile.TemporaryDirectory(dir=server.home) as scratch:
        # Loaded beside the current database, which a damaged backup therefore cannot harm.
        loaded = LocalServer(Path(scratch))
        loaded.prepare(server.password if server.password_file.exists() else None)
        shutil.copyfile(source, loaded.home / DUMP)
        administer(loaded.folder, f"restore {source}", "database", "load", DATABASE, f"--from-path={scratch}")
        with _stopped(server):
            kept = None
            if server.folder.exists():
                kept = Path(
                    tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=server.home)
                )
                server.folder.rename(LocalServer(kept).folder)
            loaded.folder.rename(server.folder)
            return kept
