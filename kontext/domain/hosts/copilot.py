"""GitHub Copilot CLI. It runs Claude Code's file of hooks as well as its own.

It sends most events in the common form, and some in a form of its own that has no name.
"""

from collections.abc import Mapping, Sequence

from kontext.domain.hosts.fields import Fields, get_object, get_text
from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    ENDINGS,
    Dialect,
    HooksFile,
    Host,
    JsonExtension,
    Moment,
    RulesFormat,
    RulesLoading,
    ToolNames,
    build_common_reply,
    build_doubled_reply,
    list_common_events,
)
from kontext.domain.hosts.named_files import HOOK_TEXT_TAGS
from kontext.domain.hosts.transcripts import list_blocks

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
_RULES = ".github/instructions/kontext"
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


def _guess_transcript(session: str, environment: Mapping[str, str]) -> str:
    home = environment.get("COPILOT_HOME") or f"{environment.get('HOME')}/.copilot"
    return f"{home}/session-state/{session}/events.jsonl"


def _list_loaded_rules(row: Fields) -> dict[str, str]:
    """The general ones are in the system prompt. The others come, escaped, with a viewed file."""
    from html import unescape

    data = {} if "agentId" in row else get_object(row, "data")
    if row.get("type") == "system.message":
        return {f"{_RULES}/general.instructions.md": get_text(data, "content")} if data else {}
    added = get_object(get_object(data, "input"), "toolResult").get("newMessages")
    texts = (unescape(get_text(each, "content")) for each in list_blocks(added))
    return {it.partition("instructions from ")[2].partition(". Apply")[0]: it for it in texts}


_LOADING = RulesLoading(
    "Read",
    has_begun_in=lambda file, _: "/session-state/" in file,  # A subfolder gets the root's rules.
    locate_transcript=lambda file, agent: "" if agent else file,  # A subagent has none.
    marks=(b'"type":"system.message"', b'"source":"instruction-discovery"'),
    compaction_mark=b'"type":"session.compaction_complete"',
    list_loaded=_list_loaded_rules,
    guess_transcript=_guess_transcript,
)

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
        _RULES,
        ".instructions.md",
        _build_front_matter,
        matches_at_any_depth=True,  # VS Code does
        loading=_LOADING,
    ),
)
