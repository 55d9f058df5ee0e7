"""Time listing and context assembly against a CLI brief, and exit 1 on a missed target.

python -m benchmarks.projects
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import kontext
from benchmarks.hooks import files, timed
from kontext.adapters.sqlite.projects import ProjectState
from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.templates import EMPTY
from tests.repos import add_submodule, isolated_environment, new_repo

PROJECTS, TASKS_EACH, REFERENCES, ENTRIES = 1000, 10, 20, 1000
ROUNDS, TARGET = 11, 3.0
DOCUMENT = "Each line of an invoice is rounded to the cent before tax.\n" * 280  # 16 KiB


def fill(root):
    with ProjectState(f"{root}/.git").writing() as ledger:
        for number in range(PROJECTS):
            id, instructions = ledger.new_id("project"), "Work in small steps. " * 20
            created = editing.create(id, f"Topic {number}", instructions, EMPTY, []).unwrap()
            project = ledger.save_project(created)
            message = lifecycle.compose(project, "Review the order of the steps", []).unwrap()
            for _ in range(TASKS_EACH):
                task = lifecycle.create(ledger.new_id("task"), project, message, str(root))
                ledger.save_task(task.unwrap())


def build(base):
    """A checkout, and the ids of a project, its assets and a task that refers to them all."""
    documents = {f"docs/{n}.md": f"# Part {n}\n{DOCUMENT}" for n in range(REFERENCES // 2)}
    root = new_repo(base / "home", files(ENTRIES // 2) | documents)
    add_submodule(root, new_repo(base / "origin", files(ENTRIES // 2) | documents), "sub")
    fill(root)
    workspace, project = kontext.open(root).unwrap(), "project-1"
    paths = [folder + name for folder in ("", "sub/") for name in documents]
    assets = [workspace.project_add_asset(project, path).unwrap().asset.id for path in paths]
    return root, project, assets, workspace.task_create(project, "Go", refs=assets).unwrap().task.id


def main():
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder).resolve()
        os.environ.update(isolated_environment(base))
        root, project, assets, task = build(base)
        refs = [word for asset in assets for word in ("--ref", asset)]
        cases = {
            "brief": (["brief", "--focus", "sub/src/m7"], "Decision 7"),
            "list 1,000 projects": (["project", "list", "--json"], "Topic 0"),
            "search them": (["project", "list", "--search", "topic 77"], "Topic 77"),
            "list 10,000 tasks": (["task", "list", "--json"], '"task-1"'),
            "list one project's": (["task", "list", "project-7"], "task-70"),
            "assemble 20 references": (["task", "context", task, "--json"], "Part 9"),
            "create a task with them": (
                ["task", "create", project, "--message", "Go", *refs],
                "Go",
            ),
        }
        samples = {name: [] for name in cases}
        for _ in range(1 + ROUNDS):  # in turn, so that a drifting machine slows them all
            for name, (arguments, expected) in cases.items():
                taken, output = timed("kontext", *arguments, cwd=root)
                assert expected in output, output[:300]
                samples[name].append(taken)
    medians = {name: statistics.median(taken[1:]) for name, taken in samples.items()}
    for name, taken in medians.items():
        print(
            f"{name:26}{taken:7.1f} ms = {taken / medians['brief']:4.2f} x brief; target {TARGET}"
        )
    return max(medians.values()) > TARGET * medians["brief"]


if __name__ == "__main__":
    sys.exit(main())
