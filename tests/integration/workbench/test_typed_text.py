"""No typed word is lost, and an action does what was shown."""

import re

import pytest
from playwright.sync_api import expect

from tests.integration.workbench.serving import Server
from tests.integration.workbench.using import (
    answers,
    box,
    button,
    chosen,
    forgive_network_errors,
    log,
    notices,
    picker,
    rows,
    said,
    send,
    state,
)
from tests.repos import commit

pytestmark = pytest.mark.slow


def test_a_projects_page_keeps_what_was_typed_and_changes_what_was_seen(page, bench, server):
    commit(bench.root, "Keep", {"web/notes.txt.bak": "Old."})
    workspace, project, keys = bench.workspace, bench.project, page.keyboard
    texts = ["One\nand a half", "Two", *(f"Step {number}" for number in range(48))]
    first, *_ = [workspace.project_add_todo(project, text).unwrap().todo.id for text in texts]
    page.goto(server.at(project=project))
    todos, instructions = rows(page, "Todos"), page.get_by_label("Instructions")

    page.get_by_label("New todo").press_sequentially("The 51st\n")
    expect(todos.last).to_have_text("The 51st")
    button(todos.nth(1), "Delete todo").dblclick(delay=150)
    expect(notices(page)).to_contain_text("Removed “Two” from Till")
    assert page.evaluate("document.activeElement.ariaLabel") == "Todos"
    button(notices(page), "Undo").click()
    expect(todos.nth(1)).to_have_text("Two")
    expect(todos.nth(2)).to_have_text("Step 0")

    button(todos.first, "Edit todo").click()
    keys.press("Control+End")
    keys.type(" more")
    workspace.project_edit_todo(project, first, text="Newer").unwrap()
    expect(todos.first).to_contain_text("It now says:Newer")
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you read it")
    button(page, "Replace it with mine").click()
    expect(button(todos.first, "Edit todo")).to_be_focused()
    assert workspace.project_show(project).unwrap().project.todos[0].text == f"{texts[0]} more"
    button(page, "Rename").click()
    keys.type("Register\n")
    expect(button(page, "Rename")).to_be_focused()

    page.get_by_role("tab", name="Assets").click()
    button(page, "Add asset").click()
    keys.type("notes.txt")
    expect(page.get_by_role("dialog").get_by_role("option")).to_have_count(1)
    keys.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not committed")
    keys.press("Escape")

    held = []
    page.route("**/add-asset", lambda route: held.append(route))
    box(page).press_sequentially("See @spec")
    with page.expect_request("**/add-asset"):
        picker(page).get_by_role("option", name="spec.md").click()
    keys.type("and")
    expect(box(page)).to_have_value("See spec.md and")
    held[0].continue_()
    expect(chosen(page)).to_have_text(["spec.md"])
    keys.type(" install @types")
    instructions.fill("Be terse.")
    page.get_by_label("Agent").select_option("modes")
    button(page, "Mode and model").click()
    page.get_by_label("Mode", exact=True).select_option("bold")

    other_tab = page.context.new_page()
    other_tab.goto(server.at(project=project))
    expect(other_tab.get_by_label("Instructions")).to_have_value("Be terse.")
    expect(other_tab.get_by_label("Agent")).to_have_value("modes")
    box(other_tab).press("Control+End")
    other_tab.keyboard.type("/node")
    other_tab.close()
    expect(box(page)).to_have_value("See spec.md and install @types/node")
    box(page).press("Control+End")
    keys.type(" @step and more")
    button(page, "Send").click()
    expect(page.get_by_text("is not attached")).to_be_visible()
    button(page, "Send").click()
    expect(said(page)).to_contain_text("See spec.md and install @types/node @step and more")
    expect(state(page)).to_have_text("Completed")
    assert (bench.show("task-1").agent, bench.show("task-1").mode) == ("modes", "bold")

    said(page).get_by_role("link", name="spec.md").click()
    expect(page.get_by_role("dialog")).to_contain_text("Discounts come before tax.")
    expect(page).to_have_url(re.compile("item=asset-.*message=1"))


@pytest.mark.variant
def test_stopped_work_stays_in_view_and_is_called_what_it_is(page, bench, server):
    task = bench.task("First", bench.asset())
    bench.workspace.task_cancel(task).unwrap()  # as a stop while the agent starts
    page.clock.install()
    page.goto(server.at(project=bench.project, task=task))
    send(page, "work")
    expect(said(page).last).to_contain_text(re.compile("spec.md.*FirstNot sent.*Send.*Edit"))
    expect(log(page).locator("summary")).to_have_text("RunmakeRunning")
    page.clock.fast_forward(60_000)
    expect(log(page)).to_contain_text(re.compile("Nothing from scripted for .* still running"))

    send(page, "ask")
    expect(said(page).last).to_contain_text("Queued")
    bench.workspace.project_archive(bench.project).unwrap()
    projects = page.get_by_role("navigation", name="Projects")
    expect(projects).to_contain_text("Archived 1 running")
    bench.workspace.task_cancel(task).unwrap()
    expect(log(page).locator("summary")).to_have_text("RunmakeStopped")
    expect(projects).to_contain_text("No active projects, and 1 archived project.")
    button(page, "Restore").click()
    button(said(page).last, "Send").click()
    expect(button(log(page), "Reject")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_role("group", name="Permission request")).to_contain_text("Not answered")
    expect(state(page)).to_have_text("Cancelled")

    send(page, "ramble")
    expect(log(page)).to_contain_text(re.compile("Not answered.*token limit.*First", re.S))
    button(page, "Withdraw and edit").click()
    expect(said(page).nth(2)).to_contain_text("the agent keeps it")

    server.stop()
    page.goto(Server(bench, server.port).at(project=bench.project, task=task))
    story = "work.*makeStopped.*Stopped.*ask.*Stopped.*ramble.*Failed.*First"
    expect(log(page)).to_contain_text(re.compile(story, re.S))
    button(said(page).last, "Edit").click()
    expect(box(page)).to_have_value("First\n\nramble")
    expect(chosen(page)).to_have_text(["spec.md"])
    expect(said(page)).to_have_count(3)
    expect(answers(page)).to_have_count(0)
    forgive_network_errors(page)
