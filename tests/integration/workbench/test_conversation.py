"""The composer and the conversation in a browser, with the scripted agent."""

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
    picker,
    said,
    send,
    state,
)

pytestmark = pytest.mark.slow

# Lets a test cut the page's stream, as a sleeping laptop would.
CUTTABLE_STREAM = """
const fetched = fetch;
window.streams = [];
window.fetch = (path, options) => {
  if (!path.startsWith("/api/events")) return fetched(path, options);
  streams.push(new AbortController());
  const signal = AbortSignal.any([options.signal, streams.at(-1).signal]);
  return fetched(path, { ...options, signal });
};
"""


def test_the_picker_opens_only_when_it_is_meant_to(page, bench, server):
    bench.asset()
    for text in ("Check rounding", "Check taxes"):
        bench.workspace.project_add_todo(bench.project, text).unwrap()
    page.goto(server.at(project=bench.project))
    keys, options = page.keyboard, picker(page).get_by_role("option")

    box(page).press_sequentially("Ask ann@example.com ")
    expect(picker(page)).to_have_count(0)
    keys.type("@check")
    expect(options).to_have_count(2)
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(box(page)).to_be_focused()
    button(page, "@ Add a reference").click()
    expect(options).to_have_count(3)
    options.first.click()
    expect(chosen(page)).to_have_text(["Check taxes", "spec.md"])
    button(page, "Remove spec.md").click()
    keys.type("@")
    keys.press("Escape")
    keys.type("@bob")
    keys.press("Escape")
    keys.type(" @@media ")
    expect(box(page)).to_have_value("Ask ann@example.com @bob @media ")

    input_method = page.context.new_cdp_session(page)
    composing = {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    input_method.send("Input.imeSetComposition", composing)
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    input_method.send("Input.insertText", {"text": "日本"})
    keys.press("Shift+Enter")
    keys.type("now\n")
    expect(said(page)).to_have_text(["Check taxesAsk ann@example.com @bob @media 日本\nnow"])
    assert len(bench.workspace.task_list().unwrap().tasks) == 1


def test_every_kind_of_item_and_a_question_and_a_queue(page, bench, server):
    page.goto(server.at(project=bench.project))
    send(page, "everything")
    expect(state(page)).to_have_text("Completed")
    for words in ("Reasoning", "Look", "Attachment: image", "Low on credit", "0.5 EUR", "alert"):
        expect(log(page).get_by_text(words)).to_be_visible()
    log(page).get_by_text(re.compile("^Edit")).click()
    expect(log(page).get_by_text("+new")).to_be_visible()

    send(page, "ask")
    expect(page).to_have_title(re.compile("^Permission needed"))
    for text in ("Never mind", "Then this"):
        send(page, text)
        expect(said(page).last).to_contain_text(f"{text}Queued")
        expect(box(page)).to_have_value("")
    button(said(page).nth(2), "Withdraw and edit").click()
    expect(box(page)).to_have_value("Never mind")
    page.reload()
    button(log(page), "Reject").click()
    expect(answers(page)).to_contain_text(["alert", "You chose no.", "Fine."])
    expect(said(page)).to_have_text(["everything", "ask", "Then this"])


def test_a_dropped_stream_reconnects_without_doubling(page, bench, server):
    page.add_init_script(CUTTABLE_STREAM)
    page.goto(server.at(project=bench.project))
    send(page, "wait")
    expect(answers(page)).to_have_text(["Waiting."])
    with page.expect_response(re.compile("/api/events")):
        page.evaluate("streams.at(-1).abort()")
    bench.release()
    expect(state(page)).to_have_text("Completed")
    expect(answers(page)).to_have_text(["Waiting."])
    expect(said(page)).to_have_text(["wait"])


def test_a_failed_send_keeps_the_draft_and_its_chips(page, bench, server):
    page.goto(server.at(project=bench.project))
    box(page).press_sequentially("Hello @spec")
    page.get_by_role("option", name="spec.md").click()  # from the library
    expect(chosen(page)).to_have_text(["spec.md"])
    server.process.kill()
    server.process.wait()
    button(page, "Send").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")

    other_tab = page.context.new_page()
    other_tab.goto(Server(bench, server.port).at(project=bench.project))
    for each in (other_tab, page):
        expect(box(each)).to_have_value("Hello ")
        expect(chosen(each)).to_have_text(["spec.md"])
    expect(page.get_by_text(re.compile("Reconnecting|was restarted"))).to_have_count(0)

    page.get_by_label("Agent").select_option("no-greeting")
    button(page, "Send").click()
    expect(page.get_by_role("alert")).to_contain_text("does not follow the Agent Client Protocol")
    expect(said(page)).to_contain_text(re.compile("spec.md.*Hello.*Not sent"))
    page.get_by_label("Agent").select_option("scripted")
    button(page, "Retry").click()
    expect(answers(page)).to_have_text(["Fine."])
    expect(said(page)).to_have_count(1)
    forgive_network_errors(page)


def test_empty_unknown_and_long_tasks(page, bench, server):
    page.goto(server.at(project=bench.project, task="task-9"))
    expect(page.get_by_text("was not found")).to_be_visible()
    expect(page).to_have_url(re.compile(rf"/\?project={bench.project}$"))

    task = bench.task("First")
    page.goto(server.at(task=task))
    expect(page.get_by_text("This task is empty")).to_be_visible()
    button(page, "Run").click()
    expect(state(page)).to_have_text("Completed")

    bench.lengthen_history(60)
    assert bench.run("task", "send", task, "--message", "Last").returncode == 0
    expect(said(page).last).to_have_text("Last")
    expect(said(page)).to_have_count(20)
    page.get_by_role("button", name="Show earlier history").click()
    expect(said(page)).to_have_count(32)
    expect(said(page).first).to_have_text("First")
