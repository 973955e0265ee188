"""Runs: the nodes from which unfinished work hangs, out of sight, each owned by one process.

Training stages its candidates in one. A model is built in one, and becomes one again to be deleted.
"""

import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

from kb.runtime.errors import KbError
from kb.store.database import Database, Row
from kb.store.glyphs import delete_glyphs
from kb.store.portions import CLASS_LINKS, LINKS, VOTE_LINKS, delete_all
from kb.store.queries import cypher

ABANDONED_DAYS = 7
"""A run from another machine cannot be asked whether it lives, so it is swept only when this old."""


def new_run() -> Row:
    """The properties of a run that this process owns."""
    return {
        "kb_id": f"run-{secrets.token_hex(8)}",
        "host": socket.gethostname(),
        "pid": os.getpid(),
        "process_start": psutil.Process().create_time(),
    }


@contextmanager
def scratch_run(database: Database, labels: Sequence[str]) -> Iterator[str]:
    """The key of a new run, deleted when the block ends. What dead runs left is swept away first."""
    sweep(database)
    run = new_run()
    database.write(cypher("run/start"), properties=run, labels=list(labels))
    try:
        yield run["kb_id"]
    finally:
        # If the server has gone, the error that says so is the one to show, and a later run sweeps up.
        with suppress(KbError):
            delete_run(database, run["kb_id"])


def sweep(database: Database) -> None:
    for row in database.read(cypher("run/list"), days=ABANDONED_DAYS):
        if row["is_old"] or (
            row["host"] == socket.gethostname() and not _is_alive(row["pid"], row["process_start"])
        ):
            # Another command may be sweeping the same run.
            with suppress(KbError):
                delete_run(database, row["key"])


def _is_alive(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 60 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def drop_candidates(database: Database, run: str, keys: Sequence[str] | None) -> int:
    """Delete the candidates with these keys, or all, and part types left unused. Returns how many."""
    delete_all(database, cypher("run/unlink-candidates"), LINKS, run=run, keys=keys)
    count = delete_all(database, cypher("run/drop-candidates"), LINKS // CLASS_LINKS, run=run, keys=keys)
    database.write(cypher("run/drop-types"), run=run)
    return count


def delete_run(database: Database, run: str) -> None:
    for row in database.read(cypher("run/copies"), run=run):
        drop_candidates(database, run, None)
        delete_glyphs(database, row["copies"])
        delete_all(database, cypher("run/unlink-glyphs"), LINKS // VOTE_LINKS, run=run)
        database.write(cypher("run/delete"), run=run)
