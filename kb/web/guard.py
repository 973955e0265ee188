"""Letting in only the person who started the workbench, and only from its own pages."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        # A browser sends a cookie to every port, so each workbench has one of its own.
        self._cookie, self._hosts = f"kb-{port}", {f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self._token.encode())

    def _objection(self, request: Request) -> str | None:
        if (host := request.headers.get("host")) not in self._hosts:
            return "The workbench answers only at the address that `kb serve` printed."
        has_token = self._is_token(request.query_params.get("token"))
        is_foreign = request.headers.get("origin", f"http://{host}") != f"http://{host}"
        is_foreign |= request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # The address may be a link in an editor or a notebook.
        is_opened = (
            has_token and request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        )
        if is_foreign and not is_opened:
            return "The workbench takes no requests from other sites."
        if not (has_token or self._is_token(request.cookies.get(self._cookie))):
            return "Open the address that `kb serve` printed, with its token."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        objection = self._objection(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if not objection and "token" in request.query_params:
                    headers.append(
                        "set-cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        await (PlainTextResponse(objection, 403) if objection else self._app)(scope, receive, send_guarded)
