"""What a host's file of servers says about kontext, and what it should say."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.hosts import jsonc
from kontext.domain.hosts.host import PROGRAM, Host, ServerSetting
from kontext.domain.hosts.server_command import (
    CommandPlan,
    Presence,
    ServerValues,
    get_program,
    plan_command,
)
from kontext.domain.results import collect, is_successful
from kontext.domain.text import encoding_of

_BEGIN, _END = "<!-- kontext:begin -->", "<!-- kontext:end -->"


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
    mark, encoding = encoding_of(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        return Failure("it is not text in UTF-8")
    return merge(text).map(lambda merged: (mark + merged.text.encode(encoding), merged))


def find_server_program(host: Host, text: str) -> str:
    """The program whose presence `with_server` must be told. Empty if the file names none."""
    if host.instructions:
        return ""
    return _parse_server(host, text).map(lambda it: get_program(host, it or {})).value_or("")


def with_server(host: Host, presence: Presence, text: str) -> Result[Merge, str]:
    """The host's main file with kontext registered in it."""
    if host.instructions:
        return _merge_instructions(host.instructions, text)
    source = (text or host.preamble) if _is_toml(host) else begun(text)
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
    return document.bind(lambda it: member(it, (host.servers_key, PROGRAM), dict))


def _find_unset(host: Host, server: Mapping[str, Any]) -> Result[tuple[ServerSetting, ...], str]:
    """The settings that have no value. One that somebody chose stays, even the opposite one."""
    found = collect(member(server, each.keys, object) for each in host.settings)
    return found.map(
        lambda values: tuple(s for s, v in zip(host.settings, values, strict=True) if v is None)
    )


def _plan_local_command(
    host: Host, server: Mapping[str, Any], presence: Presence
) -> Result[CommandPlan, str]:
    if "url" in server or "httpUrl" in server:
        return Failure(f"it has a remote server called `{PROGRAM}`, which needs another name")
    return Success(plan_command(host, server, presence))


def member(document: Any, keys: Sequence[str], kind: type) -> Result[Any, str]:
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


def begun(text: str) -> str:
    """Add an empty object to a file that holds nothing but blank space and comments."""
    return _append_block(text, "{}", gap=0) if jsonc.is_blank(text) else text


def _append_block(text: str, addition: str, gap: int = 1) -> str:
    newline = jsonc.newline_of(text)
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
    block = marked.replace("\n", jsonc.newline_of(text))
    return Success(Merge(text[: marks[0].start(1)] + block + text[marks[1].end() :], True))
