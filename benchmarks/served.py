"""Agent hooks that a running server answers, at 1,000 entries."""

import random
import resource
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import fixtures, notes
from benchmarks.hooks import agent_hook, idle_hook, send_event
from benchmarks.measuring import expect, medians_in_turn, milliseconds, output_of, timing
from benchmarks.report import Comparison, compared
from benchmarks.server import Server, await_rest
from tests.repos import commit, entry, save

AGENTS, MEAN_PAUSE_SECONDS = 10, 0.5


def prompt(root, number):
    about = notes.note(number)
    expect(about.id, send_event(root, f"p{number}", "UserPromptSubmit", prompt=about.title))


def breaking_edit(root, number):
    """Only the hook after the edit is timed."""
    file = fixtures.source_file(7)
    call = {"tool_name": "Edit", "tool_input": {"file_path": str(root / file)}}
    send_event(root, "breaking", "UserPromptSubmit", prompt="Go on")
    send_event(root, "breaking", "PreToolUse", **call)
    save(root, {file: f"pickle.load(f{number})\n"})
    return milliseconds(
        lambda: expect(f"{file}:1", send_event(root, "breaking", "PostToolUse", **call))
    )


def against_json(name, sample, target, rounds):
    importing = timing(lambda _: output_of(sys.executable, "-c", "import json"))
    taken, baseline = medians_in_turn([sample, importing], rounds)
    return Comparison(name, taken, "importing json", baseline, target)


def time_agent(root, rounds, agent):
    """Between its tool calls an agent waits for its model, here for a random, short time."""
    pauses, taken = random.Random(agent), []
    for number in range(rounds):
        time.sleep(pauses.expovariate(1 / MEAN_PAUSE_SECONDS))
        taken.append(milliseconds(agent_hook, root, "sub/", f"-{agent}-{number}"))
    return taken


def ten_agents(root, rounds):
    alone = statistics.median(time_agent(root, rounds // 2, AGENTS))
    with ThreadPoolExecutor(AGENTS) as pool:
        taken = [
            it for one in pool.map(partial(time_agent, root, rounds), range(AGENTS)) for it in one
        ]
    slow = statistics.quantiles(taken, n=20)[-1]
    return Comparison("Ten agents, 95th percentile", slow, "one agent's median", alone, 3)


def first_hooks(root, *, with_server):
    """The processor time of eight at once on a cold cache, with the server's, and how many tell."""
    fixtures.forget_caches(root)

    def count_children():
        return 1000 * sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def edit(number):
        call = {"file_path": str(root / "sub" / fixtures.source_file(7))}
        return send_event(root, f"first{number}", "PreToolUse", tool_input=call)

    def send_eight():
        before = count_children()
        with ThreadPoolExecutor(8) as pool:
            told = list(pool.map(edit, range(8)))
        return count_children() - before, sum("kx:sub/d" in each for each in told)

    if not with_server:
        return send_eight()
    with Server(root) as server:
        started = server.processor_ticks()
        taken, answered = send_eight()
        await_indexes(server)
        return taken + 10 * (server.processor_ticks() - started), answered


def await_indexes(server):
    for _ in range(3):  # It begins after a quiet moment, and waits for git now and then.
        time.sleep(0.3)
        await_rest([server])


def run(bench):
    count, rounds = max(bench.size(1000), 2 * notes.MODULES), bench.rounds(31)
    root = fixtures.with_entries(bench.folder / "outer", count)
    ruled = fixtures.with_entries(bench.folder / "ruled", count)
    commit(ruled, "Forbid", entry("no-pickle", "Never load pickles", "src/**", forbid="[pickle]"))
    cold = [first_hooks(root, with_server=each) for each in (False, True)]
    with Server(root) as server:
        await_indexes(server)
        rows = [
            against_json("An edit", timing(partial(agent_hook, root, "sub/")), 1.25, rounds),
            against_json("A command with no file", timing(partial(idle_hook, root)), 1.25, rounds),
            against_json("A prompt", timing(partial(prompt, root)), 2, rounds),
            ten_agents(root, bench.rounds(30)),
            Comparison("The server's memory", server.peak_megabytes(), "the limit", 130, 1, "MB"),
        ]
    with Server(ruled) as server:
        await_indexes(server)
        rows.insert(
            3, against_json("An edit that breaks a rule", partial(breaking_edit, ruled), 2, rounds)
        )
    (alone, told_alone), (served, told) = cold
    name, baseline = f"Eight first hooks, CPU ({told} tell)", f"no server ({told_alone} tell)"
    return compared([*rows, Comparison(name, served, baseline, alone, None)])
