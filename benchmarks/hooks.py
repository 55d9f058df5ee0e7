"""Time the agent hook and the git hooks against the core imports, and exit 1 on a missed target.

python -m benchmarks.hooks [ENTRIES]
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.repos import add_submodule, entry, git, isolated_environment, new_repo, save

ROUNDS = 15
AGENT_TARGET, GIT_TARGET = 2.25, 6.0


def files(entries):
    made = {f"src/m{module}/f{file}.py": "pass\n" for module in range(100) for file in range(10)}
    for number in range(entries):
        body = " ".join(f"word{number * step % 3000}" for step in range(60))
        made |= entry(f"d{number}", f"Decision {number}", f"src/m{number % 100}/**", body)
    return made


def timed(*command, **options):
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout
    return (time.perf_counter() - start) * 1000, output


def core_imports(_):
    return timed(sys.executable, "-c", "import click, returns.result, pyrsistent, sqlite3")[0]


def agent_hook(root, file, number):
    event = {"hook_event_name": "PreToolUse", "session_id": f"{file}{number}", "cwd": str(root)}
    event["tool_input"] = {"file_path": str(root / file)}
    taken, output = timed("kontext", "hook", "--host", "claude", input=json.dumps(event))
    assert "Decision 7" in output
    return taken


def git_hooks(root, with_entry, serial, _):
    """What the hooks add: a commit with them, less one without."""
    taken = []
    for options in (["-c", "core.hooksPath=/dev/null"], []):
        name = f"n{next(serial)}"
        save(root, entry(name, name, "src/**") if with_entry else {f"{name}.py": "pass\n"})
        git(root, "add", "--all")
        taken.append(timed("git", *options, "commit", "--message", name, cwd=root)[0])
    assert not with_entry or f"Decision: {name}" in git(root, "log", "-1")
    return taken[1] - taken[0]


def ratio(measure):
    """Medians, sampled in turn so that a busy machine slows both. The first round warms up."""
    rounds = [(measure(number), core_imports(number)) for number in range(ROUNDS + 1)]
    return tuple(map(statistics.median, zip(*rounds[1:], strict=True)))


def main(entries):
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder).resolve()
        os.environ.update(isolated_environment(base))
        whole, outer = new_repo(base / "whole", files(entries)), base / "outer"
        inner = new_repo(base / "inner", files(entries // 2))
        add_submodule(new_repo(outer, files(entries // 2)), inner, "sub")
        timed("kontext", "hooks", "install", cwd=whole)
        serial = itertools.count()
        rows = [
            ("agent hook", AGENT_TARGET, partial(agent_hook, whole, "src/m7/f1.py")),
            ("  in a submodule", AGENT_TARGET, partial(agent_hook, outer, "sub/src/m7/f1.py")),
            ("git hooks, code only", GIT_TARGET, partial(git_hooks, whole, False, serial)),
            ("  with a new entry", GIT_TARGET, partial(git_hooks, whole, True, serial)),
        ]
        missed = False
        for name, target, measure in rows:
            taken, imports = ratio(measure)
            missed |= taken / imports > target
            times = f"{taken / imports:.2f} x the core imports ({imports:.0f} ms)"
            print(f"{name:22}{taken:6.0f} ms = {times}; target {target}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1000))
