"""Fuzz what kontext reads from agent hosts: hook events and configuration files.

Install atheris, then: python fuzz/hook_events.py -max_total_time=120 -max_len=400 -timeout=5
"""

import json
import sys
from functools import partial

import atheris
from returns.pipeline import is_successful

with atheris.instrument_imports(include=["kontext"]):
    from kontext.domain.hosts.events import format_reply, parse_event
    from kontext.domain.hosts.fields import parse_fields
    from kontext.domain.hosts.hook_context import format_heading
    from kontext.domain.hosts.hook_edits import merge_hooks
    from kontext.domain.hosts.registry import HOSTS
    from kontext.domain.hosts.server_edits import merge_bytes, merge_server

NAMES = (
    *("cwd", "session_id", "workspace_roots", "source", "tool_input", "file_path", "command"),
    *("args", "mcpServers", "mcp", "kontext", "hooks", "PreToolUse", "sessionStart", "version"),
    *("prompt", "matcher", "tools"),
)
# Random bytes seldom spell a field, so the bytes from 0x80 up stand for whole pieces of syntax.
PIECES = [
    *(f'"{name}":{opening}' for name in NAMES for opening in ("", "{", "[")),
    *('"kontext"', '"mcp"', '"compact"', '"*** Add File: a\\n"', '"\\ud800"', "null", "{}", "[]"),
    *("//", "/*", "*/", "\r\n", "},", "],", "\ufeff", "é", "\n[mcp_servers]\n", "mcp_servers"),
    *("\n[mcp_servers.kontext]\n", "kontext = ", "\ncommand = ", "\nargs = ", " = {}"),
    *('"tool_name":"Bash",', '"kontext hook --host claude"', "cd ", "sh -c ", "$(", "<<E\\n"),
    *("\n<!-- kontext:begin -->", "\n<!-- kontext:end -->"),
]


def check_event(host, data: bytes) -> None:
    for name in host.hooks.events:
        sent = b'{%b"hook_event_name":"%b"}' % (data, name.encode())
        event = parse_event(host.name, parse_fields(sent.decode(errors="replace")))
        if event is not None:
            line = format_heading(event.files, event.cwd)
            assert "\n" not in line and line.encode() and json.loads(format_reply(event, line))


def check_merge(merge, data: bytes) -> None:
    merged = merge_bytes(data, merge)
    if is_successful(merged):
        once, _ = merged.unwrap()
        twice, found = merge_bytes(once, merge).unwrap()
        assert twice == once and found.was_there


def check(given: bytes) -> None:
    choice, data = given[0] if given else 0, given[1:]
    if choice < 0xE0:
        data = "".join(chr(b) if b < 0x80 else PIECES[b % len(PIECES)] for b in data).encode()
    host = list(HOSTS.values())[choice % len(HOSTS)]
    for whole in (data, b"{%b}" % data):
        check_merge(partial(merge_server, host, "absent" if b"/" in whole else "runs"), whole)
        if host.hooks:
            check_merge(partial(merge_hooks, host.hooks), whole)
    if host.hooks:
        check_event(host, data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
