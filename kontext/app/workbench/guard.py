"""Who may speak to the server. The page can start an agent, so every request is checked.

A browser sends a cookie to every port of a host, so the cookie only opens the page's own files.
The data needs the token, which the page keeps where no other origin can read it.
"""

import hashlib
import json
import secrets
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kontext.app.workbench import reasons
from kontext.app.workbench.wording import as_page_json
from kontext.domain.refusals import Refusal

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def build_json_response(value: object, status: int = 200) -> Response:
    """In ASCII, which can also spell the half of a surrogate pair that a model may send."""
    return Response(json.dumps(as_page_json(value)), status, media_type="application/json")


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str, on_visit: Callable[[], None]) -> None:
        self._app, self._token, self._on_visit = app, token, on_visit
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie = f"kontext-{port}"
        self._cookie_value = hashlib.sha256(token.encode()).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        rejection = self._check_request(request)
        if rejection is None and "token" in request.query_params:
            self._on_visit()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if rejection is None and scope["path"] == "/":
                    # The browser comes from a file, which counts as another site. It may hold
                    # a strict cookie back when that page is reloaded.
                    cookie = f"{self._cookie}={self._cookie_value}; HttpOnly; SameSite=Lax; Path=/"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (self._app if rejection is None else rejection)(scope, receive, send_with_headers)

    def _check_request(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if host not in self._hosts:
            return _reject(request, reasons.FOREIGN(header="Host", value=host), 403)
        if origin not in (None, f"http://{host}"):
            return _reject(request, reasons.FOREIGN(header="Origin", value=origin), 403)
        # The page stores the token in its address, and would lose the good one to a wrong one.
        if not all(
            _is_secret(given, self._token) for given in request.query_params.getlist("token")
        ):
            return _reject(request, reasons.NO_TOKEN(), 401)
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if _is_secret(bearer, self._token) or "token" in request.query_params:
            return None
        if not _wants_data(request) and _is_secret(
            request.cookies.get(self._cookie), self._cookie_value
        ):
            return None
        return _reject(request, reasons.NO_TOKEN(), 401)


def _is_secret(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


def _wants_data(request: Request) -> bool:
    path: str = request.scope["path"]
    return path != "/" and not path.startswith("/static/")


def _reject(request: Request, refusal: Refusal, status: int) -> Response:
    if _wants_data(request):
        return build_json_response(refusal, status)
    return PlainTextResponse(f"{refusal.message}\n{refusal.hint}\n", status)
