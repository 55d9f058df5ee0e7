"""The branch that a worktree's work is meant for."""

import os
import re
from collections.abc import Mapping

from kontext.adapters.disk.files import read_small
from kontext.adapters.git.default_branch import find_default_branch
from kontext.adapters.git.repository import Repository
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.worktrees.naming import choose_target, list_refs_of

# This file is in the worktree's own git directory, so git moves and deletes it with the worktree.
TARGET_FILE = "kontext-target"
_CREATED_FROM = re.compile(
    r"[^\n]*\tbranch: Created from (?:refs/heads/|(?:refs/)?remotes/)?([^\n]+)"
)


def list_starting_points(dirs: GitDirs, branch: str | None) -> list[str]:
    """What a linked worktree was made from, as kontext recorded it and as git's reflog did."""
    if not dirs.is_linked:
        return []
    recorded = os.fsdecode(read_small(f"{dirs.git_dir}/{TARGET_FILE}") or b"").split()
    reflog = branch and read_small(f"{dirs.common_dir}/logs/{LOCAL}{branch}", 2048)
    created = _CREATED_FROM.match(os.fsdecode(reflog or b""))
    return [*recorded, *(created.groups() if created else ())]


def find_target(repository: Repository) -> str | None:
    """The branch that the worktree was made from, or else the default branch."""
    return list_targets(repository, {repository.dirs: repository.head().branch})[repository.dirs][0]


def list_targets(
    repository: Repository, branches: Mapping[GitDirs, str | None]
) -> dict[GitDirs, tuple[str | None, list[str]]]:
    """Each worktree's target, and the commits of its copies with the local one first."""
    refs, default = repository.objects.list_branches(), find_default_branch(repository)

    def find(dirs: GitDirs, branch: str | None) -> tuple[str | None, list[str]]:
        target = choose_target(branch, list_starting_points(dirs, branch), refs)
        if default and target in (None, default.name):
            return default.name, list(dict.fromkeys(tip.commit for tip in reversed(default.tips)))
        return target, [refs[ref] for ref in list_refs_of(target, refs)[:1]] if target else []

    return {dirs: find(dirs, branch) for dirs, branch in branches.items()}
