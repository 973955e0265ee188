"""Commands and a local server that die, collide or run out of room."""

import json
import os
import signal
import socket
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image
from processes import finished, paused, started, wait_until
from support import bundled, contents
from workbench import Workbench
from writing import on_paper, written

from kb import KnowledgeBase
from kb.store.java import jars
from kb.store.local_server import LocalServer

HALF_STORED = """
MATCH (g:Glyph)
WHERE g.shapes <> ['default-1'] OR NOT (g)-[:HAS_VERTEX]->() OR NOT (g)-[:HAS_PRIMITIVE]->()
   OR EXISTS { (g)-[:HAS_PRIMITIVE]->(p) WHERE coalesce(size(p.bearing), 0) <> COUNT { (g)-->(:Primitive) } }
   OR COUNT { (g)-[:HAS_PRIMITIVE]->()-[:RELATES]->() }
      <> COUNT { (g)-->(:Line|Arc|Loop) } * (COUNT { (g)-->(:Line|Arc|Loop) } - 1)
RETURN g.kb_id
"""
TRAIN = ("train", "few", "--preset", "quick", "--name")
MID_INGEST = ("kb.store.ingest.write_rows", 4)
"""A batch's glyphs are made, and their graphs are not."""
MID_SELECTION, MID_PUBLISHING = ("kb.learn.selection.SelectionStep", 1), ("kb.store.models._publish", 1)


def ask(question):
    with KnowledgeBase.open() as knowledge:
        return question(knowledge)


def rows(query):
    return ask(lambda knowledge: knowledge.query(query).rows)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home that began with three ingests at once and no server, two of them of the same glyphs."""
    folder = tmp_path_factory.mktemp("faults")
    server = LocalServer(folder / "home")
    few, more = bundled(folder / "few.npz", 12, labels="017"), bundled(folder / "more.npz", 25, "test")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_HOME", str(server.home))
        try:
            racing = [started("ingest", file, "--name", file.stem) for file in (more, more, few)]
            yield SimpleNamespace(server=server, more=more, first_outcomes=list(map(finished, racing)))
        finally:
            server.stop()


@pytest.fixture(scope="module")
def clean(home):
    """The counts with both datasets, and with a second model beside the first."""
    ask(lambda knowledge: knowledge.train("few", name="earlier", preset="quick"))
    ingested = ask(contents)
    ask(lambda knowledge: knowledge.train("few", name="later", preset="quick"))
    trained = ask(contents)
    ask(lambda knowledge: knowledge.delete_model("later"))
    return SimpleNamespace(ingested=ingested, trained=trained)


def only_entry(knowledge):
    batch = knowledge.batch("inbox")
    (entry,) = batch.entries()
    return entry, batch.stored_bytes(entry["key"])


def stored_entry(kb, folder):
    Image.fromarray(on_paper(written("170"))).save(folder / "page.png")
    assert kb("recognize", folder / "page.png", "--store", "inbox", "--model", "earlier").code == 0
    return ask(only_entry)


def kill_server(server):
    process = psutil.Process(server.running().pid)
    process.kill()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)


def strike(victim, process, server):
    if victim == "command":
        process.kill()
        assert finished(process).code == -signal.SIGKILL
    elif victim == "server":
        kill_server(server)
        assert finished(process).failed_with("cannot reach Neo4j")
    else:
        process.send_signal(signal.SIGINT)
        outcome = finished(process)
        assert outcome.code == 130 and "Traceback" not in outcome.err


def test_commands_that_start_at_once_share_one_server_and_double_nothing(home):
    assert [outcome.code for outcome in home.first_outcomes] == [0, 0, 0]
    assert sum(outcome.err.count("Starting Neo4j") for outcome in home.first_outcomes) == 1
    assert sum(int(outcome.out.split()[1]) for outcome in home.first_outcomes) == 286
    counts = ask(contents)
    assert (counts["Glyph"], counts["CONTAINS"], counts["Dataset"], counts["Label"]) == (286, 286, 2, 10)
    assert rows(HALF_STORED) == []


@pytest.mark.parametrize("victim", ["command", "server", "ctrl-c"])
def test_an_ingest_that_is_cut_short_completes_when_run_again(kb, home, clean, victim):
    kb("dataset", "delete", "more")
    process = paused(*MID_INGEST, "ingest", home.more, "--name", "more")
    wait_until(lambda: ask(contents)["Glyph"] > 36)
    strike(victim, process, home.server)
    assert rows(HALF_STORED) == []
    assert victim == "ctrl-c" or 36 < ask(contents)["Glyph"] < 286
    assert kb("ingest", home.more, "--name", "more").code == 0
    assert ask(contents) == clean.ingested


@pytest.mark.parametrize(
    ("victim", "step"),
    [
        ("command", MID_SELECTION),
        ("command", MID_PUBLISHING),
        ("server", MID_PUBLISHING),
        ("ctrl-c", MID_SELECTION),
    ],
)
def test_training_that_is_cut_short_leaves_no_model(kb, home, clean, victim, step):
    question = ("query", "identifies", "--param", "label=0", "--model", "earlier")
    answer = kb(*question).out
    strike(victim, paused(*step, *TRAIN, "later"), home.server)
    assert rows("MATCH (m:Model) RETURN m.name AS name") == [{"name": "earlier"}]
    assert ask(contents)["FeatureClass"] == clean.ingested["FeatureClass"]
    assert kb(*question).out == answer and len(answer.splitlines()) > 2
    assert kb(*TRAIN, "later").code == 0
    assert ask(contents) == clean.trained
    kb("model", "delete", "later")


def test_a_server_that_ran_out_of_room_recovers_once_there_is_some(kb, home, clean):
    kb("dataset", "delete", "more")
    # A limit on the size of its files fails the server's writes as a full disk does, and needs no root.
    server = psutil.Process(home.server.running().pid)
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (1000, unlimited[1]))
    assert kb("ingest", home.more, "--name", "more").failed_with("disk")
    server.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    assert kb("ingest", home.more, "--name", "more").code == 0
    assert rows(HALF_STORED) == []
    assert ask(contents) == clean.ingested


def test_a_restored_backup_answers_as_the_original_did(kb, home, clean, tmp_path):
    questions = [
        ("query", name, "--param", "label=7", "--model", "earlier") for name in ("identifies", "styles")
    ]
    answers, (entry, picture) = [kb(*question).out for question in questions], stored_entry(kb, tmp_path)
    entry = ask(lambda knowledge: knowledge.batch("inbox").correct(entry["key"], entry["version"], "275"))
    counts = ask(contents)
    assert kb("db", "backup", tmp_path / "kb.dump").code == 0
    kb("model", "delete", "earlier")
    kb("batch", "delete", "inbox")
    assert kb("db", "restore", tmp_path / "kb.dump").code == 0
    assert [kb(*question).out for question in questions] == answers and all(answers)
    assert ask(only_entry) == (entry, picture) and entry["text"] == "275"
    assert ask(contents) == counts
    kb("batch", "delete", "inbox")


def test_a_correction_outlives_the_database_or_is_said_not_to_be_saved(kb, home, clean, tmp_path):
    entry, _ = stored_entry(kb, tmp_path)
    with Workbench() as bench:

        def correct(text, version):
            body = {"text": text, "is_number": True, "checked": True}
            return bench.ask("POST", "/api/correct", body, batch="inbox", key=entry["key"], version=version)

        status, saved = correct("111", entry["version"])
        kill_server(home.server)
        lost, message = correct("222", json.loads(saved)["version"])
        assert status == 200 and lost != 200 and "Neo4j" in message
        assert ask(only_entry)[0]["text"] == "111"
        assert correct("222", json.loads(saved)["version"])[0] == 200
    assert ask(only_entry)[0]["text"] == "222"


def test_a_taken_port_and_a_reused_process_number_are_left_to_their_owners(kb, home):
    state, record = home.server.running(), home.server.folder / "server.json"
    kill_server(home.server)
    record.write_text(record.read_text().replace(f": {state.pid},", f": {os.getpid()},"))
    assert "not running" in kb("db", "stop").out
    with socket.create_server(("127.0.0.1", state.bolt_port)):
        assert "more" in kb("dataset", "list").out
    assert home.server.running().bolt_port != state.bolt_port


def test_a_damaged_jar_is_never_run_and_is_fetched_again(kb, tmp_path, monkeypatch):
    good = jars("server")

    class Mirror(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(good / path.rpartition("/")[2]) if path.startswith("/good/") else __file__

        def log_message(self, *_):
            pass

    folder = tmp_path / good.parent.name / good.name
    folder.mkdir(parents=True)
    victim, *others = sorted(good.iterdir())
    for jar in others:
        (folder / jar.name).symlink_to(jar)
    (folder / victim.name).write_bytes(victim.read_bytes()[:100])
    monkeypatch.setenv("KB_CACHE", str(tmp_path))
    monkeypatch.setenv("KB_HOME", str(tmp_path / "home"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        Thread(target=partial(mirror.serve_forever, 0.05), daemon=True).start()
        monkeypatch.setenv("KB_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}/bad")
        assert kb("db", "start").failed_with("its checksum is wrong")
        assert "not running" in kb("db", "status").out
        monkeypatch.setenv("KB_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}/good")
        assert (jars("server") / victim.name).read_bytes() == victim.read_bytes()
        mirror.shutdown()
