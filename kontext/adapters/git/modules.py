"""Finding the repositories of submodules, in any worktree of a clone."""

import os
from collections.abc import Iterator

from kontext.adapters.disk_spelling import names_in, real_path
from kontext.adapters.git import directories
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import parse_repo_path

SHELTER_PREFIX = "worktree-"  # of the folders that keep submodules after their worktree is gone


def modules_folder(dirs: GitDirs) -> str:
    """Where a checkout's submodules really have their git directories."""
    folder = f"{dirs.git_dir}/modules"
    return real_path(folder) if dirs.is_linked else folder


def _list_shelters(common_dir: str) -> list[str]:
    folder = f"{common_dir}/kontext"
    return [f"{folder}/{n}" for n in sorted(names_in(folder)) if n.startswith(SHELTER_PREFIX)]


def object_stores(parent: GitDirs, name: str | None, path: str) -> Iterator[GitDirs]:
    """The repositories in which any worktree of the parent's clone keeps or kept this submodule."""
    if name and (safe := parse_repo_path(name)):
        linked = directories.linked_git_dirs(parent.common_dir)
        holders = [parent.git_dir, parent.common_dir, *linked, *_list_shelters(parent.common_dir)]
        for folder in dict.fromkeys(real_path(f"{holder}/modules") for holder in holders):
            if found := directories.repository_at(f"{folder}/{safe}"):
                yield found
    for worktree in directories.worktrees(parent):  # one that was added with its own `.git` folder
        root = f"{worktree.root}/{path}"
        if os.path.realpath(root) == root and (found := directories.checkout_at(root)):
            yield found
