"""Every test gets a throwaway home, and those that need Neo4j share one throwaway server."""

import os
import secrets
from contextlib import contextmanager, suppress

import docker
import pytest
from hypothesis import HealthCheck, settings
from outcome import Outcome
from support import bundled

from kb import KnowledgeBase
from kb.commands.app import main
from kb.features.model_file import save_model
from kb.store.java import NEO4J_VERSION
from kb.store.local_server import LocalServer
from kb.store.models import store_model
from kb.store.server_settings import PRIVATE_SETTINGS, local_settings

SMALL_SERVER = {"dbms.memory.transaction.total.max": "250m"}
"""As small hosted servers have."""
SHORT_LIVED = "-XX:TieredStopAtLevel=1"
"""Java's optimising compiler would take a core, for servers that are gone before it pays."""

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("JDK_JAVA_OPTIONS", SHORT_LIVED)
        patch.setenv("KB_HOME", str(tmp_path_factory.mktemp("unused") / "home"))
        yield


def _docker_runs():
    with suppress(docker.errors.DockerException, OSError):
        return docker.from_env().ping()
    return False


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The variables that name the throwaway server."""
    if _docker_runs():
        from testcontainers.community.neo4j import Neo4jContainer

        password = secrets.token_hex(16)
        container = Neo4jContainer(f"neo4j:{NEO4J_VERSION}-community", username="neo4j", password=password)
        for name, value in (PRIVATE_SETTINGS | SMALL_SERVER).items():
            container.with_env("NEO4J_" + name.replace("_", "__").replace(".", "_"), value)
        with container:
            yield {"NEO4J_URI": container.get_connection_url(), "NEO4J_PASSWORD": password}
    else:
        local = LocalServer(tmp_path_factory.mktemp("server"))
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(
                    "kb.store.local_server.local_settings",
                    lambda *ports: local_settings(*ports) | SMALL_SERVER,
                )
                state = local.start()
            yield {"NEO4J_URI": state.uri, "NEO4J_PASSWORD": local.password}
        finally:
            local.stop()


@pytest.fixture(scope="session")
def emptied(server):
    """A context manager for an empty knowledge base, which commands see too."""

    @contextmanager
    def empty_knowledge_base():
        with pytest.MonkeyPatch.context() as patch:
            for name, value in server.items():
                patch.setenv(name, value)
            with KnowledgeBase.open() as knowledge:
                try:
                    yield knowledge
                finally:
                    knowledge.query(
                        "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS", write=True
                    )

    return empty_knowledge_base


@pytest.fixture
def knowledge(emptied):
    with emptied() as knowledge:
        yield knowledge


@pytest.fixture(scope="session")
def digits_file(tmp_path_factory):
    """Fifteen of each digit."""
    return bundled(tmp_path_factory.mktemp("digits") / "digits.npz", per_label=15)


@pytest.fixture(scope="session")
def small_model(emptied, digits_file):
    with emptied() as knowledge:
        knowledge.ingest(digits_file, "digits")
        return knowledge.train("digits", name="small")


@pytest.fixture(scope="session")
def model_file(small_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "small.json"
    save_model(small_model, path)
    return path


@pytest.fixture
def stocked(small_model, knowledge, digits_file):
    """The dataset `digits`, and the model `small` that was trained on it."""
    knowledge.ingest(digits_file, "digits")
    store_model(knowledge.database, small_model)
    return knowledge


@pytest.fixture
def kb(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
