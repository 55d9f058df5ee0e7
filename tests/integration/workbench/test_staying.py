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
