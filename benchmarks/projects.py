"""Listing projects and tasks, and assembling a task's context, against a CLI brief."""

import kontext
from benchmarks import fixtures
from benchmarks.measuring import cli, times_in_turn
from benchmarks.report import Comparison, compared
from kontext.adapters.state.file import StateFile
from kontext.adapters.state.project_tables import ProjectState
from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.editing import EMPTY
from tests.repos import commit

PROJECTS, TASKS_EACH, REFERENCES, ENTRIES = 1000, 10, 20, 1000
ROUNDS, TARGET = 11, 3.0
DOCUMENT = "Each line of an invoice is rounded to the cent before tax.\n" * 280  # 16 KiB


def fill(root):
    with ProjectState(StateFile(f"{root}/.git")).writing() as transaction:
        for number in range(PROJECTS):
            id, instructions = transaction.new_id("project"), "Work in small steps. " * 20
            created = editing.create(id, f"Topic {number}", instructions, EMPTY, []).unwrap()
            project = transaction.save_project(created)
            message = lifecycle.compose_message(
                project, "Review the order of the steps", []
            ).unwrap()
            for _ in range(TASKS_EACH):
                task = lifecycle.create(transaction.new_id("task"), project, message, str(root))
                transaction.save_task(task.unwrap())


def build(base):
    """A checkout, and the ids of a project, its assets and a task that refers to them all."""
    documents = {f"docs/{n}.md": f"# Part {n}\n{DOCUMENT}" for n in range(REFERENCES // 2)}
    root = fixtures.with_entries(base / "home", ENTRIES)
    for checkout in (root / "sub", root):
        commit(checkout, "Add documents", documents)
    fill(root)
    workspace, project = kontext.open(root).unwrap(), "project-1"
    paths = [folder + name for folder in ("", "sub/") for name in documents]
    assets = [workspace.project_add_asset(project, path).unwrap().asset.id for path in paths]
    return root, project, assets, workspace.task_create(project, "Go", refs=assets).unwrap().task.id


def run(bench):
    root, project, assets, task = build(bench.folder)
    refs = [word for asset in assets for word in ("--ref", asset)]
    cases = {
        "List 1,000 projects": (["project", "list", "--json"], "Topic 0"),
        "Search them": (["project", "list", "--search", "topic 77"], "Topic 77"),
        "List 10,000 tasks": (["task", "list", "--json"], '"task-1"'),
        "List one project's": (["task", "list", "project-7"], "task-70"),
        "Assemble 20 references": (["task", "context", task, "--json"], "Part 9"),
        "Create a task with them": (["task", "create", project, "--message", "Go", *refs], "Go"),
    }
    actions = [cli(root, "brief", "--focus", "sub/src/m7", expecting="kx:sub/d00507")]
    actions += [cli(root, *arguments, expecting=wanted) for arguments, wanted in cases.values()]
    brief, *medians = times_in_turn(actions, bench.rounds(ROUNDS))
    return compared(
        Comparison(name, taken, "CLI brief", brief, TARGET)
        for name, taken in zip(cases, medians, strict=True)
    )
