"""Gemini CLI. It has its own names for events, and keeps its hooks beside its servers."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from kontext.domain.hosts.fields import Fields, get_object, get_text
from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    Dialect,
    HooksFile,
    Host,
    JsonExtension,
    Moment,
    ToolNames,
    TranscriptFormat,
    build_common_reply,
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
    list_blocks,
    list_texts,
)

_REFERENCED_FILES = "--- Content from referenced"
_EXIT = r"\nExit Code: (-?\d+)\n(?:(?:Signal|Background PIDs|Process Group PGID): |\Z|<)"


_MOMENTS = {
    "SessionStart": Moment.START,
    "BeforeAgent": Moment.PROMPT,
    "AfterTool": Moment.AFTER_TOOL,
    "PreCompress": Moment.COMPACTION,
    "AfterAgent": Moment.TURN_END,
}
_ON_ESCAPES = "\n(Above, `&lt;` and `&gt;` stand for the less-than and greater-than signs.)"


def _build_reply(name: str, moment: Moment, text: str) -> Fields:
    """Gemini escapes both signs in a hook's context, and a model would copy that into code."""
    is_escaped = moment is not Moment.TURN_END and ("<" in text or ">" in text)
    return build_common_reply(name, moment, text + _ON_ESCAPES * is_escaped)


_DIALECT = Dialect(_MOMENTS, _build_reply, is_asked_before_tools=False)


def _claim_event(_: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    name = fields["hook_event_name"]
    if name not in _MOMENTS or name in COMMON_MOMENTS:
        return None
    if name == "PreCompress" and fields.get("trigger") != "manual":
        # Gemini sends this before every request, whether or not it then compresses anything.
        return _DIALECT._replace(moments={}), fields
    if name == "AfterTool" and fields.get("tool_name") == "invoke_agent":
        # A subagent's events come in its parent's name, and what it was told has gone with it.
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


def _read_steps(row: Fields) -> Iterator[TurnStep]:
    """A record is written again whenever it changes, and `$set` patches add no step."""
    kind, texts = get_text(row, "type"), list_texts(row.get("displayContent") or row.get("content"))
    if row.get("kind") == "subagent":
        yield Delegated()
    elif kind == "user" and not any(
        "functionResponse" in b for b in list_blocks(row.get("content"))
    ):
        own = takewhile(lambda text: not text.lstrip().startswith(_REFERENCED_FILES), texts)
        yield Entered("", get_text(row, "timestamp"))
        yield Said(
            extract_typed_words([t.partition(_REFERENCED_FILES)[0] for t in own]),
            get_text(row, "id"),
        )
    elif kind == "info" and texts in (["Request cancelled."], ["User cancelled the request."]):
        yield Interrupted()
    elif kind == "gemini":
        yield from map(Replied, texts)
        for call in list_blocks(row.get("toolCalls")):
            yield from _read_call(call)


def _read_call(call: Fields) -> Iterator[TurnStep]:
    id, status = get_text(call, "id"), get_text(call, "status")
    if status not in ("success", "error", "cancelled"):
        return
    yield Called(id, get_text(call, "name"), get_object(call, "args"))
    responses = (
        get_object(get_object(r, "functionResponse"), "response")
        for r in list_blocks(call.get("result"))
    )
    response = next(responses, {})
    if status != "cancelled":
        codes = re.findall(_EXIT, get_text(response, "output")[-400:] + "\n")
        yield Finished(id, status == "error" or codes[-1:] not in ([], ["0"]))
    elif re.search(r"User (?:denied|did not allow)", get_text(response, "error")):
        yield Refused(id)
    else:
        yield Interrupted()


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
    ),
)
