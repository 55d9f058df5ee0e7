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
from tests.repos import commit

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
    keys.press("Tab")
    expect(box(page)).to_be_focused()
    keys.type(" in")
    button(page, "@ Add a reference").click()
    expect(options).to_have_count(3)
    options.first.click()
    expect(chosen(page)).to_have_text(["Check taxes", "spec.md"])
    button(page, "Remove spec.md").click()
    keys.type("@")
    keys.press("Escape")
    keys.type("@bob.b")
    keys.press("Escape")
    keys.type(" @@spec.md ")
    typed = "Ask ann@example.com “Check taxes” in spec.md @bob.b @spec.md "
    expect(box(page)).to_have_value(typed)

    input_method = page.context.new_cdp_session(page)
    composing = {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    input_method.send("Input.imeSetComposition", composing)
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    input_method.send("Input.insertText", {"text": "日本"})
    keys.press("Shift+Enter")
    keys.type("now\n")
    expect(said(page)).to_have_text([f"Check taxes{typed}日本\nnow"])
    assert len(bench.workspace.task_list().unwrap().tasks) == 1

    def sent_last():
        expect(box(page)).to_have_value("")
        message = bench.show("task-1").messages[-1]
        return message.text, [chip.name for chip in message.chips]

    files = ["a/round.ts", "a/cart.ts", "a/index.ts", "b/index.ts", "tax.ts"]
    commit(bench.root, "Add", dict.fromkeys(files, "Text.\n"))
    box(page).fill("Compare @round.ts with @a/cart.ts, @index.ts, `@tax.ts`, @gone.ts and @ann.")
    keys.press("Enter")
    expect(page.get_by_role("region", name="Composer")).to_contain_text(
        re.compile("@index.ts is not attached: 2 files.*@gone.ts is not attached: no committed")
    )
    keys.press("Enter")
    words = "Compare round.ts with a/cart.ts, @index.ts, `@tax.ts`, @gone.ts and @ann."
    assert sent_last() == (words, files[:2])

    held = []
    page.route("**/add-asset", lambda route: held.append(route))
    keys.type("See @tax.t")
    expect(options).to_have_count(1)
    with page.expect_request("**/add-asset"):
        # In one task, so that the page cannot draw itself between them.
        box(page).evaluate("""(box) => [1, 2, 3].forEach(() =>
            box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" })))""")
    expect(button(page, "Send")).to_be_disabled()
    held[0].continue_()
    assert sent_last() == ("See tax.ts", ["tax.ts"]) and len(bench.show("task-1").messages) == 3


def test_every_kind_of_item_and_a_question_and_a_queue(page, bench, server):
    page.goto(server.at(project=bench.project))
    send(page, "everything")
    expect(state(page)).to_have_text("Completed")
    for words in ("Reasoning", "Look", "Attachment: image", "Low on credit", "0.5 EUR", "alert"):
        expect(log(page).get_by_text(words)).to_be_visible()
    expect(page.get_by_role("region", name="The agent’s plan")).to_contain_text("Unfinished")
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


def test_a_lost_reply_stream_or_server_doubles_nothing_and_claims_nothing(page, bench, server):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.add_init_script(CUTTABLE_STREAM)
    page.route(re.compile("/task/(start|send)"), lose_reply)
    page.goto(server.at(project=bench.project))
    send(page, "wait")
    expect(answers(page)).to_have_text(["Waiting."])
    with page.expect_response(re.compile("/api/events")):
        page.evaluate("streams.at(-1).abort()")
    bench.release()
    expect(state(page)).to_have_text("Completed")
    expect(answers(page)).to_have_text(["Waiting."])
    expect(said(page)).to_have_text(["wait"])

    page.route("**/task/send", lambda route: route.abort(), times=1)
    send(page, "wait")  # the same words, and this time they do not arrive
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    button(page, "Send").click()
    expect(box(page)).to_have_value("")
    expect(page.get_by_role("alert")).to_have_count(0)
    send(page, "work")
    expect(said(page)).to_have_text(["wait", "wait", "work"])
    expect(log(page)).to_contain_text("Working…")
    server.process.kill()
    expect(state(page)).to_have_text("Unknown")
    expect(page.locator("body")).not_to_contain_text(re.compile("Working|[Rr]unning"))
    expect(button(page, "Stop")).to_have_count(0)
    forgive_network_errors(page)


def test_each_turn_shows_its_own_model_and_changes_even_after_a_restart(page, bench, server):
    bench.workspace.task_create(bench.project, "crash", mode="shy").unwrap()
    assert bench.run("task", "run", "task-1", "--agent", "odd-modes").returncode == 1
    bench.workspace.task_queue("task-1", "write spec.md First").unwrap()
    bench.workspace.task_withdraw("task-1", 1).unwrap()
    page.goto(server.at(project=bench.project, task="task-1"))
    page.get_by_label("Agent").select_option("modes")
    button(page, "Mode and model").click()
    page.get_by_label("Model", exact=True).select_option("large")
    button(page, "Retry").click()
    expect(state(page)).to_have_text("Completed")
    page.reload()
    started = len(bench.sent("initialize"))
    page.get_by_label("Model", exact=True).select_option("")
    send(page, "write spec.md Second")
    expect(answers(page)).to_have_count(2)
    expect(state(page)).to_have_text("Completed")
    assert len(bench.sent("initialize")) == started

    server.stop()
    page.goto(Server(bench, server.port).at(project=bench.project, task="task-1"))
    turns = log(page).get_by_text(re.compile("^Model "))
    expect(turns).to_have_text(["Model large · mode default", "Model small · mode default"])
    expect(page.get_by_label("Model", exact=True)).to_be_visible()
    assert len(bench.sent("initialize")) == started + 1
    for card, turn, diff in [
        ("Edit", 0, r"-Discounts come before tax.\s\+First"),
        ("Edit", 1, r"-First\s\+Second"),  # its tool call has the id of the first
        ("Changed in this turn", 1, r"-First\s\+Second"),
    ]:
        folded = log(page).locator("details.card", has_text=card).nth(turn)
        folded.click()
        expect(folded).to_contain_text(re.compile(diff))
    forgive_network_errors(page)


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
        expect(box(each)).to_have_value("Hello spec.md ")
        expect(chosen(each)).to_have_text(["spec.md"])
    expect(page.get_by_text(re.compile("Reconnecting|was restarted"))).to_have_count(0)

    page.get_by_label("Agent").select_option("no-greeting")
    button(page, "Send").click()
    expect(page.get_by_role("alert")).to_contain_text("does not follow the Agent Client Protocol")
    expect(said(page)).to_contain_text(re.compile("spec.md.*Hello.*Not sent"))
    page.get_by_label("Agent").select_option("scripted")
    send(page, "With this one")
    expect(answers(page)).to_have_text(["Fine.", "Fine."])
    expect(said(page)).to_have_count(2)
    forgive_network_errors(page)


@pytest.mark.variant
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
