"""A task's agent stays for its next turn, and is gone once nothing may need it."""

import os
import signal

import pytest

from kontext.app.agents.keeping import MOST_IDLE
from tests.integration.agents.bench import eventually, is_gone

pytestmark = pytest.mark.slow


def talk(bench, server, message, task=None, **choices):
    """The task, and the process that completed its turn."""
    if task:
        server.call("task send", id=task, message=message, **choices)
    else:
        started = server.call("task start", project=bench.project, message=message, **choices)
        task = started["task"]["id"]
    eventually(lambda: bench.deliveries(task)[-1] == "answered")
    return task, bench.sent("session/prompt")[-1]["pid"]


def test_it_stays_until_it_is_stopped_evicted_outdated_or_dead(bench, server):
    task, first = talk(bench, server, "One")
    assert talk(bench, server, "Two", task)[1] == first and not bench.sent("session/load")

    server.call("task send", id=task, message="work")
    eventually(lambda: len(bench.sent("session/prompt")) == 3)
    server.call("task stop", id=task)
    assert is_gone(first)

    _, second = talk(bench, server, "Three", task)
    bench.answer("task", "send", task, "--message", "From a terminal")
    assert is_gone(second)

    _, third = talk(bench, server, "Four", task)
    bench.define('agents.scripted.env.REGION = "eu"')
    _, fourth = talk(bench, server, "Five", task)
    assert is_gone(third)

    kill(fourth)
    _, fifth = talk(bench, server, "linger", task)
    eventually(lambda: is_gone(fifth))

    _, last = talk(bench, server, "Six", task)
    server.process.kill()
    eventually(lambda: is_gone(last))
    bench.answer("task", "send", task, "--message", "The lock is free")


def test_the_agent_that_replays_a_history_takes_the_follow_up_and_gives_way_first(bench, server):
    def read(task):
        server.frame(task, lambda frame: frame["history"] == "ready")
        return bench.sent("session/load")[-1]["pid"]

    task, *others = (bench.task("Go") for _ in range(MOST_IDLE + 1))
    for each in (task, *others):
        bench.answer("task", "run", each, "--agent", "modes")
    reader = read(task)
    assert server.call("project agent", name="modes")["default_model"] == "small"
    assert talk(bench, server, "More", task)[1] == reader
    assert bench.sent("initialize")[-1]["pid"] == reader

    first, *_ = [read(each) for each in others]
    eventually(lambda: is_gone(first))
    assert not is_gone(reader)

    assert bench.run("task", "send", task, "--message", "crash").returncode == 1
    read(task)
    server.call("task run", id=task)
    eventually(lambda: bench.show(task).state == "completed")
    assert [it["params"]["prompt"][0]["text"] for it in bench.sent("session/prompt")].count(
        "crash"
    ) == 1


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: is_gone(pid))


def test_few_stay_for_a_while_in_checkouts_that_exist_and_none_outlives_the_server(bench, server):
    bench.define("agents.modes.idle_seconds = 1")
    _, brief = talk(bench, server, "Go", agent="modes")
    eventually(lambda: is_gone(brief))

    task, homeless = talk(bench, server, "Go", worktree=True)
    bench.workspace.worktree_remove(bench.show(task).checkout, discard=True).unwrap()
    eventually(lambda: is_gone(homeless))

    oldest, *others = [talk(bench, server, "Go")[1] for _ in range(MOST_IDLE + 1)]
    eventually(lambda: is_gone(oldest))
    assert not any(map(is_gone, others))
    assert server.stop() == 0 and all(map(is_gone, others))
