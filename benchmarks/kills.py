"""Landings and removals that are killed at random moments, and then repeated.

Each run starts from a copy of one superproject, whose worktree and target have both moved two
nested submodules. The worktree has uncommitted work too, and the target an unrelated edit.
"""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

import kontext
from benchmarks.measuring import milliseconds
from benchmarks.report import Table
from tests import shops
from tests.repos import git, save
from tests.shops import FILE, NESTED

_MORE_FILES = 40  # so that some kills fall while files are being written


def _build(base):
    root = shops.build_shop(base)
    tree = base / "shop.worktrees/fox"
    kontext.open(root).unwrap().worktree_add("fox").unwrap()
    for side, line in ((tree, 2), (root, 12)):
        for path in NESTED:
            shops.edit_line(side / path, line, side.name)
            more = {f"{side.name}/{n}.txt": f"{n}\n" * 2000 for n in range(_MORE_FILES)}
            save(side / path, more)
        shops.commit_everything(side)
    shops.edit_line(tree / "lib/deep", 22, "uncommitted")
    save(tree, {"lib/new.txt": "untracked\n", ".env": "PORT=1\n"})
    save(root, {"notes.txt": "unrelated\n"})
    return root, tree


def _land(root):
    return kontext.open(root).unwrap().worktree_land("fox", message="Work")


def _remove(root):
    return kontext.open(root).unwrap().worktree_remove("fox", discard=True)


def _kill_during(action, root, seconds, *, spares_git):
    """Whether the kill came before the end. Git dies too, as in a crash, unless it is spared."""
    if not (child := os.fork()):
        try:
            os.setsid()
            action(root)
        finally:
            os._exit(0)
    time.sleep(seconds)
    os.kill(child, signal.SIGSTOP)
    with suppress(ProcessLookupError):
        if not spares_git:
            os.killpg(child, signal.SIGKILL)
    os.kill(child, signal.SIGKILL)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def run(bench):
    base = bench.folder / "now"
    root, tree = _build(base)
    heads = [(path, shops.read_head(side / path)) for side in (root, tree) for path in NESTED]
    whole_tree, whole_root = shops.read_state(tree), shops.read_state(root)
    template = shops.copy_folder(base, bench.folder / "template")
    _land(root).unwrap()
    landed_files = shops.read_state(root)[1]

    def check_landing():
        assert shops.read_state(root)[1] == landed_files, "the target's files differ"
        assert all(shops.holds(root / path, commit) for path, commit in heads), "a commit is lost"
        assert (shops.read_status(root), shops.read_status(tree)) == ("?? notes.txt", "")
        assert "uncommitted" in git(root / "lib/deep", "show", f"HEAD:{FILE}")

    def check_removal():
        assert os.listdir(tree.parent) == [] and not git(root, "branch", "--list", "fox")
        kontext.open(root).unwrap().worktree_restore("fox").unwrap()
        assert (shops.read_state(tree), shops.read_state(root)) == (whole_tree, whole_root)

    chance, rows, misses = random.Random(0), [], []
    for name, action, check in (("land", _land, check_landing), ("remove", _remove, check_removal)):
        shops.copy_folder(template, base)
        seconds, counts = milliseconds(action, root) / 1000, Counter()
        while counts["killed"] < max(1, bench.size(bench.kills) // 2):
            shops.copy_folder(template, base)
            delay, spares_git = chance.uniform(0, seconds), chance.random() < 0.25
            if not _kill_during(action, root, delay, spares_git=spares_git):
                seconds = (seconds + delay) / 2
                continue
            counts.update(killed=1, locked=bool(shops.list_locks(root)))
            try:
                refusal = action(root).swap().value_or(None)
                assert refusal is None, refusal
                check()
                assert not shops.list_locks(root), shops.list_locks(root)
                counts["finished"] += 1
            except AssertionError as error:
                misses.append(f"{name}, killed after {delay:.3f} s: {error}")
        rows.append((f"`{name}`", counts["killed"], counts["locked"], counts["finished"]))
    return Table(
        ("Command", "Killed", "Left a git lock", "Finished, with nothing lost"), rows, tuple(misses)
    )
