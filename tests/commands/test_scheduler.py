"""`--scheduler`, on a real Dask scheduler with two workers on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client
from PIL import Image
from processes import finished, paused, wait_until
from support import bundled, contents, some_digits

import kb.runtime.cluster
from kb.runtime.folders import EXAMPLE

GRAPHS = """
MATCH (g:Glyph)-[:HAS_PRIMITIVE]->(p) UNWIND p.bearing AS bearing
RETURN g.kb_id AS key, g.label AS label, sum(p.x * bearing) AS sum ORDER BY key
"""


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, []
        self._file = folder / "scheduler.json"
        self._launch("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        wait_until(lambda: self._file.exists() and self._file.read_text().endswith("}"))
        self.address = json.loads(self._file.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def _launch(self, program, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--scheduler-file", self._file]
        command += ["--host", "127.0.0.1", "--no-dashboard", *options]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def fill(self):
        while len(self.workers) < 2:
            self.workers.append(self._launch("worker", "--nthreads", "1", "--no-nanny"))
        wait_until(lambda: len(self.client.nthreads()) == 2)

    def kill_one_with_results(self):
        """It takes with it work that the command has not collected, which must then be done again."""
        wait_until(lambda: all(self.client.has_what().values()))
        self.workers.pop().kill()
        wait_until(lambda: len(self.client.nthreads()) == 1)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


def test_reading_survives_a_worker_and_equals_a_local_run(kb, cluster, tmp_path, monkeypatch):
    # The paths are relative, so the workers, which run in another folder, cannot open them.
    monkeypatch.chdir(tmp_path)
    for index, digits in enumerate(np.split(some_digits(20, "test")[0][::-1], 100)):
        Image.fromarray(255 - np.hstack(digits)).resize((168, 84)).save(f"{index:03}.png")
    (tmp_path / "050 broken.png").write_text("no image")
    command = ("recognize", ".", bundled(tmp_path / "stack.npz", 1), "--format", "jsonl")
    local = kb(*command)
    cluster.fill()
    process = paused(
        "kb.commands.recognize.printable",
        2,  # The first call names the skipped stack, and this one the broken file.
        *command[:1],
        "050 broken.png",
        *command[1:],
        "--scheduler",
        cluster.address,
    )
    cluster.kill_one_with_results()
    shared = finished(process)
    assert shared.out.splitlines()[1:] == local.out.splitlines() and len(local.out.splitlines()) == 111
    assert shared.code == local.code == 1


def test_workers_read_forms_without_the_templates_file(kb, cluster, monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    command = ("recognize", "sheets", "--form", "form.toml")
    cluster.fill()
    shared = kb(*command, "--scheduler", cluster.address)
    assert shared.out == kb(*command).out and "000186" in shared.out


def test_ingesting_survives_a_worker_and_equals_a_local_run(kb, cluster, knowledge, tmp_path):
    command = ("ingest", bundled(tmp_path / "digits.npz", 60), "--name", "digits")
    cluster.fill()
    process = paused("kb.store.ingest._write", 1, *command, "--scheduler", cluster.address)
    cluster.kill_one_with_results()
    shared = finished(process).out, contents(knowledge), knowledge.query(GRAPHS).rows
    knowledge.delete_dataset("digits")
    assert (kb(*command).out, contents(knowledge), knowledge.query(GRAPHS).rows) == shared
    assert len(shared[-1]) == 600


def test_a_scheduler_that_is_not_there_is_named_and_nothing_is_stored(knowledge, monkeypatch):
    monkeypatch.setattr(kb.runtime.cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(kb.KbError, match="cannot reach a Dask scheduler"):
            knowledge.ingest("bundled", "digits", scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert contents(knowledge) == {}


def test_workers_are_not_given_the_database(kb, cluster, knowledge, digits_file):
    outcome = kb("recognize", digits_file, "--engine", "cypher", "--scheduler", cluster.address)
    assert outcome.failed_with("cannot go with the Cypher engine", code=2)
