"""GitHub Copilot CLI. It runs Claude Code's file of hooks as well as its own.

It sends most events in the common form, and some in a form of its own that has no name.
"""

from collections.abc import Sequence

from kontext.domain.hosts.fields import Fields, get_text
from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    ENDINGS,
    Dialect,
    HooksFile,
    Host,
    JsonExtension,
    Moment,
    RulesFormat,
    ToolNames,
    build_common_reply,
    build_doubled_reply,
    list_common_events,
)
from kontext.domain.hosts.named_files import HOOK_TEXT_TAGS

# The first of these fields that an event has says which event it is.
_EVENTS_BY_FIELD = {
    "agentName": "SubagentStart",
    "toolResult": "PostToolUse",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "trigger": "PreCompact",
    "stopReason": "Stop",
}
_COMMON_NAMES = {"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}

HOOKS = HooksFile(
    ".github/hooks/kontext.json",
    "copilot",
    list_common_events("Read", "Edit|Write", "PreCompact"),
    layout="flat",
    rejects=JsonExtension.ANY,
)


def _build_reply(name: str, moment: Moment, text: str) -> Fields:
    """Before a tool, an event in the common form is answered in the common form alone."""
    build = build_common_reply if moment is Moment.BEFORE_TOOL else build_doubled_reply
    return build(name, moment, text)


def _build_subagent_reply(name: str, moment: Moment, text: str) -> Fields:
    """The reply comes back as part of the subagent's prompt, where tags set it apart."""
    opening, closing = HOOK_TEXT_TAGS
    tagged = text if moment in ENDINGS else f"{opening}\n{text}\n{closing}"
    return build_doubled_reply(name, moment, tagged)


DIALECT = Dialect(build_reply=_build_reply)
# `connect` writes no hook in Copilot's own form, so none may have come before a tool.
_OWN_FORM = Dialect(build_reply=build_doubled_reply, is_asked_before_tools=False)
_SUBAGENT = _OWN_FORM._replace(build_reply=_build_subagent_reply)


def _claim_event(flag: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    name = get_text(fields, "hook_event_name")
    if name == "Stop" and get_text(fields, "parent_agent_id"):  # `SubagentStop` follows.
        return DIALECT._replace(moments={}), fields
    if not name and (flag == "copilot" or "sessionId" in fields):
        name = next((event for field, event in _EVENTS_BY_FIELD.items() if field in fields), "")
    elif flag == "copilot" and name[0].islower():
        name = _COMMON_NAMES.get(name, name[0].upper() + name[1:])
    elif "agentName" not in fields or name not in COMMON_MOMENTS:
        return None
    if name == "SubagentStart" and "stopReason" in fields:
        name = "SubagentStop"
    if name == "PreToolUse" and "error" in fields:
        name = "PostToolUseFailure"
    if "agentName" in fields:  # The subagent's later events have its id as their session.
        return _SUBAGENT, {**fields, "hook_event_name": name, "session_id": fields.get("agent_id")}
    return _OWN_FORM, {**fields, "hook_event_name": name}


def _build_front_matter(globs: Sequence[str], _: Sequence[str]) -> list[str]:
    return [f'applyTo: "{",".join(globs)}"']


HOST = Host(
    name="copilot",
    title="Copilot CLI",
    files=(".github/mcp.json",),
    next_step="Start Copilot CLI here and trust the folder. You still approve the tools' use; with "
    "-p, pass `--allow-tool kontext`. Copilot's cloud agent runs the same hooks, if "
    ".github/workflows/copilot-setup-steps.yml installs kontext.",
    rejects=JsonExtension.ANY,
    hooks=HOOKS,
    dialect=DIALECT,
    claim_event=_claim_event,
    field_names={
        "sessionId": "session_id",
        "toolName": "tool_name",
        "toolArgs": "tool_input",
        "transcriptPath": "transcript_path",
    },
    tools=ToolNames(paths=("path",)),
    rules=RulesFormat(
        ".github/instructions/kontext",
        ".instructions.md",
        _build_front_matter,
        matches_at_any_depth=True,  # VS Code does
    ),
)
