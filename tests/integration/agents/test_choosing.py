"""The handshake, and a task's mode and model, against the scripted agent."""

import asyncio

import pytest

from kontext.app.agents.runner import Audience, run_task
from kontext.app.session import open_session


def run(bench, task, agent, **choices):
    session, events = open_session(bench.root, bench.environment).unwrap(), []
    running = run_task(session, task, Audience(events.append), agent=agent, **choices)
    return asyncio.run(running).unwrap().failure, events


def steps(bench):
    """The modes and models that the agent was put into, among its prompts."""
    sent = [one for one in bench.sent() if one["method"].startswith(("session/set", "session/pr"))]
    return [one["params"].get("modeId") or one["params"].get("value") or "prompt" for one in sent]


def test_each_turn_runs_with_the_choice_of_the_task_else_the_users_else_a_mode_that_asks(bench):
    workspace, task = bench.workspace, bench.task("Go")
    run(bench, task, "modes")
    assert steps(bench) == ["default", "prompt"]

    bench.define('agents.modes.model = "large"')
    bench.answer("task", "send", task, "--message", "Again", "--mode", "bold")
    workspace.task_queue(task, "Once more").unwrap()
    run(bench, task, "modes")
    assert steps(bench)[2:] == ["large", "bold", "prompt", "bold", "prompt"]

    shown = workspace.task_configure(task, mode="", model="small").unwrap().task
    assert (shown.mode, shown.model) == (None, "small")
    workspace.task_queue(task, "Last").unwrap()
    run(bench, task, "modes")
    assert steps(bench)[7:] == ["small", "default", "prompt"]


def test_the_usual_model_comes_back_though_the_agent_reopens_with_the_last(bench):
    task = bench.task("Go")
    run(bench, task, "modes", model="large")
    for _ in range(2):
        bench.workspace.task_queue(task, "More", model="").unwrap()
        said = run(bench, task, "modes")[1][0]
        assert (said.model, said.mode) == ("small", "default")
    assert steps(bench).count("small") == 1 and len(bench.sent("session/new")) == 2


@pytest.mark.parametrize(
    ("agent", "choices", "code", "said"),
    [
        ("modes", {"mode": "wild"}, "not_offered", "It has: bold, default."),
        ("modes", {"model": "huge"}, "not_offered", "It has: small, large."),
        ("scripted", {"model": "large"}, "not_offered", "no choice of model"),
        ("no-login", {}, "login_required", "A key (Set AGENT_KEY)"),
        ("version-2", {}, "agent_protocol", "speaks version 2"),
    ],
)
def test_nothing_is_sent_to_an_agent_that_cannot_run_it_as_asked(bench, agent, choices, code, said):
    task = bench.workspace.task_create(bench.project, "Go", **choices).unwrap().task.id
    failure, _ = run(bench, task, agent)
    assert failure.code == code and said in bench.show(task).reason
    assert not steps(bench)
    assert run(bench, task, "scripted", mode="", model="")[0] is None


def test_the_user_is_warned_when_no_mode_is_known_to_ask(bench):
    _, events = run(bench, bench.task("Go"), "odd-modes")
    assert ["`bold`" in event.text for event in events if event.type == "notice"] == [True]


def test_an_agents_offer_is_listed_without_a_prompt_even_from_a_running_loop(bench):
    async def ask():
        return bench.workspace.project_agent("modes").unwrap()

    offer = asyncio.run(ask())
    assert [item.id for item in offer.modes + offer.models] == ["bold", "default", "small", "large"]
    assert (offer.default_mode, offer.default_model) == ("default", "small")
    assert "\x1b" not in str(offer) and not steps(bench)
    assert not bench.workspace.project_agent().unwrap().modes
    assert bench.workspace.project_agent("no-login").failure().code == "login_required"
