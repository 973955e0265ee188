"""From a request to a plain function that answers it, and from that function's errors to messages."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from kb.api.batches import Batch
from kb.insight.pages import Drawings, templates
from kb.runtime.errors import Conflict, KbError, Missing, TooLarge, Unreachable, UsageError
from kb.web.bench import Bench

LARGEST_MESSAGE = 2_500_000
"""Bytes of any request but a file."""
STATUSES = {Missing: 404, Conflict: 409, TooLarge: 413, Unreachable: 503, KbError: 400}
Value = TypeVar("Value")


def address(path: str, **parameters: Any) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def download(content: bytes, name: str) -> Response:
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


@dataclass(frozen=True)
class Call:
    bench: Bench
    request: Request
    body: bytes

    def text(self, name: str, default: str | None = None) -> str:
        if (value := self.request.query_params.get(name) or default) is None:
            raise UsageError(f"the address lacks {name}")
        return value

    def number(self, name: str, default: int = 0) -> int:
        if not ((value := self.text(name, str(default))).isdecimal() and len(value) < 16):
            raise UsageError(f"{name} is a whole number; got {value!r}")
        return int(value)

    def sent(self, name: str, kind: type[Value]) -> Value:
        """A value in the request's JSON."""
        try:
            if (
                type(value := json.loads(self.body)[name]) is kind
                and json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
            ):
                return value
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise UsageError(f"the request lacks a valid {name}")

    @property
    def batch(self) -> Batch:
        return Batch(self.bench.database, self.text("batch"))

    @property
    def model(self) -> str:
        self.bench.version_of(name := self.text("model", self.bench.shipped))
        return name

    def html(self, template: str, drawings: Drawings | None = None, **values: Any) -> str:
        drawings = drawings or Drawings()
        shared = {"drawings": drawings, "draw": drawings.svg, "to": address, "here": self.request.url.path}
        return templates("kb.web").get_template(template).render(shared | values)

    def page(self, template: str, drawings: Drawings | None = None, **values: Any) -> Response:
        return HTMLResponse(self.html(template, drawings, **values))


Answer = Callable[[Call], Response | dict[str, Any]]


def route(method: str, path: str, answer: Answer, largest: int = LARGEST_MESSAGE) -> Route:
    """`answer` runs in a thread. A dict is sent as JSON."""

    async def endpoint(request: Request) -> Response:
        bench: Bench = request.app.state.bench
        try:
            found = await run_in_threadpool(answer, Call(bench, request, await _body(request, largest)))
            return found if isinstance(found, Response) else JSONResponse(found)
        except ClientDisconnect:
            return Response(status_code=400)
        except KbError as error:
            if isinstance(error, Unreachable):
                await run_in_threadpool(bench.disconnect)
            status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
            if path.startswith("/api/"):
                return JSONResponse({"error": str(error), "current": getattr(error, "current", None)}, status)
            return HTMLResponse(Call(bench, request, b"").html("error.html", message=str(error)), status)

    return Route(path, endpoint, methods=[method])


async def _body(request: Request, largest: int) -> bytes:
    body, announced = bytearray(), int(request.headers.get("content-length") or 0)
    if announced <= largest:
        async for chunk in request.stream():
            body += chunk
            if len(body) > largest:
                break
    if max(announced, len(body)) > largest:
        raise TooLarge(f"that is past the limit of {largest / 10**6:g} MB")
    return bytes(body)
