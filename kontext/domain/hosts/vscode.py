"""VS Code's agent mode, which runs the hooks of Copilot and of Claude Code."""

from kontext.domain.hosts import copilot
from kontext.domain.hosts.fields import Fields, get_text
from kontext.domain.hosts.host import (
    ENDINGS,
    Dialect,
    Host,
    JsonExtension,
    Moment,
    ToolNames,
    build_common_reply,
)

_DELEGATING_TOOLS = ("search_subagent", "runSubagent")


def _build_reply(name: str, moment: Moment, text: str) -> Fields:
    """VS Code reads a decision only inside `hookSpecificOutput`, and Copilot only outside."""
    reply = build_common_reply(name, moment, text)
    if moment not in ENDINGS:
        return reply
    return {**reply, "hookSpecificOutput": {"hookEventName": name, **reply}}


_DIALECT = Dialect(build_reply=_build_reply)


def _claim_event(flag: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    """Its events look like Copilot's. Unlike Claude Code's, they state their time."""
    name = fields["hook_event_name"]
    if name == "PostToolUse" and get_text(fields, "tool_name") in _DELEGATING_TOOLS:
        # A subagent's events come in its parent's name, and what it was told has gone with it.
        return _DIALECT._replace(moments={name: Moment.CONTEXT_LOST}), fields
    may_be_sender = flag == "copilot" or (flag == "claude" and "timestamp" in fields)
    if "hookEventName" in fields or (may_be_sender and _DIALECT.moments.get(name) in ENDINGS):
        return _DIALECT, fields
    return None


HOST = Host(
    name="vscode",
    title="VS Code",
    client="visual studio code",
    files=(".vscode/mcp.json",),
    next_step="Open this folder in VS Code, and trust the server `kontext` when it asks.",
    servers_key="servers",
    server_type="stdio",
    hooks=copilot.HOOKS._replace(rejects=JsonExtension.UTF_16),
    dialect=_DIALECT,
    claim_event=_claim_event,
    field_names={"hookEventName": "hook_event_name", "sessionId": "session_id"},
    tools=ToolNames(
        shells=("run_in_terminal", "runterminalcommand"),
        paths=("filePath",),
        path_lists=("files",),
        edit_lists=("replacements",),
    ),
)
