"""The agent hook and the git hooks at 1,000 entries, against the core imports."""

import itertools
import json
from functools import partial

from benchmarks import fixtures, notes
from benchmarks.measuring import (
    core_imports,
    expect,
    medians_in_turn,
    milliseconds,
    output_of,
    timing,
)
from benchmarks.report import Comparison, compared
from tests.repos import entry, git, save

AGENT_TARGET, GIT_TARGET = 2.25, 6.0


def agent_hook(root, way, number):
    file = root / way / fixtures.source_file(7)
    event = {"hook_event_name": "PreToolUse", "session_id": f"{way}{number}", "cwd": str(root)}
    event["tool_input"] = {"file_path": str(file)}
    told = output_of("kontext", "hook", "--host", "claude", input=json.dumps(event))
    expect(f"kx:{way}d", told)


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
    return compared(
        Comparison(name, taken, "core imports", imports, target)
        for name, target, sample in cases
        for taken, imports in [medians_in_turn([sample, timing(core_imports)], bench.rounds(15))]
    )
