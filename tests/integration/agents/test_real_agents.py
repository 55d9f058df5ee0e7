"""OpenCode and Codex themselves, judged by the requests that reach the stand-in model."""

import json
import os
import signal

import pytest

from tests.agents import offline
from tests.agents.model import Call, Fail, Hang, Say, StandInModel, Think
from tests.integration.agents.bench import (
    INSTRUCTIONS,
    Bench,
    descendants,
    eventually,
    is_gone,
)
from tests.repos import add_submodule, commit, git, new_repo

pytestmark = pytest.mark.slow

BEFORE, AFTER = "Discounts come before tax.", "Discounts come after tax."
BEATING = "for n in $(seq 900); do echo $n >> beats; sleep 0.1; done"
UNASKING = {"opencode": "build", "codex": "workspace-write"}
chiefly_codex = pytest.mark.parametrize(
    "name", [pytest.param("opencode", marks=pytest.mark.variant), "codex"]
)


@pytest.fixture
def model():
    with StandInModel() as running:
        yield running


@pytest.fixture
def bench(name, model, tmp_path):
    root = new_repo(tmp_path.resolve() / "shop")
    add_submodule(root, new_repo(tmp_path / "origin", {"spec.md": BEFORE}), "prices")
    if name == "opencode":
        agent = offline.opencode(tmp_path / "home", model.url)
    else:
        agent = offline.codex(tmp_path / "home", model.url)
    with Bench(root, agent.environment) as made:
        made.define(f'agent = "{name}"')
        made.define_agent(name, agent.program, *["acp"] * (name == "opencode"))
        made.define(f'agents.{name}.mode = "{UNASKING[name]}"')
        yield made


def shell(name, command):
    if name == "opencode":
        return Call("bash", {"command": command, "description": "Run it"})
    return Call("exec_command", {"cmd": command})


def of_type(items, type):
    return [item for item in items if item["type"] == type]


@chiefly_codex
def test_the_model_gets_what_was_pinned_and_the_conversation_outlives_both(name, bench, model):
    workspace, prices = bench.workspace, bench.root / "prices"
    asset = bench.asset("prices/spec.md")
    task = bench.task("/src is slow: review the order of steps", asset)
    workspace.project_configure(bench.project, instructions="Answer in French.").unwrap()
    git(prices, "rm", "spec.md")
    commit(prices, "Think again", {"spec.md": AFTER})
    linked = []
    model.on_request = lambda _: linked.append(bench.show(task))
    model.script([Think("Let me look."), shell(name, "echo loo$((0))ked")], [Say("It is sound.")])

    ran = bench.answer("task", "run", task)

    first = model.requests[0]
    assert INSTRUCTIONS in first.system and INSTRUCTIONS not in first.user
    assert BEFORE in first.user and BEFORE not in first.system
    assert "review the order" in first.user
    assert AFTER not in str(first.body) and "French" not in str(first.body)
    assert (linked[0].project, linked[0].state) == (bench.project, "running")
    assert linked[0].session == ran["task"]["session"] and ran["task"]["state"] == "completed"
    assert of_type(ran["items"], "reasoning")[0]["text"] == "Let me look."
    assert "loo0ked" in of_type(ran["items"], "tool")[0]["output"]
    assert of_type(ran["items"], "usage")[0]["output_tokens"]

    # Each command is a new kontext and a new agent.
    workspace.project_update(bench.project, asset).unwrap()
    todo = workspace.project_add_todo(bench.project, "Check rounding\nto the cent").unwrap().todo
    sent = bench.run(
        "task", "send", task, "--message", "And now?", "--ref", asset, "--ref", todo.id
    )
    assert sent.returncode == 0 and "Understood." in sent.stdout
    last = model.requests[-1]
    assert last.user.index(BEFORE) < last.user.index("And now?") < last.user.index(AFTER)
    assert "It is sound." in last.assistant
    assert INSTRUCTIONS in last.system and INSTRUCTIONS not in last.user
    assert todo.text in last.user

    items = bench.answer("task", "history", task)["items"]
    said = [(one["text"], [chip["id"] for chip in one["chips"]]) for one in of_type(items, "user")]
    assert said == [(linked[0].messages[0].text, [asset]), ("And now?", [asset, todo.id])]
    assert [one["text"] for one in of_type(items, "answer")] == ["It is sound.", "Understood."]
    assert "Discounts" not in str(items)
    stored = b"".join(f.read_bytes() for f in (bench.root / ".git/kontext").glob("state*"))
    assert b"It is sound" not in stored and b"Discounts" not in stored


@chiefly_codex
@pytest.mark.variant
def test_two_tasks_at_once_do_not_see_each_other(name, bench, model):
    tasks = [bench.task("First"), bench.task("Second", project=bench.new_project("Be terse."))]
    hang = Hang()
    model.script([hang, Say("One.")], [hang, Say("Two.")])
    runs = []
    for task in tasks:
        runs.append(bench.start("task", "run", task))
        model.wait_for(len(runs))
    assert [bench.show(task).state for task in tasks] == ["running", "running"]
    if name == "codex":
        assert bench.error("task", "history", tasks[0])["code"] == "task_running"
    hang.release.set()
    assert [run.wait(60) for run in runs] == [0, 0]
    first, second = model.requests
    assert INSTRUCTIONS in first.system and "Be terse." not in str(first.body)
    assert "Be terse." in second.system and INSTRUCTIONS not in str(second.body)


@chiefly_codex
def test_cancel_stops_the_command_that_the_agent_started(name, bench, model):
    task, beats = bench.task("Work"), bench.root / "beats"
    model.script([shell(name, BEATING)], [Hang()])
    run = bench.start("task", "run", task)
    eventually(beats.exists)
    started = descendants(run.pid)

    assert bench.answer("task", "cancel", task)["task"]["state"] == "cancelled"

    assert run.wait(60) == 1
    eventually(lambda: all(map(is_gone, started)))


@chiefly_codex
def test_each_failure_is_recorded_with_its_reason_and_a_retry_works(name, bench, model):
    task = bench.task("Work", bench.asset("prices/spec.md"))
    model.script([Fail("the quota is used up")], [shell(name, BEATING)])

    failed = json.loads(bench.run("task", "run", task, "--json").stdout)
    assert "the quota is used up" in failed["error"]["message"]
    assert "{" not in failed["error"]["message"] and not of_type(failed["items"], "answer")
    assert bench.show(task).state == "failed" and "the quota is used up" in bench.show(task).reason

    run = bench.start("task", "run", task)
    eventually((bench.root / "beats").exists)
    _supervisor, agent, *_ = started = descendants(run.pid)
    os.kill(agent, signal.SIGKILL)
    assert run.wait(60) == 1
    assert bench.show(task).state == "failed" and "killed by signal 9" in bench.show(task).reason
    assert all(map(is_gone, started))

    assert bench.answer("task", "run", task)["task"]["state"] == "completed"
    assert INSTRUCTIONS in model.requests[-1].system and model.requests[-1].user.count(BEFORE) == 1
