"""Where each worktree of a clone stands against its target.

A hook asks this at every tool call, so it starts no process until a branch or a worktree moves.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from kontext.adapters.disk.files import read_small, read_stamp
from kontext.adapters.git import directories
from kontext.adapters.git.repository import OpenRepositories, Repository, list_fork_points
from kontext.domain.routing.git_dirs import GitDirs

_WATCHED = ("HEAD", "gitdir", "kontext-target", "reftable/tables.list")


class Standing(NamedTuple):
    root: str
    git_dir: str
    branch: str | None
    head: str | None
    target: str | None
    tips: Sequence[str]  # the target's commits: the local branch's first, then the remotes'
    fork: str | None  # the latest commit that it shares with any of them

    def is_target_of(self, other: Standing) -> bool:
        return self.branch is not None and self.branch == other.target != other.branch

    def may_merge(self, other: Standing) -> bool:
        """Whether a landing could merge the two here, and so go by this checkout's attributes."""
        return not self.is_target_of(other) or other.is_target_of(self)

    def locate(self, common_dir: str) -> GitDirs:
        return GitDirs(self.root, self.git_dir, common_dir)


def list_standings(repositories: OpenRepositories, dirs: GitDirs) -> list[Standing]:
    """The main worktree comes first."""
    repository = repositories.get(dirs)

    def ask() -> list[Standing]:
        from kontext.adapters.git.targets import list_targets

        checkouts = [each for each in directories.list_worktrees(dirs) if each.root != each.git_dir]
        heads = {each: repositories.get(each).head() for each in checkouts}
        targets = list_targets(repository, {each: head.branch for each, head in heads.items()})
        ends = {each: (head.commit or "", *targets[each][1]) for each, head in heads.items()}
        forks = repository.cache.remember_each(
            "forks", {" ".join(each): each for each in ends.values()}, partial(map, find_fork)
        )
        return [
            Standing(each.root, each.git_dir, *head, *targets[each], forks[" ".join(ends[each])])
            for each, head in heads.items()
        ]

    def find_fork(ends: Sequence[str]) -> str | None:
        head, *tips = ends
        return next(iter(head and list_fork_points(repository.git, head, *(tips or [head]))), None)

    git_dirs = [dirs.common_dir, *directories.list_linked_git_dirs(dirs.common_dir)]
    files = b"\0".join(read_small(f"{d}/{name}") or b"" for d in git_dirs for name in _WATCHED)
    key = [files.hex(), read_stamp(f"{dirs.common_dir}/config"), *directories.stamp_refs(dirs)]
    return [Standing(*row) for row in repository.cache.remember("standings", key, ask)]


def has_left_its_start(worktree: Repository) -> bool:
    """Whether it has been at another commit, which tells work that has landed from no work."""
    visited = worktree.git.run("rev-list", "--walk-reflogs", "HEAD", "--", ok=(0, 128))
    return len(set(visited.split())) > 1


def list_commits_apart(repository: Repository, head: str, tip: str) -> tuple[list[str], int]:
    """The commits by which `head` is ahead of `tip`, and how many it is behind."""
    if head == tip:
        return [], 0
    marked = (
        repository.git.run("rev-list", "--left-right", f"{head}...{tip}", "--").decode().split()
    )
    ahead = [each[1:13] for each in marked if each.startswith("<")]
    return ahead, len(marked) - len(ahead)
