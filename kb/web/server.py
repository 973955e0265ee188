"""Starting the workbench."""

import secrets
import socket
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from kb.runtime.errors import KbError
from kb.web import checking, editing, exploring, querying, reading
from kb.web.bench import Bench
from kb.web.guard import LOOPBACK, Guard

SECONDS_TO_STOP = 2


def serve(port: int = 0, opens_browser: bool = True) -> None:
    """Print the address, and answer there until Ctrl-C."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise KbError(
            f"cannot listen on port {port}: {error.strerror}; choose another with --port"
        ) from error
    # Otherwise a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    print(address := f"http://{LOOPBACK}:{port}/?token={token}", flush=True)
    routes = [route for views in (reading, checking, editing, exploring, querying) for route in views.ROUTES]
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))]
    )
    with listener, closing(Bench()) as bench:
        app.state.bench = bench
        bench.database.prepare()
        threading.Thread(target=exploring.warm_up, args=(bench,), daemon=True).start()
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # The log of requests would hold the token.
        config = uvicorn.Config(
            Guard(app, port, token),
            lifespan="off",
            ws="none",
            access_log=False,
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=SECONDS_TO_STOP,
        )
        uvicorn.Server(config).run([listener])
