"""Real agents in the workbench: a follow-up against a first turn, and what is left of them."""

import time
from contextlib import suppress

from benchmarks.measuring import medians_in_turn
from benchmarks.report import Comparison, Table, Tables, compared
from tests.agents import offline
from tests.agents.claude_acp import claude_acp
from tests.agents.model import Hang, Say, StandInModel
from tests.integration.agents.bench import Bench as User
from tests.integration.agents.bench import descendants, eventually, is_gone
from tests.integration.workbench.serving import Server
from tests.repos import new_repo

AGENTS = {"opencode": offline.opencode, "codex": offline.codex, "claude": claude_acp}
ROUNDS, TARGET, IDLE_SECONDS = 3, 0.2, 2


class _Talk:
    def __init__(self, user, model, name):
        self.user, self.model, self.name, self.server = user, model, name, Server(user)
        self.task = None

    def _time_first_word(self, word, operation, *steps, **values):
        """From the request to the frame that shows the word."""
        self.model.script([Say(word), *steps])
        start = time.perf_counter()
        self.task = self.server.call(operation, message="Go on", **values)["task"]["id"]
        self.server.frame(self.task, lambda it: word in [one.get("text") for one in it["items"]])
        taken = (time.perf_counter() - start) * 1000
        if not steps:
            self.server.frame(self.task, lambda it: not it["phase"])
        return taken

    def begin(self, round, *steps):
        values = {"project": self.user.project, "agent": self.name}
        return self._time_first_word(f"First{round}", "task start", *steps, **values)

    def follow_up(self, round):
        return self._time_first_word(f"Next{round}", "task send", id=self.task)

    def stop(self):
        self.server.call("task stop", id=self.task)

    def count_left(self, end, *steps):
        """Of the processes that a turn had, how many outlive `end`."""
        self.begin(0, *steps)
        started = descendants(self.server.process.pid)
        end()
        with suppress(AssertionError):
            eventually(lambda: all(map(is_gone, started)))
        return len(started), sum(not is_gone(pid) for pid in started)


def _measure(bench, name, model):
    agent = AGENTS[name](bench.folder / name / "home", model.url)
    with User(new_repo(bench.folder / name / "shop"), agent.environment) as user:
        user.define_agent(name, agent.program, *["acp"] * (name == "opencode"))
        talk = _Talk(user, model, name)
        samplers = [talk.begin, talk.follow_up, lambda _: talk.stop() or 0]
        first, following, _ = medians_in_turn(samplers, bench.rounds(ROUNDS))
        cancelled = talk.count_left(talk.stop, Hang())
        killed = talk.count_left(talk.server.process.kill)
        user.define(f"agents.{name}.idle_seconds = {IDLE_SECONDS}")
        idle = _Talk(user, model, name).count_left(lambda: None)
    label = f"{name}: a follow-up's first word"
    return Comparison(label, following, "the first turn's", first, TARGET), [
        idle,
        cancelled,
        killed,
    ]


def run(bench):
    comparisons, rows, misses = [], [], []
    for name in AGENTS:
        with StandInModel() as model:
            comparison, counts = _measure(bench, name, model)
        comparisons.append(comparison)
        rows.append([name, *(f"{left} of {started}" for started, left in counts)])
        if any(left or not started for started, left in counts):
            misses.append(f"{name}: its processes were left, or never seen")
    columns = ("Processes left", "Idle", "Cancelled", "Server killed")
    return Tables([compared(comparisons), Table(columns, rows, tuple(misses))])
