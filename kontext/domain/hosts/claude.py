"""Claude Code. Copilot, Cursor and VS Code run its file of hooks too."""

import re
from collections.abc import Iterator, Sequence

from kontext.domain.hosts import copilot
from kontext.domain.hosts.fields import Fields, get_object, get_text
from kontext.domain.hosts.host import (
    EVERYTHING,
    HIDES_TOOLS,
    AgentPreset,
    HooksFile,
    Host,
    JsonExtension,
    RulesFormat,
    RulesLoading,
    ServerSetting,
    ToolNames,
    TranscriptFormat,
    list_common_events,
)
from kontext.domain.hosts.transcripts import (
    Called,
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

_LONGEST_SLUG = 200
_BOOKKEEPING = {"summary", "queue-operation", "file-history-snapshot", "api-request-route"}
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_INTERRUPTION = "[Request interrupted by user"
_REFUSAL = (
    r"(?s)(?:The user doesn't want to (?:proceed with this tool use|take this action)"
    r"|Permission for this tool use was denied(?=.{,200}The user said:))"
    r"(?:.{,250}?[Tt]he user said:(.*))?"
)


def _build_front_matter(globs: Sequence[str], tracked: Sequence[str]) -> list[str]:
    if EVERYTHING in globs:
        return []
    rooted = (f"/{glob}" if _also_matches_deeper(glob, tracked) else glob for glob in globs)
    return ["paths:", *(f'  - "{glob}"' for glob in rooted)]


def _also_matches_deeper(glob: str, tracked: Sequence[str]) -> bool:
    """Claude Code drops a final `/**` and matches as git does: a lone name, at any depth.

    A leading slash stops that. It is written only where needed, as other hosts read these files.
    """
    name = glob.removesuffix("/**")
    is_pattern = any(sign in name for sign in "*?[")
    return "/" not in name and (is_pattern or any(f"/{name}/" in f"{file}/" for file in tracked))


def _make_slug(root: str) -> str:
    """The name of the folder that holds a checkout's conversations."""
    return re.sub(r"[^A-Za-z0-9]", "-", root)[:_LONGEST_SLUG]


def _list_folders(roots: Sequence[str]) -> list[str]:
    """A conversation that began in a subfolder has a slug that begins with its root's."""
    return [f"projects/{slug}*" for slug in sorted(map(_make_slug, roots))]


def _find_root(folder: str, _: str, roots: Sequence[str]) -> str:
    return {_make_slug(root): root for root in roots}.get(folder, "")


def _locate_memories(root: str) -> str:
    slug = _make_slug(root)
    folder = f"{slug}*" if len(slug) == _LONGEST_SLUG else slug  # A long name ends in a hash.
    return f"projects/{folder}/memory/*.md"


def _list_loaded_rules(row: Fields) -> dict[str, str]:
    """Those with `paths` come one in a row, and the others together."""
    attached = get_object(row, "attachment")
    is_scoped = attached.get("type") == "nested_memory"
    files = [attached.get("content")] if is_scoped else attached.get("files")
    return {get_text(it, "path"): get_text(it, "content") for it in list_blocks(files)}


def _is_own_row(row: Fields) -> bool:
    kind = get_text(row, "type")
    has_message = kind in ("user", "assistant") and "content" in get_object(row, "message")
    return has_message or kind in _BOOKKEEPING or (kind != "" and "sessionId" in row)


def _read_steps(row: Fields) -> Iterator[TurnStep]:
    """Tools' results, summaries and hooks' output are `user` rows too."""
    kind, content = get_text(row, "type"), get_object(row, "message").get("content")
    if row.get("isSidechain") or kind not in ("user", "assistant", "attachment"):
        return
    yield Entered(get_text(row, "cwd"), get_text(row, "timestamp"))
    if kind == "assistant":
        yield from map(Replied, list_texts(content))
        for block in list_blocks(content):
            if block.get("type") == "tool_use":
                call = get_text(block, "id"), get_text(block, "name"), get_object(block, "input")
                yield Called(*call)
    elif kind == "attachment":
        queued = get_object(row, "attachment")  # what was typed while the agent worked
        if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
            yield from _read_message(queued, list_texts(queued.get("prompt")))
    elif results := [block for block in list_blocks(content) if block.get("type") == "tool_result"]:
        yield from (_read_outcome(row, block) for block in results)
    else:
        yield from _read_message(row, list_texts(content))


def _read_message(row: Fields, texts: list[str]) -> Iterator[TurnStep]:
    is_persons = get_object(row, "origin").get("kind") in (None, "human")
    if any(text.startswith(_INTERRUPTION) for text in texts):
        yield Interrupted()
    if is_persons and not any(map(row.get, _NOT_TYPED)) and row.get("promptSource") != "system":
        yield Said(extract_typed_words([t for t in texts if not t.startswith(_INTERRUPTION)]))


def _read_outcome(row: Fields, result: Fields) -> TurnStep:
    id, has_failed = get_text(result, "tool_use_id"), result.get("is_error") is True
    # A tool that was allowed to run can print anything, a refusal's words included.
    has_run = get_object(row, "permissionDecision").get("decision") == "accept"
    text = "".join(list_texts(result.get("content"))[:1])
    if has_failed and not has_run and (refusal := re.match(_REFUSAL, text)):
        return Refused(id, extract_typed_words([refusal[1] or ""]))
    return Finished(id, has_failed)


_LOADING = RulesLoading(
    "Read",
    has_begun_in=lambda file, root: file.rpartition("/")[0].endswith(f"/{_make_slug(root)}"),
    locate_transcript=lambda file, agent: (
        f"{file.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl" if agent else file
    ),
    marks=(b'"type":"nested_memory"', b'"type":"instructions"'),
    compaction_mark=b'"subtype":"compact_boundary"',
    list_loaded=_list_loaded_rules,
)

HOST = Host(
    name="claude",
    title="Claude Code",
    files=(".mcp.json",),
    next_step="Start Claude Code here, and approve the server `kontext` when it asks. You "
    "still approve each use of its tools; with `claude -p`, pass "
    "`--allowedTools mcp__kontext`.",
    settings=(ServerSetting(("alwaysLoad",), True, HIDES_TOOLS),),
    rejects=~JsonExtension.BYTE_ORDER_MARK,
    hooks=HooksFile(
        ".claude/settings.json",
        "claude",
        # Claude Code starts afresh after a compaction. `PreCompact` is for the other hosts.
        list_common_events("Read", "Edit|Write|NotebookEdit", "PreCompact"),
        rejects=JsonExtension.COMMENT | JsonExtension.TRAILING_COMMA,
        released=("PreToolUse", "Read|Edit|Write"),
    ),
    # Copilot's events look the same, and Claude Code accepts the reply that Copilot needs.
    dialect=copilot.DIALECT,
    tools=ToolNames(paths=("notebook_path",)),
    rules=RulesFormat(".claude/rules/kontext", ".md", _build_front_matter, loading=_LOADING),
    transcripts=TranscriptFormat(
        _is_own_row,
        _read_steps,
        home="~/.claude",
        home_variable="CLAUDE_CONFIG_DIR",
        list_folders=_list_folders,
        files="*.jsonl",
        find_root=_find_root,
        locate_memories=_locate_memories,
    ),
    agent=AgentPreset(
        ("claude-agent-acp",), "npm install -g @agentclientprotocol/claude-agent-acp", rank=3
    ),
)
