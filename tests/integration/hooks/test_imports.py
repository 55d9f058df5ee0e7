"""What a hook imports. An agent waits for it at every tool call, and imports are most of that wait.

The budgets count kontext's functions and classes, so that they are the same on every machine. A
merge of two files must fit in them; raise one only for work that every such hook really needs.
"""

import ast
import json
import os
import re
import shutil
from pathlib import Path

from tests.integration.program import kontext

ROOT = Path(__file__).parents[3]
HEAVY = {
    "msgspec",
    "click",
    "pygit2",
    "mcp",
    "rich",
    "yaml",
    "markdown_it",
    "docutils",
    "re2",
    "subprocess",
}


def run_hook(folder, **event):
    """What a warm hook says, and the modules that it loads."""
    for session in ("cold", "warm"):
        sent = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(folder)} | event
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        ran = kontext(folder, "hook", "--host", "claude", stdin=json.dumps(sent), env=environment)
    return ran.stdout, set(re.findall(r"\| +([\w.]+)$", ran.stderr, re.MULTILINE))


def count_definitions(modules):
    files = (ROOT / f"{name.replace('.', '/')}.py" for name in modules)
    trees = (ast.parse(file.read_text()) for file in files if file.exists())
    kinds = (ast.FunctionDef, ast.ClassDef)
    return sum(isinstance(node, kinds) for tree in trees for node in ast.walk(tree))


def test_a_command_that_names_no_file_loads_almost_nothing(tmp_path):
    said, loaded = run_hook(tmp_path, tool_name="Bash", tool_input={"command": "npm test"})
    assert not said and "kontext.app.hooks.main" in loaded
    assert loaded.isdisjoint(HEAVY | {"returns", "pyrsistent", "sqlite3", "dataclasses"})
    assert count_definitions(loaded) <= 110


def test_a_hook_that_tells_an_entry_loads_only_what_it_needs(tmp_path):
    assert kontext(tmp_path, "demo", ".").returncode == 0
    edit = {"file_path": str(tmp_path / "shop/pricing/src/round.ts")}
    _, beside_a_worktree = run_hook(tmp_path / "shop", tool_name="Edit", tool_input=edit)
    shutil.rmtree(tmp_path / "shop/.git/worktrees")
    (tmp_path / "shop/.git/kontext/cache.sqlite3").unlink()
    said, loaded = run_hook(tmp_path / "shop", tool_name="Edit", tool_input=edit)
    extra = beside_a_worktree - loaded
    assert extra.isdisjoint(HEAVY) and count_definitions(extra) <= 40
    assert "kx:pricing/ties-to-even" in said and loaded.isdisjoint(HEAVY)
    features = {name.split(".")[2] for name in loaded if re.match(r"kontext\.app\.\w+\.", name)}
    assert features <= {"brief", "hooks", "knowledge", "links", "sharing"}
    assert count_definitions(loaded) <= 1420
