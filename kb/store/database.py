"""The connection to Neo4j, with its errors put in the user's terms."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from filelock import BaseFileLock
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from kb.runtime.errors import KbError, Unreachable
from kb.runtime.folders import home_folder
from kb.store.local_server import USERNAME, LocalServer
from kb.store.queries import cypher, own_queries

FORMAT = 2
OLDEST_NEO4J = (5, 26)
CONNECT_SECONDS = 10.0
RETRY_SECONDS = 10.0
"""How long a transaction is tried again after a deadlock, a lost connection or a change of leader."""
WRITERS = 3
"""Transactions that write at once, however many cores we have. One takes up to 70 MB of a server's 250."""
ROWS_A_FETCH = 1000
HALT_SIGNS = ("Could not append transaction", "Could not apply the transaction", "critical error")
WRITE_SIGNS = ("read access mode", "only be executed in an implicit transaction")

Row = dict[str, Any]
Answer = tuple[list[str], list[neo4j.Record], Mapping[str, int]]
"""The columns, the rows and what changed."""
Transaction = neo4j.ManagedTransaction | neo4j.Transaction
Result = TypeVar("Result")


class WriteRefused(KbError):
    """A query that was run to read tried to write."""


class ServerHalted(Unreachable):
    """Neo4j could not write its log, and answers nothing until it is restarted. What it committed is safe."""


class _Unprinted(list[Any]):
    """The driver prints a query's parameters for its log even if that is off, which is slow."""

    def __repr__(self) -> str:
        return "[...]"


def _sent(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _Unprinted(value) if isinstance(value, list) else value for name, value in parameters.items()
    }


def run(transaction: Transaction, query: str, /, **parameters: Any) -> list[Row]:
    return [dict(record) for record in transaction.run(query, _sent(parameters))]


def _whole(result: neo4j.Result) -> Answer:
    columns, records = list(result.keys()), list(result)
    counts = vars(result.consume().counters)
    return columns, records, {name: count for name, count in counts.items() if not name.startswith("_")}


class Database:
    def __init__(
        self,
        uri: str,
        username: str,
        password: str,
        name: str | None = None,
        lease: BaseFileLock | None = None,
    ) -> None:
        # A password written into the address must not reach a message.
        self.address = re.sub(r"(?<=//).*@", "", uri)
        self._username, self._name, self._lease = username, name, lease
        self._is_prepared = self.is_outdated = False
        self._writers = threading.BoundedSemaphore(WRITERS)
        # Shared by every session, so that on a cluster a read waits for our own earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        try:
            if not uri.lower().startswith(("bolt", "neo4j")):
                raise ValueError(uri)
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password),
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=CONNECT_SECONDS,
                max_transaction_retry_time=RETRY_SECONDS,
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            raise KbError(
                f"NEO4J_URI must look like bolt://host:7687, with no user or password; got {self.address}"
            ) from error
        try:
            self._check_versions()
        except BaseException:
            self.close()
            raise

    @staticmethod
    def open() -> "Database":
        """The server that `NEO4J_URI` names, or else the local one, started if need be."""
        if uri := os.environ.get("NEO4J_URI"):
            username = os.environ.get("NEO4J_USERNAME") or USERNAME
            return Database(
                uri, username, os.environ.get("NEO4J_PASSWORD", ""), os.environ.get("NEO4J_DATABASE") or None
            )
        server = LocalServer(home_folder())
        try:
            return Database._local(server)
        except ServerHalted:
            server.stop()
            return Database._local(server)

    @staticmethod
    def _local(server: LocalServer) -> "Database":
        state, lease = server.use()
        return Database(state.uri, USERNAME, server.password, "neo4j", lease)

    def close(self) -> None:
        self._driver.close()
        if self._lease:
            self._lease.release()

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        return [dict(record) for record in self.run_as_given(query, parameters, may_write=False)[1]]

    def run_as_given(self, query: str, parameters: Mapping[str, Any], may_write: bool) -> Answer:
        """One that may write runs only once, outside any transaction of ours, so it can make its own."""
        with self._session(neo4j.WRITE_ACCESS if may_write else neo4j.READ_ACCESS) as session:
            if may_write:
                return _whole(session.run(query, _sent(parameters)))
            return session.execute_read(lambda transaction: _whole(transaction.run(query, _sent(parameters))))

    def stream(
        self,
        query: str,
        parameters: Mapping[str, Any],
        take: Callable[[neo4j.Result], Result],
        seconds: float | None = None,
    ) -> Result:
        """Read, and hand `take` the rows as they arrive. It is called once at most."""
        has_begun = False

        @neo4j.unit_of_work(timeout=seconds)
        def work(transaction: Transaction) -> Result:
            nonlocal has_begun
            if has_begun:
                raise KbError(f"Neo4j at {self.address} broke off the query, so its rows are incomplete")
            result = transaction.run(query, _sent(parameters))
            result.peek()
            has_begun = True
            return take(result)

        with self._session(neo4j.READ_ACCESS, ROWS_A_FETCH) as session:
            return session.execute_read(work)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        return self.transact(lambda transaction: run(transaction, query, **parameters))

    def transact(self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work` in one transaction, again if it meets a deadlock."""
        self.prepare()
        with self._writers, self._session(neo4j.WRITE_ACCESS) as session:
            return session.execute_write(work)

    @contextmanager
    def rolled_back(self) -> Iterator[Transaction]:
        """A transaction that nobody else ever sees."""
        with (
            self._writers,
            self._session(neo4j.WRITE_ACCESS) as session,
            session.begin_transaction() as transaction,
        ):
            yield transaction
            transaction.rollback()

    def prepare(self) -> None:
        """Create the constraints and the root. Only a write calls this, so reading changes nothing."""
        if not self._is_prepared and not self.read(cypher("load/format")):
            self.constrain()
            with self._session(neo4j.WRITE_ACCESS) as session:
                session.execute_write(run, cypher("load/root"), format=FORMAT)
        self._is_prepared = True

    def constrain(self) -> None:
        with self._session(neo4j.WRITE_ACCESS) as session:
            for constraint in own_queries("schema"):
                session.execute_write(run, constraint.text)

    def _check_versions(self) -> None:
        with self._plain_errors():
            agent = self._driver.get_server_info().agent
        version = tuple(int(number) for number in re.findall(r"\d+", agent.partition("/")[2])[:2])
        if version < OLDEST_NEO4J:
            raise KbError(f"{self.address} runs {agent}, and Stroke KB needs Neo4j 5.26 or later")
        for row in self.read(cypher("load/format")):
            self.is_outdated = row["format"] < FORMAT or row["migrating"]
            if row["format"] > FORMAT:
                raise KbError(
                    f"the knowledge base at {self.address} has format {row['format']}, and this release "
                    f"reads up to format {FORMAT}; upgrade Stroke KB"
                )

    @contextmanager
    def _session(self, access: str, fetch_size: int = -1) -> Iterator[neo4j.Session]:
        with (
            self._plain_errors(),
            self._driver.session(
                database=self._name,
                default_access_mode=access,
                fetch_size=fetch_size,
                bookmark_manager=self._bookmarks,
            ) as session,
        ):
            yield session

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            hint = "" if self._lease else "; check NEO4J_USERNAME and NEO4J_PASSWORD"
            raise KbError(
                f"Neo4j at {self.address} refused the password of user {self._username}{hint}"
            ) from error
        except Neo4jError as error:
            message = str(error.message)
            if error.code.endswith("AccessMode") or any(sign in message.lower() for sign in WRITE_SIGNS):
                raise WriteRefused("the query writes, and only reading is allowed here") from error
            if error.code.startswith("Neo.DatabaseError") and any(sign in message for sign in HALT_SIGNS):
                remedy = "run the command again" if self._lease else "restart it"
                raise ServerHalted(
                    f"Neo4j at {self.address} cannot write; if its disk is full, make room, and {remedy}"
                ) from error
            if "TransactionTimedOut" in error.code:
                raise KbError("the query was stopped at its time limit") from error
            position = re.search(r"\(line (\d+), column (\d+)", message)
            first_line = re.sub(r" ?\(line \d+, column .*", "", message.splitlines()[0])
            if position:
                raise KbError(
                    f"Cypher error at line {position[1]}, column {position[2]}: {first_line}"
                ) from error
            raise KbError(f"Neo4j at {self.address} answered: {first_line}") from error
        except (DriverError, OSError, ValueError) as error:
            if not isinstance(error, DriverError) and "resolve" not in str(error).lower():
                raise
            reason = re.search(r"\(reason (?:\[Errno -?\d+\] )?(.*)\)", str(error))
            cause = reason[1] if reason else str(error).splitlines()[0]
            raise Unreachable(f"cannot reach Neo4j at {self.address}: {cause}") from error
