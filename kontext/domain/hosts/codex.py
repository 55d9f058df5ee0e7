"""Codex. It has no tool for reading, and fails on a reply with a field that it does not know."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from kontext.domain.hosts.fields import Fields, get_object, get_text, parse_fields
from kontext.domain.hosts.host import (
    HIDES_TOOLS,
    AgentPreset,
    Dialect,
    HooksFile,
    Host,
    JsonExtension,
    ServerSetting,
    ToolNames,
    TranscriptFormat,
    list_common_events,
)
from kontext.domain.hosts.transcripts import (
    Called,
    Delegated,
    Entered,
    Finished,
    Interrupted,
    Refused,
    Replied,
    Said,
    TurnStep,
    extract_typed_words,
    list_texts,
)

# Codex waits one second for a server, and then sends its first request without that one's tools.
_STARTUP_GRACE = "mcp_optional_startup_grace_ms = 10000"

_KINDS = ("session_meta", "response_item", "turn_context", "event_msg")
_EXIT = r'(?m)^(?:Process exited with code|Exit code:) (-?\d+)$|(?<!\\)"exit_code": ?(\d+)'
_REFUSAL = r"(?:exec command |patch )?rejected by user(?! approval)|.{,120}Rejected\(.rej"
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""
_COMMAND_IN_SCRIPT = rf"""\b(?:cmd|command)["']?\s*+:\s*+({_STRING})"""


def _is_own_row(row: Fields) -> bool:
    return get_text(row, "type") in _KINDS and isinstance(row.get("payload"), dict)


def _read_steps(row: Fields) -> Iterator[TurnStep]:
    """Injected context has the role `user` too, and a call may be a piece of JavaScript."""
    item, time = get_object(row, "payload"), get_text(row, "timestamp")
    id = get_text(item, "call_id")
    match get_text(row, "type"), get_text(item, "type"):
        case ("session_meta" | "turn_context", _):
            yield Entered(get_text(item, "cwd"), time)
            if "subagent" in get_object(item, "source") or item.get("thread_source") == "subagent":
                yield Delegated()
        case ("event_msg", "turn_aborted") if item.get("reason") == "interrupted":
            yield Interrupted()
        case ("response_item", "message") if item.get("role") == "user":
            yield Entered("", time)
            yield Said(extract_typed_words(list_texts(item.get("content"))))
        case ("response_item", "message") if item.get("role") == "assistant":
            yield from map(Replied, list_texts(item.get("content")))
        case ("response_item", "function_call"):
            tool = get_text(item, "namespace") + get_text(item, "name")
            yield Called(id, tool, parse_fields(get_text(item, "arguments")))
        case ("response_item", "local_shell_call"):
            yield Called(id, "shell", get_object(item, "action"))
        case ("response_item", "custom_tool_call"):
            yield from _read_free_form_call(id, get_text(item, "name"), get_text(item, "input"))
        case ("response_item", "function_call_output" | "custom_tool_call_output"):
            yield from _read_outcome(id, "\n".join(list_texts(item.get("output"))))
        case _:
            pass


def _read_free_form_call(id: str, tool: str, text: str) -> Iterator[TurnStep]:
    if text.lstrip().startswith("*** Begin Patch"):
        yield Called(id, "apply_patch", {"input": text})
        return
    if "*** Begin Patch" in text:
        yield Called("", "apply_patch", {"input": text.replace("\\n", "\n")})
    commands = re.findall(_COMMAND_IN_SCRIPT, text)
    for literal in commands:  # With several, nothing says which one the result is about.
        yield Called(id * (len(commands) == 1), "exec_command", {"cmd": _unquote(literal)})
    if not commands:
        yield Called(id, "ctx_capture" if "ctx_capture" in text else tool, {})


def _read_outcome(id: str, output: str) -> Iterator[TurnStep]:
    """A command that is still running has no outcome."""
    heading = output if output.startswith(("{", "Script")) else output.partition("\nOutput:")[0]
    if exited := re.search(_EXIT, heading):
        yield Finished(id, (exited[1] or exited[2]) != "0")
    elif re.match(_REFUSAL, output):
        yield Refused(id)


def _unquote(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal))
    return literal[1:-1]


HOST = Host(
    name="codex",
    title="Codex",
    files=(".codex/config.toml",),
    next_step="Start Codex here and trust the project. It runs no hook until you accept it in "
    "`/hooks`. ctx_capture is allowed without asking, also in `codex exec`: it files a note, or "
    "with `promote` stages an entry. You still approve ctx_inbox, ctx_prepare_commit and "
    "ctx_verify. If its first request lacks the tools, see that .codex/config.toml starts "
    f"with `{_STARTUP_GRACE}`.",
    servers_key="mcp_servers",
    settings=(
        ServerSetting(("omit_tools_from",), ["deferred"], HIDES_TOOLS),
        ServerSetting(
            ("tools", "ctx_capture", "approval_mode"),
            "approve",
            "cancels ctx_capture when it runs without a terminal",
        ),
    ),
    preamble=_STARTUP_GRACE,
    hooks=HooksFile(
        ".codex/hooks.json",
        "codex",
        list_common_events("", "apply_patch|Edit|Write", "PostCompact", reports_failures=False),
        rejects=JsonExtension.ANY,
        released=("PreToolUse", "apply_patch|Edit|Write"),
    ),
    dialect=Dialect(),
    tools=ToolNames(shells=("shell", "local_shell", "shell_command", "exec_command")),
    transcripts=TranscriptFormat(
        _is_own_row,
        _read_steps,
        home="~/.codex",
        home_variable="CODEX_HOME",
        list_folders=lambda _: ("sessions/*/*/*", "archived_sessions"),
        files="rollout-*.jsonl",
    ),
    agent=AgentPreset(("codex-acp",), "npm install -g @agentclientprotocol/codex-acp", rank=2),
)
