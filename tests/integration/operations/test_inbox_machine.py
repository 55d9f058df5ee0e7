"""Whatever is done to a clone, an acknowledged note is in an inbox, in a commit, or was dropped."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import kontext
from tests.repos import add_submodule, commit, git, new_repo

STORE = {".ai/kontext.toml": "", "code.py": ""}
picks = st.integers(0, 100)


class Clone(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.base = Path(tempfile.mkdtemp()).resolve()
        self.home = new_repo(self.base / "home", STORE)
        add_submodule(self.home, new_repo(self.base / "origin", STORE), "sub")
        self.workspace = kontext.open(self.home).unwrap()
        self.worktrees = []
        self.owed = {}  # titles, by id
        self.steps = 0

    def teardown(self):
        shutil.rmtree(self.base)

    def checkouts(self):
        return [root / inner for root in [self.home, *self.worktrees] for inner in ("", "sub")]

    def checkout(self, pick):
        return self.checkouts()[pick % len(self.checkouts())]

    def listed(self):
        return self.workspace.inbox(all=True).unwrap().items

    @rule(pick=picks, promote=st.booleans())
    def capture(self, pick, promote):
        self.steps += 1
        title, path = f"Finding {self.steps}!", str(self.checkout(pick) / "code.py")
        made = self.workspace.capture(
            "learning", title, "Because.", [path], promote=promote
        ).unwrap()
        assert made.repo.root == str(self.checkout(pick))
        self.owed[made.id] = title

    @precondition(lambda self: self.listed())
    @rule(pick=picks, action=st.sampled_from(["promote", "promote", "drop"]))
    def act(self, pick, action):
        chosen = self.listed()[pick % len(self.listed())]
        self.workspace.inbox(action, [chosen.ref]).unwrap()
        if action == "drop":
            del self.owed[chosen.id]

    @rule(pick=picks)
    def commit(self, pick):
        commit(self.checkout(pick), "Work")

    @rule(pick=picks, back=st.booleans())
    def reset(self, pick, back):
        is_own = git(self.checkout(pick), "log", "-1", "--format=%s") == "Work"
        git(self.checkout(pick), "reset", "--hard", "HEAD~1" if back and is_own else "HEAD")

    @precondition(lambda self: len(self.worktrees) < 2)
    @rule()
    def add_worktree(self):
        root = next(r for r in (self.base / "one", self.base / "two") if r not in self.worktrees)
        first_with_submodule = git(self.home, "rev-list", "--reverse", "main").split()[1]
        git(self.home, "worktree", "add", "--force", "--detach", root, first_with_submodule)
        git(root, "submodule", "update", "--init")
        self.worktrees.append(root)

    @precondition(lambda self: self.worktrees)
    @rule(pick=picks, by_git=st.booleans())
    def remove_worktree(self, pick, by_git):
        root = self.worktrees.pop(pick % len(self.worktrees))
        if by_git:
            git(self.home, "worktree", "remove", "--force", root)
        else:
            shutil.rmtree(root)

    @invariant()
    def nothing_is_lost_or_listed_twice(self):
        ids = [item.id for item in self.listed()]
        assert len(ids) == len(set(ids)) and set(ids) <= set(self.owed)
        hidden = [title for id, title in self.owed.items() if id not in ids]
        kept = "".join(
            git(root, "log", "--all", "--patch", "--", ".ai") + git(root, "diff", "--cached")
            for root in (self.checkouts() if hidden else ())
        )
        assert [title for title in hidden if title not in kept] == []


TestClone = pytest.mark.slow(Clone.TestCase)
TestClone.settings = settings(max_examples=8, stateful_step_count=20)
