"""The server's addresses: the page, its files, its stream and its actions."""

import json
import mimetypes
from pathlib import Path
from typing import Any

from returns.result import Failure, Result, Success
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kontext.app.workbench import reasons
from kontext.app.workbench.actions import act
from kontext.app.workbench.guard import json_response
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.stream import events
from kontext.domain import reasons as core_reasons
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful

REQUEST_BYTES = 1024 * 1024
_STATIC = Path(__file__).with_name("static")


def application(hub: Hub) -> Starlette:
    # Some machines' tables call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")

    async def page(_: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def stream(request: Request) -> Response:
        task, size = request.query_params.get("task"), request.query_params.get("size", "40")
        if not (size.isdecimal() and len(size) < 8 and int(size)):
            refusal = core_reasons.BAD_ARGUMENT(name="size", value=size, wanted="a count of items")
            return json_response(refusal, 400)
        told = events(hub, task, int(size), request.is_disconnected)
        return StreamingResponse(told, media_type="text/event-stream")

    async def action(request: Request) -> Response:
        values = await _read_arguments(request)
        if not is_successful(values):
            return json_response(values.failure(), 413 if values.failure().code == "limit" else 400)
        outcome = await act(hub, request.path_params["name"].replace("/", " "), values.unwrap())
        if is_successful(outcome):
            return json_response(outcome.unwrap())
        # An operation's refusal is an answer like any other, and no error for the browser to log.
        refusal = outcome.failure()
        return json_response(refusal, 404 if refusal.code == reasons.NOT_OFFERED.code else 200)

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
