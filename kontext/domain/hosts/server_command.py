"""Whether the command of a host's `kontext` server is kept, mended, or a person's to mend.

No command is ever run to find out. A program that is on this machine may be a wrapper around
`kontext mcp`, so it is kept. Only a command that is known not to work is replaced, and only if it
holds nothing but a dead name.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from kontext.domain.hosts.host import PROGRAM, Host
from kontext.domain.routing.paths import name_of

Presence = Literal["runs", "cannot_run", "absent"]
"""What is on this machine under a program's name, as a configuration spells it."""

ServerValues = dict[tuple[str | int, ...], Any]
"""Values in the server's own table, each by the keys that lead to it."""

_USUAL = [PROGRAM, "mcp"]


class CommandPlan(NamedTuple):
    fields: ServerValues  # the values to set
    custom: str | None = None  # a command that is kept, though it does not name `kontext mcp`
    replaced: str | None = None  # the command that `fields` replace
    is_lossy: bool = False  # that command holds something which a person chose


def get_program(host: Host, server: Mapping[str, Any]) -> str:
    """The program that the server starts. Empty if it has no well-formed command."""
    command = server.get("command")
    if host.has_one_command_list:
        program = command[0] if isinstance(command, list) and command else None
    else:
        program = command if isinstance(server.get("args"), list | None) else None
    return program if isinstance(program, str) else ""


def plan_command(host: Host, server: Mapping[str, Any], presence: Presence) -> CommandPlan:
    """`presence` is that of the server's program."""
    command, arguments = server.get("command"), server.get("args")
    required: ServerValues = {}
    if host.has_one_command_list:
        words = _make_list(command)
        required = _select_changed(server, {"type": host.server_type})
    else:
        words = [command, *_make_list(arguments)] if command else _make_list(arguments)
    program = get_program(host, server)
    line = " ".join(word if isinstance(word, str) else json.dumps(word) for word in words)
    if not program:
        presence = "absent"
    elif _is_found_by_host(program, server):
        presence = "runs"

    if program and PROGRAM in line and "mcp" in " ".join(map(str, words[1:])).split():
        if program != PROGRAM and name_of(program) == PROGRAM and presence != "runs":
            keys = ("command", 0) if host.has_one_command_list else ("command",)
            is_lossy = presence == "cannot_run"
            return CommandPlan(required | {keys: PROGRAM}, replaced=line, is_lossy=is_lossy)
        return CommandPlan(required)
    if program != PROGRAM and presence == "runs":
        return CommandPlan(required, custom=line)

    usual: dict[str, Any] = {"type": host.server_type}
    usual |= {"command": _USUAL} if host.has_one_command_list else {"command": PROGRAM}
    usual |= {} if host.has_one_command_list else {"args": _USUAL[1:]}
    # A lone name, or kontext with one mistaken subcommand, holds nothing worth keeping.
    is_bare = re.fullmatch(rf"\S*|{PROGRAM} \w+", line) is not None
    is_lossy = not is_bare or presence == "cannot_run"
    return CommandPlan(_select_changed(server, usual), replaced=line or None, is_lossy=is_lossy)


def _is_found_by_host(program: str, server: Mapping[str, Any]) -> bool:
    """Whether a variable, or the server's own folder or PATH, decides where the program is."""
    if re.search(r"[$%{]|^~", program):
        return True
    if "/" in program:
        return "cwd" in server and not program.startswith("/")
    environments = (server.get("env"), server.get("environment"))
    return any(isinstance(each, dict) and "PATH" in each for each in environments)


def _select_changed(server: Mapping[str, Any], wanted: Mapping[str, Any]) -> ServerValues:
    return {(key,): value for key, value in wanted.items() if value and server.get(key) != value}


def _make_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
