"""Cursor, which can also run Claude Code's file of hooks, under its own names for the events."""

from collections.abc import Sequence

from kontext.domain.hosts.fields import Fields
from kontext.domain.hosts.host import (
    EVERYTHING,
    Dialect,
    HooksFile,
    Host,
    Moment,
    RulesFormat,
    ToolNames,
)


def _build_reply(_: str, moment: Moment, text: str) -> Fields:
    return {"followup_message" if moment is Moment.TURN_END else "additional_context": text}


_DIALECT = Dialect(
    {
        "sessionStart": Moment.START,
        "beforeSubmitPrompt": Moment.TURN_START,
        "postToolUse": Moment.AFTER_TOOL,
        "postToolUseFailure": Moment.AFTER_TOOL,
        "preCompact": Moment.COMPACTION,
        "stop": Moment.TURN_END,
    },
    _build_reply,
    is_asked_before_tools=False,
    shows_notices=False,
)


def _claim_event(_: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    if fields["hook_event_name"] == "stop" and fields.get("status") in ("aborted", "error"):
        # A reply would be sent as the user's next message, and restart what they have stopped.
        return _DIALECT._replace(moments={}), fields
    if fields["hook_event_name"] in _DIALECT.moments or "cursor_version" in fields:
        return _DIALECT, fields
    return None


def _build_front_matter(globs: Sequence[str], _: Sequence[str]) -> list[str]:
    """This is not YAML: Cursor would take quotes, or a space after a comma, for part of a glob."""
    if EVERYTHING in globs:
        return ["alwaysApply: true"]
    return [f"globs: {','.join(globs)}", "alwaysApply: false"]


HOST = Host(
    name="cursor",
    title="Cursor",
    files=(".cursor/mcp.json",),
    next_step="Open this folder in Cursor, and enable the server `kontext` in its MCP settings.",
    # Cursor may start a server in the user's home folder.
    server_arguments=("-C", "${workspaceFolder}", "mcp"),
    hooks=HooksFile(
        ".cursor/hooks.json",
        "cursor",
        {
            "sessionStart": None,
            "beforeSubmitPrompt": None,
            "postToolUse": "Read|Write|Shell",
            "postToolUseFailure": "Shell",
            "preCompact": None,
            "stop": None,
        },
        layout="flat",
        released=("postToolUse", "Read|Write"),
    ),
    dialect=_DIALECT,
    claim_event=_claim_event,
    field_names={
        "conversation_id": "session_id",
        "loop_count": "stop_hook_active",
        "workspace_roots": "roots",
    },
    tools=ToolNames(shells=("shell",), paths=("target_file",)),
    rules=RulesFormat(".cursor/rules/kontext", ".mdc", _build_front_matter),
)
