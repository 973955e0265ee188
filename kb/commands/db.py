import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.commands.options import ForceOption
from kb.runtime.errors import KbError

if TYPE_CHECKING:
    from kb.store.local_server import LocalServer

app = typer.Typer(help="Start, stop, browse, back up and restore the local Neo4j.", no_args_is_help=True)


def _local_server() -> "LocalServer":
    from kb.runtime.folders import home_folder
    from kb.store.local_server import LocalServer

    if os.environ.get("NEO4J_URI"):
        raise KbError(
            "NEO4J_URI names another server, and this command manages only the local one; unset it first"
        )
    return LocalServer(home_folder())


@app.command()
def start() -> None:
    """Start the local server. Commands that need it do this themselves."""
    _local_server().start()
    status()


@app.command()
def stop() -> None:
    """Stop the local server, unless another command is using it."""
    print("Stopped the local Neo4j" if _local_server().stop() else "The local Neo4j is not running")


@app.command()
def status() -> None:
    """Say which server is used, and how to connect to it. Starts nothing."""
    from kb.store.local_server import USERNAME

    if os.environ.get("NEO4J_URI"):
        from kb.store.database import Database

        database = Database.open()
        database.close()
        print(f"Using the Neo4j that NEO4J_URI names, which answers\naddress: {database.address}")
        return
    server = _local_server()
    state = server.running()
    print(f"The local Neo4j is {'running' if state else 'not running'}\nhome: {server.home}")
    if state:
        print(
            f"address: {state.uri}\nuser: {USERNAME}\n"
            f"password file: {server.password_file}\nprocess: {state.pid}"
        )


@app.command()
def browse() -> None:
    """Open Neo4j Browser on the local knowledge base."""
    import webbrowser

    from kb.store.local_server import USERNAME
    from kb.store.queries import own_queries

    server = _local_server()
    state = server.start(with_browser=True)
    print(f"Neo4j Browser: {state.browser_url}")
    print(f"Sign in to {state.uri} as {USERNAME}, with the password in {server.password_file}")
    print("\nFirst queries to try, once `kb demo` or `kb train` has stored something:")
    for query in own_queries("browse"):
        print(f"\n{query.text}", end="")
    if sys.stdout.isatty():
        webbrowser.open(state.browser_url)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")], force: ForceOption = False
) -> None:
    """Write the whole local database to one file."""
    from kb.store import backup

    backup.backup(_local_server(), file, force)
    print(f"Wrote {file}")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `kb db backup`.")]) -> None:
    """Replace the local database with a backup, and keep the one that it replaces."""
    from kb.store import backup

    kept = backup.restore(_local_server(), file)
    print(f"Restored {file}")
    if kept:
        print(f"The database that it replaced opens with KB_HOME={shlex.quote(str(kept))}")
