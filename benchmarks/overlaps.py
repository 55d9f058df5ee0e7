"""`worktree list` and the agent hook, on 10,000 files and two submodules, among many worktrees."""

import json
from functools import partial
from uuid import uuid4

from benchmarks import fixtures, notes
from benchmarks.measuring import cli, expect, output_of, times_in_turn
from benchmarks.report import Comparison, compared
from tests.repos import git, save

LIST_TARGET, HOOK_TARGETS = 1.5, {10: 1.25, 50: 1.5}
SHARED, LINES = "shared.txt", [f"line {number}\n" for number in range(500)]


def build_superproject(root, count):
    inner = fixtures.sources(count // 10) | {SHARED: "".join(LINES)}
    outer = fixtures.sources(count * 8 // 10) | notes.entries(range(100)) | {SHARED: "".join(LINES)}
    return fixtures.repository(root, outer, {"one": inner, "two": inner})


def edit_shared(tree, number, text):
    lines = [*LINES[: number * 8], f"{text}\n", *LINES[number * 8 + 1 :]]
    save(tree, dict.fromkeys([SHARED, f"one/{SHARED}"], "".join(lines)))


def add_worktrees(root, numbers):
    """Each has a commit, and uncommitted edits of two files that all the others edit too."""
    for number in numbers:
        made = output_of("kontext", "worktree", "add", f"w{number}", "--json", cwd=root)
        tree = root / json.loads(made)["worktree"]["root"]
        save(tree, {fixtures.source_file(number): "changed = True\n"})
        git(tree, "commit", "--all", "--message", "Work")
        edit_shared(tree, number, "edited")
        yield tree


def run_hook(root, name_file, wanted, number):
    event = {"hook_event_name": "PreToolUse", "session_id": uuid4().hex, "cwd": str(root)}
    event["tool_input"] = {"file_path": str(root / name_file(number))}
    expect(wanted, output_of("kontext", "hook", "--host", "claude", input=json.dumps(event)))


def compare_lists(bench, root, trees):
    def ask_git(_):
        for tree in (root, *trees):
            git(tree, "status")

    def list_after_an_edit(number):
        edit_shared(trees[0], 0, f"edit {number}")
        list_all(number)

    def list_with_no_cache(number):
        for cache in caches:
            for file in cache.parent.glob(f"{cache.name}*"):
                file.unlink()
        list_all(number)

    list_all = cli(root, "worktree", "list", expecting="w0 and w9 both changed")
    list_all(0)
    caches = list((root / ".git").rglob("cache.sqlite3"))
    cases = {
        "List of 45 pairs that overlap, with no cache": list_with_no_cache,
        "List, after an edit that 9 pairs share": list_after_an_edit,
        "List, with nothing changed since the last": list_all,
    }
    *taken, baseline = times_in_turn([*cases.values(), ask_git], bench.rounds(9), warm_up=2)
    for title, time in zip(cases, taken, strict=True):
        yield Comparison(title, time, "`git status` in each", baseline, LIST_TARGET)


def compare_hooks(bench, alone, trees):
    cases = {
        "a file that none has changed": (lambda _: fixtures.source_file(77), "kx:", "kx:"),
        "a file that is new to it": (lambda n: fixtures.source_file(100 + len(trees) + n), "", ""),
        "a file that all have changed": (lambda _: f"one/{SHARED}", "has changed line", ""),
    }
    for name, (name_file, among, lone) in cases.items():
        actions = [
            partial(run_hook, *it)
            for it in ((trees[0], name_file, among), (alone, name_file, lone))
        ]
        taken, baseline = times_in_turn(actions, bench.rounds(15), warm_up=3)
        title = f"Hook among {len(trees)} worktrees, {name}"
        yield Comparison(title, taken, "no other worktree", baseline, HOOK_TARGETS[len(trees)])


def run(bench):
    alone, root = (build_superproject(bench.folder / it, bench.size(10_000)) for it in ("a", "b"))
    trees = list(add_worktrees(root, range(10)))
    rows = [*compare_lists(bench, root, trees), *compare_hooks(bench, alone, trees)]
    if not bench.is_quick:
        trees += add_worktrees(root, range(10, 50))
        rows += compare_hooks(bench, alone, trees)
    return compared(rows)
