"""What OpenCode needs beside the protocol.

It takes the system prompt, and a mode that asks, through its configuration. Its own server on
loopback tells two things that the protocol does not: the permission rules as it has merged them,
and a subagent's request for permission, on which it would otherwise wait for ever.
"""

import argparse
import asyncio
import base64
import contextlib
import http.client
import json
import secrets
import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from acp import schema

from kontext.adapters.acp.updates import Listener
from kontext.domain.projects.agents import OPENCODE_ASKING_MODE
from kontext.domain.projects.opencode_permissions import Permissions, Rule, plan_permissions

_PASSWORD_VARIABLE = "OPENCODE_SERVER_PASSWORD"
_CONFIGURATION = "OPENCODE_CONFIG_CONTENT"
_ASKING = {
    "mode": "primary",
    "description": "Asks before it edits, runs a command or starts a subagent.",
}


_LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 120.0
_POLL_SECONDS = 0.2
_OPTIONS = [
    schema.PermissionOption(option_id="once", name="Allow once", kind="allow_once"),
    schema.PermissionOption(option_id="always", name="Always allow", kind="allow_always"),
    schema.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
]


class OpenCodeServer:
    """Use it only after OpenCode's greeting, which shows that the port is really OpenCode's."""

    def __init__(self, checkout: str, environment: Mapping[str, str]) -> None:
        self._query = urlencode({"directory": checkout})
        user = environment.get("OPENCODE_SERVER_USERNAME", "opencode")
        self._login = base64.b64encode(
            f"{user}:{environment[_PASSWORD_VARIABLE]}".encode()
        ).decode()
        with socket.create_server((_LOOPBACK, 0)) as free:
            self._port: int = free.getsockname()[1]

    def add_address(self, command: Sequence[str]) -> list[str]:
        """The command, with this server's address in place of any that it names."""
        address = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        for flag in ("--hostname", "--port"):
            address.add_argument(flag, nargs="?")
        _, rest = address.parse_known_args(command)
        return [*rest, "--hostname", _LOOPBACK, "--port", str(self._port)]

    async def plan_asking(self) -> dict[str, Permissions]:
        """The permissions to start OpenCode with, so that it asks. Raises OSError or ValueError."""
        resolved = {
            agent["name"]: [
                Rule(rule["permission"], rule["pattern"], rule["action"])
                for rule in agent["permission"]
            ]
            for agent in await self._request("GET", "/agent")
        }
        return plan_permissions(resolved, await self._request("GET", "/config"))

    async def relay_questions(self, session: str, listener: Listener) -> None:
        """Until cancelled, put the requests of the session's subagents to the listener."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if not listener.translator.has_tools:
                continue  # a subagent is started by a tool call
            with contextlib.suppress(ConnectionError):  # the turn says why the process has gone
                pending = await self._request("GET", "/permission")
                # One at a time, because a rejection also settles that subagent's other requests.
                if asked := next((one for one in pending if one["sessionID"] != session), None):
                    await self._relay(asked, listener)

    async def _relay(self, asked: Mapping[str, Any], listener: Listener) -> None:
        details = asked.get("metadata") or {}
        call = schema.ToolCallUpdate(
            tool_call_id=asked["id"],
            title=f"Subagent: {asked['permission']} {', '.join(asked['patterns'])}",
            kind="edit" if asked["permission"] == "edit" else None,
            raw_input=details,
        )
        outcome = (await listener.request_permission(asked["sessionID"], call, _OPTIONS)).outcome
        reply = outcome.option_id if isinstance(outcome, schema.AllowedOutcome) else "reject"
        with contextlib.suppress(FileNotFoundError):  # the subagent was stopped meanwhile
            await self._request("POST", f"/permission/{asked['id']}/reply", {"reply": reply})

    async def _request(self, method: str, path: str, body: object = None) -> Any:
        def exchange() -> Any:
            headers = {"Authorization": f"Basic {self._login}", "Content-Type": "application/json"}
            content = None if body is None else json.dumps(body)
            connection = http.client.HTTPConnection(_LOOPBACK, self._port, _PATIENCE_SECONDS)
            with contextlib.closing(connection):
                connection.request(method, f"{path}?{self._query}", content, headers)
                response = connection.getresponse()
                if response.status != http.client.OK:
                    is_missing = response.status == http.client.NOT_FOUND
                    said = response.read().decode(errors="replace")
                    kind = FileNotFoundError if is_missing else OSError
                    raise kind(f"{path} answered {response.status} {said}")
                return json.load(response)

        return await asyncio.to_thread(exchange)


@contextlib.contextmanager
def configure_opencode(
    system: str, permissions: Mapping[str, Permissions], inherited: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """An environment that points OpenCode to a temporary file holding the system prompt.

    `permissions` go after those that each agent has already.
    """
    try:
        configuration = {**json.loads(inherited.get(_CONFIGURATION) or "{}")}
        instructions = [*configuration.get("instructions", [])]
        agents = {**configuration.get("agent", {})}
        agents[OPENCODE_ASKING_MODE] = _ASKING | agents.get(OPENCODE_ASKING_MODE, {})
        for name, added in permissions.items():
            agent = {**agents.get(name, {})}
            own = agent.get("permission", {})
            agent["permission"] = {**({"*": own} if isinstance(own, str) else own), **added}
            agents[name] = agent
    except (ValueError, TypeError) as error:
        raise ValueError(f"{_CONFIGURATION} does not hold a JSON object") from error
    with tempfile.NamedTemporaryFile(prefix="kontext-task-", suffix=".md") as file:
        file.write(system.encode())
        file.flush()
        yield {
            **inherited,
            _CONFIGURATION: json.dumps(
                configuration | {"instructions": [*instructions, file.name], "agent": agents}
            ),
            # Without a password, it opens a port through which any local program can drive it.
            _PASSWORD_VARIABLE: secrets.token_urlsafe(),
        }
