"""A broken rule reaches the agent after its edit and at the end of its turn, and stops a commit."""

import os
import subprocess

import pytest

from kontext.app.hooks.agent import compose_context
from kontext.app.session import open_session
from kontext.domain.hosts.events import parse_event
from tests.integration.program import kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save

BAD = "pickle.load(f)\n"
RULES = entry("no-pickle", "Never load pickles", "src/**", "They run code.", forbid="[pickle]")
RULES |= entry("documented", "The API is documented", "api.py", changes_with="[api.md]")


@pytest.fixture
def app(tmp_path):
    return new_repo(tmp_path / "app", RULES | {"src/old.py": BAD + "a = 1\n", "api.py": ""})


def told(root, name, **fields):
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(root)} | fields
    parsed = parse_event("claude", event)
    said = compose_context(open_session(root, os.environ).unwrap(), parsed)
    return [line.split("`")[1] for line in said.split("\n") if line.startswith("- `")]


def edit(root, file, text):
    save(root, {file: text})
    return told(root, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(root / file)})


def test_once_after_the_edit_and_once_at_the_end(app):
    save(app, {"src/users.py": BAD})
    told(app, "UserPromptSubmit")
    assert edit(app, "src/old.py", "# why\n" + BAD + "a = 1\n") == []
    assert edit(app, "src/a.py", BAD) == ["src/a.py:1"]
    assert edit(app, "src/a.py", "\n" + BAD) == edit(app, "src/a.py", "") == []
    assert edit(app, "src/a.py", "\n" + BAD) == ["src/a.py:2"]
    assert edit(app, "src/b.py", BAD) == ["src/b.py:1"]
    assert edit(app, "api.py", "b = 2\n") == ["api.py:1"]
    commit(app, "Past the hook", {"src/b.py": "", "api.md": "b\n"})
    assert (told(app, "Stop"), told(app, "Stop")) == (["src/a.py:2"], [])


def test_a_renamed_file_is_not_new_and_a_deleted_rule_still_holds(app):
    os.rename(app / "src/old.py", app / "src/older.py")
    os.remove(app / ".ai/decisions/no-pickle.md")
    assert edit(app, "src/older.py", BAD + "a = 1\npickle\n") == ["src/older.py:3"]


def test_in_a_submodule(app, tmp_path):
    outer = new_repo(tmp_path / "outer")
    add_submodule(outer, app, "lib")
    assert edit(outer, "lib/src/a.py", BAD) == told(outer, "Stop") == ["lib/src/a.py:1"]


def test_the_pre_commit_hook_stops_what_is_committed(app):
    assert kontext(app, "hooks", "install").returncode == 0
    save(app, {"src/old.py": BAD + "pickle.loads(b)\n"})
    stopped = subprocess.run(
        ["git", "commit", "-am", "Harm"], cwd=app, capture_output=True, text=True
    )
    assert stopped.returncode == 1 and "`src/old.py:2`" in stopped.stderr
    save(app, {"src/a.py": "pickle.load(f)  # kontext: allow no-pickle\n"})
    git(app, "add", "src/a.py")
    git(app, "commit", "-m", "Waive")
