"""Gemini CLI. It has its own names for events, and keeps its hooks beside its servers."""

from collections.abc import Iterator, Sequence

from kontext.domain.hosts.fields import Fields, get_text
from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    Dialect,
    HooksFile,
    Host,
    JsonExtension,
    Moment,
    Surroundings,
    ToolNames,
    TranscriptFormat,
    build_common_reply,
)
from kontext.domain.hosts.transcripts import TurnStep

_MOMENTS = {
    "SessionStart": Moment.START,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.COMPACTION,
    "AfterTool": Moment.AFTER_TOOL,
    "PreCompress": Moment.COMPACTION,
    "AfterAgent": Moment.TURN_END,
}
_ON_ESCAPES = "\n(Above, `&lt;` and `&gt;` stand for the less-than and greater-than signs.)"


def _build_reply(name: str, moment: Moment, text: str) -> Fields:
    """Gemini escapes both signs in a hook's context, and a model would copy that into code."""
    is_escaped = moment is not Moment.TURN_END and ("<" in text or ">" in text)
    return build_common_reply(name, moment, text + _ON_ESCAPES * is_escaped)


# Gemini puts these words in its model's mouth after each summary. In a text, quotes are escaped.
_COMPACTED = b'"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]'
_DIALECT = Dialect(_MOMENTS, _build_reply, is_asked_before_tools=False, compaction_mark=_COMPACTED)


def _claim_event(_: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    name = fields["hook_event_name"]
    # Gemini puts a start's reply before the words of `--prompt`, and drops such a message when it
    # resumes from the transcript. In an editor it sends no start. So the brief follows a prompt.
    if "/chats/session-" in get_text(fields, "transcript_path"):
        if name == "BeforeAgent":
            return _DIALECT._replace(is_briefed_at_prompt=True), fields
        if name == "SessionStart":
            is_cleared = fields.get("source") == "clear"
            return _DIALECT._replace(
                moments={name: Moment.COMPACTION} if is_cleared else {}
            ), fields
    if name not in _MOMENTS or name in COMMON_MOMENTS:
        return None
    if name == "PreCompress" and fields.get("trigger") != "manual":
        # Gemini sends this before every request, whether or not it then compresses anything.
        return _DIALECT._replace(moments={}), fields
    # A subagent's events come in its parent's name. It begins as if after a compaction, and what it
    # was told goes with it.
    is_subagent = fields.get("tool_name") == "invoke_agent"
    if name == "BeforeTool" and not is_subagent:
        return _DIALECT._replace(moments={}), fields
    if name == "AfterTool" and is_subagent:
        return _DIALECT._replace(moments={name: Moment.CONTEXT_LOST}), fields
    return _DIALECT, fields


def _find_root(folder: str, stated_root: str, roots: Sequence[str]) -> str | None:
    """A folder without a file that states its root is named by the hash of that root."""
    from hashlib import sha256

    hashed = {sha256(root.encode(errors="surrogateescape")).hexdigest(): root for root in roots}
    return stated_root or hashed.get(folder)


def _is_own_row(row: Fields) -> bool:
    is_record = get_text(row, "type") in ("user", "gemini", "info") and "content" in row
    return (is_record and "id" in row) or "projectHash" in row or "$set" in row


def _select_rows(rows: Iterator[Fields], around: Surroundings | None) -> Iterator[Fields]:
    from kontext.domain.hosts.gemini_transcripts import select_rows  # Few hooks need it.

    return select_rows(rows, around)


def _read_steps(row: Fields) -> Iterator[TurnStep]:
    from kontext.domain.hosts.gemini_transcripts import read_steps

    return read_steps(row)


HOST = Host(
    name="gemini",
    title="Gemini",
    files=(".gemini/settings.json",),
    next_step="Start Gemini CLI here and trust the folder; `/mcp` lists the server. You still "
    "approve the tools' use.",
    rejects=~JsonExtension.COMMENT,
    hooks=HooksFile(
        ".gemini/settings.json",
        "gemini",
        {
            "SessionStart": None,
            "BeforeAgent": None,
            "BeforeTool": "invoke_agent",
            "AfterTool": "read_file|write_file|replace|run_shell_command|invoke_agent",
            "PreCompress": "manual",
            "AfterAgent": None,
        },
        timeout=30_000,
        rejects=~JsonExtension.COMMENT,
    ),
    dialect=_DIALECT,
    claim_event=_claim_event,
    tools=ToolNames(shells=("run_shell_command",), paths=("absolute_path",)),
    transcripts=TranscriptFormat(
        _is_own_row,
        _read_steps,
        home="~",
        home_variable="GEMINI_CLI_HOME",
        list_folders=lambda _: (".gemini/tmp/*",),
        files="chats/session-*.jsonl",
        find_root=_find_root,
        root_file=".project_root",
        select_rows=_select_rows,
    ),
)
