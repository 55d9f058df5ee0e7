"""The operations table as an MCP service."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from returns.result import Failure, Result

from kontext._version import __version__
from kontext.adapters.mcp_server import McpResource, Progress, Reply, Service, Tool
from kontext.app.answers import Answer
from kontext.app.brief.brief import BriefRequest
from kontext.app.brief.log import LogRequest
from kontext.app.call import Call
from kontext.app.mcp import prompts
from kontext.app.reading.read import ReadRequest
from kontext.app.refusals import refuse_bare_start
from kontext.app.requests import (
    Parameter,
    Request,
    build_request,
    list_parameters,
    validate_request,
)
from kontext.app.session import Session
from kontext.app.table import OPERATIONS, Operation, perform
from kontext.domain import limits, reasons
from kontext.domain.hosts.registry import is_host_client
from kontext.domain.projects.task import TASK_VARIABLE
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import has_scheme, parse_reference
from kontext.domain.text import fit_line

_BRIEF_URI = "kontext://brief"
_ENTRY_URI = "kontext://entry/"


def build_service(session: Session, warning: str = "") -> Service:
    session = session._replace(is_agent=True)
    session.pool.stay_ready()
    with Call(session, Effect.READ) as call:
        home = call.home
        if bare := refuse_bare_start(call):
            warning = f"{warning} {bare.message} {bare.hint}".lstrip()
    return Service(
        version=__version__,
        instructions=prompts.write_instructions(
            session.origin.start, home.root if home else None, warning
        ),
        tools=[_build_tool(session, operation) for operation in OPERATIONS if operation.tool],
        prompts=prompts.PROMPTS,
        resource_template=McpResource(
            f"{_ENTRY_URI}{{ref}}", "entry", "An entry, by its reference"
        ),
        list_resources=partial(_list_resources, session),
        read_resource=partial(_read_resource, session),
    )


def _build_tool(session: Session, operation: Operation) -> Tool:
    kind = operation.load()
    offered = [parameter for parameter in list_parameters(kind) if parameter.tool_help is not None]
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {p.name: _build_schema(p) for p in offered},
    }
    if required := [parameter.name for parameter in offered if parameter.is_required]:
        schema["required"] = required

    def call(arguments: Mapping[str, Any], progress: Progress) -> Reply:
        request = build_request(kind, arguments, offered).bind(validate_request).bind(_check_limits)
        return _reply(request.bind(partial(perform, session._replace(progress=progress))))

    def is_listed_for(client: str) -> bool:
        """A model pays for each tool in every request, and has no use for one about no task."""
        is_idle = operation.tool == "ctx_task" and TASK_VARIABLE not in session.environment
        return not (is_idle and is_host_client(client))

    description = " ".join((kind.__doc__ or operation.summary).split())
    name = operation.tool or operation.name
    return Tool(name, description, schema, _build_hints(operation), call, is_listed_for)


def _build_schema(parameter: Parameter) -> dict[str, Any]:
    details = {
        "items": {"type": "string"} if parameter.type == "array" else None,
        "enum": list(parameter.choices),
        "description": parameter.tool_help,
    }
    return {"type": parameter.type} | {key: value for key, value in details.items() if value}


def _build_hints(operation: Operation) -> dict[str, bool]:
    if operation.effect is Effect.READ:
        return {"readOnlyHint": True, "openWorldHint": False}
    if operation.runs_commands:
        return {"readOnlyHint": False}  # the protocol's defaults say the rest: it may do anything
    return {"readOnlyHint": False, "destructiveHint": operation.edits, "openWorldHint": False}


def _check_limits(request: Request[Answer]) -> Result[Request[Answer], Refusal]:
    for parameter in list_parameters(type(request)):
        count = len(getattr(request, parameter.name) or ()) if parameter.type == "array" else 0
        if count > limits.PATHS_PER_TOOL_CALL:
            return Failure(reasons.TOO_MANY_PATHS(name=parameter.name, count=count))
    return Result.from_value(request)


def _reply(result: Result[Answer, Refusal]) -> Reply:
    return result.map(str).alt(str)


def _list_resources(session: Session, progress: Progress) -> list[McpResource]:
    session = session._replace(progress=progress, is_agent=False)  # the protocol pages this list
    entries = perform(session, LogRequest(kind="all")).map(lambda log: list(log.entries))
    return [
        McpResource(_BRIEF_URI, "brief", "What to know before working here"),
        *(
            McpResource(
                _ENTRY_URI + quote(entry.ref, safe=""), entry.ref, fit_line(entry.title, 200)
            )
            for entry in entries.value_or([])
        ),
    ]


def _read_resource(session: Session, uri: str, progress: Progress) -> Reply:
    session = session._replace(progress=progress)
    if uri.rstrip("/") == _BRIEF_URI:
        return _reply(perform(session, BriefRequest()))
    ref = unquote(uri.removeprefix(_ENTRY_URI)).strip()
    if not (uri.startswith(_ENTRY_URI) and ref and parse_reference(ref, "kx").scheme == "kx"):
        return _reply(Failure(reasons.UNKNOWN_RESOURCE(uri=uri)))
    reading = perform(session, ReadRequest(ref if has_scheme(ref) else f"kx:{ref}"))
    return _reply(reading.map(lambda it: replace(it, text=it._whole)))  # a resource has no pages
