"""A hook does not repeat what its host loads from exported files, and tells it when in doubt."""

import html
import json
import re

import kontext
from tests.integration.hooks.test_turns import Session
from tests.repos import commit, entry, git, new_repo, save

CARTS = entry("carts", "Carts expire", "src/**")


def test_an_entry_is_left_to_the_host_only_where_it_loads_it(tmp_path):
    root = new_repo(tmp_path.resolve() / "shop", CARTS | {"src/a.py": ""})
    [file] = kontext.open(root).unwrap().export("claude", write=True).unwrap().changes
    git(root, "worktree", "add", "../other")
    transcript = tmp_path / "projects" / re.sub(r"\W|_", "-", str(root)) / "session.jsonl"
    transcript.parent.mkdir(parents=True)
    content = {"path": str(root / file.file), "content": file.text}
    loaded = {"attachment": {"type": "nested_memory", "content": content}}

    def is_told(tool, rows=(), session=None, file=root / "src/a.py", **fields):
        transcript.write_text("".join(json.dumps(r, separators=(",", ":")) + "\n" for r in rows))
        event = {"tool_name": tool, "tool_input": {"file_path": str(file)}}
        event |= {"transcript_path": str(transcript)} | fields
        return "Carts expire" in (session or Session(root)).send("PreToolUse", **event)

    assert not is_told("Read") and not is_told("Edit", [loaded])
    assert is_told("Edit") and is_told("Edit", [loaded, {"subtype": "compact_boundary"}])
    assert is_told("Edit", [loaded], agent_id="helper")
    assert is_told("Read", transcript_path=str(tmp_path / "another-host/events.jsonl"))
    assert is_told("Read", file=root.with_name("other") / "src/a.py")
    # The host did not load it after all.
    session = Session(root)
    assert not is_told("Read", session=session)
    session.send("UserPromptSubmit")
    assert is_told("Read", session=session)
    # The export is out of date, and then only the copy that the host has loaded is.
    commit(root, "Reword", entry("carts", "Carts expire daily", "src/**"))
    assert is_told("Read")
    kontext.open(root).unwrap().export("claude", write=True).unwrap()
    assert is_told("Read", [loaded]) and not is_told("Read")


def test_copilot_cli_is_known_by_a_transcript_that_its_events_do_not_name(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    files = entry("carts", "Carts expire in < 1 day", "src/**") | {"src/a.py": ""}
    root = new_repo(tmp_path.resolve() / "shop", files)
    [file] = kontext.open(root).unwrap().export("copilot", write=True).unwrap().changes
    text = f"Custom instructions from {file.file}. Apply these:\n{html.escape(file.text)}"
    added = [{"content": text, "source": "instruction-discovery"}]
    loaded = {"data": {"input": {"toolResult": {"newMessages": added}}}}

    def is_told(tool, *rows):
        session = Session(root)
        lines = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        save(tmp_path, {f"session-state/{session.id}/events.jsonl": lines} if rows else {})
        given = {"path": str(root / "src/a.py")}
        return "Carts expire" in session.send("PreToolUse", tool_name=tool, tool_input=given)

    assert not is_told("Read", {}) and not is_told("Edit", loaded)
    assert is_told("Read") and is_told("Edit", loaded | {"agentId": "helper"})
    assert is_told("Edit", loaded, {"type": "session.compaction_complete"})
