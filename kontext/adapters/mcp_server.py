"""The Model Context Protocol over stdio. It is handed what it serves, and knows no use case."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import anyio
import anyio.from_thread
import anyio.lowlevel
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from returns.result import Result

from kontext.adapters.errors import Cancelled, allow_cancelling, stop_if_cancelled
from kontext.domain.refusals import is_successful

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
_Context = ServerRequestContext[Any]
Reply = Result[str, str]
"""The text of an answer, or of a refusal."""


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]
    hints: Mapping[str, bool]
    call: Callable[[Mapping[str, Any], Progress], Reply]
    is_listed_for: Callable[[str], bool]  # a client, by its name; any client may call the tool


class Prompt(NamedTuple):
    name: str
    description: str
    text: str


class McpResource(NamedTuple):
    uri: str
    name: str
    title: str


class Service(NamedTuple):
    version: str
    instructions: str
    tools: Sequence[Tool]
    prompts: Sequence[Prompt]
    resource_template: McpResource
    list_resources: Callable[[Progress], Sequence[McpResource]]
    read_resource: Callable[[str, Progress], Reply]


_PAGE = 200
_M_ARENA_MAX = -8
_MARKDOWN = "text/markdown"


def serve(service: Service, around_work: Callable[[], AbstractContextManager[None]]) -> None:
    """Until the client closes its end. Each request does its work inside `around_work`."""
    _share_one_heap()
    handlers = _Handlers(service, around_work)
    server: Server[Any] = Server(
        "kontext",
        version=service.version,
        instructions=service.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _share_one_heap() -> None:
    """glibc reserves 64 MB for each thread, so sixteen calls at once would pass a 1 GB cap."""
    import ctypes

    with suppress(AttributeError, OSError):  # another C library
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class _Handlers:
    def __init__(
        self, service: Service, around_work: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._service, self._around_work = service, around_work
        self._tools = {tool.name: tool for tool in service.tools}
        self._prompts = {prompt.name: prompt for prompt in service.prompts}

    async def list_tools(self, context: _Context, _params: object) -> types.ListToolsResult:
        client = greeting.client_info.name if (greeting := context.session.client_params) else ""
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations.model_validate(tool.hints),
                )
                for tool in self._tools.values()
                if tool.is_listed_for(client)
            ]
        )

    async def call_tool(
        self, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := self._tools.get(params.name)) is None:
            raise _invalid(f"There is no tool {params.name}. Use: {', '.join(self._tools)}.")
        reply = await self._work(context, partial(tool.call, params.arguments or {}))
        text = reply.unwrap() if is_successful(reply) else reply.failure()
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=not is_successful(reply))

    async def list_prompts(self, _context: object, _params: object) -> types.ListPromptsResult:
        listed = [
            types.Prompt(name=p.name, description=p.description) for p in self._prompts.values()
        ]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(
        self, _context: object, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if (prompt := self._prompts.get(params.name)) is None:
            raise _invalid(f"There is no prompt {params.name}. Use: {', '.join(self._prompts)}.")
        content = types.TextContent(type="text", text=prompt.text)
        message = types.PromptMessage(role="user", content=content)
        return types.GetPromptResult(description=prompt.description, messages=[message])

    async def list_resources(
        self, context: _Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        cursor = (params.cursor if params else None) or "0"
        if not cursor.isdecimal() or len(cursor) > 9:
            raise _invalid("That is not a cursor from this server.")
        found = await self._work(context, self._service.list_resources)
        end = int(cursor) + _PAGE
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=uri, name=name, title=title, mime_type=_MARKDOWN)
                for uri, name, title in found[int(cursor) : end]
            ],
            next_cursor=str(end) if end < len(found) else None,
        )

    async def list_resource_templates(
        self, _context: object, _params: object
    ) -> types.ListResourceTemplatesResult:
        uri, name, title = self._service.resource_template
        template = types.ResourceTemplate(uri_template=uri, name=name, title=title)
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def read_resource(
        self, context: _Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        reply = await self._work(context, partial(self._service.read_resource, params.uri))
        if not is_successful(reply):
            raise _invalid(reply.failure())
        contents = types.TextResourceContents(
            uri=params.uri, mime_type=_MARKDOWN, text=reply.unwrap()
        )
        return types.ReadResourceResult(contents=[contents])

    async def _work(self, context: _Context, work: Callable[[Progress], T]) -> T:
        with self._around_work():
            return await _in_thread(context, work)


async def _in_thread(context: _Context, work: Callable[[Progress], T]) -> T:
    """Do a request's work, pass its progress on, and stop it if the request is cancelled."""
    is_unwanted = threading.Event()
    send, receive = anyio.create_memory_object_stream[str](math.inf)

    def report(doing: str, done: int, total: int) -> None:
        stop_if_cancelled()
        anyio.from_thread.run_sync(send.send_nowait, f"{doing}: {done} of {total}")

    def run() -> T:
        with allow_cancelling(is_unwanted.is_set):
            return work(report)

    async def relay() -> None:
        steps = 0  # the protocol wants a number that only grows, and each phase starts from 0
        try:
            async for message in receive:
                steps += 1
                await context.session.report_progress(steps, message=message)
        finally:
            is_unwanted.set()

    with receive:
        async with anyio.create_task_group() as group:
            group.start_soon(relay)
            with send, suppress(Cancelled):
                return await anyio.to_thread.run_sync(run)
    await anyio.lowlevel.checkpoint()  # which raises the cancellation that stopped the work
    raise Cancelled


def _invalid(message: str) -> MCPError:
    return MCPError(types.INVALID_PARAMS, message)
