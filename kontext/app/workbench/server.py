"""The server: its addresses, and listening on loopback until a signal ends it and its agents."""

import asyncio
import json
import mimetypes
import os
import secrets
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from returns.result import Failure, Result, Success
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kontext.adapters.errors import MachineError
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.session import Session
from kontext.app.workbench import reasons
from kontext.app.workbench.actions import perform_action
from kontext.app.workbench.guard import Guard, build_json_response
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.stream import stream_events
from kontext.domain import reasons as core_reasons
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import Effect

# A browser keeps drafts and the last place by port, so each run tries the same one.
USUAL_PORT = 5668
_LOOPBACK = "127.0.0.1"

REQUEST_BYTES = 1024 * 1024
_STATIC = Path(__file__).with_name("static")


def serve(
    session: Session,
    port: int | None,
    announce: Callable[[str], None],
    on_visit: Callable[[], None],
) -> Result[None, Refusal]:
    """`announce` is given the address, with its token, once the server can be reached.

    `on_visit` is called whenever that address is opened.
    """
    ready = Result.do(
        (Hub(session, store), listener)
        for store in _open_store(session)
        for listener in (
            _listen(USUAL_PORT).lash(_listen_on_any_port) if port is None else _listen(port)
        )
    )
    return ready.map(lambda parts: _serve(*parts, announce, on_visit))


def _open_store(session: Session) -> Result[ProjectStore, Refusal]:
    try:
        with Call(session, Effect.CHANGE) as call:
            if call.home is None:
                return Failure(reasons.NO_CHECKOUT(start=call.probe.start))
            return open_projects(call)
    except MachineError as error:
        return Failure(error.refusal)


def _listen(port: int) -> Result[socket.socket, Refusal]:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        return Failure(reasons.PORT_UNAVAILABLE(port=port, cause=os.strerror(error.errno or 0)))
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Success(listener)


def _listen_on_any_port(_: Refusal) -> Result[socket.socket, Refusal]:
    return _listen(0)


def _serve(
    hub: Hub, listener: socket.socket, announce: Callable[[str], None], on_visit: Callable[[], None]
) -> None:
    port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
    config = uvicorn.Config(
        Guard(_build_application(hub), port, token, on_visit),
        log_level="error",
        access_log=False,  # it would hold the token
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    server = _Server(config, hub, lambda: announce(f"http://{_LOOPBACK}:{port}/?token={token}"))
    asyncio.run(server.serve([listener]))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, hub: Hub, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._hub, self._on_ready = hub, on_ready

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """A signal is the normal way to end, so it is not raised again as uvicorn would do."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, self._end)
        yield

    def _end(self) -> None:
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._hub.close()
        await super().shutdown(sockets)


def _build_application(hub: Hub) -> Starlette:
    # Some machines' tables call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")

    async def page(_: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def stream(request: Request) -> Response:
        task, size = request.query_params.get("task"), request.query_params.get("size", "40")
        if not (size.isdecimal() and len(size) < 8 and int(size)):
            refusal = core_reasons.BAD_ARGUMENT(name="size", value=size, wanted="a count of items")
            return build_json_response(refusal, 400)
        told = stream_events(hub, task, int(size), request.is_disconnected)
        return StreamingResponse(told, media_type="text/event-stream")

    async def action(request: Request) -> Response:
        values = await _read_arguments(request)
        if not is_successful(values):
            return build_json_response(
                values.failure(), 413 if values.failure().code == "limit" else 400
            )
        outcome = await perform_action(
            hub, request.path_params["name"].replace("/", " "), values.unwrap()
        )
        if is_successful(outcome):
            return build_json_response(outcome.unwrap())
        # An operation's refusal is an answer like any other, and no error for the browser to log.
        refusal = outcome.failure()
        return build_json_response(
            refusal, 404 if refusal.code == reasons.NOT_OFFERED.code else 200
        )

    return Starlette(
        routes=[
            Route("/", page),
            Route("/api/events", stream),
            Route("/api/{name:path}", action, methods=["POST"]),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ]
    )


async def _read_arguments(request: Request) -> Result[dict[str, Any], Refusal]:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > REQUEST_BYTES:
                return Failure(reasons.TOO_LARGE(limit=f"{REQUEST_BYTES:,}"))
        values = json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        values = None
    return Success(values) if isinstance(values, dict) else Failure(reasons.NOT_AN_OBJECT())
