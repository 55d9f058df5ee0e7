"""Clearing up after a merge that moved or deleted submodules, whose old folders git leaves."""

import os
import shutil
from contextlib import suppress

from kontext.adapters.git import submodules
from kontext.adapters.git.removals import read_contents
from kontext.adapters.git.worktrees import PlainGit

_TRASH = "kontext-trash"


def settle_submodules(git: PlainGit, before: str) -> None:
    """Follow what has become of the submodules of the commit `before`. It is repeatable."""
    earlier = {it.name: it for it in submodules.list_pinned(git, before)}
    for pinned in submodules.list_pinned(git) if earlier else ():
        if (old := earlier.pop(pinned.name, pinned)) != pinned and (
            inner := submodules.open_submodule(git, pinned) or submodules.move_checkout(git, pinned)
        ):
            settle_submodules(inner, old.pin)
    for gone in earlier.values():
        inner = submodules.open_submodule(git, gone)
        if inner and submodules.is_vacated(git, gone.path) and _is_only_its_pin(inner, gone.pin):
            _delete_checkout(git, inner)


def _is_only_its_pin(git: PlainGit, pin: str) -> bool:
    """Whether its repository, which stays, can give back all that the folder has."""
    if git.dirs.is_linked or git.resolve("HEAD") != pin:
        return False
    held = read_contents(git)
    files = (f"{git.dirs.root}/{each.path}" for each in held.files)
    has_files = any(os.path.islink(each) or not os.path.isdir(each) for each in files)
    status = git.run("status", "--porcelain", "--ignore-submodules=none")
    return not (has_files or status or held.nested or held.operations)


def _delete_checkout(parent: PlainGit, git: PlainGit) -> None:
    """The folder goes with one rename, so it is never half there. If it cannot, it stays."""
    root, trash = git.dirs.root, f"{git.dirs.git_dir}/{_TRASH}"
    inner = [each.dirs for each in submodules.walk_checkouts(git)]
    shutil.rmtree(trash, ignore_errors=True)
    with suppress(OSError):
        os.rename(root, trash)
        os.removedirs(os.path.dirname(root))
    shutil.rmtree(trash, ignore_errors=True)
    for dirs in inner:
        submodules.open_bare(parent, dirs)
