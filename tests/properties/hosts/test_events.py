import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.git_hooks import messages
from kontext.domain.hosts.events import format_reply, parse_event
from kontext.domain.hosts.hook_context import (
    Allowance,
    HookContext,
    HookLine,
    cut_to_limit,
    format_heading,
    tell_entries,
)

FIELDS = ["cwd", "session_id", "tool_input", "file_path", "command", "workspace_roots", "source"]
anything = st.recursive(
    st.sampled_from([None, 7, True, "", "a\0", "\ud800", "*** Add File: a", "{}"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=8,
)


def event(host, name, **fields):
    return parse_event(host, {"hook_event_name": name, **fields})


@given(st.dictionaries(st.sampled_from(FIELDS), anything))
def test_any_event_gives_usable_paths_or_nothing(fields):
    found = event("claude", "PreToolUse", **fields)
    assert found is None or all(isinstance(file, str) and file for file in found.files)


def test_a_patch_names_each_file_and_its_text_names_none():
    patch = (
        "*** Begin Patch\r\n*** Update File: a b.py\r\n*** Move to: c.py\r\n@@\r\n"
        "+*** Add File: quoted.py\r\n *** Add File: context.py\r\n"
        "*** Delete File: d.py\r\n*** End Patch"
    )
    for given_as in ({"command": patch}, {"command": ["apply_patch", patch]}, patch):
        found = event("codex", "PreToolUse", tool_input=given_as)
        assert found.files == ("a b.py", "c.py", "d.py")


READ = {"tool_name": "Read", "tool_input": {"path": "a"}}
NESTED, TOP, FLAT = "hookSpecificOutput", "additionalContext", "additional_context"


@pytest.mark.parametrize(
    ("host", "fields", "keys"),
    [
        ("claude", {"hook_event_name": "SessionStart"}, {NESTED, TOP}),  # Copilot may be asking
        ("claude", {"hook_event_name": "PreToolUse", **READ}, {NESTED}),
        ("claude", {"sessionId": "s", "agentName": "explore"}, {NESTED, TOP}),
        ("copilot", {"toolName": "view", "toolArgs": '{"path": "a"}'}, {NESTED, TOP}),
        ("copilot", {"toolName": "bash", "toolArgs": "cat a", "toolResult": {}}, {NESTED, TOP}),
        ("copilot", {"hook_event_name": "sessionStart"}, {NESTED, TOP}),
        ("claude", {"hook_event_name": "postToolUse", **READ}, {FLAT}),  # Cursor
        ("claude", {"hook_event_name": "preToolUse", **READ}, None),  # which would drop the reply
        ("claude", {"hookEventName": "PreToolUse", "tool_input": {"files": ["a"]}}, {NESTED}),
        ("claude", {"hook_event_name": "AfterTool", **READ}, {NESTED}),
        ("claude", {"hook_event_name": "Stop"}, {"decision", "reason"}),
        ("claude", {"hook_event_name": "Novel", **READ}, None),
        ("codex", {"hook_event_name": "SessionStart"}, {NESTED}),
        ("gemini", {"hook_event_name": "BeforeAgent", "prompt": "a.py"}, {NESTED}),
        ("gemini", {"hook_event_name": "PreCompress", "trigger": "auto"}, None),
        ("claude", {"hook_event_name": "Stop", "timestamp": "t"}, {"decision", "reason", NESTED}),
        ("copilot", {"hook_event_name": "Stop"}, {"decision", "reason", NESTED}),  # VS Code's file
        ("codex", {"hook_event_name": "SubagentStop", "agent_id": "a"}, {"decision", "reason"}),
        ("claude", {"hook_event_name": "PostToolUseFailure", **READ}, {NESTED, TOP}),
        ("vscode", {"hookEventName": "UserPromptSubmit", "prompt": "a.py"}, {NESTED}),
        ("cursor", {"hook_event_name": "stop", "status": "completed"}, {"followup_message"}),
        ("cursor", {"hook_event_name": "stop", "status": "aborted"}, None),
        ("cursor", {"hook_event_name": "stop", "status": "error"}, None),
        ("unknown", {"hook_event_name": "SessionStart"}, None),
    ],
)
def test_the_sender_gets_the_shape_that_it_reads(host, fields, keys):
    found = parse_event(host, fields)
    assert (found and json.loads(format_reply(found, "Text")).keys()) == keys


@pytest.mark.parametrize(
    ("host", "name", "tool", "given", "edited"),
    [
        ("claude", "PreToolUse", "Edit", {"file_path": "a"}, ()),
        ("claude", "PostToolUse", "Edit", {"file_path": "a"}, ("a",)),
        ("claude", "PostToolUse", "Bash", {"command": "cat b > a"}, ("a",)),
        ("codex", "PostToolUse", "apply_patch", {"command": "*** Add File: a"}, ("a",)),
        ("codex", "PostToolUse", "shell", {"command": ["bash", "-lc", "touch a"]}, ("a",)),
        ("gemini", "AfterTool", "read_file", {"file_path": "a"}, ()),
        ("gemini", "AfterTool", "run_shell_command", {"command": ">a", "dir_path": "d"}, ("d/a",)),
        ("vscode", "PostToolUse", "multi_replace", {"replacements": [{"filePath": "a"}]}, ("a",)),
    ],
)
def test_what_a_tool_has_edited(host, name, tool, given, edited):
    assert event(host, name, tool_name=tool, tool_input=given).edited == edited


def test_a_very_long_prompt_begins_a_turn_and_names_no_file():
    found = event("copilot", "UserPromptSubmit", prompt="a.py " * 200_000)
    assert found.begins_turn and not found.files


def test_what_vs_codes_search_subagent_was_told_is_forgotten():
    assert (
        event("copilot", "PostToolUse", tool_name="search_subagent").moment.name == "CONTEXT_LOST"
    )


def test_copilots_subagent_is_one_listener_and_its_brief_is_no_part_of_its_prompt():
    child = {"agent_id": "child", "parent_agent_id": "parent"}
    start = {"sessionId": "parent", "agentName": "explore", **child}
    started = parse_event("copilot", start)
    prompt = json.loads(format_reply(started, "See a.py"))[TOP] + "\n\nFix b.py"
    asked = event("copilot", "UserPromptSubmit", session_id="child", prompt=prompt, **child)
    assert (asked.listener, asked.files) == (started.listener, ("b.py",))
    assert asked.actor == ("parent", "child") and not asked.begins_turn


shapes = st.lists(st.tuples(st.sampled_from("aक語😀"), st.integers(1, 3000)), max_size=30)


def lines_of(shapes):
    return [HookLine(str(n), "v1", "- " + char * length) for n, (char, length) in enumerate(shapes)]


@given(shapes)
def test_everything_is_told_once_within_the_limit(shapes):
    items, plenty = lines_of(shapes), Allowance(10**9)
    opening, known = HookContext((format_heading(["😀" * 500] * 9, "😀" * 500),)), {}
    left = {item.key for item in items}
    while left:
        answer, told = tell_entries(opening, items, plenty, known)
        assert told.keys() & left and not any(map(str.isdigit, told.keys() & known.keys()))
        known, left = known | told, left - told.keys()
        assert answer.waiting == len(left)
        assert len(str(answer).encode()) <= 8000
    assert str(tell_entries(opening, items, plenty, known)[0]) == ""
    assert len(cut_to_limit("\n".join(item.line for item in items)).encode()) <= 8000


@given(shapes, st.integers(1, 30_000), st.integers(1, 5))
def test_a_session_is_told_no_more_than_its_budget_and_the_rest_is_counted(shapes, budget, size):
    items, opening, known, total = lines_of(shapes), HookContext(("Heading",)), {}, 0
    for at in [*range(0, len(items), size)] * 2:
        asked = items[at : at + size]
        new = [item for item in asked if not {item.key, f"{item.key}/counted"} & known.keys()]
        answer, told = tell_entries(opening, asked, Allowance(budget), known)
        if new and budget - total > 200:
            assert len(answer.lines) - 1 + answer.waiting + answer.withheld >= len(new)
        known, total = known | told, total + len(str(answer).encode())
    assert total <= budget


def test_comments_sign_offs_and_the_diff_are_no_message():
    text = f"\nSigned-off-by: A <a@b>\n; Say why\n; {'-' * 24} >8 {'-' * 24}\n; diff:\n+line\n"
    mark = messages.find_comment_mark(text, "auto", is_final=False)
    assert mark == ";" and messages.list_message_lines(text, mark) == []
