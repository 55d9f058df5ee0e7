"""A hook does not repeat what Claude Code loads from exported files, and tells it when in doubt."""

import json
import re

import kontext
from tests.integration.hooks.test_turns import Session
from tests.repos import commit, entry, git, new_repo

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
