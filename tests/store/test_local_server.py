import ipaddress
import shlex
import stat
from pathlib import Path

import psutil
import pytest
import yaml

from kb import KbError, KnowledgeBase
from kb.store.database import Database
from kb.store.java import NEO4J_VERSION
from kb.store.local_server import LocalServer
from kb.store.server_settings import PRIVATE_SETTINGS

NOTES = ("query", "MATCH (n:Note) RETURN n.text AS text ORDER BY text", "--format", "csv")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("local") / "a home é")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_HOME", str(server.home))
        yield server
    server.stop()


def test_the_first_start_is_private(kb, local):
    assert "not running" in kb("db", "status").out
    assert kb("dataset", "list").err.count("kb db stop") == 1
    assert kb("dataset", "list").err == ""
    state = local.running()
    process = psutil.Process(state.pid)
    listening = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [address.port for address in listening] == [state.bolt_port]
    assert ipaddress.ip_address(listening[0].ip.removeprefix("::ffff:")).is_loopback

    assert stat.S_IMODE(local.password_file.stat().st_mode) == 0o600
    assert local.password not in " ".join(process.cmdline()) + kb("db", "status").out
    with pytest.raises(KbError, match="refused the password"):
        Database(state.uri, "neo4j", "neo4j")
    with KnowledgeBase.open() as knowledge:
        live = {row["name"]: row["value"] for row in knowledge.query("SHOW SETTINGS YIELD name, value")}
    for name in ("dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled"):
        assert live[name] == "false"


def test_it_is_not_stopped_under_another_command(kb, local, tmp_path):
    with KnowledgeBase.open():
        assert kb("db", "stop").failed_with("another command is using")
        assert kb("db", "backup", tmp_path / "kb.dump").failed_with("another command is using")
    assert local.running()


def test_it_is_not_managed_when_another_server_is_named(kb, local, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", local.start().uri)
    assert kb("db", "stop").failed_with("NEO4J_URI")
    assert local.running()


def test_backup_and_restore_keep_both_databases(kb, local, tmp_path, monkeypatch):
    kb("query", "CREATE (:Note {text: 'early'})", "--write")
    (tmp_path / "kb.dump").write_text("mine")
    assert kb("db", "backup", tmp_path / "kb.dump").failed_with("already exists")
    assert kb("db", "backup", local.password_file, "--force").failed_with("is an input", code=2)
    assert kb("db", "backup", tmp_path / "kb.dump", "--force").code == 0
    kb("query", "CREATE (:Note {text: 'late'})", "--write")

    (tmp_path / "cut.dump").write_bytes((tmp_path / "kb.dump").read_bytes()[:2000])
    assert kb("db", "restore", tmp_path / "cut.dump").failed_with("could not restore")
    assert kb(*NOTES).out.split() == ["text", "early", "late"]

    restored = kb("db", "restore", tmp_path / "kb.dump")
    assert kb(*NOTES).out.split() == ["text", "early"]
    monkeypatch.setenv("KB_HOME", shlex.split(restored.out.partition("KB_HOME=")[2])[0])
    try:
        assert kb(*NOTES).out.split() == ["text", "early", "late"]
    finally:
        assert "Stopped" in kb("db", "stop").out


def test_the_compose_file_is_as_private_as_the_local_server():
    service = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"][
        "neo4j"
    ]
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in service["environment"].items()
    }
    assert PRIVATE_SETTINGS.items() <= settings.items()
    assert settings["AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")
    assert {port.split(":")[0] for port in service["ports"]} == {"127.0.0.1"}
    assert NEO4J_VERSION in service["image"]
