"""What an agent is started with: its environment, its session's arguments and its prompt."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from acp import schema

from kontext.domain.projects.agents import Agent, Server
from kontext.domain.projects.context import Context, Resource

_CODEX_CONFIGURATION = "CODEX_CONFIG"
# Codex would otherwise call its model before kontext's server is up.
_CODEX_STARTUP_GRACE = {"mcp_optional_startup_grace_ms": 15_000}


class Launch(NamedTuple):
    agent: Agent
    checkout: str
    environment: Mapping[str, str]
    servers: Sequence[Server] = ()
    system: str = ""
    must_ask: bool = False  # whether kontext has to make it ask, as it has no such mode itself


def build_session_arguments(launch: Launch, *, with_system: bool) -> dict[str, Any]:
    """The arguments with which a session is begun or reopened."""
    system = schema.SystemPrompt(mode="append", content=[_build_text_block(launch.system)])
    harmless = [
        f"mcp__{server.connector.name}__{tool}"
        for server in launch.servers
        for tool in server.read_only_tools
    ]
    return {
        "cwd": launch.checkout,
        "mcp_servers": [_build_mcp_server(server) for server in launch.servers],
        "system_prompt": system if launch.system and with_system else None,
        # Sent as `_meta`. In its asking mode Claude Code would ask even before a tool that reads,
        # and after each turn it would pay its model to suggest a message that nobody is shown.
        "claudeCode": {"options": {"allowedTools": harmless, "promptSuggestions": False}},
    }


def build_prompt_blocks(context: Context) -> list[Any]:
    return [_build_text_block(context.message), *map(_build_resource_block, context.references)]


def _build_text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)


def _build_resource_block(reference: Resource) -> schema.EmbeddedResourceContentBlock:
    """A reference is sent as text: agents drop a blob, and resolve a link to today's file."""
    body = schema.TextResourceContents(
        uri=reference.uri, mime_type="text/plain", text=reference.text
    )
    return schema.EmbeddedResourceContentBlock(type="resource", resource=body)


def _build_mcp_server(server: Server) -> schema.HttpMcpServer | schema.McpServerStdio:
    name, command, url = server.connector.name, server.connector.command, server.connector.url
    pairs = sorted(server.credentials.items())
    if url:
        headers = [schema.HttpHeader(name=key, value=value) for key, value in pairs]
        return schema.HttpMcpServer(type="http", name=name, url=url, headers=headers)
    variables = [schema.EnvVariable(name=key, value=value) for key, value in pairs]
    return schema.McpServerStdio(name=name, command=command[0], args=[*command[1:]], env=variables)


def add_codex_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """What Codex must be told before it uses the servers that it is given.

    Every agent gets these variables, since the user's settings may give Codex any name.
    """
    try:
        configuration = json.dumps(
            _CODEX_STARTUP_GRACE | json.loads(environment.get(_CODEX_CONFIGURATION) or "{}")
        )
    except (ValueError, TypeError):
        configuration = environment[_CODEX_CONFIGURATION]  # Codex will say what is wrong with it
    return {
        # Otherwise Codex drops a server that its own configuration names too, and the `kontext`
        # that `connect codex` puts there knows of no task.
        "DISABLE_MCP_CONFIG_FILTERING": "true",
        **environment,
        _CODEX_CONFIGURATION: configuration,
    }
