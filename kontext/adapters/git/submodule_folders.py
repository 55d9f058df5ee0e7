"""Clearing the folders of submodules that a merge moves, deletes or replaces. Git leaves them."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from kontext.adapters.git import submodules
from kontext.adapters.git.checkouts import find_fork
from kontext.adapters.git.removals import read_contents
from kontext.adapters.git.worktrees import PlainGit
from kontext.domain.routing.paths import is_within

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


def _list_replaceable(git: PlainGit, commit: str) -> list[submodules.Pinned]:
    """The submodules that `commit` replaces with plain files, if their folders hold no work."""
    own = submodules.list_pinned(git)
    kept = {it.name for it in submodules.list_pinned(git, commit)} if own else ()
    found = []
    for pinned in (it for it in own if it.name not in kept):
        row = git.run("ls-tree", commit, "--", pinned.path, extra={"GIT_LITERAL_PATHSPECS": "1"})
        fork = row and not row.startswith(b"160000") and find_fork(git, "HEAD", commit)
        # If the fork lacks it, then it is the submodule that has replaced the files.
        if fork and pinned in submodules.list_pinned(git, fork):
            inner = submodules.open_submodule(git, pinned)
            is_gone = not os.path.lexists(f"{git.dirs.root}/{pinned.path}")
            if is_gone or (inner and _is_only_its_pin(inner, pinned.pin)):
                found.append(pinned)
    return found


def omit_replaceable(git: PlainGit, commit: str, obstacles: Sequence[str]) -> list[str]:
    """The obstacles that are left after `empty_replaced_submodules`."""
    emptied = _list_replaceable(git, commit) if obstacles else []
    return [path for path in obstacles if not any(is_within(path, it.path) for it in emptied)]


def empty_replaced_submodules(git: PlainGit, commit: str) -> None:
    """Make room for the plain files that `commit` has in their place. It is repeatable."""
    for pinned in _list_replaceable(git, commit):
        if inner := submodules.open_submodule(git, pinned):
            _delete_checkout(git, inner)
        with suppress(OSError):  # without the folder, git takes the submodule for deleted
            os.makedirs(f"{git.dirs.root}/{pinned.path}")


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
