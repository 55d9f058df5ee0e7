"""A task's diff and conversation outlive its worktree."""

import asyncio
import os
from pathlib import Path

from kontext.app.agents.history import load_history
from kontext.app.session import open_session
from tests.repos import add_submodule, git, new_repo


def replay(bench, task):
    session = open_session(bench.root, os.environ | bench.environment).unwrap()
    return str(asyncio.run(load_history(session, task.id)).unwrap())


def test_the_diff_in_a_submodule_and_the_conversation_are_still_read(bench):
    add_submodule(bench.root, new_repo(bench.root.parent / "lib", {"a.md": "Old.\n"}), "lib")
    workspace = bench.workspace
    task = workspace.task_create(bench.project, "write lib/a.md New", worktree=True).unwrap().task
    assert bench.run("task", "run", task.id).returncode == 0
    git(bench.root, "worktree", "remove", "--force", task.checkout)
    [file] = workspace.task_changes(task.id, paths=["lib/a.md"]).unwrap().files
    assert file.diff == "@@ -1 +1 @@\n-Old.\n+New\n"
    assert "Written." in replay(bench, task) and not Path(task.checkout).exists()
