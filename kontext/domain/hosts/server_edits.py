"""Registering kontext in a host's main file: as a server in JSON or TOML, or as instructions.

A server that is already there may have a command of its own, which is never run to try it. A
program that is on this machine may be a wrapper around `kontext mcp`, so it is kept. A command is
replaced only if it is known not to work, and holds nothing but kontext's own name.
"""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.hosts import jsonc
from kontext.domain.hosts.host import PROGRAM, Host, ServerSetting
from kontext.domain.refusals import collect, is_successful
from kontext.domain.routing.paths import basename
from kontext.domain.text import detect_encoding

Presence = Literal["runs", "cannot_run", "absent"]
"""What is on this machine under a program's name, as a configuration spells it."""

ServerValues = dict[tuple[str | int, ...], Any]
"""Values in the server's own table, each by the keys that lead to it."""

_USUAL = [PROGRAM, "mcp"]


_BEGIN, _END = "<!-- kontext:begin -->", "<!-- kontext:end -->"


class CommandPlan(NamedTuple):
    fields: ServerValues  # the values to set
    custom: str | None = None  # a command that is kept, though it does not name `kontext mcp`
    replaced: str | None = None  # the command that `fields` replace
    is_lossy: bool = False  # that command holds something which a person chose


class Merge(NamedTuple):
    text: str  # unchanged if the file lacked nothing
    was_there: bool  # kontext was in the file already, in whole or in part
    can_fail: bool = False  # it had a hook that fails where kontext is not installed
    unset: Sequence[ServerSetting] = ()  # the missing settings, if the command was right
    command: CommandPlan | None = None  # what becomes of a server's command
    is_edited: bool = False  # a person has changed kontext's own text, which therefore stays
    is_cosmetic: bool = False  # the file works the same without the change


def merge_bytes(
    data: bytes, merge: Callable[[str], Result[Merge, str]]
) -> Result[tuple[bytes, Merge], str]:
    """Merge into a file's text, and keep its encoding and byte order mark."""
    mark, encoding = detect_encoding(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        return Failure("it is not text in UTF-8")
    return merge(text).map(lambda merged: (mark + merged.text.encode(encoding), merged))


def find_server_program(host: Host, text: str) -> str:
    """The program whose presence `merge_server` must be told. Empty if the file names none."""
    if host.instructions:
        return ""
    return _parse_server(host, text).map(lambda it: _get_program(host, it or {})).value_or("")


def merge_server(host: Host, presence: Presence, text: str) -> Result[Merge, str]:
    """The host's main file with kontext registered in it."""
    if host.instructions:
        return _merge_instructions(host.instructions, text)
    source = (text or host.preamble) if _is_toml(host) else begin_object(text)
    put = _put_toml if _is_toml(host) else _put_json
    return Result.do(
        Merge(merged, server is not None, unset=() if command.fields else unset, command=command)
        for server in _parse_server(host, source)
        for command in _plan_local_command(host, server or {}, presence)
        for unset in _find_unset(host, server or {})
        for merged in put(
            source, host.servers_key, command.fields | {(*each.keys,): each.value for each in unset}
        )
    )


def _is_toml(host: Host) -> bool:
    return host.files[0].endswith(".toml")


def _parse_server(host: Host, text: str) -> Result[Mapping[str, Any] | None, str]:
    document = _parse_toml(text) if _is_toml(host) else parse_object(text)
    return document.bind(lambda it: get_member(it, (host.servers_key, PROGRAM), dict))


def _find_unset(host: Host, server: Mapping[str, Any]) -> Result[tuple[ServerSetting, ...], str]:
    """The settings that have no value. One that somebody chose stays, even the opposite one."""
    found = collect(get_member(server, each.keys, object) for each in host.settings)
    return found.map(
        lambda values: (
            *(s for s, v in zip(host.settings, values, strict=True) if v is None),
            *_find_unset_folder(host, server),
        )
    )


def _find_unset_folder(host: Host, server: Mapping[str, Any]) -> list[ServerSetting]:
    """Some hosts' servers must be told their folder, by options that come before `mcp`."""
    options, words = host.server_arguments[:-1], _make_list(server.get("args"))
    if not options or "mcp" not in words or "cwd" in server:
        return []
    at = words.index("mcp")
    program = words[at - 1] if at else server.get("command")
    is_placed = any(str(word).startswith(("-C", "--directory")) for word in words)
    if is_placed or basename(str(program)) != PROGRAM:
        return []
    lack = "may start the server in your home folder"
    return [ServerSetting(("args",), [*words[:at], *options, *words[at:]], lack)]


def _plan_local_command(
    host: Host, server: Mapping[str, Any], presence: Presence
) -> Result[CommandPlan, str]:
    if "url" in server or "httpUrl" in server:
        return Failure(f"it has a remote server called `{PROGRAM}`, which needs another name")
    return Success(_plan_command(host, server, presence))


def _get_program(host: Host, server: Mapping[str, Any]) -> str:
    """The program that the server starts. Empty if it has no well-formed command."""
    command = server.get("command")
    if host.has_one_command_list:
        program = command[0] if isinstance(command, list) and command else None
    else:
        program = command if isinstance(server.get("args"), list | None) else None
    return program if isinstance(program, str) else ""


def _plan_command(host: Host, server: Mapping[str, Any], presence: Presence) -> CommandPlan:
    """`presence` is that of the server's program."""
    command, arguments = server.get("command"), server.get("args")
    required: ServerValues = {}
    if host.has_one_command_list:
        words = _make_list(command)
        required = _select_changed(server, {"type": host.server_type})
    else:
        words = [command, *_make_list(arguments)] if command else _make_list(arguments)
    program = _get_program(host, server)
    line = " ".join(word if isinstance(word, str) else json.dumps(word) for word in words)
    if not program:
        presence = "absent"
    elif _is_found_by_host(program, server):
        presence = "runs"

    if program and PROGRAM in line and "mcp" in " ".join(map(str, words[1:])).split():
        if program != PROGRAM and basename(program) == PROGRAM and presence != "runs":
            keys = ("command", 0) if host.has_one_command_list else ("command",)
            is_lossy = presence == "cannot_run"
            return CommandPlan(required | {keys: PROGRAM}, replaced=line, is_lossy=is_lossy)
        return CommandPlan(required)
    if program != PROGRAM and presence == "runs":
        return CommandPlan(required, custom=line)

    usual: dict[str, Any] = {"type": host.server_type}
    usual |= {"command": _USUAL} if host.has_one_command_list else {"command": PROGRAM}
    usual |= {} if host.has_one_command_list else {"args": list(host.server_arguments)}
    # Any other name may be a wrapper that works for a teammate, or on the host's own PATH.
    is_bare = re.fullmatch(rf"(?:{PROGRAM}(?: \w+)?|mcp)?", line) is not None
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


def get_member(document: Any, keys: Sequence[str], kind: type) -> Result[Any, str]:
    """The value under the keys, or None. It fails if that value is not of this kind."""
    for depth, key in enumerate(keys, 1):
        document = document.get(key)
        wanted = kind if depth == len(keys) else dict
        if document is None:
            break
        if not isinstance(document, wanted):
            shape = "a list" if wanted is list else "an object"
            return Failure(f"`{'.'.join(keys[:depth])}` is not {shape}")
    return Success(document)


def begin_object(text: str) -> str:
    """Add an empty object to a file that holds nothing but blank space and comments."""
    return _append_block(text, "{}", gap=0) if jsonc.is_blank(text) else text


def _append_block(text: str, addition: str, gap: int = 1) -> str:
    newline = jsonc.detect_newline(text)
    if text:
        ended = 2 if text.endswith(newline * 2) else 1 if text.endswith(newline) else 0
        text += newline * max(gap + 1 - ended, 0)
    return text + f"{addition}\n".replace("\n", newline)


def parse_object(text: str) -> Result[dict[str, Any], str]:
    return jsonc.parse(text).bind(
        lambda root: (
            Success(root.value) if isinstance(root.value, dict) else Failure("it is not an object")
        )
    )


def _put_json(text: str, key: str, fields: ServerValues) -> Result[str, str]:
    for keys, value in fields.items():
        text = jsonc.put(text, [key, PROGRAM, *keys], value)
    return Success(text)


def _parse_toml(text: str) -> Result[dict[str, Any], str]:
    try:
        return Success(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        return Failure(f"it is not TOML: {error}")


def _put_toml(text: str, key: str, fields: ServerValues) -> Result[str, str]:
    if not fields:
        return Success(text)
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    # New tables at the end disturb nothing. TOML forbids them after an inline or an equal one.
    appended = text
    for table, members in groupby(fields, key=lambda keys: keys[:-1]):
        lines = tomlkit.dumps({str(keys[-1]): fields[keys] for keys in members}).rstrip()
        appended = _append_block(
            appended, f"[{'.'.join([key, PROGRAM, *map(str, table)])}]\n{lines}"
        )
    if is_successful(_parse_toml(appended)):
        return Success(appended)
    try:
        document: Any = tomlkit.parse(text)
        for keys, value in fields.items():
            inner = document[key]
            for name in (PROGRAM, *keys[:-1]):
                if name not in inner:
                    inner[name] = tomlkit.inline_table()
                inner = inner[name]
            inner[keys[-1]] = value
        edited = tomlkit.dumps(document)
    except (TOMLKitError, RecursionError) as error:
        return Failure(f"it cannot be edited in place: {error}")
    return _parse_toml(edited).map(lambda _: edited).alt(lambda _: "it cannot be edited in place")


def _merge_instructions(instructions: str, text: str) -> Result[Merge, str]:
    marked = f"{_BEGIN}\n{instructions}\n{_END}"
    marks = list(re.finditer(rf"(?:^|(?<=\r))[ \t]*+({_BEGIN}|{_END})", text, re.MULTILINE))
    if not marks:
        return Success(Merge(_append_block(text, marked), False))
    if [mark[1] for mark in marks] != [_BEGIN, _END]:
        return Failure(f"it needs one `{_BEGIN}` and, after that, one `{_END}`")
    words = text[marks[0].start(1) : marks[1].end()].split()
    if words != [*_BEGIN.split(), *_END.split()]:
        return Success(Merge(text, True, is_edited=words != marked.split()))
    block = marked.replace("\n", jsonc.detect_newline(text))
    return Success(Merge(text[: marks[0].start(1)] + block + text[marks[1].end() :], True))
