"""OpenCode's own server on loopback, for two things that it does not tell over the protocol.

One is the permission rules, as it has merged them from all of its configuration files. The other
is a subagent's request for permission, on which it would otherwise wait for ever.
"""

import argparse
import asyncio
import base64
import contextlib
import http.client
import json
import socket
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from acp import schema

from kontext.adapters.acp.listener import Listener
from kontext.adapters.acp.opencode import PASSWORD_VARIABLE
from kontext.domain.projects.asking import Permissions, Rule, plan_permissions

_LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 120.0
_POLL_SECONDS = 0.2
_OPTIONS = [
    schema.PermissionOption(option_id="once", name="Allow once", kind="allow_once"),
    schema.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
]


class OpenCodeServer:
    """Use it only after OpenCode's greeting, which shows that the port is really OpenCode's."""

    def __init__(self, checkout: str, environment: Mapping[str, str]) -> None:
        self._query = urlencode({"directory": checkout})
        user = environment.get("OPENCODE_SERVER_USERNAME", "opencode")
        self._login = base64.b64encode(f"{user}:{environment[PASSWORD_VARIABLE]}".encode()).decode()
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
            raw_input=details.get("diff") or details,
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
