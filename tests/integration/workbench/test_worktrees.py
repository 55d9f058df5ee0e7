"""Tasks in worktrees on the page: overlaps, Land and Discard, and what is left afterwards."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.integration.workbench.using import answers, box, button, notices, return_to, rows
from tests.repos import git, new_repo

pytestmark = pytest.mark.slow


def run_in_worktree(bench, message):
    task = bench.workspace.task_create(bench.project, message, worktree=True).unwrap().task
    assert bench.run("task", "run", task.id).returncode == 0
    return task


def test_one_task_lands_and_one_that_conflicts_is_discarded(page, bench, server):
    first = run_in_worktree(bench, "write spec.md First")
    second = run_in_worktree(bench, "write spec.md Second")
    bar, dialog = page.get_by_role("region", name="Worktree"), page.get_by_role("dialog")

    new_repo(Path(first.checkout, "cloned"))
    page.goto(server.at(project=bench.project, task=first.id))
    expect(bar).to_contain_text("task-write-spec-md-first for main")
    bar.get_by_text("1 conflict").click()
    expect(rows(page, "Overlaps")).to_contain_text(["task-write-spec-md-second"])
    button(bar, "Land").click()
    dialog.get_by_role("textbox").fill("Take the first")
    button(dialog, "Land").click()
    expect(notices(page)).to_contain_text(re.compile("Landed on main.*These cannot land.*cloned"))
    shutil.rmtree(Path(first.checkout, "cloned"))
    return_to(page)
    expect(bar).to_contain_text("Landed")
    assert git(bench.root, "log", "-1", "--format=%s") == "Take the first"
    button(bar, "Remove worktree").click()
    button(dialog, "Remove").click()
    expect(bar).to_contain_text("Its worktree is gone")

    page.goto(server.at(project=bench.project, task=second.id))
    button(bar, "Discard").click()
    button(dialog, "Discard").click()
    expect(bar).to_contain_text("Discarded")
    button(notices(page), "Undo").click()
    button(bar, "Discard").click()
    button(dialog, "Discard").click()
    expect(box(page)).to_have_count(0)
    expect(answers(page)).to_contain_text(["Written."])
    page.get_by_role("tab", name="Changes").click()
    expect(rows(page, "Changed files")).to_contain_text(["Second"])
    assert not Path(second.checkout).exists()

    bench.task("Not begun")
    page.goto(server.at(project=bench.project, tab="tasks"))
    expect(rows(page, "Tasks")).to_contain_text(["Not begun", "Discarded", "Landed"])
    page.get_by_label("Hide landed and discarded").check()
    expect(rows(page, "Tasks")).to_have_count(1)
