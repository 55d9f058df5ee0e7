"""A prompt's hook against a file's at 1,000 records, and a first prompt against the time limit."""

import json
import shutil
from functools import partial

from benchmarks import fixtures, notes
from benchmarks.hooks import agent_hook
from benchmarks.measuring import expect, milliseconds, output_of, times_in_turn
from benchmarks.report import Comparison, compared
from tests.repos import git

TARGET, COLD_TARGET, TIME_LIMIT_MS = 1.5, 0.33, 30_000


def _send(root, name, session, **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(root)} | fields
    return output_of("kontext", "hook", "--host", "claude", input=json.dumps(event))


def _prompt_hook(root, number):
    asked = notes.note(number)
    prompt = f"{asked.title}. {asked.body[:200]}"
    expect(asked.id, _send(root, "UserPromptSubmit", f"prompt{number}", prompt=prompt))


def _clone(root, files):
    url = f"https://git.example.com/acme/{root.name}"
    git(fixtures.repository(root, files), "remote", "add", "origin", url)
    return root


def run(bench):
    code, entries = fixtures.sources(1000), notes.entries(range(bench.size(1000)))
    own = fixtures.repository(bench.folder / "own", code | entries)
    source = _clone(bench.folder / "acme/handbook", entries)
    heir = _clone(bench.folder / "acme/service", code)
    comparisons = []
    for name, root, way in (("own entries", own, ""), ("a source", heir, "../handbook/")):
        _send(root, "SessionStart", "first")
        hooks = [partial(_prompt_hook, root), partial(agent_hook, root, "", source=way)]
        taken, baseline = times_in_turn(hooks, bench.rounds(15), 2)
        comparisons.append(Comparison(f"Prompt, {name}", taken, "a file's hook", baseline, TARGET))
    for root in (source, heir):
        shutil.rmtree(root / ".git/kontext", ignore_errors=True)
    first = partial(_send, heir, "UserPromptSubmit", "cold", prompt=notes.note(7).title)
    cold = Comparison(
        "Prompt, no cache", milliseconds(first), "its limit", TIME_LIMIT_MS, COLD_TARGET
    )
    return compared([*comparisons, cold])
