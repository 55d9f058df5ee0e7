"""The main journey: Chromium, OpenCode itself, and the stand-in model."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.agents import offline, tracker
from tests.agents.model import Call, Fail, Hang, Say, StandInModel, Think
from tests.integration.agents.bench import Bench
from tests.integration.workbench.serving import Server
from tests.integration.workbench.using import answers, box, button, chosen, log, said, send, state
from tests.repos import add_submodule, new_repo

pytestmark = pytest.mark.slow

SPEC, INSTRUCTIONS = "Discounts come before tax.", "Keep the public API stable."
STEP = {"content": "Read the ticket", "status": "in_progress", "priority": "high"}
SCRIPT = "<img src=x onerror=alert(1)>"


@pytest.fixture
def model():
    with StandInModel() as running:
        yield running


@pytest.fixture
def bench(model, tmp_path):
    root = new_repo(tmp_path.resolve() / "shop")
    add_submodule(root, new_repo(tmp_path / "origin", {"spec.md": SPEC}), "prices")
    agent = offline.opencode(tmp_path / "home", model.url, permission={"edit": "ask"})
    with Bench(root, agent.environment) as made:
        made.define_agent("opencode", agent.program, "acp")
        made.define(
            f"connectors.tracker.command = {json.dumps([sys.executable, tracker.__file__])}"
        )
        made.define('connectors.tracker.env = { TRACKER_TOKEN = "abc" }')
        yield made


def test_from_a_new_project_to_a_conversation_that_outlives_the_server(page, bench, model, server):
    page.clock.install()
    page.goto(server.address)
    button(page, "New project").click()
    page.get_by_label("Name").fill("Checkout")
    page.get_by_label("Instructions").fill(INSTRUCTIONS)
    button(page, "Create project").click()
    button(page, "Add tracker").click()
    page.get_by_role("tab", name="Assets").click()
    button(page, "Add asset").click()
    page.keyboard.type("spec")
    page.get_by_role("option", name="prices/spec.md").click()
    expect(page.get_by_role("list", name="Assets")).to_contain_text("prices/spec.md")

    pause = Hang()
    write = Call("write", {"filePath": str(bench.root / "new.txt"), "content": "text"})
    (bench.root / "new.txt").write_text("draft")
    model.script(
        [Think("Let me look."), Call("tracker_ticket", {}), Call("todowrite", {"todos": [STEP]})],
        [write],
        [Say("It is **sound**"), pause, Say(f" {SCRIPT}")],
    )
    box(page).press_sequentially("Review @spec")
    page.keyboard.press("Enter")
    expect(chosen(page)).to_have_text(["prices/spec.md"])
    page.keyboard.type("the order\n")

    expect(said(page).get_by_role("listitem")).to_contain_text("prices/spec.md")
    question = page.get_by_role("group", name="Permission request")
    expect(question.get_by_text("+text")).to_have_count(1)
    button(question, "Allow once").click()
    expect(page.get_by_role("region", name="The agent’s plan")).to_contain_text(STEP["content"])
    expect(log(page)).not_to_contain_text("todo")
    expect(answers(page).locator("strong")).to_have_text("sound")
    expect(state(page)).to_have_text("Running")
    pause.release.set()
    expect(state(page)).to_have_text("Completed")
    expect(answers(page)).to_have_text([f"It is sound {SCRIPT}"])
    expect(log(page)).to_contain_text(
        re.compile("Reasoning.*Allowed.*Worked for.*last request: 120 tokens in", re.S)
    )
    trail = page.get_by_role("navigation", name="Breadcrumb")
    expect(trail).to_have_text("Projects / Checkout / Review prices/spec.md the order")
    assert INSTRUCTIONS in model.requests[0].system and SPEC in model.requests[0].user
    assert "Ticket for abc" in model.requests[1].tool_results
    log(page).locator("summary", has_text="Edit").click()
    expect(log(page)).to_contain_text(re.compile("-draft\n.*\\+text", re.S))

    page.reload()
    expect(answers(page)).to_have_count(1)
    place = page.url
    assert server.stop() == 0
    expect(page.get_by_text("The workbench has stopped")).to_be_visible()
    page.goto(Server(bench, server.port).address)
    expect(answers(page)).to_have_text([f"It is sound {SCRIPT}"])
    expect(said(page).get_by_role("listitem")).to_contain_text("prices/spec.md")
    expect(log(page)).not_to_contain_text(SPEC)
    assert page.url == place

    retried = Hang()
    model.script([Fail("slow down", 429)], [retried, Say("Thinking on"), Hang()])
    send(page, "And now?")
    model.wait_for(5)  # OpenCode retries, and says nothing of it
    page.clock.fast_forward(60_000)
    expect(log(page)).to_contain_text(re.compile("Nothing from opencode for .* rate-limited"))
    retried.release.set()
    expect(answers(page).nth(1)).to_have_text("Thinking on")
    assert "It is **sound**" in model.requests[-1].assistant
    send(page, "And later?")
    expect(said(page).last).to_contain_text("Queued")
    button(page, "Stop").click()
    expect(state(page)).to_have_text("Cancelled")
    button(said(page).last, "Edit").click()
    expect(box(page)).to_have_value("And later?")
    expect(said(page)).to_have_count(2)
    assert model.requests[-1].dropped.wait(60)


@pytest.mark.variant
def test_a_models_errors_follow_their_message_and_a_withdrawn_one_is_forgotten(
    page, model, tmp_path
):
    agent = offline.codex(tmp_path / "home", model.url)
    with Bench(new_repo(tmp_path.resolve() / "shop"), agent.environment) as bench:
        bench.define_agent("codex", agent.program)
        todo = bench.workspace.project_add_todo(bench.project, "Old plan").unwrap().todo
        model.script(*([Fail(f"No, {status}.", status)] for status in (429, 500, 401)))
        page.goto(Server(bench).at(task=bench.task("Old words", todo.id)))
        for press, shown in [
            ("Run", "429 Too Many"),
            ("Retry", "high demand"),
            ("Retry", "is not logged in"),
        ]:
            button(page, press).click()
            expect(log(page).get_by_role("alert")).to_contain_text(shown)
        expect(log(page)).to_contain_text(re.compile("Old words.*429.*Continue.*log in", re.S))
        expect(answers(page)).to_have_count(0)
        assert model.requests[-1].user.count("Old words") == 1

        button(page, "Withdraw and edit").click()
        expect(said(page)).to_have_count(0)
        button(page, "Remove Old plan").click()
        send(page, "New words")
        expect(state(page)).to_have_text("Completed")
        assert "New words" in model.requests[-1].user and "Old " not in str(model.requests[-1].body)
