"""Projects and tasks as records: through the CLI and the library, with no agent."""

import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import kontext
from kontext.adapters.state.migrations import MIGRATIONS
from tests.integration.agents.bench import INSTRUCTIONS
from tests.repos import add_submodule, commit, git, new_repo, save


def test_a_project_is_made_found_archived_and_restored(bench):
    made = bench.answer("project", "create", "Účty", "--template", "bugfix")["project"]
    assert "Reproduce" in made["instructions"] and len(made["todos"]) == 3

    def found(*options):
        return [row["id"] for row in bench.answer("project", "list", *options)["projects"]]

    assert found() == [made["id"], bench.project]
    assert found("--search", "UCTY fault") == [made["id"]] and found("--search", "%") == []
    bench.answer("project", "archive", made["id"])
    assert found() == [bench.project] and len(found("--all")) == 2
    for change in (["add-todo", made["id"], "x"], ["add-asset", made["id"], "spec.md"]):
        assert bench.error("project", *change)["code"] == "project_archived"
    assert "Účty" in bench.error("task", "create", made["id"], "--message", "x")["message"]
    assert bench.answer("project", "restore", made["id"])["project"] == made
    assert "template review" in bench.run("project", "choices").stdout
    assert git(bench.root, "status", "--porcelain") == ""


def test_each_configuration_stays_readable_and_saving_keeps_a_skills_pin(bench):
    workspace, project = bench.workspace, bench.project
    commit(bench.root, "Teach", {"tidy/SKILL.md": "Sort imports."})
    assert workspace.project_add_skill(project, "spec.md").failure().code == "not_a_skill"
    skill = workspace.project_add_skill(project, "tidy/SKILL.md").unwrap().skill
    commit(bench.root, "Teach more", {"tidy/SKILL.md": "Sort everything."})
    for _ in range(2):
        saved = workspace.project_configure(project, instructions="Be brief.").unwrap().project
    assert (saved.revision, saved.skills[0].revision) == (3, skill.revision)
    assert "newer revision" in bench.run("project", "show", project).stdout
    before = bench.task("Go", skill.id)
    assert workspace.project_update(project, skill.id).unwrap().project.revision == 4
    systems = [
        workspace.task_context(t).unwrap().system for t in (before, bench.task("Go", skill.id))
    ]
    assert "Sort imports." in systems[0] and "Sort everything." in systems[1]
    first = workspace.project_show(project, revision=1).unwrap().project
    assert (first.instructions, list(first.skills)) == (INSTRUCTIONS, [])
    assert "1 to 4" in workspace.project_show(project, revision=5).failure().hint


def test_an_orchestrator_takes_the_context_and_reports_and_all_of_it_is_logged(bench):
    workspace, project = bench.workspace, bench.project
    todo = workspace.project_add_todo(project, "Audit").unwrap().todo
    task = bench.task("Go", todo.id)
    workspace.project_edit_todo(project, todo.id, text="Rewrite").unwrap()
    assert "Audit" in workspace.task_context(task).unwrap().system
    assert "outcome" in workspace.task_report(task, "failed").failure().message
    workspace.task_report(task, "failed", outcome="No credit").unwrap()
    assert workspace.task_report(task, "completed").failure().code == "illegal_transition"
    workspace.task_report(task, "running").unwrap()
    assert workspace.task_report(task, "completed", outcome="Done").unwrap().task.outcome == "Done"
    assert not workspace.project_show(project).unwrap().project.todos[0].done
    log = bench.answer("project", "activity", project)["activity"]
    actions = "created added created edited running failed running completed"
    assert [one["action"] for one in reversed(log)] == actions.split()
    assert bench.answer("task", "list", project, "--state", "completed")["tasks"][0]["id"] == task


def test_a_task_whose_orchestrator_died_is_not_running(bench):
    task = bench.task("Go")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as orchestrator:
        bench.workspace.task_report(task, "running", pid=orchestrator.pid).unwrap()
        assert bench.show(task).state == "running"
    assert bench.show(task).state == "failed" and "ended before" in bench.show(task).reason


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["project", "create", " "], "bad_argument"),
        (["project", "create", "\udcff"], "bad_argument"),
        (["project", "create", "x", "--template", "y"], "bad_argument"),
        (["project", "show", "\udcff"], "unknown_project"),
        (["project", "remove", "project-1", "asset-9"], "unknown_reference"),
        (["project", "add-connector", "project-1", "x"], "unknown_connector"),
        (["task", "create", "project-1", "--message", "x", "--ref", "y"], "unknown_reference"),
        (["task", "list", "nothing"], "unknown_project"),
        (["task", "context"], "unknown_task"),
        (["task", "history", "task-9"], "unknown_task"),
    ],
)
def test_bad_arguments_are_refused(bench, arguments, code):
    assert bench.error(*arguments)["code"] == code


def test_typed_text_cannot_become_an_escape(bench):
    project = bench.workspace.project_create("a\x1b[2J\nb", instructions="\x1b[2J").unwrap().project
    task = bench.task("\x1b[2J", project=project.id)
    commands = [["project", "list"], ["project", "show", project.id], ["task", "context", task]]
    assert not any("\x1b" in bench.run(*command).stdout for command in commands)


def test_concurrent_changes_all_land(bench):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: bench.workspace.project_add_todo(bench.project, str(n)), range(40)))
    todos = bench.workspace.project_show(bench.project).unwrap().project.todos
    assert len({todo.id for todo in todos}) == 40


def test_state_from_before_projects_opens_whole(tmp_path):
    root = new_repo(tmp_path)
    save(root, {".git/kontext/state.sqlite3": b""})

    def opened():
        return closing(sqlite3.connect(root / ".git/kontext/state.sqlite3", isolation_level=None))

    with opened() as db:
        db.executescript(";".join([*MIGRATIONS[0], "PRAGMA user_version = 1"]))
        db.execute("INSERT INTO trusted_commands VALUES ('[]', '\"make\"', '2026-01-01')")
        columns = [f"'{row[1]}'" for row in db.execute("PRAGMA table_info(candidates)")]
        db.execute(f"INSERT INTO candidates VALUES ({', '.join(columns)})")
        before = set(db.iterdump())
    workspace = kontext.open(root).unwrap()
    assert not workspace.project_list().unwrap().projects
    workspace.project_create("First").unwrap()
    with opened() as db:
        assert before < set(db.iterdump())
        assert db.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)


def test_a_submodules_linked_worktree_sees_the_projects(bench, tmp_path):
    add_submodule(bench.root, new_repo(tmp_path / "origin", {"a.md": "A."}), "sub")
    git(bench.root / "sub", "worktree", "add", "-b", "side", side := tmp_path / "side")
    assert bench.answer("-C", side, "project", "list")["projects"][0]["id"] == bench.project


def test_a_follow_up_takes_the_place_of_a_message_that_never_left(bench):
    workspace, task = bench.workspace, bench.task("Wrong")
    workspace.task_cancel(task).unwrap()
    workspace.task_queue(task, "Right").unwrap()
    assert bench.deliveries(task) == ["withdrawn", "queued"]
    assert workspace.task_list().unwrap().tasks[0].title == "Right"
    assert workspace.task_context(task).unwrap().message == "Right"
