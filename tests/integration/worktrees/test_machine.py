"""Whatever is done with worktrees, no commit is lost, and landing conflicts exactly when git does.

KONTEXT_TEST_EXAMPLES sets how many sequences are tried.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

import kontext
from tests import shops
from tests.repos import git, save
from tests.shops import FILE, NESTED, read_head, read_state

picks = st.integers(0, 5)
edits = st.lists(st.tuples(picks, st.sampled_from([2, 12, 22])), min_size=1, max_size=3)


class Shop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.base = Path(tempfile.mkdtemp()).resolve()
        self.trees, self.removed, self.made, self.count = [], {}, [], 0

    @initialize(
        depth=st.sampled_from([3, 2, 1]), detached=st.sets(picks), first=edits, second=edits
    )
    def build(self, depth, detached, first, second):
        self.checkouts = NESTED[-depth:]
        self.home = shops.build_shop(self.base, self.checkouts)
        for number, path in enumerate(self.checkouts[:-1]):
            if number in detached:
                git(self.home / path, "checkout", "--detach")
        self.workspace = kontext.open(self.home).unwrap()
        self.add(first)
        self.add(second)

    def edit(self, root, changes):
        for pick, line in changes:
            self.count += 1
            path = self.checkouts[pick % len(self.checkouts)]
            shops.edit_line(root / path, line, f"edit {self.count}")

    def read(self, root):
        return read_state(root, self.checkouts)

    @precondition(lambda self: len(self.trees) < 2)
    @rule(changes=edits)
    def add(self, changes):
        self.count += 1
        root = Path(self.workspace.worktree_add(f"w{self.count}").unwrap().worktree.root)
        assert shops.read_status(root) == ""
        self.trees.append(root)
        self.edit(root, changes)

    @rule(pick=picks, changes=edits, commits=st.booleans(), detaches=st.booleans())
    def work(self, pick, changes, commits, detaches):
        roots = [self.home, *self.trees]
        root = roots[pick % len(roots)]
        if detaches and root != self.home:
            git(root / self.checkouts[0], "checkout", "--detach")
        self.edit(root, changes)
        if commits:
            self.made += shops.commit_everything(root, self.checkouts).items()

    def merge_with_git(self, root, path):
        """Whether the file conflicts when git really merges the target's commit into this work."""
        trial = self.base / "trial"
        git(self.base, "clone", "--quiet", root / path, trial)
        save(trial, {FILE: (root / path / FILE).read_text()})
        git(trial, "commit", "--allow-empty", "-am", "Work")
        git(trial, "fetch", "--no-recurse-submodules", self.home / path, "HEAD")
        git(trial, "merge", "FETCH_HEAD", check=False)
        conflicts = git(trial, "ls-files", "--unmerged", FILE) != ""
        shutil.rmtree(trial)
        return conflicts

    @precondition(lambda self: self.trees)
    @rule(pick=picks, is_tried_first=st.booleans())
    def land(self, pick, is_tried_first):
        root = self.trees[pick % len(self.trees)]
        conflicts = {
            os.path.normpath(f"{it}/{FILE}")
            for it in self.checkouts
            if self.merge_with_git(root, it)
        }
        before, heads = self.read(self.home), [read_head(self.home / it) for it in self.checkouts]
        dirty = {
            it: (self.home / it / FILE).read_text()
            for it in self.checkouts
            if git(self.home / it, "diff", FILE)
        }
        if is_tried_first:
            own = self.read(root)
            tried = self.workspace.worktree_land(root.name, message="Work", dry_run=True)
            assert (self.read(root), self.read(self.home)) == (own, before)
            assert (tried.alt(lambda it: it.code).swap().value_or(None) == "conflict") == bool(
                conflicts
            )
        result = self.workspace.worktree_land(root.name, message="Work")
        self.made += ((path, read_head(root / path)) for path in self.checkouts)
        refusal = result.swap().value_or(None)
        event(refusal.code if refusal else "landed")
        if conflicts:
            assert (
                set(refusal.message.partition(": ")[2].removesuffix(".").split(", ")) == conflicts
            )
        elif refusal:
            assert refusal.code == "target_in_the_way" and dirty, refusal
        if refusal:
            assert self.read(self.home) == before
            return
        for path, old in zip(self.checkouts, heads, strict=True):
            assert shops.holds(self.home / path, old)
            assert shops.holds(self.home / path, read_head(root / path))
            assert git(
                self.home / path, "diff", "HEAD", "--name-only", "--ignore-submodules=dirty"
            ) == FILE * (path in dirty)
        assert {path: (self.home / path / FILE).read_text() for path in dirty} == dirty
        assert shops.read_status(root) == ""

    @precondition(lambda self: self.trees)
    @rule(pick=picks)
    def remove(self, pick):
        root = self.trees.pop(pick % len(self.trees))
        save(root, {".env": root.name})
        self.removed[root] = self.read(root)
        if refusal := self.workspace.worktree_remove(root.name).swap().value_or(None):
            assert refusal.code == "not_landed" and self.read(root) == self.removed[root]
            self.workspace.worktree_remove(root.name, discard=True).unwrap()
        assert not root.exists()
        for path in self.checkouts:
            git(self.home / path, "reflog", "expire", "--expire=now", "--all")
            git(self.home / path, "gc", "--prune=now")

    @precondition(lambda self: self.removed)
    @rule()
    def restore(self):
        root, state = self.removed.popitem()
        self.workspace.worktree_restore(root.name).unwrap()
        assert self.read(root) == state
        self.trees.append(root)

    def teardown(self):
        try:
            if self.count:
                for pick in range(len(self.trees)):
                    self.land(pick, is_tried_first=False)
                self.check_that_nothing_is_lost()
        finally:
            shutil.rmtree(self.base)

    def check_that_nothing_is_lost(self):
        for number, branch in enumerate(git(self.home, "branch", "--format=%(refname)").split()):
            made = self.workspace.worktree_add(f"pins-{number}", start=branch).unwrap()
            assert not made.notes and shops.read_status(made.worktree.root) == ""
        while self.removed:
            self.restore()
        for path in self.checkouts:
            roots = [self.home, *self.trees]
            reached = {it for root in roots for it in git(root / path, "rev-list", "--all").split()}
            assert {commit for place, commit in self.made if place == path} <= reached


TestShop = pytest.mark.slow(Shop.TestCase)
TestShop.settings = settings(
    max_examples=int(os.environ.get("KONTEXT_TEST_EXAMPLES", 2)),
    stateful_step_count=10,
    phases=[Phase.generate],  # shrinking would take hours
)
