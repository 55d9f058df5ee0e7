"""The repositories of submodules: finding them, and making a worktree's outlive it.

Git keeps a worktree's in `worktrees/ID/modules`, and deletes them with it. If that is a symlink,
`worktree remove`, `worktree prune` and `gc` delete only the link.
"""

import os
import shutil
from collections.abc import Iterator

from kontext.adapters.disk_spelling import names_in, real_path
from kontext.adapters.errors import using
from kontext.adapters.git import directories
from kontext.adapters.git.identity import claim_token, token_of
from kontext.adapters.writing import exclusively
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import name_of, parse_repo_path

_SHELTER_PREFIX = "worktree-"


def modules_folder(dirs: GitDirs) -> str:
    """Where a checkout's submodules really have their git directories."""
    folder = f"{dirs.git_dir}/modules"
    return real_path(folder) if dirs.is_linked else folder


def shelter_modules(worktree: GitDirs, *, expects_more: bool = False) -> None:
    """Move a linked worktree's submodule repositories to where they outlive it. It is repeatable.

    Git refuses to move or remove a worktree that has a `modules` folder, even an empty one, so
    one that has none gets it only if the caller `expects_more` submodules.
    """
    link = f"{worktree.git_dir}/modules"
    if not worktree.is_linked or os.path.islink(link):
        return
    shelter = _shelter_of(worktree, claim_token(worktree))
    kept = f"{shelter}/modules"
    if not (expects_more or os.path.isdir(link) or os.path.isdir(kept)):
        return
    with exclusively(worktree.common_dir, "modules"), using(link):
        if os.path.islink(link):
            return
        if os.path.isdir(link):
            if real_path(shelter) != shelter:
                return  # at another depth, the repositories would lose their working trees
            os.makedirs(shelter, exist_ok=True)
            os.rename(link, kept)
        os.makedirs(kept, exist_ok=True)
        os.symlink(os.path.relpath(kept, worktree.git_dir), link)


def discard_shelter(worktree: GitDirs) -> None:
    """Only for a worktree in which nothing has been done."""
    if token := token_of(worktree):
        shutil.rmtree(_shelter_of(worktree, token), ignore_errors=True)


def _shelter_of(worktree: GitDirs, token: str) -> str:
    """It is as deep as the worktree's git directory, so each relative `core.worktree` holds."""
    name = f"{_SHELTER_PREFIX}{name_of(worktree.git_dir)[:40]}-{token}"
    return f"{worktree.common_dir}/kontext/{name}"


def _list_shelters(common_dir: str) -> list[str]:
    folder = f"{common_dir}/kontext"
    return [f"{folder}/{n}" for n in sorted(names_in(folder)) if n.startswith(_SHELTER_PREFIX)]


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
