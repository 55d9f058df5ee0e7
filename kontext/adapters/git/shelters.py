"""Making the repositories of a worktree's submodules outlive the worktree.

Git keeps them in `worktrees/ID/modules`, and deletes them with the worktree. If that folder is a
symlink to a shelter, `worktree remove`, `worktree prune` and `gc` delete only the link.
"""

import os
import shutil

from kontext.adapters.disk_spelling import real_path
from kontext.adapters.errors import using
from kontext.adapters.git.identity import claim_token, token_of
from kontext.adapters.git.modules import SHELTER_PREFIX
from kontext.adapters.writing import exclusively
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import name_of


def shelter_modules(worktree: GitDirs, *, expects_more: bool = False) -> None:
    """Move a linked worktree's submodule repositories to where they outlive it. It is repeatable.

    Git refuses to move or remove a worktree that has a `modules` folder, even an empty one, so
    one that has none gets it only if the caller `expects_more` submodules.
    """
    link = f"{worktree.git_dir}/modules"
    if not worktree.is_linked or os.path.islink(link):
        return
    shelter = _locate_shelter(worktree, claim_token(worktree))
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
        shutil.rmtree(_locate_shelter(worktree, token), ignore_errors=True)


def _locate_shelter(worktree: GitDirs, token: str) -> str:
    """It is as deep as the worktree's git directory, so each relative `core.worktree` holds."""
    name = f"{SHELTER_PREFIX}{name_of(worktree.git_dir)[:40]}-{token}"
    return f"{worktree.common_dir}/kontext/{name}"
