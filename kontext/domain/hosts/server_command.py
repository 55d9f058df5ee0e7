"""Whether the command of a host's `kontext` server is kept, mended, or a person's to mend.

No command is ever run to find out. A program that is on this machine may be a wrapper around
`kontext mcp`, so it is kept. Only a command that is known not to work is replaced, and only if it
holds nothing but a dead name.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from kontext.domain.hosts.hosts import PROGRAM, Host
from kontext.domain.routing.paths import name_of

Presence = Literal["runs", "cannot_run", "absent"]
FindProgram = Callable[[str], Presence]
"""What is on this machine under a program's name, as a configuration spells it."""

Fields = dict[tuple[str | int, ...], Any]
"""Values by their keys under the server's own."""

_USUAL = [PROGRAM, "mcp"]


class CommandPlan(NamedTuple):
    fields: Fields  # to set
    custom: str | None = None  # a command that is kept, though it does not name `kontext mcp`
    replaced: str | None = None  # the command that `fields` replace
    is_lossy: bool = False  # that command holds something which a person chose


def plan_command(host: Host, server: Mapping[str, Any], find: FindProgram) -> CommandPlan:
    command, arguments = server.get("command"), server.get("args")
    required: Fields = {}
    if host.has_one_command_list:
        words, is_well_formed = _as_list(command), isinstance(command, list)
        required = _changed_fields(server, {"type": host.server_type})
    else:
        words = [command, *_as_list(arguments)] if command else _as_list(arguments)
        is_well_formed = isinstance(command, str) and isinstance(arguments, list | None)
    program = words[0] if is_well_formed and command and isinstance(words[0], str) else ""
    line = " ".join(word if isinstance(word, str) else json.dumps(word) for word in words)
    presence = find(program) if program else "absent"
    if program and _is_found_by_host(program, server):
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
    return CommandPlan(_changed_fields(server, usual), replaced=line or None, is_lossy=is_lossy)


def _is_found_by_host(program: str, server: Mapping[str, Any]) -> bool:
    """Whether a variable, or the server's own folder or PATH, decides where the program is."""
    if re.search(r"[$%{]|^~", program):
        return True
    if "/" in program:
        return "cwd" in server and not program.startswith("/")
    environments = (server.get("env"), server.get("environment"))
    return any(isinstance(each, dict) and "PATH" in each for each in environments)


def _changed_fields(server: Mapping[str, Any], wanted: Mapping[str, Any]) -> Fields:
    return {(key,): value for key, value in wanted.items() if value and server.get(key) != value}


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
