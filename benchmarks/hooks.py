"""The agent hook and the git hooks at 1,000 entries, against the core imports."""

import itertools
import json
import sys
from functools import partial

from benchmarks import fixtures, notes
from benchmarks.measuring import (
    core_imports,
    expect,
    medians_in_turn,
    milliseconds,
    output_of,
    times_in_turn,
    timing,
)
from benchmarks.report import Comparison, compared
from tests.repos import entry, git, save

AGENT_TARGET, IDLE_TARGET, GIT_TARGET = 2.25, 1.6, 6.0


def send_event(root, session, name, **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(root)} | fields
    return output_of("kontext", "hook", "--host", "claude", input=json.dumps(event))


def agent_hook(root, way, number, source=""):
    file = root / way / fixtures.source_file(7)
    event = {"hook_event_name": "PreToolUse", "session_id": f"{way}{number}", "cwd": str(root)}
    event["tool_input"] = {"file_path": str(file)}
    told = output_of("kontext", "hook", "--host", "claude", input=json.dumps(event))
    expect(f"kx:{way}{source}d", told)


def idle_hook(root, number):
    event = {"hook_event_name": "PreToolUse", "session_id": f"idle{number}", "cwd": str(root)}
    event |= {"tool_name": "Bash", "tool_input": {"command": "git status --short && npm test"}}
    if told := output_of("kontext", "hook", "--host", "claude", input=json.dumps(event)):
        raise AssertionError(f"it should be silent: {told}")


def idle(root, rounds):
    actions = [partial(idle_hook, root), lambda _: output_of(sys.executable, "-c", "import json")]
    taken, baseline = times_in_turn(actions, rounds)
    name = "Agent hook, a command that names no file"
    return Comparison(name, taken, "importing json", baseline, IDLE_TARGET)


def git_hooks(root, with_entry, serial, _):
    """What the hooks add: a commit with them, less one without."""
    taken = []
    for options in (["-c", "core.hooksPath=/dev/null"], []):
        name = f"n{next(serial)}"
        save(root, entry(name, name, "src/**") if with_entry else {f"{name}.py": "pass\n"})
        git(root, "add", "--all")
        taken.append(milliseconds(git, root, *options, "commit", "--message", name))
    expect(f"Decision: {name}" if with_entry else name, git(root, "log", "-1"))
    return taken[1] - taken[0]


def run(bench):
    count, serial = bench.size(1000), itertools.count()
    files = fixtures.sources(1000) | notes.entries(range(count))
    whole = fixtures.repository(bench.folder / "whole", files)
    outer = fixtures.with_entries(bench.folder / "outer", max(count, 2 * notes.MODULES))
    output_of("kontext", "hooks", "install", cwd=whole)
    cases = [
        ("Agent hook", AGENT_TARGET, timing(partial(agent_hook, whole, ""))),
        ("Agent hook, in a submodule", AGENT_TARGET, timing(partial(agent_hook, outer, "sub/"))),
        ("Git hooks, code only", GIT_TARGET, partial(git_hooks, whole, False, serial)),
        ("Git hooks, with a new entry", GIT_TARGET, partial(git_hooks, whole, True, serial)),
    ]
    against_imports = [
        Comparison(name, taken, "core imports", imports, target)
        for name, target, sample in cases
        for taken, imports in [medians_in_turn([sample, timing(core_imports)], bench.rounds(15))]
    ]
    return compared([idle(whole, bench.rounds(31)), *against_imports])
