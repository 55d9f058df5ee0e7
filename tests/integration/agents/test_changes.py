"""What a task changed, a worktree of its own, and pins beside a checkout that has moved on."""

import json
import os
import shutil
from dataclasses import replace

from kontext.adapters.cache import activity_log
from kontext.app.session import open_session
from kontext.app.table import perform
from kontext.app.workbench.operations.review import TaskReviewRequest
from tests.integration import program
from tests.integration.agents.bench import Bench, eventually
from tests.repos import add_submodule, commit, entry, git, new_repo, save


def test_only_what_changed_during_a_turn_is_the_tasks(bench, tmp_path):
    root = bench.root
    add_submodule(root, new_repo(tmp_path / "origin", {"rates.md": "5\n"}), "prices")
    commit(root, "More", {"gone.md": "Bye.\n", ".gitignore": "*.log\n"})
    save(root, {"spec.md": "Mine.\n", "own.md": "Mine.\n"})
    index = (root / ".git/index").read_bytes()
    run = bench.start("task", "run", task := bench.task("wait"))
    eventually(lambda: bench.sent("session/prompt"))
    (root / "gone.md").unlink()
    odd = {"a\tb\n.md": "New.\n", ".env": "KEY=hunter2\n", "big.txt": "x\n" * 2**20, "x.log": ""}
    save(root, {"spec.md": "Mine.\nIts.\n", **odd})
    commit(root / "prices", "Raise", {"rates.md": "7\n"})
    while_running = bench.workspace.task_changes(task).unwrap().files
    bench.release()
    assert run.wait(60) == 0
    save(root, {"own.md": "Mine, later.\n", "spec.md": "Rewritten.\n"})

    files = bench.workspace.task_changes(task).unwrap().files
    assert [replace(file, doubt=None) for file in files] == list(while_running)
    assert all("reported no edit" in file.doubt for file in files)
    assert (root / ".git/index").read_bytes() == index
    assert [(file.path, file.change, file.added, file.removed) for file in files] == [
        (".env", "added", None, None),
        ("a\tb\n.md", "added", 1, 0),
        ("big.txt", "added", None, None),
        ("gone.md", "deleted", 0, 1),
        ("prices/rates.md", "modified", 1, 1),
        ("spec.md", "modified", 1, 0),
    ]
    asked = bench.workspace.task_changes(task, paths=["spec.md", ".env"]).unwrap().files
    assert [file.diff for file in asked] == [None, "@@ -1 +1,2 @@\n Mine.\n+Its.\n"]
    shutil.rmtree(root / ".git/kontext/objects")
    assert bench.workspace.task_changes(task).unwrap().notes[0].code == "git_failed"


def test_a_rename_is_one_change_with_the_edits_of_earlier_turns(bench):
    words = "These words are enough for git to know the file again. " * 2
    commit(bench.root, "More", {"old.md": f"{words.strip()}\nGone.\n"})
    task = bench.task(f"write old.md {words}")
    assert bench.run("task", "run", task).returncode == 0
    run = bench.start("task", "send", task, "--message", "wait")
    eventually(lambda: len(bench.sent("session/prompt")) == 2)
    (bench.root / "old.md").rename(bench.root / "new.md")
    bench.release()
    assert run.wait(60) == 0
    changes = bench.workspace.task_changes(task, paths=["old.md"]).unwrap()
    assert str(changes).startswith("renamed old.md to new.md (+0 -1)\n")
    assert len(bench.workspace.task_changes(task).unwrap().files) == 1


def review_task(bench, task):
    session = open_session(str(bench.root), os.environ).unwrap()
    return perform(session, TaskReviewRequest(task)).unwrap()


def test_edits_between_two_turns_are_in_no_list_diff_count_or_review(bench):
    commit(bench.root, "Decide", entry("quiet", "No prints", "*.py", forbid="[print]"))
    commit(bench.root, "Begin", {"a.py": "start\n"})
    task = bench.task("write a.py print(1)")
    assert bench.run("task", "run", task).returncode == 0
    save(bench.root, {"a.py": "print(1)\nprint('mine')\n", "spec.md": "Mine.\n"})
    message = "write a.py print(1)\nprint('mine')\nprint(2)"
    assert bench.run("task", "send", task, "--message", message).returncode == 0

    [listed] = bench.workspace.task_changes(task).unwrap().files
    assert (listed.path, listed.added, listed.removed, listed.doubt) == ("a.py", 2, 1, None)
    [file] = bench.workspace.task_changes(task, paths=["a.py"]).unwrap().files
    changed = [line for line in file.diff.split("\n") if line.startswith(("+", "-"))]
    assert changed == ["-start", "+print(1)", "+print(2)"]
    assert [each.line for each in review_task(bench, task).violations] == [1, 3]

    run = bench.start("task", "send", task, "--message", "wait")
    eventually(lambda: len(bench.sent("session/prompt")) == 3)
    (bench.root / "a.py").rename(bench.root / "b.py")
    bench.release()
    assert run.wait(60) == 0
    assert str(bench.workspace.task_changes(task).unwrap()).startswith(
        "renamed a.py to b.py (+2 -1)"
    )
    assert [each.line for each in review_task(bench, task).violations] == [1, 3]


def test_a_tasks_review_keeps_a_line_that_git_counts_or_spells_in_its_own_way(bench):
    rule = entry("quiet", "No prints", "*.py", forbid="[print]")
    commit(bench.root, "Decide", {**rule, ".gitattributes": "id.py ident\n"})
    run = bench.start("task", "run", task := bench.task("wait"))
    eventually(lambda: bench.sent("session/prompt"))
    (bench.root / "cr.py").write_bytes(b"# a\rb\nprint(1)\n")
    save(bench.root, {"id.py": "print('$Id: 1 $')\n"})
    bench.release()
    assert run.wait(60) == 0
    assert [each.file for each in review_task(bench, task).violations] == ["cr.py", "id.py"]


def test_what_another_task_or_session_edited_meanwhile_says_so(bench):
    root = bench.root
    commit(root, "Decide", entry("quiet", "No prints", "*.py", forbid="[print]"))
    run = bench.start("task", "run", task := bench.task("wait"))
    eventually(lambda: bench.sent("session/prompt"))
    other = bench.task("write task.py print()")
    assert bench.run("task", "run", other).returncode == 0
    for session, name in (("next-door", "session.py"), ("only", "own.py")):
        save(root, {name: "pass\n"})
        event = {"session_id": session, "hook_event_name": "PostToolUse", "cwd": str(root)}
        event |= {"tool_name": "Write", "tool_input": {"file_path": str(root / name)}}
        program.kontext(
            root, "hook", "--host", "claude", stdin=json.dumps(event), env=bench.environment
        )

    def read_doubts(id):
        return {it.path: it.doubt for it in bench.workspace.task_changes(id).unwrap().files}

    expected = {
        "task.py": f"{other} edited it meanwhile",
        "session.py": "another agent session may have edited it meanwhile",
    }
    assert read_doubts(task) == expected | {"own.py": None}
    bench.release()
    assert run.wait(60) == 0
    os.unlink(activity_log.locate_log(f"{root}/.git"))
    assert read_doubts(task).items() > expected.items() and read_doubts(other) == {"task.py": None}
    assert f"{other} edited it" in str(bench.workspace.task_changes(task).unwrap())
    assert [note.code for note in review_task(bench, task).notes] == ["in_doubt"]


def test_a_new_worktree_has_the_submodules_and_a_name_of_its_own(bench, estate):
    workspace = Bench(estate.app, bench.environment).workspace
    origin = git(estate.billing, "remote", "get-url", "origin")
    shutil.rmtree(estate.base / "remote")
    save(estate.app, {"web/login.py": "staged\n"})
    git(estate.app, "add", "web")

    def create(**options):
        return workspace.task_create("project-1", "Fix -- it!", worktree=True, **options)

    first, second = create().unwrap(), create(dir="billing/ledger").unwrap()
    new = estate.base / "app.worktrees/fix-it"
    assert [first.task.checkout, second.task.checkout] == [str(new), f"{new}-2/billing/ledger"]
    assert [note.code for note in first.notes] == ["left_behind"]
    assert git(new, "status", "--short", "--branch") == "## task-fix-it"
    assert git(estate.app, "status", "--short") == "M  web/login.py"
    assert (new / "billing/ledger/lib/post.py").exists()
    assert git(new / "billing", "remote", "get-url", "origin") == origin
    assert workspace.task_context(second.task.id, dir=second.task.checkout).unwrap().message

    assert create(mode="x" * 5000).failure().code == "limit"
    assert "fix-it-3" not in git(estate.app, "worktree", "list") + git(estate.app, "branch")

    git(new / "billing", "worktree", "add", "-b", "deep", deep := estate.base / "deep")
    workspace.capture("learning", "Noted there", dir=str(deep)).unwrap()
    assert all(item.root for item in workspace.inbox(all=True).unwrap().items)


def test_a_pin_is_told_from_an_older_checkout_and_a_file_that_is_gone(bench):
    workspace, project, root = bench.workspace, bench.project, bench.root

    def marks():
        [pin] = workspace.project_show(project).unwrap().project.assets
        return [name for name in ("has_newer", "is_ahead", "is_gone") if getattr(pin, name)]

    commit(root, "Think again", {"spec.md": "After tax.\n"})
    asset = bench.asset()
    git(root, "checkout", "--quiet", "-b", "side", "HEAD~")
    commit(root, "Unrelated", {"other.md": ""})
    assert marks() == ["is_ahead"]
    assert workspace.project_update(project, asset).failure().code == "no_latest_revision"
    commit(root, "Think otherwise", {"spec.md": "No tax.\n"})
    assert marks() == ["has_newer"]
    git(root, "rm", "--quiet", "spec.md")
    commit(root, "Forget")
    assert marks() == ["is_gone"]

    bench.define('connectors.tracker.command = ["tracker-mcp"]')
    workspace.project_add_connector(project, "tracker").unwrap()
    bench.settings.unlink()
    assert workspace.project_show(project).unwrap().project.connectors[0].is_gone


def test_a_tasks_review_has_the_rules_that_main_has_adopted(bench):
    root = bench.root
    git(root, "branch", "older")
    commit(root, "Decide", entry("quiet", "No prints", "src/**", forbid="[print]"))
    git(root, "checkout", "-q", "older")
    run = bench.start("task", "run", task := bench.task("wait"))
    eventually(lambda: bench.sent("session/prompt"))
    save(root, {"src/a.py": "print()\n"})
    bench.release()
    assert run.wait(60) == 0
    review = review_task(bench, task)
    assert [(each.ref, each.file) for each in review.violations] == [("kx:quiet", "src/a.py")]


def test_a_task_follows_its_worktree_though_another_takes_the_place(bench, tmp_path):
    first, second = tmp_path.resolve() / "first", tmp_path.resolve() / "second"
    git(bench.root, "worktree", "add", first)
    task = bench.workspace.task_create(bench.project, "Hello", dir=str(first)).unwrap().task.id
    assert bench.run("task", "run", task).returncode == 0
    git(bench.root, "worktree", "move", first, second)
    git(bench.root, "worktree", "add", "--detach", first)
    assert bench.show(task).checkout == str(second)
    bench.workspace.task_queue(task, "Again").unwrap()
    assert bench.run("task", "run", task).returncode == 0
    assert bench.sent("session/load")[-1]["params"]["cwd"] == str(second)
    assert not bench.workspace.task_changes(task).unwrap().notes


def test_a_task_runs_on_while_its_clone_becomes_a_submodule(bench):
    run = bench.start("task", "run", task := bench.task("wait"))
    eventually(lambda: bench.sent("session/prompt"))
    git(bench.root.parent, "init")
    git(bench.root.parent, "submodule", "add", f"./{bench.root.name}")
    assert bench.show(task).state == "running"
    bench.release()
    assert (run.wait(60), bench.show(task).state) == (0, "completed")
